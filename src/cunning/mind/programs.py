"""Compiles conditions into the clauses, stack operations and jumps that the evaluator runs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cunning.language import expressions as tree
from cunning.language import model as text
from cunning.mind.layout import Layout
from cunning.mind.tables import HEDGES_PER_WORD, SELF, TARGET, ClauseKind, Code, Hedge, Source

Row = dict[str, Any]


@dataclass
class Rows:
    """The tables, while they grow."""

    brains: list[Row] = field(default_factory=list)
    rules: list[Row] = field(default_factory=list)
    operations: list[Row] = field(default_factory=list)
    clauses: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    tests: list[Row] = field(default_factory=list)
    fields: list[Row] = field(default_factory=list)
    q_terms: list[Row] = field(default_factory=list)
    points: list[float] = field(default_factory=list)
    outputs: list[Row] = field(default_factory=list)
    conclusions: list[Row] = field(default_factory=list)
    factors: list[Row] = field(default_factory=list)
    samples: list[Any] = field(default_factory=list)  # arrays
    step_texts: list[text.Step] = field(default_factory=list)
    test_texts: list[tree.Expression] = field(default_factory=list)
    leaves: dict[int, list[tuple[tree.Expression, int, int]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    """The slot of each variable, and the classes that each slot can hold."""

    slots: Mapping[tree.Variable, int]
    groups: tuple[frozenset[int], ...]
    in_rule: bool = False
    for_steering: bool = False
    for_outputs: bool = False

    def slot(self, reading: tree.Reading) -> int:
        if reading.is_of_class or reading.variable.is_self:
            return SELF
        return self.slots.get(reading.variable, TARGET)  # a precondition's only free variable is its target

    def on_one_object(self, clause: tree.Clause) -> bool:
        return len({self.slot(reading) for reading in tree.readings_of(clause)}) == 1

    def with_variable(self, variable: tree.Variable, group: int) -> "Scope":
        slots = {**self.slots, variable: len(self.groups)}
        return replace(self, slots=slots, groups=(*self.groups, frozenset([group])))


class Programs:
    """Writes one brain's conditions into the rows, and notes in its layout which senses they need."""

    def __init__(self, rows: Rows, layout: Layout) -> None:
        self._rows, self._layout, self._model, self._groups = rows, layout, layout.model, layout.groups
        self._columns = {key: column for column, key in enumerate(layout.model.senses)}
        self._graded: dict[object, int] = {}
        self._points: dict[tuple[float, ...], int] = {}
        self._ungraded: list[tuple[Row, Row]] = []

    def start_new_grades(self) -> None:
        """The rules from here on share no graded clause with those before."""
        self._graded = {}

    def finish(self) -> None:
        """The clauses that are worked out on demand go after the graded ones, which must lie together."""
        for operation, clause in self._ungraded:
            operation["subject"] = len(self._rows.clauses)
            self._rows.clauses.append(clause)

    def tests(self, part: tree.Expression, scope: Scope, if_true: int, if_false: int, negated: bool = False) -> int:
        """A precondition as jumps between its leaves. De Morgan's laws hold for min, max and 1 - x."""
        if isinstance(part, tree.Not):
            return self.tests(part.operand, scope, if_true, if_false, not negated)
        if isinstance(part, tree.And | tree.Or):
            needs_all = isinstance(part, tree.And) != negated
            following = if_true if needs_all else if_false
            for operand in reversed(part.operands):
                exits = (following, if_false) if needs_all else (if_true, following)
                following = self.tests(operand, scope, *exits, negated)
            return following
        self._rows.tests.append(
            self.program(part, scope) | {"negated": negated, "if_true": if_true, "if_false": if_false}
        )
        self._rows.test_texts.append(tree.Not(part) if negated else part)
        return len(self._rows.tests) - 1

    def program(self, condition: tree.Expression, scope: Scope) -> Row:
        start = len(self._rows.operations)
        self.emit(condition, scope)
        return {"start": start, "stop": len(self._rows.operations)}

    def emit(self, part: tree.Expression, scope: Scope, quantified: bool = False) -> None:
        operations = self._rows.operations
        start = len(operations)
        if isinstance(part, tree.And | tree.Or):
            for position, operand in enumerate(part.operands):
                self.emit(operand, scope, quantified)
                if position:
                    operations.append({"code": self._join(part, scope)})
            return
        if isinstance(part, tree.Not):
            is_no = isinstance(part.operand, tree.Exists)  # which an explanation shows whole, as it was written
            self.emit(part.operand, scope, quantified or is_no)
            operations.append({"code": Code.NOT})
            if not is_no:
                return
        elif isinstance(part, tree.Exists):
            loop = {"subject": self._groups[part.variable.group.key], "slot": len(scope.groups)}
            operations.append(loop | {"code": Code.EACH})
            self.emit(part.body, scope.with_variable(part.variable, loop["subject"]), quantified=True)
            operations.append(loop | {"code": Code.NEXT, "other": start + 1})
            operations[start]["other"] = len(operations)
        else:
            operations.append(self._clause_operation(part, scope))
        if scope.in_rule and not quantified:
            self._rows.leaves[len(self._rows.rules)].append((part, start, len(operations)))

    def _join(self, part: tree.And | tree.Or, scope: Scope) -> Code:
        if isinstance(part, tree.And):
            return Code.PRODUCT if scope.in_rule and self._model.conjunction == "product" else Code.AND
        return Code.SUM if scope.in_rule and self._model.disjunction == "sum" else Code.OR

    def _clause_operation(self, part: tree.Clause, scope: Scope) -> Row:
        slots = [scope.slot(reading) for reading in tree.readings_of(part)]
        clause = self._clause(part, scope)
        clause["is_complex"] = clause["kind"] > ClauseKind.COMPARE or any(r.aggregate for r in tree.readings_of(part))
        operation: Row = {"code": Code.CLAUSE, "slot": slots[0], "other": slots[-1]}
        if not (scope.in_rule and scope.on_one_object(part)):
            self._ungraded.append((operation, clause))
            return operation
        (clause["group"],) = scope.groups[slots[0]]
        operands = (clause["left"], clause["right"])
        self._layout.rule_needs.update((clause["group"], at) for source, at, *_ in operands if source == Source.SENSE)
        index = self._graded.setdefault(tuple(clause.items()), len(self._rows.clauses))
        if index == len(self._rows.clauses):
            self._rows.clauses.append(clause)
        return operation | {"code": Code.GRADE, "subject": index}

    def _clause(self, part: tree.Clause, scope: Scope) -> Row:
        left = self.operand(part.reading, scope)
        clause: Row = {"kind": ClauseKind.FLAG, "left": left, "right": left, "corners": (0,) * 4, "hedges": (0,) * 5}
        if isinstance(part, tree.Compare):
            sign = part.comparator
            return clause | {
                "kind": ClauseKind.COMPARE,
                "right": self.operand(part.other, scope),
                "if_less": sign in ("<", "<=", "!="),
                "if_equal": sign in ("<=", "=", ">="),
                "if_greater": sign in (">", ">=", "!="),
            }
        if isinstance(part, tree.Is):
            sense = self._model.senses[part.reading.sense.key]
            words = [0] * 5
            for position, hedge in enumerate(reversed(part.hedges)):
                words[position // HEDGES_PER_WORD] |= Hedge[hedge.upper()] << 4 * (position % HEDGES_PER_WORD)
            clause |= {"hedges": tuple(words), "hedge_count": len(part.hedges)}
            if sense.kind == "label":
                label = self._layout.labels[self._columns[sense.name.key]].index(part.term.key)
                return clause | {"kind": ClauseKind.LABEL, "corners": (float(label),) * 4}
            return clause | self.shape_of(sense.terms[part.term.key])
        return clause

    def shape_of(self, term: text.Term) -> Row:
        if term.curve is None:
            return {"kind": ClauseKind.TERM, "corners": term.corners}
        parameters = term.parameters
        if term.curve == "points":
            if (first := self._points.get(parameters)) is None:
                first = self._points[parameters] = len(self._rows.points)
                self._rows.points += parameters
            parameters = (first, first + len(parameters))
        return {"kind": ClauseKind[term.curve.upper()], "corners": (*parameters, 0, 0)[:4]}

    def operand(self, operand: tree.Reading | float, scope: Scope) -> tuple[int, int, float, float, int]:
        if not isinstance(operand, tree.Reading):
            return Source.NUMBER, 0, operand, operand, 0
        sense = self._model.senses.get(operand.sense.key)
        low, high = (sense.low, sense.high) if sense else (-math.inf, math.inf)
        if operand.counts:
            return Source.COUNT, self._groups[operand.variable.group.key], low, high, 0
        column, layout = self._columns[operand.sense.key], self._layout
        groups = [self._groups[operand.variable.group.key]] if operand.aggregate else scope.groups[scope.slot(operand)]
        needs = {(group, column) for group in groups}
        needed = layout.steering_needs if scope.for_steering else layout.needs
        needed.update(needs)
        if scope.for_outputs:
            layout.output_needs.update(needs)
        return Source[(operand.aggregate or "sense").upper()], column, low, high, min(groups)
