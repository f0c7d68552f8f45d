"""A frame writer turns a world's state into the rows of a recording, which are the same for every world."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cunning.agent.recording.header import Character, Scenery
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.language.behaviors import Action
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
    def scenery(self) -> Scenery: ...

    @abstractmethod
    def brain_records(self, state: Any) -> list[Rows]:
        """The records that have a `brain` and a `memory`: the members, and then the coordinators."""

    @abstractmethod
    def write_frame(self, recording: Recording, frame: int, before: Any) -> None:
        """Add the fight as it is now. `before` is its state a frame ago."""

    def characters(self) -> list[Character]:
        specs = self.fight.specs
        totals, numbered = Counter((spec.side, spec.name) for spec in specs), Counter[tuple[int, str]]()
        all_one_kind = len({spec.name for spec in specs}) == 1
        characters = []
        for spec in specs:
            numbered[key := (spec.side, spec.name)] += 1
            number = str(numbered[key]) if totals[key] > 1 else ""
            badge = number if number and all_one_kind else spec.name[0].upper() + number
            name = f"{COLOURS[spec.side]} {spec.name} {number}".strip()
            characters.append(Character(name=name, side=spec.side, badge=badge))
        return characters

    def other_entities(self) -> list[str]:
        return []

    def entities_seen_by(self, member: int) -> Sequence[int]:
        """The recording's number for the object in each row of the member's frame."""
        return range(len(self.fight.specs))

    def advance(self, commands: Mapping[int, Command]) -> Result | None:
        result: Result | None = self.fight.step(commands)
        return result

    def is_self_only(self, action: Action) -> bool:
        """Whether it acts on its user, whatever the rule's target."""
        return False

    def begins_anew(self, action: Action) -> bool:
        """Whether each decision for it begins another one, as of a blow. If not, it goes on, as walking does."""
        return False

    def causes(self, actions: Sequence[Action]) -> list[tuple[str, str, str]]:
        """The effects behind its `REASONS`, as a `BrainSnapshot` holds them."""
        return []

    def amend_decisions(self, decisions: Rows, before: Any) -> None:  # noqa: B027
        """Set the `result` and `recipient` of the step's decisions, where those depend on how the step went."""

    def final_totals(self, member: int, as_coordinator: bool) -> Sequence[float] | None:
        """Its reward measures as the fight ended. None if this world never pays a Q-brain's last choice."""
        return None

    def objectives(self, recording: Recording, coordinators: Rows, sides: Rows) -> list[int]:
        """Each coordinator's objective, as a word of the recording."""
        layouts, words = [self.matchup.lineup.coordinator_of(side) for side in range(2)], []
        for objective, side in zip(coordinators["objective"].tolist(), sides, strict=True):
            layout = layouts[side]
            words.append(recording.word(str(layout.actions[objective])) if layout and objective != NONE else 0)
        return words


def quantise(values: Any) -> Any:
    """Round to 1/32. That is finer than a screen shows, and compresses far better."""
    return np.round(values * 32) / 32
