"""The part of an attached game's past that a page has as a recording.

Transcribing a decision takes far longer than making it. So an excerpt holds what lies round one position: every
decision of the selected agent, and enough of the others' to draw them. It stays within one fight.
"""

import math
import re
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from cunning.agent.attaching.messages import FINISH, HEAD
from cunning.agent.recording.events import DecisionEvent
from cunning.agent.recording.fights import badges_of
from cunning.agent.recording.header import Character, team_title
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.transcript import Transcript
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.attached.past import AttachedAgent, Heads, Past
from cunning.inspector.attached.unpacking import Unpacker

MAX_AGENTS = 500  # on show at one time; they are those that decided last

_PRESENT_SECONDS, _PRESENT_RECORDS = 5.0, 2000  # an agent is on show if it decided within either
_MAX_SEARCHED = 200_000  # records
_MAX_UNTHINNED = 120  # records of one step
_LATE_DECISIONS, _MAX_LATE_RECORDS = 8, 200  # of each agent that has not decided for a while, and of all those
_REPEAT = re.compile(r" \(\d+\)$")
_GROUP = 8  # records that are transcribed between two looks at the clock


class Reach(NamedTuple):
    """How many records an excerpt goes back, and ahead while it is paused."""

    of_all: int
    of_selected: int
    ahead: int
    room: int = 200  # for agents that appear later


