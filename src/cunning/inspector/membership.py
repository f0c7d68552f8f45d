"""One clause on the plot of its membership function."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.widgets.markup import Node, h
from cunning.language.expressions import Compare, Is, Not, readings_of
from cunning.language.model import Sense
from cunning.mind.curves import apply_hedge, membership, trapezoid
from cunning.mind.explain.trace import ClauseTrace
from cunning.mind.tables import Hedge

_LEFT, _RIGHT, _TOP, _BOTTOM = 6, 174, 5, 41
_SAMPLES = 85


def membership_plot(decision: RecordedDecision, traced: ClauseTrace) -> Node:
    """The sense's other terms are drawn behind it. A flag, a label or a compound clause has no plot."""
    part = traced.clause.operand if isinstance(traced.clause, Not) else traced.clause
    if traced.value is None or not isinstance(part, Is | Compare):
        return None
    tables, sense = decision.trace.compiled.tables, decision.model.senses.get(readings_of(part)[0].sense.key)
    clause, terms = tables.clauses[traced.number], list(sense.terms.values()) if sense else []
    if isinstance(part, Is) and terms:
        marks = [corner for term in terms for corner in term.corners]
        if not np.isfinite(marks).any():  # a curve has no corners, so show three widths to each side of its centre
            marks += [clause.corners[0] + 3 * side * clause.corners[1] for side in (-1, 1)]
        truth = partial(_term_truth, part, clause, tables.points)
    elif isinstance(part, Compare) and isinstance(part.right, float):
        marks, truth = [part.right], partial(_comparison_truth, clause, part.right)
    else:
        return None
    low, high = _x_range(sense, [*marks, traced.value])
    if not 0 < high - low < math.inf:
        return None

    def to_x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (min(max(value, low), high) - low) / (high - low), 1)

    def curve(css: str, grade: Callable[[float], float]) -> Node:
        values = sorted([*np.linspace(low, high, _SAMPLES).tolist(), *(m for m in marks if low < m < high)])
        return h(f"polyline.{css}", points=" ".join(f"{to_x(x)},{_to_y(grade(x))}" for x in values))

    others = (term for term in terms if isinstance(part, Is) and not term.curve)
    here = to_x(traced.value)
    return h(
        "svg.membership",
        (curve("other", partial(_on_trapezoid, term.corners)) for term in others),
        curve("own", truth if part is traced.clause else lambda value: 1 - truth(value)),
        h("line", x1=here, x2=here, y1=_TOP - 3, y2=_BOTTOM + 2),
        h("circle", cx=here, cy=_to_y(traced.truth), r=3.5),
        h("text", f"{low:.3g}", x=_LEFT, y=53),
        h("text", f"{high:.3g}" if abs(high) < 1000 else f"{high:,.0f}", x=_RIGHT, y=53, text_anchor="end"),
        viewBox="0 0 180 55",
        role="img",
        aria_label=f"{traced.seen}, so the clause is {traced.truth:.2f}",
    )


def _to_y(truth: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * float(truth), 1)


def _on_trapezoid(corners: Any, value: float) -> float:
    return trapezoid(value, corners)


def _term_truth(part: Is, clause: Any, points: Any, value: float) -> float:
    try:
        with np.errstate(all="ignore"):
            truth = membership(value, clause, points)
    except OverflowError:  # far out on a curve, where a kernel gets 1 / infinity
        truth = 0.0
    for hedge in reversed(part.hedges):
        truth = apply_hedge(truth, Hedge[hedge.upper()])
    return truth


def _comparison_truth(clause: Any, other: float, value: float) -> float:
    return float(clause.if_less if value < other else clause.if_greater if value > other else clause.if_equal)


def _x_range(sense: Sense | None, marks: Iterable[float]) -> tuple[float, float]:
    """The sense's own range; where it has none, a little more than all that is marked."""
    finite = [float(mark) for mark in marks if math.isfinite(mark)]
    margin = (max(finite) - min(finite)) / 5 or 1.0
    low, high = (sense.low, sense.high) if sense else (-math.inf, math.inf)
    return low if math.isfinite(low) else min(finite) - margin, high if math.isfinite(high) else max(finite) + margin
