"""Why a decision came out as it did: every candidate, and what became of each.

A trace is worked out on demand, by the evaluator's own functions, so deciding pays nothing for it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from cunning.base.errors import Place
from cunning.base.kernel.background_jit import jit_in_background
from cunning.base.kernel.records import Array, as_numpy
from cunning.language import model as text
from cunning.language.expressions import Expression, Reading, readings_of, show_number, walk
from cunning.mind.compiler import Compiled
from cunning.mind.conditions import evaluate, precondition_holds
from cunning.mind.grades import aggregate
from cunning.mind.outputs import set_outputs
from cunning.mind.packing import unpack
from cunning.mind.ranking import bind_best
from cunning.mind.scene import Scene
from cunning.mind.steering import size_of
from cunning.mind.tables import NONE, SELF, TARGET, Candidate, Frame, Memory, Operand, Scratch, Tables
from cunning.mind.think import think

Verdict = Literal["chosen", "blocked", "outranked"]


@dataclass(frozen=True)
class ClauseTrace:
    clause: Expression
    truth: float
    seen: str  # the values that it read
    number: int  # among the tables' clauses; NONE for one that holds others, as ANY does
    value: float | None  # of its sense, if it read one


@dataclass(frozen=True)
class Binding:
    rows: dict[str, int]  # by variable; NONE where the class is empty
    match: float
    clauses: list[ClauseTrace]


@dataclass(frozen=True)
class Refusal:
    action: text.Action
    reason: str


@dataclass(frozen=True)
class CandidateTrace:
    index: int  # of its rule in the tables
    row: int
    match: float
    score: float
    priority: float
    verdict: Verdict


@jit_in_background
def _bind_best(tables: Tables, rule_index: int, row: int, frame: Frame, scratch: Scratch) -> None:
    bind_best(tables, tables.rules[rule_index], row, frame, scratch)


@jit_in_background
def _truth(tables: Tables, start: int, stop: int, distinct: bool, frame: Frame, scratch: Scratch) -> float:
    return evaluate(tables, start, stop, distinct, frame, scratch)


@jit_in_background
def _holds(tables: Tables, first_test: int, frame: Frame, scratch: Scratch) -> bool:
    return precondition_holds(tables, first_test, frame, scratch)


TRACE_KERNELS = (think, unpack, _bind_best, _truth, _holds)


def _place_of(leaf: Expression) -> Place:
    return next(reading.sense.place for part, _ in walk(leaf) for reading in readings_of(part))


class Trace:
    """Repeats one decision of one brain. `memory` is a copy of the memory as it was before it."""

    def __init__(
        self, compiled: Compiled, weights: Array[float], values: Array[float], scene: Scene, memory: Memory
    ) -> None:
        self.compiled, self.scene, self.layout = compiled, scene, compiled.layouts[0]
        self._scratch = compiled.scratch(len(scene.objects), max(scene.frame.counts))
        think(compiled.tables, 0, weights, values, scene.frame, memory, self._scratch)
        self._output_buffers = compiled.output_buffers()
        if self.layout.model.outputs:
            set_outputs(
                compiled.tables, compiled.output_tables, 0, weights, scene.frame, self._scratch, self._output_buffers
            )
        self._choice = self._scratch.registers.choice
        found = as_numpy(self._scratch.candidates)[: self._scratch.registers.candidate_count]
        self._ranked = found[np.lexsort((found["order"], -found["priority"]))]
        chosen = (self._ranked["rule"] == self._choice.rule) & (self._ranked["row"] == self._choice.row)
        self.tried = int(chosen.argmax()) if chosen.any() else len(found)  # how many were blocked
        self.candidate_count = len(found)
        self.by_chance = bool(self._scratch.registers.by_chance)
        self.matched_rules = set(np.unique(found["rule"]).tolist())

    @property
    def replacement(self) -> tuple[text.Action, text.Replacement] | None:
        """The action that the behavior chose, and what replaced it, if anything did."""
        if self._choice.replaced == self._choice.step:
            return None
        chosen, taken = (self.compiled.steps[index] for index in (self._choice.replaced, self._choice.step))
        return chosen.action, next(each for each in self.layout.model.replacements if each.step is taken)

    def output(self, key: str) -> tuple[float, list[tuple[int, float]]]:
        """Its value, and the rules that set it, each with its degree: the strongest first."""
        model = self.layout.model
        setters = [
            (index, float(self._output_buffers.degrees[index, 0]))
            for index, rule in enumerate(model.output_rules, start=len(model.rules))
            if any(name.key == key for name, _ in rule.settings)
        ]
        value = self._scratch.registers.outputs[list(model.outputs).index(key)]
        return float(value), sorted(setters, key=lambda setter: -setter[1])

    def candidate(self, rank: int) -> CandidateTrace:
        found: Candidate = self._ranked[rank]
        verdict: Verdict = "blocked" if rank < self.tried else "chosen" if rank == self.tried else "outranked"
        return CandidateTrace(
            int(found.rule), int(found.row), float(found.match), float(found.score), float(found.priority), verdict
        )

    def refusals(self, candidate: CandidateTrace) -> list[Refusal]:
        """Why each action before the chosen one, or each of a blocked behavior, was passed over."""
        if candidate.verdict == "outranked":
            return []
        taken = self._choice.replaced if candidate.verdict == "chosen" else None
        return self.refusals_of(candidate.index, candidate.row, taken)

    def refusals_of(self, rule_index: int, row: int, taken: int | None = None) -> list[Refusal]:
        rule = self.compiled.tables.rules[rule_index]
        steps = range(rule.first_step, rule.last_step if taken is None else taken)
        return [Refusal(self.compiled.steps[step].action, self.obstacle(step, row) or "") for step in steps]

    def obstacle(self, step_index: int, row: int) -> str | None:
        """Why a step of a behavior cannot be taken on that target; None if it can."""
        step, frame = self.compiled.tables.steps[step_index], self.scene.frame
        self._scratch.registers.binding[TARGET] = row
        if code := frame.blocked[0, step.action]:
            return f"unusable: {self.scene.reasons[code]}"
        if code := frame.blocked[1 + row, step.action]:
            return f"the target is immune: {self.scene.reasons[code]}"
        if _holds(self.compiled.tables, int(step.first_test), frame, self._scratch):
            return None
        failed = self._scratch.registers.last_test
        seen = self._seen(self.compiled.tests[failed], self.compiled.tables.tests[failed].start)
        return f"needs {self.compiled.tests[failed]}" + (f", but {seen}" if seen else "")

    def clauses(self, rule_index: int, row: int) -> tuple[dict[str, int], list[ClauseTrace]]:
        """The rows that a rule's variables had at its best match for a target, and each clause's truth there."""
        _bind_best(self.compiled.tables, rule_index, row, self.scene.frame, self._scratch)
        return self._as_bound(rule_index)

    def bindings(self, rule_index: int) -> Iterator[Binding]:
        """Every way to give a rule's variables objects, in the order of the scene."""
        rule, frame = self.compiled.tables.rules[rule_index], self.scene.frame
        groups = as_numpy(rule.groups)[1 : 1 + rule.variable_count]
        for rows in product(*(as_numpy(frame.members)[g, : frame.counts[g]].tolist() or [NONE] for g in groups)):
            present = [row for row in rows if row != NONE]
            if rule.distinct and len(set(present)) < len(present):
                continue
            as_numpy(self._scratch.registers.binding)[1 : 1 + len(rows)] = rows
            ranges = [*((at, at + 1) for at in range(rule.start, rule.rest)), (rule.rest, rule.stop)]
            truths = [self._truth(start, stop, rule.distinct) for start, stop in ranges if stop > start]
            fires = rule.target_slot == SELF or rows[0] != NONE
            match = math.prod(truths) if rule.multiplies else min(truths, default=1.0)
            named, clauses = self._as_bound(rule_index)
            yield Binding(named, match if fires else 0.0, clauses)

    def fields(self) -> Iterator[tuple[text.Steering, int, float, float, float]]:
        """Each field, each row that it surrounds, and its radius, spread and strength there."""
        frame, registers = self.scene.frame, self._scratch.registers
        for steering, field in zip(self.layout.model.steering, self.compiled.tables.fields, strict=True):
            for row in as_numpy(frame.members)[field.group, : frame.counts[field.group]].tolist():
                registers.binding[TARGET] = row
                truth = self._truth(field.start, field.stop, False) if field.stop > field.start else 1.0
                radius, spread, factor = size_of(self.compiled.tables, field, frame, self._scratch)
                yield steering, row, float(radius), float(spread), float(field.strength * factor * truth)

    def _truth(self, start: int, stop: int, distinct: bool) -> float:
        return _truth(self.compiled.tables, int(start), int(stop), bool(distinct), self.scene.frame, self._scratch)

    def _as_bound(self, rule_index: int) -> tuple[dict[str, int], list[ClauseTrace]]:
        rule, binding = self.compiled.rules[rule_index], self._scratch.registers.binding
        rows = {str(variable): int(binding[slot]) for slot, variable in enumerate(rule.variables, start=1)}
        leaves = sorted(self.compiled.leaves[rule_index], key=lambda leaf: _place_of(leaf[0]))
        return rows, [
            ClauseTrace(
                part, self._truth(start, stop, rule.distinct), self._seen(part, start), *self._read(part, start)
            )
            for part, start, stop in leaves
        ]

    def _read(self, part: Expression, start: int) -> tuple[int, float | None]:
        if not (readings := readings_of(getattr(part, "operand", part))):
            return NONE, None
        operation, frame, registers = self.compiled.tables.operations[start], self.scene.frame, self._scratch.registers
        operand, row = self.compiled.tables.clauses[operation.subject].left, registers.binding[operation.slot]
        if readings[0].counts:
            value = float(frame.counts[operand.index])
        elif readings[0].aggregate:
            value = aggregate(operand, frame, registers) if frame.counts[operand.group] else math.nan
        else:
            value = math.nan if row == NONE else frame.values[row, operand.index]
        return int(operation.subject), float(value) if math.isfinite(value) else None

    def _seen(self, part: Expression, start: int) -> str:
        operation, binding = self.compiled.tables.operations[start], self._scratch.registers.binding
        readings = readings_of(getattr(part, "operand", part))
        slots = (operation.slot, operation.other)
        if not readings:
            return ""
        clause = self.compiled.tables.clauses[operation.subject]
        shown = zip(readings, slots, (clause.left, clause.right), strict=False)
        return " and ".join(self._show(reading, binding[slot], operand) for reading, slot, operand in shown)

    def _show(self, reading: Reading, row: int, operand: Operand) -> str:
        if reading.aggregate and self.scene.frame.counts[operand.group]:
            value = aggregate(operand, self.scene.frame, self._scratch.registers)
            return f"{reading.aggregate} {reading.sense} is {show_number(round(value, 4))}"
        if reading.counts:
            return f"{reading} is {self.scene.frame.counts[self.layout.groups[reading.variable.group.key]]}"
        if row == NONE or reading.aggregate:
            return f"there is no {reading.variable.group}"
        column = list(self.layout.model.senses).index(reading.sense.key)
        sense, value = self.layout.senses[column], self.scene.frame.values[row, column]
        if sense.kind == "label":
            return f"{sense.name} is {list(sense.labels.values())[int(value)] if value >= 0 else 'none of its labels'}"
        return f"{sense.name} is {str(bool(value)).lower() if sense.kind == 'flag' else show_number(round(value, 4))}"
