"""What the lab may ask of a world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from cunning.agent.team import Team
from cunning.errors import Problems

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from cunning.learning.contract import Trial
    from cunning.learning.reward_models import Scale


class Draw(NamedTuple):
    """All that makes one fight differ from another."""

    seed: int
    swapped: bool  # whether the teams start on each other's side


@dataclass(frozen=True)
class Result:
    """One fight, from the first team's side."""

    outcome: int  # 1, 0 or -1
    seconds: float
    measures: Mapping[str, float]
    rule_uses: NDArray[np.int64]  # by weight: the actions begun on that rule's word
    action_uses: Mapping[str, int]


@dataclass(frozen=True)
class Command:
    """What a member driven from outside does in one step. Without a heading, it moves as its brain's fields say."""

    action: str | None = None
    target: Any = None  # the `id` of an object in its scene
    heading: tuple[float, float] | None = None


class Fight(Protocol):
    """One fight, a step at a time. Members are numbered through both teams."""

    def reset(self, draw: Draw) -> None: ...

    def observe(self, member: int) -> dict[str, Any]:
        """The member's scene, as `brain.decide` takes it."""

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        """Members with no command follow their brains. The result comes with the last step."""


class Matchup(Protocol):
    """Two teams in a world. `play` may be called from several threads at once."""

    @property
    def reward_measures(self) -> Mapping[str, Scale]: ...

    def play(self, draw: Draw, trial: Trial | None = None) -> Result:
        """A whole fight, in which a trial sets the first team's weights."""

    def fight(self) -> Fight: ...


class World(Protocol):
    """Making one and checking a team must not import Numba."""

    map_file: Path

    def check(self, team: Team, problems: Problems) -> None: ...

    def matchup(self, first: Team, second: Team) -> Matchup: ...


class WorldMaker(Protocol):
    def __call__(self, teams: Sequence[Team], map_name: str | None) -> World: ...