class Excerpt:
    def __init__(
        self,
        game: AttachedGame,
        past: Past,
        position: int,
        selected: int | None,
        reach: Reach,
        before: "Excerpt | None" = None,
    ) -> None:
        """It is empty until `work` is called. `selected` is an agent's number."""
        self._past, self.selected, self.made_for, self.reach = past, selected, selected, reach
        self._fight_start = past.fight_at(position).start
        self.start, self.stop = max(position + 1 - reach.of_all, self._earliest), position + 1
        self._thinned_from = math.inf  # between `start` and this, it holds every record
        self.is_catching_up = False
        self.agents: list[int] = []  # by character
        self.positions: list[int] = []  # by frame: that of its last decision
        self.rows: list[int] = []  # the position of each of the recording's decisions
        self._characters: dict[int, int] = {}
        self._unpacker = Unpacker(game)
        decisions, samples = _present(past, self._earliest, position)
        wanted = {*range(self.start, self.stop), *decisions}
        if selected is not None:
            wanted.update(_latest_of(past, self._earliest, position, selected, reach.of_selected))
        self._pending = deque(sorted(wanted))
        for agent, record in map(past.record, sorted(set(samples) - wanted)):  # only for their looks
            if agent:
                self._unpacker.event(0, agent.side, record, None)
        records = map(past.record, self._pending)
        agents = {agent.number: agent for agent, record in records if agent and _is_decision(record)}
        self._transcript: Transcript = Transcript(len(agents) + reach.room, before._transcript.box if before else None)
        self.recording.header.title = game.title
        self._add_characters([agents[number] for number in sorted(agents)])

    @property
    def recording(self) -> Recording:
        return self._transcript.recording

    @property
    def is_done(self) -> bool:
        return not self._pending

    @property
    def is_thinned(self) -> bool:
        return self._thinned_from < math.inf

    @property
    def is_all(self) -> bool:
        """Whether it holds all of its fight up to its end."""
        return self.start <= self._earliest and not self.is_thinned

    @property
    def is_full(self) -> bool:
        return self._transcript.is_full

    @property
    def _earliest(self) -> int:
        return max(self._fight_start, self._past.start)

    def fits(self, past: Past) -> bool:
        """Whether its fight is one of that past's. Later decisions can show that it began elsewhere."""
        return past.fight_at(self.stop - 1).start == self._fight_start

    def character_of(self, agent: int | None) -> int | None:
        return None if agent is None else self._characters.get(agent)

    def frame_at(self, position: int) -> int:
        return min(bisect_left(self.positions, position), len(self.positions) - 1)

    def is_whole_at(self, position: int) -> bool:
        """Whether it shows each agent as it was just then."""
        return self.start <= position < min(self._pending[0] if self._pending else self.stop, self._thinned_from)

    def rates_at(self, position: int) -> dict[int, float]:
        """Decisions a second of the game's time, by character."""
        start = position + 1 - max(_PRESENT_RECORDS // 10, 10 * len(self.agents))
        heads = self._past.heads(max(start, self._earliest), position + 1)
        heads = heads[heads["brain"] >= 0]
        agents, firsts, counts = np.unique(heads["agent"], return_index=True, return_counts=True)
        seconds = heads["now"][::-1][np.unique(heads["agent"][::-1], return_index=True)[1]] - heads["now"][firsts]
        found = zip(agents.tolist(), counts.tolist(), seconds.tolist(), strict=True)
        rates = {agent: (count - 1) / span for agent, count, span in found if span > 0}
        return {character: rates.get(agent, 0.0) for character, agent in enumerate(self.agents)}

    def look_ahead(self, position: int) -> None:
        """While it is paused there: enough to step on, and then the selected agent's next choices."""
        past, turn = self._past, len(self.agents)
        if self.stop < min(position + self.reach.ahead + 2 * turn, past.stop) and not self.is_thinned:
            self.go_on_to(past, min(self.stop + _MAX_UNTHINNED, past.stop))
        elif self.stop < min(position + self.reach.ahead * turn // 4, past.stop):
            self.go_on_to(past, min(position + self.reach.ahead * turn // 2, past.stop))

    def go_on_to(self, past: Past, stop: int) -> None:
        """Take in the records up to there, as one step. Of a large one, each other agent keeps its last decision."""
        stop = min(stop, past.fight_at(self.stop - 1).stop)
        if stop <= self.stop or not self.fits(past):
            return
        self._past, heads = past, past.heads(self.stop, stop)
        wanted = np.ones(len(heads), bool)
        if len(heads) > _MAX_UNTHINNED:
            wanted = (heads["agent"] == self.selected) | (heads["brain"] == FINISH)
            wanted[_last_of_each(heads, heads["is_sample"])] = True
            wanted[_last_of_each(heads, heads["brain"] >= 0)] = True
            if not wanted.all():
                self._thinned_from = min(self._thinned_from, self.stop)
        self._pending.extend((self.stop + np.flatnonzero(wanted)).tolist())
        self.stop = stop

    def work(self, until: float) -> None:
        """`until` is by `time.monotonic`."""
        while self._pending and time.monotonic() < until:
            self._transcribe(_GROUP)

    def finish(self) -> None:
        self._transcribe(len(self._pending))

    def _transcribe(self, count: int) -> None:
        events, first_row = [], len(self.rows)
        for position in [self._pending.popleft() for _ in range(min(count, len(self._pending)))]:
            agent, record = self._past.record(position)
            if agent and agent.number not in self._characters and _is_decision(record) and not self.is_full:
                self._add_characters([agent])
            if agent and agent.number in self._characters:
                drawing = self._past.drawing_at(position)
                events.append(self._unpacker.event(self._characters[agent.number], agent.side, record, drawing))
                self.rows += [position] if isinstance(events[-1], DecisionEvent) else []
        self._transcript.extend(events, has_more=bool(self._pending))
        frames = self.recording.decisions.rows["frame"][first_row:].tolist()
        for frame, position in zip(frames, self.rows[first_row:], strict=True):
            self.positions[frame:] = [position] * (max(frame - len(self.positions), 0) + 1)
        self.positions += self.positions[-1:] * (len(self.recording.frames) - len(self.positions))

    def _add_characters(self, agents: Sequence[AttachedAgent]) -> None:
        header = self.recording.header
        names = [each.name for each in header.characters] + [agent.name or agent.given for agent in agents]
        badges = badges_of([_REPEAT.sub("", name) for name in names])
        for at, agent in enumerate(agents, start=len(header.characters)):
            side: Literal[0, 1] = 1 if agent.side else 0
            character = Character(name=names[at], side=side, badge=badges[at], is_coordinator=agent.is_coordinator)
            self._characters[agent.number] = self._transcript.add_character(character)
            self.agents.append(agent.number)
            if agent.team and not header.teams[agent.side]:
                first, second = header.teams
                header.teams = (first, team_title(agent.team)) if agent.side else (team_title(agent.team), second)


def _is_decision(record: memoryview) -> bool:
    """Only those who decide are on show. A game may finish a whole team, with those that it has not asked."""
    return bool(HEAD.unpack_from(record)[1] >= 0)


def _last_of_each(heads: Heads, is_wanted: Heads) -> Heads:
    """For each agent, the place of its last record among those wanted."""
    places = np.flatnonzero(is_wanted)[::-1]
    return np.sort(places[np.unique(heads["agent"][places], return_index=True)[1]])


def _present(past: Past, earliest: int, position: int) -> tuple[list[int], list[int]]:
    """The last decision of each agent that is present, and its last sample before that.

    One whose fight ended before another agent's last decision is not present. One that has missed a turn comes with
    more decisions, whose pace tells whether it is gone.
    """
    start = min(past.seconds_before(position, _PRESENT_SECONDS), position - _PRESENT_RECORDS)
    start = max(start, position - _MAX_SEARCHED, earliest)
    heads = past.heads(start, position + 1)
    decisions, ends, samples = (
        dict(zip(heads["agent"][places].tolist(), (start + places).tolist(), strict=True))
        for is_wanted in (heads["brain"] >= 0, heads["brain"] == FINISH, heads["is_sample"])
        for places in [_last_of_each(heads, is_wanted)]
    )
    last = max(decisions.values(), default=0)
    present = [agent for agent, at in decisions.items() if not at < ends.get(agent, -1) < last][-MAX_AGENTS:]
    wanted, places = [decisions[agent] for agent in present], np.flatnonzero(heads["brain"] >= 0)
    agents, positions = heads["agent"][places], start + places
    last_repeated = positions[~np.isin(positions, list(decisions.values()))].max(initial=-1)
    late = [agent for agent in present if decisions[agent] < last_repeated]
    for agent in late:
        count = min(max(_MAX_LATE_RECORDS // len(late), 2), _LATE_DECISIONS)
        wanted += positions[agents == agent][-count:].tolist()
    return wanted, [samples[agent] for agent in present if agent in samples]


def _latest_of(past: Past, earliest: int, position: int, agent: int, count: int) -> list[int]:
    found: list[int] = []
    for start, heads in past.heads_backwards(earliest, position + 1):
        found += (start + np.flatnonzero(heads["agent"] == agent)[::-1][: count - len(found)]).tolist()
        if len(found) == count:
            break
    return found
