"""Turning the decisions and rewards of a user's agents into a recording."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decision import Decision
from cunning.agent.recording.brain_snapshot import snapshot_of
from cunning.agent.recording.decision_record import MEMORY_FIELDS
from cunning.agent.recording.recording import Character, Header, Recording, Scenery
from cunning.agent.recording.remembered import remembered_numbers
from cunning.base.kernel.records import dtype_of
from cunning.base.names import name_of, shorten
from cunning.mind.explain.q_trace import QTrace
from cunning.mind.keys import look_up
from cunning.mind.tables import NONE, Memory

_MAX_NUMBER = 1e30  # a recording's 32-bit floats can hold this


@dataclass(frozen=True)
class DecisionEvent:
    """A decision without the game's own objects, which go on changing."""

    character: int
    compiled_brain: CompiledBrain
    numbers: Any
    ids: list[str | None]
    positions: list[tuple[float, float] | None]
    health: float | None
    reasons: list[str]
    moment: Any  # the weights, memory, time and held row before the decision
    choice: tuple[int, int, int]  # the rule, row and step
    action: str | None
    q_trace: QTrace | None
    objective: str


@dataclass(frozen=True)
class RewardEvent:
    character: int
    measures: Mapping[str, float]


def decision_event(character: int, decision: Decision) -> DecisionEvent:
    scene, orders = decision._scene, decision._orders and decision._orders.decision
    positions = [(_number(entity, "x"), _number(entity, "y")) for entity in scene.objects]
    return DecisionEvent(
        character,
        decision._compiled_brain,
        scene.numbers,
        [None if name is None else shorten(name_of(name)) for name in scene.ids],
        [None if x is None or y is None else (x, y) for x, y in positions],
        _number(scene.objects[0], "health"),
        scene.reasons,
        decision._inputs,
        (decision._rule, decision._row, decision._step),
        decision.action,
        decision._q_trace,
        (orders and orders.action) or "",
    )


def _number(entity: Any, name: str) -> float | None:
    with suppress(Exception):  # the brain may never read it, and then its faults must not reach the game
        if abs(value := float(look_up(entity, name))) < _MAX_NUMBER:
            return value
    return None


def transcribe(characters: Sequence[Character], events: Sequence[DecisionEvent | RewardEvent]) -> Recording:
    decisions = [event for event in events if isinstance(event, DecisionEvent)]
    writer = _Writer(characters, decisions)
    for event in events:
        if isinstance(event, DecisionEvent):
            writer.add_decision(event)
        else:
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
        self._weights: dict[bytes, int] = {}
        self._max_health: dict[int, float] = {}
        self._last_choice: dict[int, tuple[str | None, int]] = {}
        self._reasons: dict[CompiledBrain, dict[str, int]] = {}
        for event in decisions:
            reasons = self._reasons.setdefault(event.compiled_brain, {"": 0})
            for reason in event.reasons[1:]:
                reasons.setdefault(reason or "no reason given", len(reasons))
            sense = event.compiled_brain.model.senses.get("health")
            declared = sense.high if sense and sense.high < _MAX_NUMBER and event.health is not None else 0.0
            highest = self._max_health.get(event.character, declared)
            self._max_health[event.character] = max(highest, event.health or 0.0)
        self._snapshots = {
            brain: self.recording.snapshot(snapshot_of(brain.layout, brain.layout.needs, list(reasons)))
            for brain, reasons in self._reasons.items()
        }

    def add_reward(self, event: RewardEvent) -> None:
        recording, frame = self.recording, max(self.recording.last_frame, 0)
        pairs = [number for name, amount in event.measures.items() for number in (recording.word(name), amount)]
        span = {"start": recording.numbers.append(pairs), "length": len(pairs)}
        recording.payments.add(frame, character=event.character, rule=NONE, reward=math.nan, **span)

    def add_decision(self, event: DecisionEvent) -> None:
        recording, (weights, before, now, held), (rule, row, step) = self.recording, event.moment, event.choice
        frame, memory = self._frame_for(event.character, now), np.frombuffer(before, dtype_of(Memory))[0]
        objects, barred, entities = self._scene(event)
        objects = remembered_numbers(event.compiled_brain.model, memory) + objects
        options, table = _options(event), event.q_trace
        target = NONE if rule == NONE else entities[row]
        recording.decisions.add(
            frame,
            member=event.character,
            brain=self._snapshots[event.compiled_brain],
            start=recording.numbers.append([*objects, *barred, *options]),
            barred=len(objects),
            options=len(objects) + len(barred),
            length=len(objects) + len(barred) + len(options),
            rule=rule,
            row=row,
            entity=target,
            action=NONE if rule == NONE else event.compiled_brain.compiled.tables.steps[step].action,
            now=now,
            held=held,
            stream=memory["stream"]["state"],
            weights=self._store_weights(event.compiled_brain, weights),
            **{name: memory[name] for name in MEMORY_FIELDS},
            **({"state": table.state, "temperature": table.temperature, "holds": table.holds} if table else {}),
        )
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

    def _scene(self, event: DecisionEvent) -> tuple[list[float], list[float], list[int]]:
        """The objects and the barred actions as `DecisionRecord` lays them out, and each row's entity."""
        layout, numbers, entities = event.compiled_brain.layout, list(event.numbers), list[int]()
        at = len(layout.classes)
        objects = numbers[:at]
        for name, columns, count in zip(layout.classes, layout.columns_by_class, numbers, strict=False):
            for position in range(int(count)):
                entities.append(self._entity(name, position, event.ids[len(entities)]) if entities else event.character)
                objects += [len(entities) - 1, entities[-1], *numbers[at : at + len(columns)]]
                at += len(columns)
        barred, codes = numbers[at:], self._reasons[event.compiled_brain]
        barred[2::3] = [codes[event.reasons[int(code)] or "no reason given"] for code in barred[2::3]]
        return objects, barred, entities

    def _entity(self, group: str, position: int, identity: str | None) -> int:
        name = f"{group}[{position}]" if identity is None else f"{group} {identity}"
        if (key := ("position", name) if identity is None else ("id", identity)) not in self._entities:
            self._entities[key] = len(self.recording.header.entities)
            self.recording.header.entities.append(name)
        return self._entities[key]

    def _store_weights(self, compiled_brain: CompiledBrain, weights: Any) -> int:
        own = np.array([weights[compiled_brain.weight_index(each)] for each in compiled_brain.model.parameters], float)
        if (key := own.tobytes()) not in self._weights:
            self._weights[key] = self.recording.numbers.append(own)
        return self._weights[key]


def _options(event: DecisionEvent) -> list[float]:
    if not (table := event.q_trace):
        return []
    rules = event.compiled_brain.model.rules
    return [
        float(number)
        for rule, row, step, *scores in table.options.tolist()
        for number in (rule, row, step != NONE, *scores, table.visits[rules[rule].columns[0]])
    ]
