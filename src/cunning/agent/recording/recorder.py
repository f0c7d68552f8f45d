"""Recording the agents of a user's own game, for the inspector."""

import os
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from cunning.agent.agent import Agent
from cunning.agent.decision import Decision
from cunning.agent.recording.events import DecisionEvent, Event, FinishEvent, RewardEvent, decision_event
from cunning.agent.recording.file import replay_bytes
from cunning.agent.recording.header import Character
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.transcript import Transcript
from cunning.agent.squad import Squad
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.base.names import shorten


class Recorder:
    """Keeps the latest decisions of the agents that it watches, and saves them for `cunning inspect`.

    As a context manager it saves at the end, also when the game fails.
    """

    def __init__(self, path: str | os.PathLike[str], *, decisions: int = 100_000) -> None:
        if isinstance(decisions, bool) or not isinstance(decisions, int) or decisions < 1:
            raise CunningError(f"'decisions' must be a whole number above 0, not {shorten(repr(decisions))}")
        self.path = Path(path)
        self._events: deque[Event] = deque(maxlen=decisions)
        self._characters: list[Character] = []
        self._is_open = True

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
        name = _unique_name(str(name or agent.brain.path.stem), (character.name for character in self._characters))
        agent._listener = _AgentListener(self, len(self._characters))
        badge = name[0].upper() + (name[-1] if name[-1].isdigit() and len(name) > 1 else "")
        self._characters.append(Character(name=name, side=1 if side else 0, badge=badge))

    def save(self) -> None:
        """Write all that it holds so far. It goes on recording."""
        content = replay_bytes(self._recording())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_file(self.path, content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._is_open = False
        if not failure or self._has_decisions():  # the game's own error must not be hidden by ours
            self.save()

    def _has_decisions(self) -> bool:
        return any(isinstance(event, DecisionEvent) for event in list(self._events))

    def _recording(self) -> Recording:
        if not self._has_decisions():
            raise CunningError("no agent that this recorder watches has decided anything yet", Place(str(self.path)))
        transcript = Transcript(len(self._characters))
        for character in self._characters:
            transcript.add_character(character)
        transcript.extend(list(self._events))
        return transcript.recording


class _AgentListener:
    def __init__(self, recorder: Recorder, character: int) -> None:
        self._recorder, self._character = recorder, character

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copy of the agent is not watched

    def decided(self, decision: Decision) -> None:
        if self._recorder._is_open:
            self._recorder._events.append(decision_event(self._character, decision))

    def rewarded(self, measures: Mapping[str, float]) -> None:
        if self._recorder._is_open:
            self._recorder._events.append(RewardEvent(self._character, dict(measures)))

    def finished(self, outcome: int | None, measures: Mapping[str, float]) -> None:
        if self._recorder._is_open:
            self._recorder._events.append(FinishEvent(self._character, outcome, dict(measures)))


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


def _unique_name(name: str, others: Iterable[str]) -> str:
    taken = set(others)
    return next(each for n in range(1, len(taken) + 2) if (each := f"{name} {n}" if n > 1 else name) not in taken)
