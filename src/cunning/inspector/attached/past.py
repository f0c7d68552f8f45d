"""The last minutes of an attached game, as the records that it sent.

They stay packed, since a game can make far more decisions than Python can unpack. A record's number counts from the
first that the game sent, and is its position on the timeline.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cunning.agent.attaching.messages import HEAD
from cunning.agent.drawing.canvas import Drawing

Heads = np.ndarray[Any, Any]
HEAD_TYPE = np.dtype([("agent", "<u4"), ("brain", "<i4"), ("now", "<f8"), ("is_sample", "?")])  # as `HEAD`

_AGENT_BYTES = 100
_MAX_TURN, _MAX_SKIPPED = 2000, 20_000  # records


@dataclass
class AttachedAgent:
    number: int
    given: str  # by the game
    side: int
    team: str
    is_coordinator: bool
    name: str = field(default="", compare=False)  # on the page, from its first decision on


class Fight(NamedTuple):
    number: int  # from 1
    start: int  # the past may no longer go back so far
    stop: int


@dataclass(frozen=True)
class Block:
    """Records that came at about the same time."""

    start: int
    began: float  # seconds of play, on this computer's clock
    data: bytes
    ends: np.ndarray[Any, Any]  # of the records, in `data`
    heads: Heads
    agents: dict[int, AttachedAgent]
    drawings: tuple[tuple[int, Drawing | None], ...] = ()  # each with the position from which it holds
    drawn_bytes: int = 0

    @classmethod
    def of(cls, start: int, began: float, data: bytes, lengths: bytes, agents: dict[int, AttachedAgent]) -> "Block":
        sizes = np.frombuffer(lengths, np.uint32)
        ends = np.cumsum(sizes, dtype=np.uint32)
        windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(data, np.uint8), HEAD.size)
        heads = windows[ends - sizes].view(HEAD_TYPE)[:, 0]
        own = {number: agents[number] for number in np.unique(heads["agent"]).tolist() if number in agents}
        return cls(start, began, data, ends, heads, own)

    @property
    def stop(self) -> int:
        return self.start + len(self.heads)

    @property
    def size(self) -> int:
        """In bytes."""
        index = self.ends.nbytes + self.heads.nbytes + _AGENT_BYTES * len(self.agents)
        return len(self.data) + index + self.drawn_bytes

    def joined(self, later: "Block") -> "Block":
        ends = np.concatenate([self.ends, later.ends + len(self.data)])
        heads = np.concatenate([self.heads, later.heads])
        drawn = self.drawings + later.drawings[1:], self.drawn_bytes + later.drawn_bytes
        return Block(self.start, self.began, self.data + later.data, ends, heads, self.agents | later.agents, *drawn)


@dataclass(frozen=True)
class Past:
    """It never changes, so threads share it, and a paused page can keep one while the game goes on."""

    blocks: tuple[Block, ...] = ()
    fight_starts: tuple[int, ...] = (0,)
    first_fight: int = 1  # the number of the first of those

    @property
    def start(self) -> int:
        return self.blocks[0].start if self.blocks else 0

    @property
    def stop(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

    @property
    def last_fight(self) -> Fight:
        return self.fight_at(self.stop - 1)

    def fight_at(self, position: int) -> Fight:
        starts = self.fight_starts
        at = max(bisect_right(starts, position) - 1, 0)
        return Fight(self.first_fight + at, starts[at], starts[at + 1] if at + 1 < len(starts) else self.stop)

    def continued_by(self, newer: "Past") -> "Past":
        """Both as one, unless records between them have been dropped."""
        blocks = tuple(block for block in self.blocks if block.start < newer.start)
        if blocks and blocks[-1].stop < newer.start:
            return self
        starts = tuple(start for start in self.fight_starts if start < newer.fight_starts[0])
        return Past(blocks + newer.blocks, starts + newer.fight_starts, newer.first_fight - len(starts))

    def block_of(self, position: int) -> Block:
        return self.blocks[self._place_of(position)]

    def record(self, position: int) -> tuple[AttachedAgent | None, memoryview]:
        """Its agent is unknown only if the game had to drop records."""
        block = self.block_of(position)
        at = position - block.start
        record = memoryview(block.data)[block.ends[at - 1] if at else 0 : block.ends[at]]
        return block.agents.get(HEAD.unpack_from(record)[0]), record

    def drawing_at(self, position: int) -> Drawing | None:
        drawings = self.block_of(position).drawings
        return drawings[bisect_right(drawings, position, key=lambda pair: pair[0]) - 1][1]

    def heads(self, start: int, stop: int) -> Heads:
        parts = [heads for _, heads in self.heads_backwards(start, stop)]
        return np.concatenate(parts[::-1], dtype=HEAD_TYPE) if parts else np.zeros(0, HEAD_TYPE)

    def heads_backwards(self, start: int, stop: int) -> Iterator[tuple[int, Heads]]:
        """Block by block, each with the position of its first."""
        for block in reversed(self.blocks[self._place_of(start) : self._place_of(stop - 1) + 1]):
            first = max(start, block.start)
            yield first, block.heads[first - block.start : max(stop - block.start, 0)]

    def count_of(self, agent: int | None, start: int) -> int:
        """That agent's records from there on."""
        return sum(
            int(np.count_nonzero(heads["agent"] == agent)) for _, heads in self.heads_backwards(start, self.stop)
        )

    def end_of_turn(self, position: int) -> int:
        """The last of the decisions from there on that are made at the same time, and by different agents."""
        heads = self.heads(position, min(position + _MAX_TURN, self.fight_at(position).stop))
        places = np.flatnonzero(heads["brain"] >= 0)
        is_first = np.zeros(len(places), bool)
        is_first[np.unique(heads["agent"][places], return_index=True)[1]] = True
        is_in_turn = np.logical_and.accumulate(is_first & (heads["now"][places] == heads["now"][places[:1]]))
        return position + int(places[is_in_turn].max(initial=0))

    def decision_after(self, position: int) -> int:
        """Or else the last record."""
        places = np.flatnonzero(self.heads(position + 1, position + 1 + _MAX_SKIPPED)["brain"] >= 0)
        return position + 1 + int(places[0]) if len(places) else min(position + _MAX_SKIPPED, self.stop - 1)

    def seconds_before(self, position: int, seconds: float) -> int:
        """A position that came at least so much play earlier, or else the start."""
        wanted = self.block_of(position).began - seconds
        return self.blocks[max(bisect_right(self.blocks, wanted, key=lambda block: block.began) - 1, 0)].start

    def _place_of(self, position: int) -> int:
        return max(bisect_right(self.blocks, position, key=lambda block: block.start) - 1, 0)
