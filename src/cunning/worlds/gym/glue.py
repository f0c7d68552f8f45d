"""What stands between an environment and a brain: the user's functions, or lists of names in their place."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cunning.base.errors import CunningError
from cunning.base.names import shorten
from cunning.worlds.gym.turn import Turn

Translate = Callable[[Any, Turn], Any]  # an observation to a scene, or a decision to an action
_OF_A_TURN = ("env", "name", "info", "legal", "observation")


class Translator(Protocol):
    def bound_to(self, turn: Turn) -> Translate:
        """For the agent whose turns these are, in one fight."""


@dataclass(frozen=True)
class Glue:
    to_scene: Translator
    to_action: Translator
    idle: Any = None
    step_seconds: float = 1.0


class UsersFunction:
    """Beside its first argument, it gets those that it has a parameter for."""

    def __init__(self, function: Callable[..., Any], role: str, offered: Sequence[str] = _OF_A_TURN) -> None:
        if not callable(function):
            raise CunningError(f"'{role}' must be a function, not {shorten(repr(function))}")
        self._function = function
        try:
            signature = inspect.signature(function)
        except ValueError:  # a compiled function may not say what it takes
            self._wanted = []
            return
        self._wanted = [name for name in list(signature.parameters)[1:] if name in offered]
        try:
            signature.bind(None, **dict.fromkeys(self._wanted))
        except TypeError as error:
            further = f"its further parameters may be {', '.join(offered)}"
            raise CunningError(f"'{role}' must take one argument, and {further}: {error}") from None

    def bound_to(self, turn: Turn) -> Translate:
        return self._translate

    def call_with(self, first: Any, **offered: Any) -> Any:
        return self._function(first, **{name: offered[name] for name in self._wanted})

    def _translate(self, first: Any, turn: Turn) -> Any:
        return self._function(first, **{name: getattr(turn, name) for name in self._wanted})
