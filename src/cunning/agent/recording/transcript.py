"""From the decisions of a user's agents to a recording."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decision import Decision
from cunning.agent.recording.brain_snapshot import snapshot_of
from cunning.agent.recording.recording import Character, Header, Recording, Scenery
from cunning.base.kernel.records import dtype_of
from cunning.base.names import name_of, shorten
from cunning.mind.explain.q_trace import QTrace
from cunning.mind.keys import look_up
from cunning.mind.tables import NONE, Memory

_FARTHEST = 1e30  # what a recording's amounts can hold


@dataclass(frozen=True)
class DecisionEvent:
    """A decision without the game's own objects, which go on changing."""

    character: int
    compiled_brain: CompiledBrain
    numbers: Any
    ids: list[str | None]
    places: list[tuple[float, float] | None]
    health: float | None
    reasons: list[str]
    moment: Any
    found: tuple[int, int, int]  # the rule, row and step
    q_trace: QTrace | None
    objective: str


@dataclass(frozen=True)
class RewardEvent:
    character: int
    measures: Mapping[str, float]


def sighting_of(character: int, decision: Decision) -> DecisionEvent:
    scene, orders = decision._scene, decision._orders and decision._orders.decision
    places = [(_number(entity, "x"), _number(entity, "y")) for entity in scene.objects]
    return DecisionEvent(
        character,
        decision._compiled_brain,
        scene.numbers,
        [None if name is None else shorten(name_of(name)) for name in scene.ids],
        [None if x is None or y is None else (x, y) for x, y in places],
        _number(scene.objects[0], "health"),
        scene.reasons,
        decision._moment,
        (decision._rule, decision._row, decision._step),
        decision._q_trace,
        (orders and orders.action) or "",
    )


def _number(entity: Any, name: str) -> float | None:
    with suppress(Exception):  # the brain may never read it, and then its faults must not reach the game
        if abs(value := float(look_up(entity, name))) < _FARTHEST:
            return value
    return None


def transcribe(characters: Sequence[Character], events: Sequence[DecisionEvent | RewardEvent]) -> Recording:
    sightings = [event for event in events if isinstance(event, DecisionEvent)]
    writer = _Writer(characters, sightings)
    for event in events:
        if isinstance(event, DecisionEvent):
            writer.add_decision(event)
        else:
            writer.add_reward(event)
    return writer.recording


def _scenery(sightings: Sequence[DecisionEvent]) -> Scenery | None:
    if not any(sighting.places[0] for sighting in sightings):
        return None
    places = np.array([place for sighting in sightings for place in sighting.places if place])
    margin = float(np.ptp(places, axis=0).max()) / 12 or 1.0
    (west, south), (east, north) = places.min(axis=0) - margin, places.max(axis=0) + margin
    return Scenery(bounds=(west, south, east, north), character_size=margin / 4)


class _Clock:
    """One time that never runs back, from games whose clocks start again with each fight."""

    def __init__(self) -> None:
        self.time, self._offset, self._told = -math.inf, 0.0, dict[int, float]()

    def hear(self, character: int, now: float) -> None:
        if now < self._told.get(character, -math.inf):
            self._offset, self._told = self.time + 1.0 - now, {}
        self._told[character], self.time = now, max(self.time, now + self._offset)


