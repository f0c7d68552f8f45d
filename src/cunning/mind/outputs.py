"""Kernels: numeric outputs, by Mamdani's centroid, the mean of the maximum, or Sugeno's weighted average.

They are worked out for each object of the class `self`, whose rows must be adjacent. That is one in a
decision, and a block of a table's rows in `eval`, where the innermost loops then run over the block.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from cunning.base.kernel.background_jit import jit_in_background
from cunning.base.kernel.jit import inline, inline_unchecked, part
from cunning.base.kernel.records import Array, Grid, Record
from cunning.mind.conditions import ConditionTables, condition_tables, run_not_inlined
from cunning.mind.curves import algebraic_sum, membership, tuned_membership
from cunning.mind.grades import read
from cunning.mind.ranking import best_match, grade_class
from cunning.mind.tables import SELF, Clause, Frame, Operand, Registers, Scratch, Tables

_PLATEAU_SHARE = 1.0 - 1e-12  # of the peak; with 1, rounding would pick only some samples of a plateau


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
    is_tuned: bool  # a shape of it holds a tunable number
    first_conclusion: int
    last_conclusion: int


class Conclusion(Record):
    """A rule, and the term that it sets. With `joins_next`, its degree is merged into the next, of the same term."""

    rule: int
    joins_next: bool
    constant: float
    first: int  # of a linear term, its factors; of a shape, the samples at which it is not 0
    last: int
    start: int  # where a shape's samples start: in the tables, or if it is computed in the buffers
    first_operation: int  # they give a term's formula, or a shape's tuned points, where it is computed
    last_operation: int
    kind: int  # of a computed shape
    point_count: int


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
    fuzzy_set: Array[float]  # the samples of the aggregated fuzzy set; all 0 between uses
    tuned_samples: Array[float]  # of the shapes that hold a tunable number


@jit_in_background
def sample(shape: Clause, points: Array[float], low: float, high: float, samples: Array[float]) -> None:
    for index in range(len(samples)):
        samples[index] = membership(low + (index + 0.5) * ((high - low) / len(samples)), shape, points)


@inline
def _aggregated(aggregation: int, one: float, other: float) -> float:
    if aggregation == Aggregation.MAXIMUM:
        return max(one, other)
    return one + other if aggregation == Aggregation.TOTAL else algebraic_sum(one, other)


@inline_unchecked
def _fill(degrees: Array[float], value: float) -> None:
    for at in range(len(degrees)):
        degrees[at] = value


@inline_unchecked
def _scale(degrees: Array[float], factor: float) -> None:
    for at in range(len(degrees)):
        degrees[at] *= factor


@inline_unchecked
def _conjoin(degrees: Array[float], truths: Array[float], multiplies: bool) -> None:
    for at in range(min(len(degrees), len(truths))):
        degrees[at] = degrees[at] * truths[at] if multiplies else min(degrees[at], truths[at])


@inline_unchecked
def _aggregate(joined: Array[float], degrees: Array[float], aggregation: int) -> None:
    for at in range(min(len(joined), len(degrees))):
        joined[at] = _aggregated(aggregation, joined[at], degrees[at])


@inline_unchecked
def _add(totals: Array[float], degrees: Array[float], factor: float) -> None:
    for at in range(min(len(totals), len(degrees))):
        totals[at] += factor * degrees[at]


@part
def _add_formula(
    program: ConditionTables, conclusion: Conclusion, frame: Frame, registers: Registers, sums: Grid[float]
) -> None:
    """A formula that gives no number counts as if its rules had not fired."""
    for agent in range(frame.counts[SELF]):
        if sums[0, agent] > 0.0:
            registers.binding[SELF] = frame.members[SELF, agent]
            value = run_not_inlined(
                program, conclusion.first_operation, conclusion.last_operation, False, frame, registers
            )
            sums[2, agent] += 0.0 if math.isnan(value) else sums[0, agent] * value
            sums[0, agent] = 0.0 if math.isnan(value) else sums[0, agent]
    registers.binding[SELF] = frame.members[SELF, 0]


@part
def _sample_tuned(
    program: ConditionTables,
    output: OutputRecord,
    term: Conclusion,
    frame: Frame,
    registers: Registers,
    samples: Array[float],
) -> None:
    run_not_inlined(program, term.first_operation, term.last_operation, False, frame, registers)
    points, width = registers.stack[1 : 1 + term.point_count], (output.high - output.low) / output.samples
    for index in range(output.samples):
        samples[term.start + index] = tuned_membership(output.low + (index + 0.5) * width, term.kind, points)


@part
def _weighted_average(
    program: ConditionTables,
    output_tables: OutputTables,
    output: OutputRecord,
    frame: Frame,
    registers: Registers,
    output_buffers: OutputBuffers,
    values: Array[float],
) -> None:
    count = len(values)
    sums = output_buffers.sums
    joined, totals, moments = sums[0][:count], sums[1][:count], sums[2][:count]
    _fill(totals, 0.0)
    _fill(moments, 0.0)
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = output_tables.conclusions[index]
        _aggregate(joined, output_buffers.degrees[conclusion.rule], output.aggregation)
        if conclusion.joins_next:
            continue
        if conclusion.last_operation > conclusion.first_operation:
            _add_formula(program, conclusion, frame, registers, sums)
        _add(totals, joined, 1.0)
        _add(moments, joined, conclusion.constant)
        for at in range(conclusion.first, conclusion.last):
            factor = output_tables.factors[at]
            for agent in range(count):
                if joined[agent] > 0.0:
                    value = read(factor.operand, frame.members[SELF, agent], frame, registers)
                    moments[agent] += joined[agent] * factor.factor * value
        _fill(joined, 0.0)
    for agent in range(count):
        values[agent] = moments[agent] / totals[agent] if totals[agent] > 0.0 else math.nan


@part
def _defuzzify(output_tables: OutputTables, output: OutputRecord, output_buffers: OutputBuffers, agent: int) -> float:
    """The centroid of the aggregated set, or the mean of its maximum. NaN if no rule fired."""
    fuzzy_set, degree = output_buffers.fuzzy_set, 0.0
    first, last = output.samples, 0
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = output_tables.conclusions[index]
        degree = max(degree, output_buffers.degrees[conclusion.rule, agent])
        if degree > 0.0 and not conclusion.joins_next:
            start, scales, aggregation = conclusion.start, output.scales, output.aggregation
            samples = output_buffers.tuned_samples if conclusion.point_count else output_tables.samples
            for at in range(conclusion.first, conclusion.last):
                height = samples[start + at]
                implied = height * degree if scales else min(height, degree)
                fuzzy_set[at] = _aggregated(aggregation, fuzzy_set[at], implied)
            first, last, degree = min(first, conclusion.first), max(last, conclusion.last), 0.0
    highest = total = moment = 0.0
    if output.method == Defuzzifier.MAXIMUM:
        for at in range(first, last):
            highest = max(highest, fuzzy_set[at])
    for at in range(first, last):
        mass = fuzzy_set[at] if highest == 0.0 else 1.0 if fuzzy_set[at] >= highest * _PLATEAU_SHARE else 0.0
        total, moment, fuzzy_set[at] = total + mass, moment + mass * (at + 0.5), 0.0
    return output.low + (output.high - output.low) * (moment / total) / output.samples if total > 0.0 else math.nan


@jit_in_background
def set_outputs(
    tables: Tables,
    output_tables: OutputTables,
    brain_index: int,
    weights: Array[float],
    frame: Frame,
    scratch: Scratch,
    output_buffers: OutputBuffers,
) -> None:
    """Fill `output_buffers.values`, and the registers for the first object. A missing sense sets `missing_row`.

    A brain that `prepares` must have been prepared, and can have only one `self`.
    """
    brain, registers, program = tables.brains[brain_index], scratch.registers, condition_tables(tables, scratch)
    first_row, count = frame.members[SELF, 0], frame.counts[SELF]
    for index in range(brain.last_graded, brain.last_output_graded):
        grade_class(tables, index, frame, scratch)
    for index in range(brain.last_rule, brain.last_output_rule):
        rule, degrees = tables.rules[index], output_buffers.degrees[index][:count]
        _fill(degrees, 1.0)
        for at in range(rule.start, rule.rest):
            _conjoin(degrees, scratch.grades[tables.operations[at].subject][first_row:], rule.multiplies)
        for agent in range(count if rule.stop > rule.rest else 0):
            if degrees[agent] > 0.0:
                registers.binding[SELF] = first_row + agent
                truth = best_match(tables, rule, frame, scratch)
                degrees[agent] = degrees[agent] * truth if rule.multiplies else min(degrees[agent], truth)
        for agent in range(0 if rule.exponent == 1.0 else count):
            degrees[agent] **= rule.exponent
        _scale(degrees, weights[rule.weight])
    registers.binding[SELF] = first_row
    for index in range(brain.last_output - brain.first_output):
        output, values = output_tables.outputs[brain.first_output + index], output_buffers.values[index][:count]
        is_sugeno = output.method == Defuzzifier.AVERAGE
        if is_sugeno:
            _weighted_average(program, output_tables, output, frame, registers, output_buffers, values)
        for at in range(output.first_conclusion, output.last_conclusion if output.is_tuned else 0):
            term = output_tables.conclusions[at]
            if term.point_count and not term.joins_next:
                _sample_tuned(program, output, term, frame, registers, output_buffers.tuned_samples)
        for agent in range(count):
            value = values[agent] if is_sugeno else _defuzzify(output_tables, output, output_buffers, agent)
            values[agent] = output.default if math.isnan(value) else min(max(value, output.low), output.high)
        registers.outputs[index] = values[0]
