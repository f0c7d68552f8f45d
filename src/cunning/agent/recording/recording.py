"""A fight in a form that all worlds share: its characters frame by frame, and each decision with its scene."""

from bisect import bisect_right

import numpy as np

from cunning.agent.recording.brain_snapshot import BrainSnapshot
from cunning.agent.recording.decision_index import DecisionIndex, last_before
from cunning.agent.recording.header import Header
from cunning.agent.recording.tables import COLUMNS, GrowableArray, Rows, Table


class Recording:
    def __init__(self, header: Header) -> None:
        self.header, self.numbers = header, GrowableArray(np.zeros(0))
        self.tables = tables = {name: Table(name) for name in COLUMNS}
        self.frames, self.poses, self.props = tables["frames"], tables["poses"], tables["props"]
        self.effects, self.paths, self.hits = tables["effects"], tables["paths"], tables["hits"]
        self.payments, self.decisions = tables["payments"], tables["decisions"]
        self.marks, self.other_actions = tables["marks"], tables["other_actions"]
        self.index = DecisionIndex(header, self.decisions)
        self._words = {word: number for number, word in enumerate(header.words)}

    @property
    def last_frame(self) -> int:
        return len(self.frames) - 1

    def word(self, text: str) -> int:
        """Intern a string: tables hold its index in the header's `words`."""
        if text not in self._words:
            self._words[text] = len(self.header.words)
            self.header.words.append(text)
        return self._words[text]

    def snapshot(self, snapshot: BrainSnapshot) -> int:
        if snapshot not in self.header.snapshots:
            self.header.snapshots.append(snapshot)
        return self.header.snapshots.index(snapshot)

    def name_of(self, entity: int) -> str:
        return self.header.entities[entity] if entity >= 0 else ""

    def time_of(self, frame: int) -> float:
        return float(self.frames.rows["time"][frame])

    def frame_at(self, time: float) -> int:
        return max(bisect_right(self.frames.rows["time"], time + 1e-6) - 1, 0)

    def time_of_decision(self, position: int) -> float:
        """A frame of a built-in world may span several of its ticks. A game's own clock may have started again."""
        record = self.decisions.rows[position]
        return float(record["now"]) if self.header.world else self.time_of(record["frame"])

    def clock_at(self, frame: int) -> str:
        return self._as_clock(self.time_of(frame))

    def clock_at_decision(self, position: int) -> str:
        return self._as_clock(self.time_of_decision(position))

    def _as_clock(self, time: float) -> str:
        """In minutes and seconds, unless the game's clock counts turns or steps."""
        if not self.header.counts_seconds:
            return f"{round(time, 2):,.10g}"
        minutes, rest = divmod(round(abs(time), 1), 60)
        return f"{'-' if time < 0 else ''}{minutes:.0f}:{rest:04.1f}"

    def last_decision(self, character: int, frame: int, as_coordinator: bool = False) -> int | None:
        """The row of that character's, or its coordinator's, latest decision up to the frame."""
        return last_before(self.index.of(character, as_coordinator).all, self.decisions.start_of(frame + 1))

    def poses_at(self, frame: int) -> Rows:
        """In a user's game each decision has a pose in the same row, which its character keeps until the next."""
        if self.header.world:
            return self.poses.at(frame)
        end, everyone = min(self.decisions.start_of(frame + 1), len(self.poses)), range(len(self.header.characters))
        latest = (last_before(self.index.of(character).all, end) for character in everyone)
        return self.poses.rows[[at for at in latest if at is not None]]
