"""The attached game, as far as its messages tell. One thread receives them, and every tab reads this."""

import pickle
import time
from collections import Counter
from dataclasses import replace
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np

from cunning.agent.attaching.messages import AgentInfo, Batch, BrainInfo, Ending, Reply, layers_of
from cunning.agent.drawing.canvas import Drawing
from cunning.base.names import shorten
from cunning.inspector.attached.fight_starts import FightStarts
from cunning.inspector.attached.names import Names
from cunning.inspector.attached.past import AttachedAgent, Block, Past

KEPT_SECONDS = 600
LINGER_SECONDS, CRASH_LINGER_SECONDS = 30, 600  # for which the inspector outlives the game and its last page

_BLOCK_SECONDS, _BLOCK_BYTES = 1.0, 1 << 18
_DRAWING_BYTES = 600  # beside its layers
_MANY_NAMES = 10_000  # after which those of agents that have left the past are freed
_MAX_PAUSE = 1.0  # seconds; the rest of a pause in the game does not count as play


class InUse(NamedTuple):
    """The version of a brain that made its latest decision."""

    brain: int
    side: int  # of the first agent that had it
    since: int | None  # the position of its first decision, unless it is the first version
    since_time: str


class AttachedGame:
    def __init__(self, title: str, max_bytes: int) -> None:
        self.title, self._max_bytes = title, max_bytes
        self.past, self.brains = Past(), dict[int, BrainInfo]()
        self.in_use: dict[str, InUse] = {}  # by path
        self.refusals: dict[str, str] = {}
        self.edits: dict[str, tuple[int, str]] = {}
        self.selected: dict[object, int | None] = {}  # by open page
        self.lost = 0  # records
        self.ending: Ending | None = None
        self.last_active = self.last_seen = time.monotonic()  # of the last decision, and the last sign of a user
        self._agents: dict[int, AttachedAgent] = {}
        self._drawing: Drawing | None = None
        self._unnamed, self._played = Counter[str](), 0.0
        self._fights, self._names, self._max_names = FightStarts(), Names(), _MANY_NAMES

    @property
    def relabelled(self) -> int:
        """How often an agent's name or side has changed."""
        return self._names.changed

    def converse(self, batches: BufferedIOBase, replies: BufferedIOBase) -> None:
        """Until the game ends."""
        try:
            while not self.ending:
                pickle.dump(self.receive(pickle.load(batches)), replies)
                replies.flush()
        except (EOFError, OSError, pickle.UnpicklingError):
            self.past = replace(self.past, fight_starts=self._fights.sure(has_ended=True))
            self.ending = self.ending or Ending(crashed=True)

    def receive(self, batch: Batch) -> Reply:
        self.brains, self.refusals, self.lost = self.brains | batch.brains, batch.refusals, batch.lost
        for number, info in batch.agents.items():
            self._meet(number, info)
        blocks = self.past.blocks
        if batch.records:
            now = time.monotonic()
            self._played, self.last_active = self._played + min(now - self.last_active, _MAX_PAUSE), now
            block = Block.of(self.past.stop, self._played, batch.records, batch.lengths, self._agents)
            self._fights.add(block)
            self._names.add(block, self._fights.all)
            blocks = self._kept_with(self._with_drawing(block, batch.drawing))
            self._fights.drop_before(blocks[0].start)
        for number in batch.gone:
            self._agents.pop(number, None)
            self._fights.forget_agent(number)
        self.past = Past(blocks, self._fights.sure(bool(batch.ending)), self._fights.dropped + 1)
        if batch.records:
            self._note_versions(block)
        if len(self._names) > self._max_names:
            self._names.keep_only(set(self._agents).union(*(each.agents for each in blocks)))
            self._max_names = 2 * len(self._names) + _MANY_NAMES
        self.ending, selected = batch.ending, list(self.selected.values())
        return Reply(frozenset(each for each in selected if each is not None) if selected else None, self.edits)

    def is_forgotten(self) -> bool:
        """Whether the game has ended, and nobody has had a page open for a while. It is asked every second."""
        if self.selected or not self.ending:
            self.last_seen = time.monotonic()
        has_crashed = self.ending and self.ending.crashed and self.past.blocks
        return time.monotonic() > self.last_seen + (CRASH_LINGER_SECONDS if has_crashed else LINGER_SECONDS)

    def send_edit(self, path: str, fingerprint: str) -> None:
        self.edits = self.edits | {path: (self.edits.get(path, (0, ""))[0] + 1, fingerprint)}

    def _meet(self, number: int, info: AgentInfo) -> None:
        known, name = self._agents.get(number), shorten(info.name)
        if info.needs_number and not known:
            self._unnamed[name] += 1
        if info.needs_number:
            name = known.given if known else f"{name} {self._unnamed[name]}"
        agent = AttachedAgent(number, name, info.side, info.team, info.is_coordinator)
        if known is None:
            self._agents[number] = agent
        elif known != agent:
            vars(known).update(vars(agent))  # so that its past has the new name too
            self._names.rename(known)

    def _with_drawing(self, block: Block, drawing: Drawing | None) -> Block:
        """It holds from the first of the decisions that were made at the same time as the last."""
        before = self._drawing
        if drawing == before:
            return replace(block, drawings=((block.start, before),))
        if drawing and before:  # so that what seldom changes is stored once
            parts = {name: getattr(before, name) for name in ("ground_image", "kept", "image")}
            drawing = replace(drawing, **{name: old for name, old in parts.items() if getattr(drawing, name) == old})
        self._drawing, known = drawing, set(map(id, layers_of(before)))
        size = sum(len(layer) for layer in layers_of(drawing) if id(layer) not in known) + _DRAWING_BYTES
        times = block.heads["now"]
        since = block.start + int(np.flatnonzero(times != times[-1]).max(initial=-1)) + 1
        return replace(block, drawings=((block.start, before), (since, drawing)), drawn_bytes=size)

    def _kept_with(self, block: Block) -> tuple[Block, ...]:
        blocks = list(self.past.blocks)
        if blocks and block.began < blocks[-1].began + _BLOCK_SECONDS and blocks[-1].size < _BLOCK_BYTES:
            block = blocks.pop().joined(block)
        blocks.append(block)
        size = sum(each.size for each in blocks)
        while len(blocks) > 1 and (size > self._max_bytes or blocks[1].began < block.began - KEPT_SECONDS):
            size -= blocks.pop(0).size
        return tuple(blocks)

    def _note_versions(self, block: Block) -> None:
        brains, firsts = np.unique(block.heads["brain"], return_index=True)
        latest = {
            self.brains[brain].path: (brain, first)
            for first, brain in sorted(zip(firsts.tolist(), brains.tolist(), strict=True))
            if brain >= 0
        }
        in_use = dict(self.in_use)
        for path, (brain, first) in latest.items():
            agent, before = block.agents.get(int(block.heads["agent"][first])), in_use.get(path)
            if before is None:
                in_use[path] = InUse(brain, agent.side if agent else 0, None, "")
            elif before.brain != brain:
                in_use[path] = InUse(brain, before.side, block.start + first, time.strftime("%H:%M:%S"))
        self.in_use = in_use
