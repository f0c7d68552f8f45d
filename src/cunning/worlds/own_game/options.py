"""`--option NAME=VALUE`: the keyword arguments of a user's game."""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from cunning.base.errors import CunningError, Place
from cunning.base.names import fold, shorten, suggestion

Options = Mapping[str, Any]

_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")  # 007 is rather a name
_DECIMAL = re.compile(r"[-+]?(?=.*[.eE])([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FLAGS = {"true": True, "false": False}


def read_options(written: Iterable[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for text in written:
        name, equals, value = text.partition("=")
        if not (equals and name.isidentifier()):
            raise CunningError(f"write --option as NAME=VALUE, such as map_size=9, not '{shorten(text)}'")
        if name in options:
            raise CunningError(f"--option gives '{shorten(name)}' twice")
        options[name] = _value_of(value)
    return options


def require_signature(fight: Callable[..., Any], options: Options, place: Place | None) -> None:
    """That it can be called with two teams, a seed and these options."""
    try:
        signature = inspect.signature(fight)
        taken = signature.bind_partial("a", "b", "seed").arguments
    except TypeError:
        raise CunningError("the game's function must take (a, b, seed): two teams and a seed", place) from None
    except ValueError:
        return  # a compiled function may not say what it takes
    others = [each for name, each in signature.parameters.items() if name not in taken]
    named = {each.name: each for each in others if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in others)
    for name in options:
        if name in taken:
            raise CunningError(f"'{name}' cannot be an option, as Cunning itself gives it to the game", place)
        if name not in named and not takes_any:
            hint = suggestion(name, named) or f"; add it after the seed, as in (a, b, seed, {shorten(name)}=...)"
            raise CunningError(f"the game's function has no option '{shorten(name)}'{hint}", place)
    for name, each in named.items():
        if each.default is each.empty and name not in options:
            advice = f"give '{name}' a default, or add --option {name}=VALUE"
            raise CunningError(f"the game's function must take (a, b, seed), and it needs more; {advice}", place)


def _value_of(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    return _FLAGS.get(fold(text), text)
