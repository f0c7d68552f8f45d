"""Where the fights of an attached game begin, found as its records arrive."""

import math
import time
from bisect import bisect_right

import numpy as np

from cunning.agent.attaching.messages import FINISH, REWARD
from cunning.agent.recording.fights import FightFinder
from cunning.inspector.attached.past import Block, Heads

# Seconds for which a start is kept from the page, while an agent from before it may yet carry on.
_DOUBT_IF_CLOCK_WENT_ON, _DOUBT_IF_CLOCK_RAN_BACK = 5.0, 0.5


class FightStarts:
    def __init__(self) -> None:
        self.dropped = 0  # fights that have left the past
        self._finder, self._oldest = FightFinder(), 0
        self._now = -math.inf  # of the last decision
        self._doubted_until: dict[int, float] = {}  # by start

    @property
    def all(self) -> list[int]:
        """A later decision may show that the last ones were none."""
        return [self._oldest, *self._finder.starts]

    def sure(self, has_ended: bool) -> tuple[int, ...]:
        """Without those that are still in doubt, so that an open world does not fall apart for a moment."""
        starts, now, waiting = self.all, time.monotonic(), self._finder.earliest_unfinished()
        self._doubted_until = {start: until for start, until in self._doubted_until.items() if until > now}
        while not has_ended and starts[-1] in self._doubted_until and waiting < starts[-1] and len(starts) > 1:
            starts.pop()
        return tuple(starts)

    def add(self, block: Block) -> None:
        finder, places, arrived = self._finder, _telling(block.heads), time.monotonic()
        for at, (agent, kind, now, _) in zip(
            (block.start + places).tolist(), block.heads[places].tolist(), strict=True
        ):
            if kind == FINISH:
                finder.finished(agent)
                continue
            finder.decided(at, agent, now, joined=agent)  # agents are numbered at their first decision
            if finder.starts and finder.starts[-1] == at:
                doubt = _DOUBT_IF_CLOCK_RAN_BACK if now < self._now else _DOUBT_IF_CLOCK_WENT_ON
                self._doubted_until[at] = arrived + doubt
            self._now = now

    def forget_agent(self, agent: int) -> None:
        self._finder.forget(agent)

    def drop_before(self, position: int) -> None:
        """The fight that was going on there stays."""
        starts = self._finder.starts
        if count := bisect_right(starts, position):
            self._oldest, self.dropped = starts[count - 1], self.dropped + count
            del starts[:count]


def _telling(heads: Heads) -> Heads:
    """The places of the records that can begin a fight or undo that. A game makes too many to look at each.

    While nobody finishes and the time does not run back, they are each agent's first and last decisions.
    """
    places = np.flatnonzero(heads["brain"] != REWARD)
    times, is_finish = heads["now"][places], heads["brain"][places] == FINISH
    is_break = is_finish.copy()
    is_break[1:] |= is_finish[:-1] | (times[1:] < times[:-1])
    keys = np.cumsum(is_break, dtype=np.int64) << 32 | heads["agent"][places]
    firsts, from_end = (np.unique(each, return_index=True)[1] for each in (keys, keys[::-1]))
    return places[np.union1d(firsts, len(keys) - 1 - from_end)]
