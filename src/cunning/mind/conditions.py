"""Kernels: how true a clause, a condition or a precondition is."""

import math
from typing import NamedTuple

from cunning.base.kernel.jit import inline, inline_unchecked, part
from cunning.base.kernel.records import Array, Grid
from cunning.mind.curves import algebraic_sum, apply_hedge, membership, trapezoid
from cunning.mind.tables import (
    HEDGES_PER_WORD,
    HOLDS,
    NONE,
    Clause,
    ClauseKind,
    Code,
    Frame,
    Operand,
    Operation,
    Registers,
    Scratch,
    Source,
    Tables,
)

TRUTH_THRESHOLD = 0.5 - 5e-10  # one half, to nine decimals


@inline_unchecked
def _sense(operand: Operand, row: int, frame: Frame, registers: Registers) -> float:
    value = frame.values[row, operand.index]
    if math.isnan(value) and registers.missing_row == NONE:
        registers.missing_row = row
        registers.missing_sense = operand.index
    return min(max(value, operand.low), operand.high)


@part
def aggregate(operand: Operand, frame: Frame, registers: Registers) -> float:
    """The mean, minimum or maximum of a sense over a class, which must not be empty."""
    total, lowest, highest = 0.0, math.inf, -math.inf
    for position in range(frame.counts[operand.group]):
        value = _sense(operand, frame.members[operand.group, position], frame, registers)
        total, lowest, highest = total + value, min(lowest, value), max(highest, value)
    if operand.source == Source.MEAN:  # clamped, or rounding could put equal values below their own mean
        return min(max(total / frame.counts[operand.group], lowest), highest)
    return lowest if operand.source == Source.MIN else highest


@inline_unchecked
def read(operand: Operand, row: int, frame: Frame, registers: Registers) -> float:
    """The value of any operand but an aggregate."""
    if operand.source == Source.SENSE:
        return _sense(operand, row, frame, registers)
    if operand.source == Source.NUMBER:
        return operand.low
    return min(max(float(frame.counts[operand.index]), operand.low), operand.high)


@inline
def _compare(clause: Clause, value: float, other: float) -> float:
    holds = clause.if_less if value < other else clause.if_greater if value > other else clause.if_equal
    return 1.0 if holds else 0.0


