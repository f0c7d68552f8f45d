"""An expression's value with the values that it was made of, and the objects that it looked at."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cunning.language import expressions as tree
from cunning.language.declarations import Sense
from cunning.mind.conditions import TRUTH_THRESHOLD, spare_row
from cunning.mind.explain.probe import Context, Probe
from cunning.mind.tables import NONE

MAX_OBJECTS_SHOWN = 8
_MAX_NESTED_OBJECTS = 3  # of a loop inside another
NO_NUMBER = "no number"

_Loop = tree.Over | tree.Exists
_Logic = tree.And | tree.Or | tree.Not
_Plain = _Logic | tree.Compare | tree.Flag  # their truth is plain from what they read
_Formula = tree.Arithmetic | tree.Call | tree.Negative


@dataclass(frozen=True)
class Part:
    node: tree.Node
    value: float  # NaN for no number, and where a sense is missing
    shown: str  # the value in words
    parts: tuple["Part", ...] = ()
    visits: tuple["Visit", ...] = ()  # of a loop over a class: those that mattered most, in the order of the scene
    class_size: int | None = None  # None for anything but a loop
    is_absent: bool = False  # it reads an object of an empty class

    @property
    def seen(self) -> str:
        return values_seen(self.parts)


@dataclass(frozen=True)
class Visit:
    """What one object gave to a loop over its class, or to a derived sense."""

    row: int
    name: str
    value: float
    shown: str
    parts: tuple[Part, ...]
    is_counted: bool = True

    @property
    def seen(self) -> str:
        return values_seen(self.parts)


def show_value(value: float) -> str:
    if not math.isfinite(value):
        return NO_NUMBER if math.isnan(value) else "infinite" if value > 0 else "minus infinity"
    return tree.show_number((round(value, 4) if abs(value) >= 1e-3 else float(f"{value:.3g}")) + 0.0)


def show_as(sense: Sense | None, value: float) -> str:
    """As a sense, a derived sense or a memory of that kind."""
    if sense and sense.kind == "label" and not math.isnan(value):
        return list(sense.labels.values())[int(value)].text if 0 <= value < len(sense.labels) else "none of its labels"
    return str(bool(value)).lower() if sense and sense.kind == "flag" and value in (0, 1) else show_value(value)


def values_seen(parts: Sequence[Part]) -> str:
    """As `gold is 100 and gold[self] / 2 is 50`."""
    stated = [part for part in _flattened(parts) if part.class_size is not None or not isinstance(part.node, _Plain)]
    readings = {part.node for part in stated if isinstance(part.node, tree.Reading)}
    *others, last = [*dict.fromkeys(_statement(part, readings) for part in stated)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def loops_among(parts: Sequence[Part]) -> list[Part]:
    return list({part.node: part for part in _flattened(parts) if part.class_size is not None}.values())


def _flattened(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield from _flattened(part.parts)
        yield part


def _statement(part: Part, readings: set[tree.Reading]) -> str:
    node = part.node
    if not isinstance(node, tree.Reading):
        return f"{tree.show(node)} is {part.shown}"
    if part.is_absent:
        return f"there is no {node.variable.group}"
    is_ambiguous = any((other.sense, other.aggregate) == (node.sense, node.aggregate) for other in readings - {node})
    name = str(node) if node.counts or is_ambiguous else f"{node.aggregate or ''} {node.sense}".lstrip()
    return f"{name} is {part.shown}"


def _operands(node: tree.Node) -> Iterator[tree.Node]:
    """A formula's inner brackets and a condition's ANDs and ORs are passed through."""
    for child in () if isinstance(node, tree.Distance) else tree.children(node):
        is_no = isinstance(child, tree.Not) and isinstance(child.operand, tree.Exists)
        if not is_no and any(isinstance(node, kind) and isinstance(child, kind) for kind in (_Formula, _Logic)):
            yield from _operands(child)
        elif not isinstance(child, float):
            yield child


class PartReader:
    def __init__(self, probe: Probe, name_of: Callable[[int], str]) -> None:
        self.probe, self.name_of, self._model = probe, name_of, probe.layout.model
        self._columns = {key: column for column, key in enumerate(self._model.senses)}

    def part(self, node: tree.Node, context: Context, limit: int = MAX_OBJECTS_SHOWN) -> Part:
        """`limit` is how many objects a loop lists."""
        if isinstance(node, tree.Reading):
            return self._reading(node, context, limit)
        value = self.probe.value(node, context)
        part = Part(node, value, self._missing() or show_value(value))
        loop = node.operand if isinstance(node, tree.Not) else node
        if isinstance(loop, _Loop):
            return self._with_visits(part, loop, context, limit)
        return replace(part, parts=tuple(self.part(each, context, limit) for each in _operands(node)))

    def inside(self, node: tree.Node, context: Context, limit: int = MAX_OBJECTS_SHOWN) -> tuple[Part, ...]:
        """What to say of an expression whose own value is said already."""
        if isinstance(node, float):
            return ()
        part = self.part(node, context, limit)
        return part.parts if isinstance(node, _Formula | tree.Expression) and part.class_size is None else (part,)

    def _missing(self) -> str | None:
        if self.probe.missing is None:
            return None
        row, column = self.probe.missing
        return f"unknown ({self.name_of(row)} lacks {self.probe.layout.senses[column].name})"

    def _reading(self, reading: tree.Reading, context: Context, limit: int) -> Part:
        row, sense = context.rows[context.scope.slot(reading)], self._model.sense(reading.sense.key)
        if row == NONE or (reading.aggregate and not self.probe.rows_of(reading.variable)):
            return Part(reading, math.nan, NO_NUMBER, is_absent=True)
        if not reading.is_of_class and sense and (column := self._columns.get(reading.sense.key)) is not None:
            given = float(self.probe.frame.values[row, column])
            if sense.low <= given <= sense.high:  # as most are, and then it needs no program
                return Part(reading, given, show_as(sense, given))
        value = self.probe.value(reading, context)
        if missing := self._missing():
            return Part(reading, value, missing)
        if reading.aggregate:
            over = tree.Over(reading.aggregate, reading.variable, replace(reading, aggregate=None), tree.ALWAYS)
            return self._with_visits(Part(reading, value, show_value(value)), over, self.probe.of_self, limit)
        given, shown = self._before_clamping(reading, context, row), show_as(sense, value)
        is_clamped = given != value and not math.isnan(value)
        return Part(reading, value, f"{show_value(given)} (read as {shown})" if is_clamped else shown)

    def _before_clamping(self, reading: tree.Reading, context: Context, row: int) -> float:
        key, layout, scratch = reading.sense.key, self.probe.layout, self.probe.scratch
        if reading.counts:
            return float(len(self.probe.rows_of(reading.variable)))
        if key in self._model.memories:
            return float(scratch.registers.cells[layout.memory_cells[key]])
        if key in self._model.own_senses:
            number = layout.derived_rows[key, context.scope.group(reading)]
            return float(scratch.grades[spare_row(scratch.grades, number), row])
        return float(self.probe.frame.values[row, self._columns[key]])

    def _with_visits(self, part: Part, loop: _Loop, context: Context, limit: int) -> Part:
        group, rows = self.probe.layout.groups[loop.variable.group.key], self.probe.rows_of(loop.variable)
        contexts = [context.with_variable(loop.variable, group, row) for row in rows]
        visits = [self._visit(loop, inner) for inner in contexts]
        sign = 1 if isinstance(loop, tree.Over) and loop.kind == "min" else -1

        def rank(at: int) -> tuple[bool, float]:
            return not visits[at].is_counted, -math.inf if math.isnan(visits[at].value) else sign * visits[at].value

        kept = sorted(sorted(range(len(rows)), key=rank)[:limit])
        listed = (replace(visits[at], parts=self._visit_parts(loop, visits[at], contexts[at])) for at in kept)
        return replace(part, visits=tuple(listed), class_size=len(rows))

    def _visit(self, loop: _Loop, inner: Context) -> Visit:
        row = inner.rows[-1]
        left_out = Visit(row, self.name_of(row), math.nan, "left out", (), is_counted=False)
        if _is_repeated(inner):
            return replace(left_out, shown="left out by DISTINCT")
        if isinstance(loop, tree.Over) and not self.probe.value(loop.condition, inner) >= TRUTH_THRESHOLD:
            return replace(left_out, shown=self._missing() or left_out.shown)
        value = self.probe.value(loop.value if isinstance(loop, tree.Over) else loop.body, inner)
        counts = isinstance(loop, tree.Over) and loop.kind == "count"
        return Visit(row, left_out.name, value, self._missing() or ("counted" if counts else show_value(value)), ())

    def _visit_parts(self, loop: _Loop, visit: Visit, inner: Context) -> tuple[Part, ...]:
        if _is_repeated(inner):
            return ()
        if isinstance(loop, tree.Exists):
            return self.inside(loop.body, inner, _MAX_NESTED_OBJECTS)
        roots = (loop.condition, loop.value) if visit.is_counted else (loop.condition,)
        return tuple(part for root in roots for part in self.inside(root, inner, _MAX_NESTED_OBJECTS))


def _is_repeated(inner: Context) -> bool:
    return inner.distinct and inner.rows[-1] in inner.rows[1:-1]