class _Writer:
    def __init__(self, characters: Sequence[Character], sightings: Sequence[DecisionEvent]) -> None:
        names = [character.name for character in characters]
        header = Header(
            world=None, teams=("", ""), scenery=_scenery(sightings), characters=list(characters), entities=names
        )
        self.recording, self._clock, self._in_frame = Recording(header), _Clock(), set[int]()
        self._entities = {("id", s.ids[0]): s.character for s in sightings if s.ids[0] is not None}
        self._weights: dict[bytes, int] = {}
        self._max_health: dict[int, float] = {}
        self._last_choice: dict[int, tuple[str | None, int]] = {}
        self._reasons: dict[CompiledBrain, dict[str, int]] = {}
        for sighting in sightings:
            reasons = self._reasons.setdefault(sighting.compiled_brain, {"": 0})
            for reason in sighting.reasons[1:]:
                reasons.setdefault(reason or "no reason given", len(reasons))
            sense = sighting.compiled_brain.model.senses.get("health")
            declared = sense.high if sense and sense.high < _FARTHEST and sighting.health is not None else 0.0
            most = self._max_health.get(sighting.character, declared)
            self._max_health[sighting.character] = max(most, sighting.health or 0.0)
        self._snapshots = {
            compiled_brain: self.recording.snapshot(
                snapshot_of(compiled_brain.layout, compiled_brain.layout.needs, list(reasons))
            )
            for compiled_brain, reasons in self._reasons.items()
        }

    def add_reward(self, gift: RewardEvent) -> None:
        recording = self.recording
        pairs = [number for name, amount in gift.measures.items() for number in (recording.word(name), amount)]
        stretch = {"start": recording.numbers.append(pairs), "length": len(pairs)}
        recording.payments.add(
            max(recording.last_frame, 0), character=gift.character, rule=NONE, reward=math.nan, **stretch
        )

    def add_decision(self, seen: DecisionEvent) -> None:
        recording, (weights, before, now, held), (rule, row, step) = self.recording, seen.moment, seen.found
        frame, memory = self._frame_for(seen.character, now), np.frombuffer(before, dtype_of(Memory))[0]
        objects, barred, entities = self._scene(seen)
        options, table = _options(seen), seen.q_trace
        recording.decisions.add(
            frame,
            member=seen.character,
            brain=self._snapshots[seen.compiled_brain],
            start=recording.numbers.append([*objects, *barred, *options]),
            barred=len(objects),
            options=len(objects) + len(barred),
            length=len(objects) + len(barred) + len(options),
            rule=rule,
            row=row,
            entity=(target := NONE if rule == NONE else entities[row]),
            action=NONE if rule == NONE else seen.compiled_brain.compiled.tables.steps[step].action,
            now=now,
            held=held,
            stream=memory["stream"]["state"],
            weights=self._kept_weights(seen.compiled_brain, weights),
            **{
                name: memory[name]
                for name in ("behavior", "since", "exploration", "epsilon", "random_share", "noise_seed")
            },
            **({"state": table.state, "temperature": table.temperature, "holds": table.holds} if table else {}),
        )
        self._add_pose(frame, seen, None if rule == NONE else seen.compiled_brain.actions[step][0], target)
        for entity, place in zip(entities, seen.places, strict=True):
            if place and entity >= len(recording.header.characters):
                looks = {
                    "kind": recording.word("object"),
                    "name": recording.word(recording.name_of(entity)),
                    "level": 1,
                }
                recording.props.add(frame, x=place[0], y=place[1], entity=entity, owner=seen.character, **looks)

    def _add_pose(self, frame: int, seen: DecisionEvent, action: str | None, target: int) -> None:
        recording, (x, y) = self.recording, seen.places[0] or (0.0, 0.0)
        is_new, self._last_choice[seen.character] = (
            self._last_choice.get(seen.character) != (action, target),
            (action, target),
        )
        recording.poses.add(
            frame,
            character=seen.character,
            x=x,
            y=y,
            is_nowhere=seen.places[0] is None,
            health=seen.health or 0.0,
            max_health=self._max_health[seen.character],
            began=recording.word(action if action and is_new else ""),
            target=target,
            objective=recording.word(seen.objective),
        )

    def _frame_for(self, character: int, now: float) -> int:
        """No frame has two decisions of one agent, so that stepping reaches each."""
        before = self._clock.time
        self._clock.hear(character, now)
        if self._clock.time > before or character in self._in_frame:
            self.recording.frames.add(len(self.recording.frames), time=self._clock.time)
            self._in_frame.clear()
        self._in_frame.add(character)
        return self.recording.last_frame

    def _scene(self, seen: DecisionEvent) -> tuple[list[float], list[float], list[int]]:
        layout, numbers, entities = seen.compiled_brain.layout, list(seen.numbers), list[int]()
        objects = numbers[: (at := len(layout.classes))]
        for name, columns, count in zip(layout.classes, layout.columns_by_class, numbers, strict=False):
            for position in range(int(count)):
                entities.append(self._entity(name, position, seen.ids[len(entities)]) if entities else seen.character)
                objects += [len(entities) - 1, entities[-1], *numbers[at : (at := at + len(columns))]]
        barred, codes = numbers[at:], self._reasons[seen.compiled_brain]
        barred[2::3] = [codes[seen.reasons[int(code)] or "no reason given"] for code in barred[2::3]]
        return objects, barred, entities

    def _entity(self, group: str, position: int, identity: str | None) -> int:
        name = f"{group}[{position}]" if identity is None else f"{group} {identity}"
        if (key := ("spot", name) if identity is None else ("id", identity)) not in self._entities:
            self._entities[key] = len(self.recording.header.entities)
            self.recording.header.entities.append(name)
        return self._entities[key]

    def _kept_weights(self, compiled_brain: CompiledBrain, weights: Any) -> int:
        own = np.array([weights[compiled_brain.weight_index(rule)] for rule in compiled_brain.model.all_rules], float)
        if (key := own.tobytes()) not in self._weights:
            self._weights[key] = self.recording.numbers.append(own)
        return self._weights[key]


def _options(seen: DecisionEvent) -> list[float]:
    if not (table := seen.q_trace):
        return []
    rules = seen.compiled_brain.model.rules
    return [
        float(number)
        for rule, row, step, *scores in table.options.tolist()
        for number in (rule, row, step != NONE, *scores, table.visits[rules[rule].columns[0]])
    ]