@inline_unchecked
def hedge_at(clause: Clause, position: int) -> int:
    return (clause.hedges[position // HEDGES_PER_WORD] >> 4 * (position % HEDGES_PER_WORD)) & 15


@inline_unchecked
def _with_hedges(clause: Clause, truth: float) -> float:
    for position in range(clause.hedge_count):
        truth = apply_hedge(truth, hedge_at(clause, position))
    return truth


@inline_unchecked
def grade_simple(clause: Clause, row: int, other_row: int, frame: Frame, registers: Registers) -> float:
    """For a clause that is not `is_complex`. It calls nothing, and so keeps the hot loops small."""
    value = read(clause.left, row, frame, registers)
    if clause.kind == ClauseKind.FLAG:
        return value
    if clause.kind == ClauseKind.COMPARE:
        return _compare(clause, value, read(clause.right, other_row, frame, registers))
    if clause.kind == ClauseKind.LABEL:
        return _with_hedges(clause, 1.0 if value == clause.corners[0] else 0.0)
    return _with_hedges(clause, trapezoid(value, clause.corners))


@inline
def read_any(operand: Operand, row: int, frame: Frame, registers: Registers) -> float:
    """NaN for an aggregate of an empty class."""
    if operand.source < Source.MEAN:
        return read(operand, row, frame, registers)
    return aggregate(operand, frame, registers) if frame.counts[operand.group] else math.nan


@part
def grade_complex(
    clause: Clause, row: int, other_row: int, points: Array[float], frame: Frame, registers: Registers
) -> float:
    value = read_any(clause.left, row, frame, registers)
    other = read_any(clause.right, other_row, frame, registers) if clause.kind == ClauseKind.COMPARE else value
    if math.isnan(value) or math.isnan(other):
        return 0.0
    if clause.kind == ClauseKind.COMPARE:
        return _compare(clause, value, other)
    return _with_hedges(clause, membership(value, clause, points))


@inline
def repeats(registers: Registers, slot: int) -> bool:
    """Whether an earlier variable holds the same object as this one."""
    for earlier in range(1, slot):
        if registers.binding[earlier] == registers.binding[slot] and registers.binding[slot] != NONE:
            return True
    return False


class ConditionTables(NamedTuple):
    """Only the arrays that a condition needs, as a call copies seven words for each array that it passes."""

    operations: Array[Operation]
    clauses: Array[Clause]
    points: Array[float]
    grades: Grid[float]


@inline
def condition_tables(tables: Tables, scratch: Scratch) -> ConditionTables:
    return ConditionTables(tables.operations, tables.clauses, tables.points, scratch.grades)


@inline
def run(program: ConditionTables, start: int, stop: int, distinct: bool, frame: Frame, registers: Registers) -> float:
    """Run the operations from `start` to `stop` on the current binding, and return their truth: 1 if there are none."""
    stack, binding = registers.stack, registers.binding
    stack[0] = 1.0
    top, at = 0, start
    while at < stop:
        operation = program.operations[at]
        code, slot = operation.code, operation.slot
        at += 1
        if code == Code.GRADE:
            top += 1
            stack[top] = 0.0 if binding[slot] == NONE else program.grades[operation.subject, binding[slot]]
        elif code == Code.CLAUSE:
            top += 1
            clause = program.clauses[operation.subject]
            row, other_row = binding[slot], binding[operation.other]
            if row == NONE or other_row == NONE:
                stack[top] = 0.0
            elif clause.is_complex:
                stack[top] = grade_complex(clause, row, other_row, program.points, frame, registers)
            else:
                stack[top] = grade_simple(clause, row, other_row, frame, registers)
        elif code == Code.NOT:
            stack[top] = 1.0 - stack[top]
        elif code == Code.AND:
            top -= 1
            stack[top] = min(stack[top], stack[top + 1])
        elif code == Code.OR:
            top -= 1
            stack[top] = max(stack[top], stack[top + 1])
        elif code == Code.PRODUCT:
            top -= 1
            stack[top] *= stack[top + 1]
        elif code == Code.SUM:
            top -= 1
            stack[top] = algebraic_sum(stack[top], stack[top + 1])
        elif code == Code.EACH:
            top += 1
            stack[top] = 0.0
            registers.position[slot] = 0
            if frame.counts[operation.subject] == 0:
                at = operation.other
            else:
                binding[slot] = frame.members[operation.subject, 0]
        else:  # Code.NEXT
            top -= 1
            if not (distinct and repeats(registers, slot)):
                stack[top] = max(stack[top], stack[top + 1])
            registers.position[slot] += 1
            if registers.position[slot] < frame.counts[operation.subject]:
                binding[slot] = frame.members[operation.subject, registers.position[slot]]
                at = operation.other
    return stack[top]


@part
def _run_not_inlined(
    program: ConditionTables, start: int, stop: int, distinct: bool, frame: Frame, registers: Registers
) -> float:
    return run(program, start, stop, distinct, frame, registers)


@inline
def evaluate(tables: Tables, start: int, stop: int, distinct: bool, frame: Frame, scratch: Scratch) -> float:
    return _run_not_inlined(condition_tables(tables, scratch), start, stop, distinct, frame, scratch.registers)


@inline_unchecked
def truth_of(tables: Tables, start: int, stop: int, frame: Frame, scratch: Scratch) -> float:
    """The truth of a condition on self and the target. Most are one clause, so this saves a call to `evaluate`."""
    if stop - start != 1 or tables.clauses[tables.operations[start].subject].is_complex:
        return evaluate(tables, start, stop, False, frame, scratch)
    only, registers = tables.operations[start], scratch.registers
    row, other_row = registers.binding[only.slot], registers.binding[only.other]
    return grade_simple(tables.clauses[only.subject], row, other_row, frame, registers)


@inline_unchecked
def precondition_holds(tables: Tables, first_test: int, frame: Frame, scratch: Scratch) -> bool:
    """Short-circuit evaluation, from the left. `last_test` is left at the test that decided it."""
    registers = scratch.registers
    at = first_test
    while at >= 0:
        test = tables.tests[at]
        registers.last_test = at
        truth = truth_of(tables, test.start, test.stop, frame, scratch)
        at = test.if_true if (1.0 - truth if test.negated else truth) >= TRUTH_THRESHOLD else test.if_false
    return at == HOLDS
