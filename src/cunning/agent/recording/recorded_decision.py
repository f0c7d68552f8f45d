"""One recorded decision, explained by running the recorded brain again on the recorded scene."""

from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.learning.q_tables import QTable
from cunning.agent.recording.brain_snapshot import BrainSnapshot
from cunning.agent.recording.decision_record import MEMORY_FIELDS
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.remembered import read_remembered
from cunning.base.errors import CunningError
from cunning.base.kernel.records import as_numpy, assign, new_array, new_record
from cunning.base.names import fold
from cunning.language.behaviors import Action
from cunning.language.rules import Rule
from cunning.mind.compiler import compile_brains
from cunning.mind.explain.trace import CandidateTrace, Trace, Verdict
from cunning.mind.packing import new_frame, new_shape
from cunning.mind.scene import Scene
from cunning.mind.tables import NO_LABEL, NONE, SELF, Frame, Memory

_MAX_ROWS = 1 << 16


@dataclass(frozen=True)
class RuleOutcome:
    """How one rule fared."""

    index: int
    rule: Rule
    weight: float
    candidates: list[CandidateTrace]  # best first
    is_running: bool  # its sequence goes on, whether or not it still matches

    @property
    def best(self) -> CandidateTrace | None:
        return next(
            (c for c in self.candidates if c.verdict in ("chosen", "running")), next(iter(self.candidates), None)
        )

    @property
    def verdict(self) -> Verdict | Literal["no match"]:
        return "running" if self.is_running else self.best.verdict if self.best else "no match"


@dataclass(frozen=True)
class QOption:
    """One choice that a Q-brain had. A recording stores these fields in this order."""

    rule: int
    row: int
    usable: bool
    curiosity: float
    value: float
    probability: float
    visits: float


class _RecordedScene(Scene):
    """Its rows are the world's, so a class need not lie in one range of them."""

    def __init__(self, frame: Frame, reasons: list[str]) -> None:
        self.frame, self.reasons, self.objects = frame, reasons, [None] * len(frame.values)


class _RecompiledBrain:
    """A snapshot's brain, compiled alone, with maps from the snapshot's numbering to the new one."""

    def __init__(self, snapshot: BrainSnapshot) -> None:
        self.snapshot, model = snapshot, snapshot.model()
        self.compiled = compile_brains([model])
        self.layout = layout = self.compiled.layouts[0]
        self.weights = np.array([parameter.value for parameter in model.parameters], float)
        self.values = QTable(model.q).numbers if model.q else new_array(float, 0)
        keys, actions = list(model.senses), [str(action) for action in layout.actions]
        self.groups = [layout.groups.get(fold(name), NONE) for name in snapshot.classes]
        self.columns = [[keys.index(key) for key in senses] for senses in snapshot.senses]
        self.actions = [actions.index(name) for name in snapshot.actions]
        self.labels = {
            (column := keys.index(key)): {
                float(number): float(layout.labels[column].index(label))
                for number, label in enumerate(labels)
                if label in layout.labels[column]
            }
            for key, labels in snapshot.labels.items()
        }

    def frame(self, numbers: list[float], barred: list[float]) -> tuple[Frame, dict[int, int]]:
        """Rebuild the recorded scene. Also returns each row's entity."""
        objects, at = [], len(self.groups)
        for group, columns, count in zip(self.groups, self.columns, numbers, strict=False):
            for _ in range(int(count)):
                objects.append((group, int(numbers[at]), int(numbers[at + 1]), columns, at + 2))
                at += 2 + len(columns)
        rows = [row for _, row, *_ in objects]
        if at != len(numbers) or not 0 <= min(rows) <= max(rows) < _MAX_ROWS:
            raise ValueError("a scene is garbled")
        shape = new_shape([[]] * len(self.layout.classes), len(self.layout.senses), len(self.layout.actions))
        frame = new_frame(shape, max(rows) + 1)
        for group, row, _, columns, start in objects:
            if group == NONE:
                continue
            frame.members[group, frame.counts[group]] = row
            frame.counts[group] += 1
            for column, value in zip(columns, numbers[start : start + len(columns)], strict=True):
                frame.values[row, column] = self.labels[column].get(value, NO_LABEL) if column in self.labels else value
        for row, action, reason in zip(*[map(int, barred)] * 3, strict=True):
            if not 0 <= reason < len(self.snapshot.reasons):
                raise ValueError("a reason is unknown")
            if row < len(frame.blocked):
                frame.blocked[row, self.actions[action]] = reason
        self.layout.require_within_limits(as_numpy(frame.counts).tolist())
        return frame, {row: entity for _, row, entity, *_ in objects}


