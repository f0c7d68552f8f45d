"""Writing the decisions of a user's agents into a recording, and what they were paid."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.recording.brain_snapshot import snapshot_of
from cunning.agent.recording.decision_record import MEMORY_FIELDS
from cunning.agent.recording.events import DecisionEvent, RewardEvent
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.remembered import remembered_numbers
from cunning.base.kernel.records import dtype_of
from cunning.mind.tables import NONE, Memory


class DecisionWriter:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._weights = recording, dict[bytes, int]()
        self._snapshots: dict[CompiledBrain, int] = {}

    def add_reward(self, frame: int, event: RewardEvent) -> None:
        recording = self._recording
        pairs = [number for name, amount in event.measures.items() for number in (recording.word(name), amount)]
        span = {"start": recording.numbers.append(pairs), "length": len(pairs)}
        recording.payments.add(frame, character=event.character, rule=NONE, reward=math.nan, **span)

    def add_decision(self, frame: int, event: DecisionEvent, entities: Sequence[int]) -> None:
        """`entities` has the recording's number for the object in each row of the scene."""
        recording, (weights, before, now, held), (rule, row, step) = self._recording, event.moment, event.choice
        memory, snapshot = np.frombuffer(before, dtype_of(Memory))[0], self._snapshot(event.compiled_brain)
        objects, barred = _scene(event, entities, recording.header.snapshots[snapshot].reasons)
        objects = remembered_numbers(event.compiled_brain.model, memory) + objects
        options, table = _options(event), event.q_trace
        target = NONE if rule == NONE else entities[row]
        recording.decisions.add(
            frame,
            member=event.character,
            brain=snapshot,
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

    def _snapshot(self, brain: CompiledBrain) -> int:
        if brain not in self._snapshots:
            self._snapshots[brain] = self._recording.snapshot(snapshot_of(brain.layout, brain.layout.needs, [""]))
        return self._snapshots[brain]

    def _store_weights(self, compiled_brain: CompiledBrain, weights: Any) -> int:
        own = np.array([weights[compiled_brain.weight_index(each)] for each in compiled_brain.model.parameters], float)
        if (key := own.tobytes()) not in self._weights:
            self._weights[key] = self._recording.numbers.append(own)
        return self._weights[key]


def _scene(event: DecisionEvent, entities: Sequence[int], reasons: list[str]) -> tuple[list[float], list[float]]:
    """The objects and the barred actions as `DecisionRecord` lays them out. A new reason is added to `reasons`."""
    layout, numbers, row = event.compiled_brain.layout, list(event.numbers), 0
    at = len(layout.classes)
    objects = numbers[:at]
    for columns, count in zip(layout.columns_by_class, numbers, strict=False):
        for _ in range(int(count)):
            objects += [row, entities[row], *numbers[at : at + len(columns)]]
            at, row = at + len(columns), row + 1
    given = [reason or "no reason given" for reason in event.reasons]
    reasons += [reason for reason in dict.fromkeys(given[1:]) if reason not in reasons]
    barred = numbers[at:]
    barred[2::3] = [reasons.index(given[int(code)]) for code in barred[2::3]]
    return objects, barred


def _options(event: DecisionEvent) -> list[float]:
    if not (table := event.q_trace):
        return []
    rules = event.compiled_brain.model.rules
    return [
        float(number)
        for rule, row, step, *scores in table.options.tolist()
        for number in (rule, row, step != NONE, *scores, table.visits[rules[rule].columns[0]])
    ]
