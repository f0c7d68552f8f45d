"""Kernels: numeric outputs, by Mamdani's centroid, the mean of the maximum, or Sugeno's weighted average."""

import math
from enum import IntEnum
from typing import NamedTuple

from cunning.kernel.jit import inline, jit, part
from cunning.kernel.records import Array, Record
from cunning.mind.conditions import read
from cunning.mind.curves import algebraic_sum, membership
from cunning.mind.ranking import grade_class, match_of
from cunning.mind.tables import SELF, Clause, Frame, Operand, Scratch, Tables


class Method(IntEnum):
    CENTROID = 0
    MAXIMUM = 1
    AVERAGE = 2


class Aggregation(IntEnum):
    MAXIMUM = 0
    SUM = 1
    TOTAL = 2


class Output(Record):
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
    outputs: Array[Output]
    conclusions: Array[Conclusion]
    factors: Array[Factor]
    samples: Array[float]


class Easel(NamedTuple):
    """Scratch space."""

    degrees: Array[float]  # by rule: its match times its weight
    canvas: Array[float]  # the shapes that fired, joined; blank between uses


@jit
def sample(shape: Clause, points: Array[float], low: float, high: float, samples: Array[float]) -> None:
    for index in range(len(samples)):
        samples[index] = membership(low + (index + 0.5) * ((high - low) / len(samples)), shape, points)


@inline
def _joined(aggregation: int, one: float, other: float) -> float:
    if aggregation == Aggregation.MAXIMUM:
        return max(one, other)
    return one + other if aggregation == Aggregation.TOTAL else algebraic_sum(one, other)


@inline
def _average(fuzzy: OutputTables, output: Output, frame: Frame, scratch: Scratch, easel: Easel) -> float:
    degree = total = moment = 0.0
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = fuzzy.conclusions[index]
        degree = _joined(output.aggregation, degree, easel.degrees[conclusion.rule])
        if degree > 0.0 and not conclusion.goes_on:
            value = conclusion.constant
            for at in range(conclusion.first, conclusion.last):
                factor = fuzzy.factors[at]
                value += factor.factor * read(factor.operand, frame.members[SELF, 0], frame, scratch.registers)
            total, moment, degree = total + degree, moment + degree * value, 0.0
    return moment / total if total > 0.0 else math.nan


@part
def _middle(fuzzy: OutputTables, output: Output, easel: Easel) -> float:
    """Of the area under the joined shapes, or of their highest stretch."""
    canvas, degree, first, last = easel.canvas, 0.0, output.samples, 0
    for index in range(output.first_conclusion, output.last_conclusion):
        conclusion = fuzzy.conclusions[index]
        degree = max(degree, easel.degrees[conclusion.rule])
        if degree > 0.0 and not conclusion.goes_on:
            start, scales, aggregation = conclusion.start, output.scales, output.aggregation
            for at in range(conclusion.first, conclusion.last):
                height = fuzzy.samples[start + at]
                canvas[at] = _joined(aggregation, canvas[at], height * degree if scales else min(height, degree))
            first, last, degree = min(first, conclusion.first), max(last, conclusion.last), 0.0
    highest = total = moment = 0.0
    for at in range(first, last if output.method == Method.MAXIMUM else first):
        highest = max(highest, canvas[at])
    for at in range(first, last):
        mass = canvas[at] if highest == 0.0 else 1.0 if canvas[at] == highest else 0.0
        total, moment, canvas[at] = total + mass, moment + mass * (at + 0.5), 0.0
    return output.low + (output.high - output.low) * (moment / total) / output.samples if total > 0.0 else math.nan


@inline
def infer(
    tables: Tables, fuzzy: OutputTables, brain: int, weights: Array[float], frame: Frame, scratch: Scratch, easel: Easel
) -> None:
    """Leave the outputs in `scratch.registers`. A missing sense sets `missing_row`, which the caller has cleared."""
    plan = tables.plans[brain]
    own_row = scratch.registers.binding[SELF] = frame.members[SELF, 0]
    for index in range(plan.last_graded, plan.last_output_graded):
        grade_class(tables, index, frame, scratch)
    for index in range(plan.last_rule, plan.last_output_rule):
        rule = tables.rules[index]
        easel.degrees[index] = weights[rule.weight] * match_of(tables, rule, own_row, own_row, frame, scratch)
    for index in range(plan.first_output, plan.last_output):
        output = fuzzy.outputs[index]
        is_average = output.method == Method.AVERAGE
        value = _average(fuzzy, output, frame, scratch, easel) if is_average else _middle(fuzzy, output, easel)
        value = output.default if math.isnan(value) else min(max(value, output.low), output.high)
        scratch.registers.outputs[index - plan.first_output] = value


@jit
def set_outputs(
    tables: Tables, fuzzy: OutputTables, brain: int, weights: Array[float], frame: Frame, scratch: Scratch, easel: Easel
) -> None:
    """`infer`, compiled once for all callers that need not have it inline."""
    infer(tables, fuzzy, brain, weights, frame, scratch, easel)
