"""What filming asks of a world."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cunning.agent.recording.recording import Character, Recording, Scenery
from cunning.agent.recording.tables import Rows
from cunning.mind.tables import NONE
from cunning.worlds.contract import Command, Result

COLOURS = ("Blue", "Orange")


class FrameWriter(ABC):
    """Members are the first of the characters, and in the same order."""

    WORLD: ClassVar[str]
    SECONDS: ClassVar[float]  # from a frame to the next
    SCORE: ClassVar[str]
    REASONS: ClassVar[Sequence[str]] = ("",)
    STEERS: ClassVar[bool] = False  # whether its characters follow their brains' fields

    def __init__(self, matchup: Any, fight: Any) -> None:
        self.matchup, self.fight = matchup, fight

    @abstractmethod
    def stage(self) -> Scenery: ...

    @abstractmethod
    def brain_state(self, state: Any) -> list[Rows]:
        """The records that have a `brain` and a `memory`: the members, and then the coordinators' posts."""

    @abstractmethod
    def shoot(self, recording: Recording, frame: int, before: Any) -> None:
        """Add the fight as it is now. `before` is its state a frame ago."""

    def characters(self) -> list[Character]:
        specs = self.fight.specs
        alike, met = Counter((spec.side, spec.name) for spec in specs), Counter[tuple[int, str]]()
        characters = []
        for spec in specs:
            met[key := (spec.side, spec.name)] += 1
            number = str(met[key]) if alike[key] > 1 else ""
            is_only_kind = len({name for _, name in alike}) == 1
            badge = number if number and is_only_kind else spec.name[0].upper() + number
            characters.append(
                Character(name=f"{COLOURS[spec.side]} {spec.name} {number}".strip(), side=spec.side, badge=badge)
            )
        return characters

    def other_things(self) -> list[str]:
        return []

    def things_seen_by(self, member: int) -> Sequence[int]:
        """By row of its frame."""
        return range(len(self.fight.specs))

    def advance(self, commands: Mapping[int, Command]) -> Result | None:
        result: Result | None = self.fight.step(commands)
        return result

    def objectives(self, recording: Recording, posts: Rows, sides: Rows) -> list[int]:
        """A word for each post."""
        coordinators = [self.matchup.lineup.coordinator_of(side) for side in range(2)]
        return [
            0
            if objective == NONE or not (layout := coordinators[side])
            else recording.word(str(layout.actions[objective]))
            for objective, side in zip(posts["objective"].tolist(), sides, strict=True)
        ]


def coarse(values: Any) -> Any:
    """Finer than a screen shows, and far smaller in a file."""
    return np.round(values * 32) / 32
