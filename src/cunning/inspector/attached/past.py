"""The last minutes of an attached game, as the records that it sent.

They stay packed, since a game can make far more decisions than Python can unpack. A record's number counts from the
first that the game sent, and is its position on the timeline.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cunning.agent.attaching.messages import HEAD
from cunning.agent.drawing.canvas import Drawing

Heads = np.ndarray[Any, Any]
HEAD_TYPE = np.dtype([("agent", "<u4"), ("brain", "<i4"), ("now", "<f8"), ("is_sample", "?")])  # as `HEAD`

_AGENT_BYTES = 100
_MAX_TURN = 2000  # records


@dataclass
class AttachedAgent:
    number: int
    name: str
    side: int
    team: str
    is_coordinator: bool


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

    @property
    def start(self) -> int:
        return self.blocks[0].start if self.blocks else 0

    @property
    def stop(self) -> int:
        return self.blocks[-1].stop if self.blocks else 0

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
        heads = self.heads(position, position + _MAX_TURN)
        places = np.flatnonzero(heads["brain"] >= 0)
        is_first = np.zeros(len(places), bool)
        is_first[np.unique(heads["agent"][places], return_index=True)[1]] = True
        is_in_turn = np.logical_and.accumulate(is_first & (heads["now"][places] == heads["now"][places[:1]]))
        return position + int(places[is_in_turn].max(initial=0))

    def seconds_before(self, position: int, seconds: float) -> int:
        """A position that came at least so much play earlier, or else the start."""
        wanted = self.block_of(position).began - seconds
        return self.blocks[max(bisect_right(self.blocks, wanted, key=lambda block: block.began) - 1, 0)].start

    def _place_of(self, position: int) -> int:
        return max(bisect_right(self.blocks, position, key=lambda block: block.start) - 1, 0)
