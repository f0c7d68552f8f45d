"""Giving each agent of an attached game a name that no other in its fight has, once and for every page."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from cunning.agent.recording.fights import SIDES
from cunning.inspector.attached.past import AttachedAgent, Block


class Names:
    def __init__(self) -> None:
        self.changed = 0  # names, after they were given
        self._fights = [_FightNames(0)]  # the last two, as they may turn out to be one

    def add(self, block: Block, starts: Sequence[int]) -> None:
        """`starts` are those of the fights."""
        if len(self._fights) > 1 and self._fights[-1].start > starts[0] and self._fights[-1].start not in starts:
            later = self._fights.pop()
            self.changed += self._fights[-1].admit(list(later.holders.values()))
        first = bisect_right(starts, block.start - 1)
        for start, stop in pairwise(sorted({block.start, *starts[first:], block.stop})):
            if start in starts[first : first + 1] or start > block.start:
                self._fights = [self._fights[-1], _FightNames(start)]
            heads = block.heads[start - block.start : stop - block.start]
            numbers = np.unique(heads["agent"][heads["brain"] >= 0]).tolist()
            self.changed += self._fights[-1].admit([block.agents[each] for each in numbers if each in block.agents])

    def rename(self, agent: AttachedAgent) -> None:
        """It has a new label or side."""
        self.changed += self._fights[-1].admit([agent]) + 1

    def __len__(self) -> int:
        return len(self._fights[-1].holders)

    def keep_only(self, numbers: Collection[int]) -> None:
        """Since an open world is one endless fight."""
        for fight in self._fights:
            fight.holders = {name: agent for name, agent in fight.holders.items() if agent.number in numbers}
            fight.counts.clear()


class _FightNames:
    def __init__(self, start: int) -> None:
        self.start, self.holders = start, dict[str, AttachedAgent]()
        self.counts = Counter[str]()  # by name: the last number that was put after it

    def admit(self, agents: Sequence[AttachedAgent]) -> int:
        """Returns how many lost their name, to an older agent that has come back."""
        new, losers = [agent for agent in agents if not agent.name], {}
        for agent in agents:
            if agent.name and (other := self._holder_of(agent.name) or agent) is not agent:
                agent, loser = sorted((agent, other), key=lambda each: each.number)
                losers[loser.number] = loser
            if agent.name:
                self.holders[agent.name] = agent
        if losers or new:
            self._name([*losers.values(), *new])
        return len(losers)

    def _holder_of(self, name: str) -> AttachedAgent | None:
        holder = self.holders.get(name)
        return holder if holder and holder.name == name else None  # it may have a new label

    def _name(self, agents: Sequence[AttachedAgent]) -> None:
        sides = {(agent.given, agent.side) for agent in agents}
        stems = [self._stem_of(agent, (agent.given, 1 - agent.side) in sides) for agent in agents]
        sharing = Counter(stems)
        for agent, stem in zip(agents, stems, strict=True):
            has_digit = stem[-1:].isdigit()
            name = f"{stem} 1" if not has_digit and (sharing[stem] > 1 or self._holder_of(f"{stem} 1")) else stem
            while self._holder_of(name):
                number = self.counts[stem] = max(self.counts[stem], 1) + 1
                name = f"{stem} ({number})" if has_digit else f"{stem} {number}"
            agent.name, self.holders[name] = name, agent

    def _stem_of(self, agent: AttachedAgent, is_on_both_sides: bool) -> str:
        others = map(self._holder_of, (agent.given, f"{SIDES[1 - agent.side]} {agent.given}"))
        is_on_both_sides |= any(other and other.side != agent.side for other in others)
        return f"{SIDES[agent.side]} {agent.given}" if is_on_both_sides else agent.given
