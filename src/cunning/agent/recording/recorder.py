"""Recording the agents of a user's own game, for the inspector."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from cunning.agent.agent import Agent
from cunning.agent.decision import Decision
from cunning.agent.drawing.canvas import canvas
from cunning.agent.learning.reward_driver import PaymentReader
from cunning.agent.recording.events import DecisionEvent, Event, FinishEvent, RewardEvent, decision_event
from cunning.agent.recording.fights import named, note_result, split_into_fights, those_who_decide
from cunning.agent.recording.file import replay_bytes
from cunning.agent.recording.header import Character
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.transcript import Transcript
from cunning.agent.squad import Squad
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.base.names import shorten

_MAX_FIGHTS = 500  # that stand apart in one replay; all earlier ones share a timeline


class Recorder:
    """Keeps the latest decisions of the agents that it watches, and saves them for `cunning inspect`.

    As a context manager it saves at the end, also when the game fails.
    """

    def __init__(self, path: str | os.PathLike[str], *, decisions: int = 100_000) -> None:
        if isinstance(decisions, bool) or not isinstance(decisions, int) or decisions < 1:
            raise CunningError(f"'decisions' must be a whole number above 0, not {shorten(repr(decisions))}")
        self.path = Path(path)
        self._events: deque[Event] = deque(maxlen=decisions)
        self._characters: list[Character] = []  # each with the name of its brain
        self._names: dict[int, str] = {}  # that were given
        self._joined: list[int] = []  # for each character, how many decisions had been made before it
        self._decision_count = 0
        self._is_open = True
        canvas.watch(self, wants_renders=True)

    def watch(self, agent: Agent | Squad, name: str | None = None, *, side: int = 0) -> None:
        """Record an agent, or a whole team with those that join it later. `side` is 0 or 1, and sets its colour."""
        if side not in (0, 1):
            raise CunningError(f"'side' must be 0 or 1, not {shorten(repr(side))}")
        if isinstance(agent, Squad):
            agent._listener = listener = _SquadListener(self, agent, name, side)
            for member in agent:
                listener.spawned(member)
            if agent.coordinator:
                self.watch(agent.coordinator, name and f"{name} coordinator", side=side)
                self._characters[-1].is_coordinator = True
            return
        if not isinstance(agent, Agent):
            raise CunningError(
                f"a recorder watches an agent, from brain.agent(), or a team; not {shorten(repr(agent))}"
            )
        self._joined.append(self._decision_count)
        if name:
            self._names[len(self._characters)] = str(name)
        agent._listener = _AgentListener(self, agent, len(self._characters))
        self._characters.append(Character(name=agent.brain.path.stem, side=1 if side else 0, badge=""))

    def save(self) -> None:
        """Write all that it holds so far. It goes on recording."""
        if not self._has_decisions():
            raise CunningError("no agent that this recorder watches has decided anything yet", Place(str(self.path)))
        content = replay_bytes(*self._fights())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_file(self.path, content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._close()
        if not failure or self._has_decisions():  # the game's own error must not be hidden by ours
            self.save()

    def _close(self) -> None:
        self._is_open = False
        canvas.unwatch(self)

    def _has_decisions(self) -> bool:
        return any(isinstance(event, DecisionEvent) for event in list(self._events))

    def _recording(self) -> Recording:
        """All as one fight, with every character."""
        events = list(self._events)
        return self._transcribe(range(len(self._characters)), events)

    def _fights(self) -> list[Recording]:
        """Each with those who took part in it."""
        fights = split_into_fights(list(self._events), self._joined)
        merged = max(len(fights) - _MAX_FIGHTS, 0) + 1
        parts = [[event for fight in fights[:merged] for event in fight], *fights[merged:]]
        recordings = [self._transcribe(*those_who_decide(events)) for events in parts]
        for number, recording in enumerate(recordings, start=merged):
            note_result(recording.header)
            if len(fights) > 1:
                recording.header.title = f"Fights 1 to {number}" if number == merged > 1 else f"Fight {number}"
        return recordings

    def _transcribe(self, present: Sequence[int], events: Sequence[Event]) -> Recording:
        given = {at: self._names[number] for at, number in enumerate(present) if number in self._names}
        transcript = Transcript(len(present))
        for character in named([self._characters[number] for number in present], given, events):
            transcript.add_character(character)
        transcript.extend(events)
        return transcript.recording


class _AgentListener:
    def __init__(self, recorder: Recorder, agent: Agent, character: int) -> None:
        self._recorder, self._agent, self._character = recorder, agent, character
        self._payments = PaymentReader()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copy of the agent is not watched

    def decided(self, decision: Decision) -> None:
        if self._recorder._is_open:
            self._recorder._decision_count += 1
            payments = self._payments.read(self._agent._mode._driver)
            self._recorder._events.append(decision_event(self._character, decision, payments))

    def rewarded(self, measures: Mapping[str, float]) -> None:
        if self._recorder._is_open:
            self._recorder._events.append(RewardEvent(self._character, dict(measures)))

    def finished(self, outcome: int | None, measures: Mapping[str, float]) -> None:
        if self._recorder._is_open:
            payments = self._payments.read(self._agent._mode._driver)
            self._recorder._events.append(
                FinishEvent(self._character, outcome, dict(measures), canvas.snapshot(), payments)
            )


class _SquadListener:
    def __init__(self, recorder: Recorder, squad: Squad, name: str | None, side: int) -> None:
        self._recorder, self._listed, self._name, self._side, self._count = recorder, squad._listed, name, side, 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copy of the team is not watched

    def spawned(self, agent: Agent) -> None:
        self._count += 1
        if self._recorder._is_open:
            self._recorder.watch(agent, self._name and f"{self._name} {self._count}", side=self._side)
            alike = [at for at, member in enumerate(self._listed) if member.brain is agent.brain]
            own = [at for at in alike if self._listed[at] is agent]
            self._recorder._characters[-1].member = max(own or alike, default=None)


def suggest_name(agent: Agent, name: str) -> None:
    """For an agent that a recorder watches, unless the user has named it."""
    if isinstance(listener := agent._listener, _AgentListener):
        listener._recorder._names.setdefault(listener._character, shorten(name))
