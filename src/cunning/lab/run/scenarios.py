"""A scenario of a user's game, as `--scenario` names it: options, another function, or both."""

import re
from collections.abc import Sequence

from cunning.base.errors import CunningError
from cunning.base.names import shorten
from cunning.worlds.own_game.options import read_options

# Spaces part the words, and so does a comma before the next option. Quotes keep either in a word.
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|(?!,\s*\w+=)\S)+""")
_OPTION = re.compile(r"\w+=")


def laid_over(scenario: str, world: str | None, options: Sequence[str]) -> tuple[str | None, list[str]]:
    """The --world and the --option flags that play this scenario alone."""
    words = _WORD.findall(scenario)
    own = [word for word in words if _OPTION.match(word)]
    functions = [word.strip("\"'") for word in words if word not in own]
    if len(functions) > 1 or not all(":" in name or name.lower().endswith(".py") for name in functions):
        raise CunningError(
            "write a scenario of your game as options, a function or both, "
            f"such as 'size=9 fog=true' or mygame.py:siege, not '{shorten(scenario)}'"
        )
    if functions and world is None:
        raise CunningError(f"a scenario of a --world-command has only options, and '{shorten(functions[0])}' is none")
    try:
        replaced = read_options(own)
    except CunningError as error:
        raise CunningError(str(error).replace("--option", f"the scenario '{shorten(scenario)}'")) from None
    kept = [option for option in options if option.partition("=")[0] not in replaced]
    return (functions[0] if functions else world), [*kept, *own]
