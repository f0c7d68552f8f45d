"""Turning the decisions and rewards of a user's agents into a recording."""

import math
from collections.abc import Sequence

import numpy as np

from cunning.agent.recording.decision_writer import DecisionWriter
from cunning.agent.recording.events import MAX_NUMBER, DecisionEvent, Event, RewardEvent
from cunning.agent.recording.header import Character, Header, Scenery
from cunning.agent.recording.recording import Recording
from cunning.mind.tables import NONE


def transcribe(characters: Sequence[Character], events: Sequence[Event]) -> Recording:
    decisions = [event for event in events if isinstance(event, DecisionEvent)]
    writer = _Writer(characters, decisions)
    for event in events:
        if isinstance(event, DecisionEvent):
            writer.add_decision(event)
        elif isinstance(event, RewardEvent):
            writer.add_reward(event)
    return writer.recording


def _scenery(decisions: Sequence[DecisionEvent]) -> Scenery | None:
    if not any(event.positions[0] for event in decisions):
        return None
    positions = np.array([point for event in decisions for point in event.positions if point])
    margin = float(np.ptp(positions, axis=0).max()) / 12 or 1.0
    (west, south), (east, north) = positions.min(axis=0) - margin, positions.max(axis=0) + margin
    return Scenery(bounds=(west, south, east, north), character_size=margin / 4)


class _Clock:
    """One time that never runs back, from games whose clocks start again with each fight."""

    def __init__(self) -> None:
        self.time, self._offset, self._game_times = -math.inf, 0.0, dict[int, float]()

    def advance(self, character: int, now: float) -> None:
        if now < self._game_times.get(character, -math.inf):
            self._offset, self._game_times = self.time + 1.0 - now, {}
        self._game_times[character], self.time = now, max(self.time, now + self._offset)


class _Writer:
    def __init__(self, characters: Sequence[Character], decisions: Sequence[DecisionEvent]) -> None:
        names, scenery = [character.name for character in characters], _scenery(decisions)
        header = Header(world=None, teams=("", ""), scenery=scenery, characters=list(characters), entities=names)
        self.recording, self._clock, self._in_frame = Recording(header), _Clock(), set[int]()
        self._entities = {("id", s.ids[0]): s.character for s in decisions if s.ids[0] is not None}
        self._decisions = DecisionWriter(self.recording)
        self._max_health: dict[int, float] = {}
        self._last_choice: dict[int, tuple[str | None, int]] = {}
        for event in decisions:
            sense = event.compiled_brain.model.senses.get("health")
            declared = sense.high if sense and sense.high < MAX_NUMBER and event.health is not None else 0.0
            highest = self._max_health.get(event.character, declared)
            self._max_health[event.character] = max(highest, event.health or 0.0)

    def add_reward(self, event: RewardEvent) -> None:
        self._decisions.add_reward(max(self.recording.last_frame, 0), event)

    def add_decision(self, event: DecisionEvent) -> None:
        recording, (rule, row, _), entities = self.recording, event.choice, self._entities_of(event)
        frame, target = self._frame_for(event.character, event.moment[2]), NONE if rule == NONE else entities[row]
        self._decisions.add_decision(frame, event, entities)
        self._add_pose(frame, event, event.action, target)
        for entity, point in zip(entities, event.positions, strict=True):
            if point and entity >= len(recording.header.characters):
                words = {"kind": recording.word("object"), "name": recording.word(recording.name_of(entity))}
                x, y = point
                recording.props.add(frame, x=x, y=y, level=1, entity=entity, owner=event.character, **words)

    def _add_pose(self, frame: int, event: DecisionEvent, action: str | None, target: int) -> None:
        recording, (x, y) = self.recording, event.positions[0] or (0.0, 0.0)
        is_new = self._last_choice.get(event.character) != (action, target)
        self._last_choice[event.character] = action, target
        recording.poses.add(
            frame,
            character=event.character,
            x=x,
            y=y,
            is_nowhere=event.positions[0] is None,
            health=event.health or 0.0,
            max_health=self._max_health[event.character],
            began=recording.word(action if action and is_new else ""),
            target=target,
            objective=recording.word(event.objective),
        )

    def _frame_for(self, character: int, now: float) -> int:
        """No frame has two decisions of one agent, so that stepping reaches each."""
        before = self._clock.time
        self._clock.advance(character, now)
        if self._clock.time > before or character in self._in_frame:
            self.recording.frames.add(len(self.recording.frames), time=self._clock.time)
            self._in_frame.clear()
        self._in_frame.add(character)
        return self.recording.last_frame

    def _entities_of(self, event: DecisionEvent) -> list[int]:
        """The entity in each row of its scene."""
        entities: list[int] = []
        for name, count in zip(event.compiled_brain.layout.classes, event.numbers, strict=False):
            for position in range(int(count)):
                entities.append(self._entity(name, position, event.ids[len(entities)]) if entities else event.character)
        return entities

    def _entity(self, group: str, position: int, identity: str | None) -> int:
        name = f"{group}[{position}]" if identity is None else f"{group} {identity}"
        if (key := ("position", name) if identity is None else ("id", identity)) not in self._entities:
            self._entities[key] = len(self.recording.header.entities)
            self.recording.header.entities.append(name)
        return self._entities[key]
