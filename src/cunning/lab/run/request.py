"""What a command asks of the driver. It imports little, so that `--help` stays quick."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from cunning.base.errors import CunningError, Problem
from cunning.base.names import shorten, suggestion
from cunning.base.shell import quoted

if TYPE_CHECKING:
    from cunning.agent.team import Team
    from cunning.lab.match.executor import Progress
    from cunning.worlds.contract import World

GAME = ("world", "world_command")  # the settings that name a user's game
GAME_DETAILS = ("senses", "actions", "option")  # and those that go with its name
SCENARIOS = ("scenario", "judge_scenario")  # which in a user's game go with its name too


def _ignore(*_: object) -> None:
    """For a caller that shows no progress and no warnings."""


@dataclass(frozen=True)
class Request:
    folder: Path
    given: Mapping[str, Any] = field(default_factory=dict)  # the settings that the user named
    resume: bool = False
    accepts_changes: bool = False
    finish: bool = False  # with no more learning
    loaded: tuple[Sequence[Team], World] | None = None  # in place of reading the teams and the map that `given` names
    # The rest change no result, and so may differ when a run is resumed.
    jobs: int | None = None
    cluster: str | None = None
    timeout: float | None = None
    encoding: str | None = None
    progress: Progress = _ignore
    warn: Callable[[list[Problem]], None] = _ignore
    tell: Callable[[str], None] = _ignore
    expect: Callable[[float], None] = _ignore  # takes the seconds that the whole run still needs
    started: float = field(default_factory=lambda: monotonic())

    @property
    def elapsed(self) -> float:
        """Seconds since the command began."""
        return monotonic() - self.started

    @property
    def names_game(self) -> bool:
        return any(setting in self.given for setting in GAME)


def detail_flags(settings: Mapping[str, Any]) -> list[str]:
    """The `GAME_DETAILS` among them, as they are typed."""
    pairs = [(name, settings.get(name)) for name in ("senses", "actions")]
    pairs += [("option", option) for option in settings.get("option") or ()]
    return [f"--{name} {quoted(value)}" for name, value in pairs if value]


def scenario_flags(settings: Mapping[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')} {quoted(text)}" for name in SCENARIOS for text in settings.get(name) or ()]


def require_known(method: str, methods: Collection[str]) -> None:
    if method not in methods:
        raise CunningError(f"unknown method '{shorten(method)}'{suggestion(method, methods)}")