class RecordedDecision:
    """Made by `RecordedDecisions.at`. What was chosen is as recorded; all the rest is worked out again."""

    def __init__(self, recording: Recording, record: Any, brain: _RecompiledBrain) -> None:
        self.recording, self.record, self.snapshot, self.model = recording, record, brain.snapshot, brain.layout.model
        self.character, self.frame, self.rule, self.row = (int(record[n]) for n in ("member", "frame", "rule", "row"))
        numbers, first = recording.numbers.rows, int(record["weights"])
        own = numbers[record["start"] : record["start"] + record["length"]].tolist()
        memory = new_record(Memory)
        assign(memory, kept=True, now=record["now"], row=record["held"], stream=(record["stream"],))
        assign(memory, **{name: record[name] for name in MEMORY_FIELDS})
        scene_start = read_remembered(self.model, own, memory)
        frame, self.entities = brain.frame(
            own[scene_start : record["barred"]], own[record["barred"] : record["options"]]
        )
        self.weights = brain.weights if first == NONE else numbers[first : first + len(brain.weights)].copy()
        if len(self.weights) != len(brain.weights):
            raise ValueError("its weights are cut short")
        self.options = [
            QOption(int(rule), int(row), bool(usable), *scores)
            for rule, row, usable, *scores in zip(*[iter(own[record["options"] :])] * len(fields(QOption)), strict=True)
        ]
        choices = [(option.rule, option.row) for option in self.options]
        if self.rule != NONE:
            choices.append((self.rule, self.row))
        self._action = None if self.rule == NONE else brain.layout.actions[brain.actions[record["action"]]]
        self.names = {row: recording.name_of(entity) for row, entity in self.entities.items()} | {NONE: "nothing"}
        self.names[int(frame.members[SELF, 0])] = "itself"
        if not all(0 <= rule < len(self.model.rules) and row in self.entities for rule, row in choices):
            raise ValueError("a choice is unknown")
        scene = _RecordedScene(frame, self.snapshot.reasons)
        self.trace = Trace(brain.compiled, cast(Any, self.weights), brain.values, scene, memory, self.names.__getitem__)
        if self.options:
            self.trace.take(self.rule, self.row)

    @property
    def action(self) -> Action | None:
        """With the values of any computed arguments."""
        chosen = self._action and self._action.computed and self.trace.chosen
        return chosen.taken.action if chosen else self._action

    @cached_property
    def rule_outcomes(self) -> list[RuleOutcome]:
        """How each rule fared, in the order of the text. A Q-brain's choices are in `options` instead."""
        trace, running = self.trace, self.rule if self.trace.continues else NONE
        rules = [(index, rule) for index, rule in enumerate(self.model.rules) if not rule.columns]
        found = [RuleOutcome(index, rule, trace.weight_of(index), [], index == running) for index, rule in rules]
        for candidate in (*map(trace.candidate, range(trace.candidate_count)), *trace.dropped):
            found[candidate.index].candidates.append(candidate)
        return found

    @cached_property
    def state(self) -> dict[str, str]:
        """The state in which a Q-brain consulted its table, as each part's value."""
        if not (self.options and (q := self.model.q)):
            return {}
        return dict(zip((part.text for part in q.parts), q.names_of(int(self.record["state"])), strict=True))

    def steps_of(self, rule: int) -> range:
        row = self.trace.compiled.tables.rules[rule]
        return range(row.first_step, row.last_step)

    def where(self, rule: Rule) -> str:
        return f"line {rule.place.line}" + ("" if rule.source.name == self.snapshot.name else f" of {rule.source.name}")


class RecordedDecisions:
    """The decisions of one recording. It caches the compiled brains."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._brains = recording, dict[int, _RecompiledBrain]()

    def at(self, character: int, frame: int, as_coordinator: bool = False) -> RecordedDecision | None:
        """That character's latest decision up to the frame."""
        if (position := self._recording.last_decision(character, frame, as_coordinator)) is None:
            return None
        record = self._recording.decisions.rows[position].copy()
        try:
            return RecordedDecision(self._recording, record, self._brain(int(record["brain"])))
        except (ValueError, IndexError, OverflowError, CunningError) as error:
            raise CunningError(f"this replay is damaged, and cannot explain this decision: {error}") from None

    def compile_kernels(self) -> None:
        """Compile all that explaining needs, so that no page stalls on its first explanation."""
        for snapshot in range(len(self._recording.header.snapshots)):
            with suppress(ValueError, IndexError, CunningError):  # `at` reports the damage
                CompiledBrain(self._brain(snapshot).layout.model)

    def rule(self, snapshot: int, index: int) -> Rule | None:
        try:
            return self._brain(snapshot).layout.model.rules[index] if NONE not in (snapshot, index) else None
        except (ValueError, IndexError, CunningError):
            return None

    def _brain(self, snapshot: int) -> _RecompiledBrain:
        if snapshot not in self._brains:
            self._brains[snapshot] = _RecompiledBrain(self._recording.header.snapshots[snapshot])
        return self._brains[snapshot]
