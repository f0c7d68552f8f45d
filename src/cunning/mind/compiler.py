"""Compiles brains' models into the tables that the evaluator interprets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from cunning.base.kernel.records import Array, array_of, as_numpy, new_array, new_grid, new_record
from cunning.base.names import fold
from cunning.language import expressions as tree
from cunning.language import model as text
from cunning.language.checker import classes_named
from cunning.language.vocabulary import Vocabulary
from cunning.mind.layout import Layout
from cunning.mind.output_compiler import compile_outputs, output_tables_of
from cunning.mind.outputs import OutputBuffers, OutputTables
from cunning.mind.programs import Programs, Row, Rows, Scope
from cunning.mind.q_compiler import compile_q
from cunning.mind.tables import (
    FAILS,
    HOLDS,
    MASKED_CLAUSES,
    NONE,
    SELF,
    SLOTS,
    TARGET,
    BrainRecord,
    Candidate,
    Clause,
    FieldRecord,
    Operation,
    QRecord,
    QTerm,
    Registers,
    RuleRecord,
    Scratch,
    StepRecord,
    Tables,
    Test,
)


@dataclass(frozen=True)
class Compiled:
    """The tables, and for each of their rows the text that it came from."""

    tables: Tables
    output_tables: OutputTables
    layouts: list[Layout]
    rules: list[text.Rule]
    steps: list[text.Step]
    tests: list[tree.Expression]
    leaves: dict[int, list[tuple[tree.Expression, int, int]]]  # by rule: its clauses, with their operations

    def scratch(self, rows: int, largest_class: int) -> Scratch:
        max_candidates = max(len(layout.model.rules) for layout in self.layouts) * max(largest_class, 1)
        graded = max(record.last_output_graded for record in self.tables.brains)
        candidates, heap = new_array(Candidate, max_candidates), new_array(int, max_candidates)
        return Scratch(new_record(Registers), new_grid(float, graded, rows), candidates, heap)

    def output_buffers(self, count: int = 1) -> OutputBuffers:
        samples = max((output.samples for output in self.output_tables.outputs), default=0)
        degrees, sums = new_grid(float, len(self.rules), count), new_grid(float, 3, count)
        values = new_grid(float, len(self.output_tables.outputs), count)
        return OutputBuffers(degrees, sums, values, new_array(float, samples))


def compile_brains(
    models: Sequence[text.BrainModel], weight_index: Callable[[int, text.Rule], int], world: Vocabulary | None = None
) -> Compiled:
    """With a world, classes and labels are numbered as that world numbers them."""
    rows = Rows()
    layouts, q_records = [], []
    for position, model in enumerate(models):
        brain = _BrainCompiler(rows, model, world)
        measures = list(map(fold, world.measures) if world else model.measures)
        q_records.append(brain.compile([weight_index(position, rule) for rule in model.all_rules], measures))
        layouts.append(brain.layout)
    tables = Tables(
        array_of(BrainRecord, rows.brains),
        array_of(RuleRecord, rows.rules),
        array_of(Operation, rows.operations),
        array_of(Clause, rows.clauses),
        array_of(StepRecord, rows.steps),
        array_of(Test, rows.tests),
        array_of(FieldRecord, rows.fields),
        cast("Array[float]", np.array(rows.points, float)),
        array_of(QTerm, rows.q_terms),
    )
    as_numpy(tables.brains)["q"] = array_of(QRecord, q_records)
    rules = [rule for model in models for rule in model.all_rules]
    return Compiled(tables, output_tables_of(rows), layouts, rules, rows.step_texts, rows.test_texts, rows.leaves)


class _BrainCompiler:
    def __init__(self, rows: Rows, model: text.BrainModel, world: Vocabulary | None) -> None:
        self._rows = rows
        self._model = model
        spelling = {"self": "self"}
        for name in (*(model.declared_classes or {}).values(), *classes_named(model)):
            spelling.setdefault(name.key, name.text)
        classes = list(world.classes if world else spelling.values())
        labels = [
            list(map(fold, world.senses[key].labels)) if world and key in world.senses else list(sense.labels)
            for key, sense in model.senses.items()
        ]
        self.layout = Layout(model, classes, list(model.senses.values()), labels)
        self._groups = self.layout.groups
        self._actions: dict[str, int] = {}
        self._replacement_steps: dict[tuple[tuple[int, ...], frozenset[int]], Row] = {}
        self._first_graded = len(rows.clauses)
        self._programs = Programs(rows, self.layout)

    def compile(self, weights: list[int], measures: Sequence[str]) -> Row:
        """Add the brain to the rows. Returns the fields of its QRecord, in which the table starts at 0."""
        rows, model = self._rows, self._model
        record = {"first_rule": len(rows.rules), "first_graded": self._first_graded, "first_field": len(rows.fields)}
        behaviors = self._behaviors()
        for rule, weight in zip(model.rules, weights, strict=False):
            rows.rules.append(self._rule(rule) | behaviors[rule.conclusion.key] | {"weight": weight})
        record |= {"last_rule": len(rows.rules), "last_graded": len(rows.clauses), "first_output": len(rows.outputs)}
        record["first_choice"] = record["last_rule"] - sum(bool(rule.columns) for rule in model.rules)
        self._programs.start_new_grades()
        for rule, weight in zip(model.output_rules, weights[len(model.rules) :], strict=True):
            rows.rules.append(self._rule(rule) | {"weight": weight})
        compile_outputs(model, record["last_rule"], rows, self._programs)
        record |= {"last_output_rule": len(rows.rules), "last_output_graded": len(rows.clauses)}
        rows.fields += map(self._field, model.steering)
        record |= {"last_output": len(rows.outputs), "last_field": len(rows.fields)}
        if any(steering.output for steering in model.steering):
            record["steers_by_outputs"] = True
            self.layout.steering_needs |= self.layout.output_needs
        q_record = compile_q(model.q, measures, rows, self._programs) if model.q else {}
        self._programs.finish()
        settings = ("contribution", "commitment", "commitment_seconds", "variety")
        rows.brains.append(record | {name: getattr(model, name) for name in settings})
        return q_record | {"may_learn": model.learns_by_table}

    def _behaviors(self) -> dict[str, Row]:
        rows = self._rows
        rules_by_behavior: dict[str, list[text.Rule]] = {}
        for rule in self._model.rules:
            rules_by_behavior.setdefault(rule.conclusion.key, []).append(rule)
        behaviors: dict[str, Row] = {}
        for key, rules in rules_by_behavior.items():
            targets = frozenset(self._groups[rule.target.group.key] for rule in rules)
            steps, first = self._model.behavior_of(rules[0]).steps, len(rows.steps)
            self._add_steps(steps, targets)
            behaviors[key] = {"behavior": len(behaviors), "first_step": first, "last_step": len(rows.steps)}
            if self._model.replacements:
                for index, step in enumerate(steps, start=first):
                    rows.steps[index] |= self._replacements_of(step.action, targets)
        return behaviors

    def _add_steps(self, steps: Sequence[text.Step], targets: frozenset[int]) -> None:
        for step in steps:
            action = self._actions.setdefault(step.action.key, len(self._actions))
            if action == len(self.layout.actions):
                self.layout.actions.append(step.action)
            self.layout.offers.update((group, action) for group in targets)
            first_test = self._programs.tests(step.precondition, Scope({}, (frozenset([SELF]), targets)), HOLDS, FAILS)
            self._rows.steps.append({"action": action, "first_test": first_test})
            self._rows.step_texts.append(step)

    def _replacements_of(self, action: text.Action, targets: frozenset[int]) -> Row:
        """Actions that the same replacements apply to share their steps."""
        replacements = self._model.replacements
        key = (tuple(at for at, replacement in enumerate(replacements) if replacement.applies_to(action)), targets)
        if key not in self._replacement_steps:
            first = len(self._rows.steps)
            self._add_steps([replacements[at].step for at in key[0]], targets)
            self._replacement_steps[key] = {"first_replacement": first, "last_replacement": len(self._rows.steps)}
        return self._replacement_steps[key]

    def _rule(self, rule: text.Rule) -> Row:
        scope = Scope({}, (frozenset([SELF]),), in_rule=True, for_outputs=bool(rule.settings))
        groups = [self._groups[variable.group.key] for variable in rule.variables]
        for variable, group in zip(rule.variables, groups, strict=True):
            scope = scope.with_variable(variable, group)
        target_slot = SELF if rule.target.is_self else TARGET
        self._rows.leaves[len(self._rows.rules)] = []
        start, others = len(self._rows.operations), []
        for part in tree.conjuncts(rule.condition):
            if isinstance(part, tree.Clause) and scope.on_one_object(part) and scope.slot(part.reading) <= target_slot:
                self._programs.emit(part, scope)
            else:
                others.append(part)
        graded = {operation["subject"] - self._first_graded for operation in self._rows.operations[start:]}
        rest = self._programs.program(tree.And(tuple(others)), scope)
        return {
            "start": start,
            "rest": rest["start"],
            "stop": rest["stop"],
            "needs": sum(1 << clause for clause in graded if clause < MASKED_CLAUSES),
            "variable_count": len(groups),
            "groups": [SELF, *groups, *[SELF] * (SLOTS - 1 - len(groups))],
            "target_slot": target_slot,
            "multiplies": self._model.conjunction == "product",
            "distinct": rule.distinct,
            "fallback": rule.fallback,
            "locked": rule.fallback or rule.bounds[0] == rule.bounds[1],
            "column": (*rule.columns, NONE)[0],
            "other_column": (*rule.columns, NONE, NONE)[1],
        }

    def _field(self, steering: text.Steering) -> Row:
        group = self._groups[steering.group.key]
        scope = Scope({}, (frozenset([SELF]), frozenset([group])), for_steering=True)
        parameters = {name: getattr(steering, name) for name in ("attracts", "radius", "spread", "strength")}
        output = list(self._model.outputs).index(steering.output.key) if steering.output else NONE
        return self._programs.program(steering.condition, scope) | parameters | {"group": group, "output": output}
