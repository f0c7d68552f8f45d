"""Kernels: numeric outputs, by Mamdani's centroid, the mean of the maximum, or Sugeno's weighted average.

They are worked out for each object of the class `self`, whose rows must be in a row. That is one in a
decision, and a block of a table's rows in `eval`, where the innermost loops then run over the block.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from cunning.base.kernel.jit import inline, part, sweep
from cunning.base.kernel.records import Array, Grid, Record
from cunning.base.kernel.tiered import tiered
from cunning.mind.conditions import read
from cunning.mind.curves import algebraic_sum, membership
from cunning.mind.ranking import best_match, grade_class
from cunning.mind.tables import SELF, Clause, Frame, Operand, Registers, Scratch, Tables

_AS_HIGH = 1.0 - 1e-12  # or rounding in a sum would pick some samples of a plateau and not others


class Defuzzifier(IntEnum):
    CENTROID = 0
    MAXIMUM = 1
    AVERAGE = 2


class Aggregation(IntEnum):
    MAXIMUM = 0
    SUM = 1
    TOTAL = 2


class OutputRecord(Record):
    method: int
    aggregation: int
    scales: bool  # a rule scales its term, and does not clip it
    low: float
    high: float
    default: float
    samples: int
    first_conclusion: int
    last_conclusion: int


class Conclusion(Record):
    """A rule, and the term that it sets. One that `goes_on` is joined with the next, which has the same term."""

    rule: int
    goes_on: bool
    constant: float
    first: int  # of a linear term, its factors; of a shape, the samples at which it is not 0
    last: int
    start: int  # where in the tables a shape's samples start


class Factor(Record):
    operand: Operand
    factor: float


class OutputTables(NamedTuple):
    outputs: Array[OutputRecord]
    conclusions: Array[Conclusion]
    factors: Array[Factor]
    samples: Array[float]


class OutputBuffers(NamedTuple):
    """Scratch space."""

    degrees: Grid[float]  # [rule, self]: its match times its weight
    sums: Grid[float]  # [3, self], for averages
    values: Grid[float]  # [output, self]
    canvas: Array[float]  # the shapes that fired, joined; blank between uses


@tiered
def sample(shape: Clause, points: Array[float], low: float, high: float, samples: Array[float]) -> None:
    for index in range(len(samples)):
        samples[index] = membership(low + (index + 0.5) * ((high - low) / len(samples)), shape, points)


@inline
def _joined(aggregation: int, one: float, other: float) -> float:
    if aggregation == Aggregation.MAXIMUM:
        return max(one, other)
    return one + other if aggregation == Aggregation.TOTAL else algebraic_sum(one, other)


@sweep
def _fill(degrees: Array[float], value: float) -> None:
    for at in range(len(degrees)):
        degrees[at] = value


@sweep
def _scale(degrees: Array[float], factor: float) -> None:
    for at in range(len(degrees)):
        degrees[at] *= factor


@sweep
def _meet(degrees: Array[float], truths: Array[float], multiplies: bool) -> None:
    for at in range(min(len(degrees), len(truths))):
        degrees[at] = degrees[at] * truths[at] if multiplies else min(degrees[at], truths[at])


@sweep
def _join(joined: Array[float], degrees: Array[float], aggregation: int) -> None:
    for at in range(min(len(joined), len(degrees))):
        joined[at] = _joined(aggregation, joined[at], degrees[at])


@sweep
def _add(totals: Array[float], degrees: Array[float], factor: float) -> None:
    for at in range(min(len(totals), len(degrees))):
        totals[at] += factor * degrees[at]


@part
def _average(
    fuzzy: OutputTables,
    output: OutputRecord,
    frame: Frame,
    registers: Registers,
    output_buffers: OutputBuffers,
    values: Array[float],
) -> None:
    count = len(values)
    joined, totals, moments = (
        output_buffers.sums[0][:count],
        output_buffers.sums[1][:count],
        output_buffers.sums[2][:count],
    )
    _fill(totals, 0.0)
    _fill(moments, 0.0)
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = fuzzy.conclusions[index]
        _join(joined, output_buffers.degrees[conclusion.rule], output.aggregation)
        if conclusion.goes_on:
            continue
        _add(totals, joined, 1.0)
        _add(moments, joined, conclusion.constant)
        for at in range(conclusion.first, conclusion.last):
            factor = fuzzy.factors[at]
            for own in range(count):
                if joined[own] > 0.0:
                    moments[own] += (
                        joined[own] * factor.factor * read(factor.operand, frame.members[SELF, own], frame, registers)
                    )
        _fill(joined, 0.0)
    for own in range(count):
        values[own] = moments[own] / totals[own] if totals[own] > 0.0 else math.nan


@part
def _middle(fuzzy: OutputTables, output: OutputRecord, output_buffers: OutputBuffers, own: int) -> float:
    """Of the area under the joined shapes, or of their highest stretch."""
    canvas, degree, first, last = output_buffers.canvas, 0.0, output.samples, 0
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = fuzzy.conclusions[index]
        degree = max(degree, output_buffers.degrees[conclusion.rule, own])
        if degree > 0.0 and not conclusion.goes_on:
            start, scales, aggregation = conclusion.start, output.scales, output.aggregation
            for at in range(conclusion.first, conclusion.last):
                height = fuzzy.samples[start + at]
                canvas[at] = _joined(aggregation, canvas[at], height * degree if scales else min(height, degree))
            first, last, degree = min(first, conclusion.first), max(last, conclusion.last), 0.0
    highest = total = moment = 0.0
    for at in range(first, last if output.method == Defuzzifier.MAXIMUM else first):
        highest = max(highest, canvas[at])
    for at in range(first, last):
        mass = canvas[at] if highest == 0.0 else 1.0 if canvas[at] >= highest * _AS_HIGH else 0.0
        total, moment, canvas[at] = total + mass, moment + mass * (at + 0.5), 0.0
    return output.low + (output.high - output.low) * (moment / total) / output.samples if total > 0.0 else math.nan


@tiered
def set_outputs(
    tables: Tables,
    fuzzy: OutputTables,
    brain: int,
    weights: Array[float],
    frame: Frame,
    scratch: Scratch,
    output_buffers: OutputBuffers,
) -> None:
    """Leave them on the easel, and the first object's in the registers too. A missing sense sets `missing_row`."""
    plan, registers, first_row, count = (
        tables.plans[brain],
        scratch.registers,
        frame.members[SELF, 0],
        frame.counts[SELF],
    )
    for index in range(plan.last_graded, plan.last_output_graded):
        grade_class(tables, index, frame, scratch)
    for index in range(plan.last_rule, plan.last_output_rule):
        rule, degrees = tables.rules[index], output_buffers.degrees[index][:count]
        _fill(degrees, 1.0)
        for at in range(rule.start, rule.rest):
            _meet(degrees, scratch.grades[tables.operations[at].subject][first_row:], rule.multiplies)
        for own in range(count if rule.stop > rule.rest else 0):
            if degrees[own] > 0.0:
                registers.binding[SELF] = first_row + own
                truth = best_match(tables, rule, frame, scratch)
                degrees[own] = degrees[own] * truth if rule.multiplies else min(degrees[own], truth)
        _scale(degrees, weights[rule.weight])
    registers.binding[SELF] = first_row
    for index in range(plan.last_output - plan.first_output):
        output, values = fuzzy.outputs[plan.first_output + index], output_buffers.values[index][:count]
        if output.method == Defuzzifier.AVERAGE:
            _average(fuzzy, output, frame, registers, output_buffers, values)
        for own in range(count):
            value = values[own] if output.method == Defuzzifier.AVERAGE else _middle(fuzzy, output, output_buffers, own)
            values[own] = output.default if math.isnan(value) else min(max(value, output.low), output.high)
        registers.outputs[index] = values[0]
