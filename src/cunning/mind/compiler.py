"""Brains' models to the tables that the evaluator interprets."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cunning.kernel.records import array_of, new_array, new_grid, new_record
from cunning.language import expressions as tree
from cunning.language import model as text
from cunning.language.checker import classes_named
from cunning.language.vocabulary import Vocabulary
from cunning.mind.layout import Layout
from cunning.mind.tables import (
    FAILS,
    HEDGES_A_WORD,
    HOLDS,
    SELF,
    SLOTS,
    TARGET,
    Candidate,
    Clause,
    ClauseKind,
    Code,
    Field,
    Hedge,
    Operation,
    Plan,
    Registers,
    Rule,
    Scratch,
    Source,
    Step,
    Tables,
    Test,
)
from cunning.names import fold

_Row = dict[str, Any]


@dataclass(frozen=True)
class Compiled:
    """The tables, and for each of their rows the text that it came from."""

    tables: Tables
    layouts: list[Layout]
    rules: list[text.Rule]
    steps: list[text.Step]
    tests: list[tree.Expression]
    leaves: dict[int, list[tuple[tree.Expression, int, int]]]  # by rule: its clauses, with their operations

    def scratch(self, rows: int, largest_class: int) -> Scratch:
        most_candidates = max(len(layout.model.rules) for layout in self.layouts) * max(largest_class, 1)
        graded = max(plan.last_graded for plan in self.tables.plans)
        return Scratch(
            new_record(Registers),
            new_grid(float, graded, rows),
            new_array(Candidate, most_candidates),
            new_array(int, most_candidates),
        )


def compile_brains(
    models: Sequence[text.BrainModel], weight_index: Callable[[int, text.Rule], int], world: Vocabulary | None = None
) -> Compiled:
    """With a world, classes and labels are numbered as that world numbers them."""
    rows = _Rows()
    layouts = []
    for position, model in enumerate(models):
        brain = _BrainCompiler(rows, model, world)
        brain.compile([weight_index(position, rule) for rule in model.rules])
        layouts.append(brain.layout)
    tables = Tables(
        array_of(Plan, rows.plans),
        array_of(Rule, rows.rules),
        array_of(Operation, rows.operations),
        array_of(Clause, rows.clauses),
        array_of(Step, rows.steps),
        array_of(Test, rows.tests),
        array_of(Field, rows.fields),
    )
    rules = [rule for model in models for rule in model.rules]
    return Compiled(tables, layouts, rules, rows.step_texts, rows.test_texts, rows.leaves)


@dataclass
class _Rows:
    plans: list[_Row] = field(default_factory=list)
    rules: list[_Row] = field(default_factory=list)
    operations: list[_Row] = field(default_factory=list)
    clauses: list[_Row] = field(default_factory=list)
    steps: list[_Row] = field(default_factory=list)
    tests: list[_Row] = field(default_factory=list)
    fields: list[_Row] = field(default_factory=list)
    step_texts: list[text.Step] = field(default_factory=list)
    test_texts: list[tree.Expression] = field(default_factory=list)
    leaves: dict[int, list[tuple[tree.Expression, int, int]]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Scope:
    """The slot of each variable, and the classes that each slot can hold."""

    slots: Mapping[tree.Variable, int]
    groups: tuple[frozenset[int], ...]
    in_rule: bool = False
    for_steering: bool = False

    def slot(self, reading: tree.Reading) -> int:
        if reading.counts or reading.variable.is_self:
            return SELF
        return self.slots.get(reading.variable, TARGET)  # a precondition's only free variable is its target

    def with_variable(self, variable: tree.Variable, group: int) -> "_Scope":
        slots = {**self.slots, variable: len(self.groups)}
        return _Scope(slots, (*self.groups, frozenset([group])), self.in_rule, self.for_steering)


class _BrainCompiler:
    def __init__(self, rows: _Rows, model: text.BrainModel, world: Vocabulary | None) -> None:
        self._rows = rows
        self._model = model
        spelling = {"self": "self"} | {name.key: name.text for name in reversed(list(classes_named(model)))}
        spelling |= {key: name.text for key, name in (model.declared_classes or {}).items()} | {"self": "self"}
        classes = list(world.classes if world else spelling.values())
        self._columns = {key: column for column, key in enumerate(model.senses)}
        labels = [
            list(map(fold, world.senses[key].labels)) if world and key in world.senses else list(sense.labels)
            for key, sense in model.senses.items()
        ]
        self.layout = Layout(model, classes, list(model.senses.values()), labels)
        self._groups = self.layout.groups
        self._actions: dict[str, int] = {}
        self._graded: dict[object, int] = {}
        self._ungraded: list[tuple[_Row, _Row]] = []

    def compile(self, weights: list[int]) -> None:
        rows, model = self._rows, self._model
        plan = {"first_rule": len(rows.rules), "first_graded": len(rows.clauses), "first_field": len(rows.fields)}
        behaviors = self._behaviors()
        for rule, weight in zip(model.rules, weights, strict=True):
            rows.rules.append(self._rule(rule) | behaviors[rule.conclusion.key] | {"weight": weight})
        for steering in model.steering:
            rows.fields.append(self._field(steering))
        plan |= {"last_rule": len(rows.rules), "last_graded": len(rows.clauses), "last_field": len(rows.fields)}
        for operation, clause in self._ungraded:  # they go after the graded ones, which must lie together
            operation["subject"] = len(rows.clauses)
            rows.clauses.append(clause)
        settings = ("contribution", "commitment", "commitment_seconds", "variety")
        rows.plans.append(plan | {name: getattr(model, name) for name in settings})

    def _behaviors(self) -> dict[str, _Row]:
        rows = self._rows
        leading: dict[str, list[text.Rule]] = {}
        for rule in self._model.rules:
            leading.setdefault(rule.conclusion.key, []).append(rule)
        behaviors = {}
        for key, rules in leading.items():
            targets = frozenset(self._groups[rule.target.group.key] for rule in rules)
            scope = _Scope({}, (frozenset([SELF]), targets))
            first = len(rows.steps)
            for step in self._model.behavior_of(rules[0]).steps:
                action = self._actions.setdefault(step.action.key, len(self._actions))
                if action == len(self.layout.actions):
                    self.layout.actions.append(step.action)
                self.layout.offers.update((group, action) for group in targets)
                rows.steps.append({"action": action, "first_test": self._tests(step.precondition, scope, HOLDS, FAILS)})
                rows.step_texts.append(step)
            behaviors[key] = {"behavior": len(behaviors), "first_step": first, "last_step": len(rows.steps)}
        return behaviors

    def _tests(self, part: tree.Expression, scope: _Scope, if_true: int, if_false: int, negated: bool = False) -> int:
        """A precondition as jumps between its leaves. De Morgan's laws hold for min, max and 1 - x."""
        if isinstance(part, tree.Not):
            return self._tests(part.operand, scope, if_true, if_false, not negated)
        if isinstance(part, tree.And | tree.Or):
            needs_all = isinstance(part, tree.And) != negated
            following = if_true if needs_all else if_false
            for operand in reversed(part.operands):
                exits = (following, if_false) if needs_all else (if_true, following)
                following = self._tests(operand, scope, *exits, negated)
            return following
        self._rows.tests.append(
            self._program(part, scope) | {"negated": negated, "if_true": if_true, "if_false": if_false}
        )
        self._rows.test_texts.append(tree.Not(part) if negated else part)
        return len(self._rows.tests) - 1

    def _rule(self, rule: text.Rule) -> _Row:
        scope = _Scope({}, (frozenset([SELF]),), in_rule=True)
        groups = [self._groups[variable.group.key] for variable in rule.variables]
        for variable, group in zip(rule.variables, groups, strict=True):
            scope = scope.with_variable(variable, group)
        target_slot = SELF if rule.target.is_self else TARGET
        self._rows.leaves[len(self._rows.rules)] = []
        start, others = len(self._rows.operations), []
        for part in tree.conjuncts(rule.condition):
            if isinstance(part, tree.Clause) and _on_one(part, scope) and scope.slot(part.reading) <= target_slot:
                self._emit(part, scope)
            else:
                others.append(part)
        rest = self._program(tree.And(tuple(others)), scope)
        return {
            "start": start,
            "rest": rest["start"],
            "stop": rest["stop"],
            "variable_count": len(groups),
            "groups": [SELF, *groups, *[SELF] * (SLOTS - 1 - len(groups))],
            "target_slot": target_slot,
            "distinct": rule.distinct,
            "fallback": rule.fallback,
        }

    def _field(self, steering: text.Steering) -> _Row:
        group = self._groups[steering.group.key]
        scope = _Scope({}, (frozenset([SELF]), frozenset([group])), for_steering=True)
        figures = {name: getattr(steering, name) for name in ("attracts", "radius", "spread", "strength")}
        return self._program(steering.condition, scope) | figures | {"group": group}

    def _program(self, condition: tree.Expression, scope: _Scope) -> _Row:
        start = len(self._rows.operations)
        self._emit(condition, scope)
        return {"start": start, "stop": len(self._rows.operations)}

    def _emit(self, part: tree.Expression, scope: _Scope, quantified: bool = False) -> None:
        operations = self._rows.operations
        start = len(operations)
        if isinstance(part, tree.And | tree.Or):
            for position, operand in enumerate(part.operands):
                self._emit(operand, scope, quantified)
                if position:
                    operations.append({"code": Code.AND if isinstance(part, tree.And) else Code.OR})
            return
        if isinstance(part, tree.Not):
            self._emit(part.operand, scope, quantified)
            operations.append({"code": Code.NOT})
            return
        if isinstance(part, tree.Exists):
            loop = {"subject": self._groups[part.variable.group.key], "slot": len(scope.groups)}
            operations.append(loop | {"code": Code.EACH})
            self._emit(part.body, scope.with_variable(part.variable, loop["subject"]), quantified=True)
            operations.append(loop | {"code": Code.NEXT, "other": start + 1})
            operations[start]["other"] = len(operations)
        else:
            operations.append(self._clause_operation(part, scope))
        if scope.in_rule and not quantified:
            self._rows.leaves[len(self._rows.rules)].append((part, start, len(operations)))

    def _clause_operation(self, part: tree.Clause, scope: _Scope) -> _Row:
        slots = [scope.slot(reading) for reading in tree.readings_of(part)]
        clause = self._clause(part, scope)
        operation: _Row = {"code": Code.CLAUSE, "slot": slots[0], "other": slots[-1]}
        if not (scope.in_rule and _on_one(part, scope)):
            self._ungraded.append((operation, clause))
            return operation
        (clause["group"],) = scope.groups[slots[0]]
        index = self._graded.setdefault(tuple(clause.items()), len(self._rows.clauses))
        if index == len(self._rows.clauses):
            self._rows.clauses.append(clause)
        return operation | {"code": Code.GRADE, "subject": index}

    def _clause(self, part: tree.Clause, scope: _Scope) -> _Row:
        left = self._operand(part.reading, scope)
        clause: _Row = {"kind": ClauseKind.FLAG, "left": left, "right": left, "corners": (0,) * 4, "hedges": (0,) * 3}
        if isinstance(part, tree.Compare):
            sign = part.comparator
            return clause | {
                "kind": ClauseKind.COMPARE,
                "right": self._operand(part.other, scope),
                "if_less": sign in ("<", "<=", "!="),
                "if_equal": sign in ("<=", "=", ">="),
                "if_greater": sign in (">", ">=", "!="),
            }
        if isinstance(part, tree.Is):
            sense = self._model.senses[part.reading.sense.key]
            words = [0, 0, 0]
            for position, hedge in enumerate(reversed(part.hedges)):
                words[position // HEDGES_A_WORD] |= Hedge[hedge.upper()] << 2 * (position % HEDGES_A_WORD)
            clause |= {"hedges": tuple(words), "hedge_count": len(part.hedges)}
            if sense.kind == "label":
                label = self.layout.labels[self._columns[sense.name.key]].index(part.term.key)
                return clause | {"kind": ClauseKind.LABEL, "corners": (float(label),) * 4}
            return clause | {"kind": ClauseKind.TERM, "corners": sense.terms[part.term.key].corners}
        return clause

    def _operand(self, operand: tree.Reading | float, scope: _Scope) -> tuple[int, int, float, float]:
        if not isinstance(operand, tree.Reading):
            return Source.NUMBER, 0, operand, operand
        sense = self._model.senses.get(operand.sense.key)
        low, high = (sense.low, sense.high) if sense else (-math.inf, math.inf)
        if operand.counts:
            return Source.COUNT, self._groups[operand.variable.group.key], low, high
        column = self._columns[operand.sense.key]
        needs = self.layout.steering_needs if scope.for_steering else self.layout.needs
        needs.update((group, column) for group in scope.groups[scope.slot(operand)])
        return Source.SENSE, column, low, high


def _on_one(part: tree.Clause, scope: _Scope) -> bool:
    return len({scope.slot(reading) for reading in tree.readings_of(part)}) == 1
