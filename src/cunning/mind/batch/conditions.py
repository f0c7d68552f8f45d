"""Kernels: how true a condition is for many characters at once, with vector (SIMD) instructions.

They give the same bits as `mind.conditions`. Every character takes every branch, so none may lack a sense.
"""

import math
from typing import Any, NamedTuple

from cunning.base.kernel.jit import inline_unchecked, part
from cunning.base.kernel.records import Array, Grid
from cunning.mind.conditions import repeats
from cunning.mind.curves import algebraic_sum, apply_hedge, membership, trapezoid
from cunning.mind.grades import hedge_at
from cunning.mind.tables import Clause, ClauseKind, Code, Hedge, Operand, Operation, Registers, Source

Lane = Array[float]  # a number for each character of a block
ANSWER = 1


class LaneBlock(NamedTuple):
    """What a condition needs, for the characters of one block."""

    operations: Array[Operation]
    clauses: Array[Clause]
    points: Array[float]
    values: Array[Grid[float]]  # [row, sense, lane]
    counts: Grid[float]  # [class, lane]
    starts: Array[int]  # each class's first row, and then the number of rows. Even an empty class has one
    present: Grid[float]  # [row, lane]: 1 where the character has that object
    grades: Array[Grid[float]]  # [graded clause, row, lane]
    stack: Grid[float]  # its first lane is spare
    registers: Registers


@inline_unchecked
def fill(lane: Lane, value: float) -> None:
    for at in range(len(lane)):
        lane[at] = value


@inline_unchecked
def _clamp(lane: Lane, values: Lane, low: float, high: float) -> None:
    for at in range(min(len(lane), len(values))):
        lane[at] = min(max(values[at], low), high)


@part
def _aggregate(lane: Lane, operand: Operand, block: LaneBlock) -> None:
    first = block.starts[operand.group]
    for at in range(len(lane)):
        count, total, lowest, highest = block.counts[operand.group, at], 0.0, math.inf, -math.inf
        for row in range(first, first + int(count)):
            value = min(max(block.values[row][operand.index, at], operand.low), operand.high)
            total, lowest, highest = total + value, min(lowest, value), max(highest, value)
        mean = min(max(total / max(count, 1.0), lowest), highest)
        lane[at] = mean if operand.source == Source.MEAN else lowest if operand.source == Source.MIN else highest


@part
def _read(lane: Lane, operand: Operand, row: int, block: LaneBlock) -> int:
    """Returns the row without which the reading means nothing."""
    if operand.source >= Source.MEAN:
        _aggregate(lane, operand, block)
        return block.starts[operand.group]
    if operand.source == Source.NUMBER:
        fill(lane, operand.low)
    else:
        values = block.values[row][operand.index] if operand.source == Source.SENSE else block.counts[operand.index]
        _clamp(lane, values, operand.low, operand.high)
    return row


@inline_unchecked
def _compare(lane: Lane, others: Lane, clause: Clause) -> None:
    if_less, if_equal, if_greater = 1.0 * clause.if_less, 1.0 * clause.if_equal, 1.0 * clause.if_greater
    for at in range(min(len(lane), len(others))):
        value, other = lane[at], others[at]
        lane[at] = if_less if value < other else if_greater if value > other else if_equal


@inline_unchecked
def _shape(lane: Lane, clause: Clause, points: Array[float]) -> None:
    corners: Any = clause.corners[0], clause.corners[1], clause.corners[2], clause.corners[3]  # read once
    if clause.kind == ClauseKind.TERM:
        for at in range(len(lane)):
            lane[at] = trapezoid(lane[at], corners)
    elif clause.kind == ClauseKind.LABEL:
        for at in range(len(lane)):
            lane[at] = 1.0 if lane[at] == corners[0] else 0.0
    elif clause.kind != ClauseKind.FLAG:
        for at in range(len(lane)):
            lane[at] = membership(lane[at], clause, points)


@inline_unchecked
def _hedge(lane: Lane, hedge: int) -> None:
    if hedge == Hedge.NOT:  # a loop of its own, or every lane would take the other hedges' square roots too
        for at in range(len(lane)):
            lane[at] = 1.0 - lane[at]
    else:
        for at in range(len(lane)):
            lane[at] = apply_hedge(lane[at], hedge)


@inline_unchecked
def keep_where(lane: Lane, present: Lane, wanted: float) -> None:
    for at in range(min(len(lane), len(present))):
        truth = lane[at]
        lane[at] = truth if present[at] == wanted else 0.0


@part
def grade(lane: Lane, clause: Clause, row: int, other_row: int, block: LaneBlock) -> None:
    row = _read(lane, clause.left, row, block)
    if clause.kind == ClauseKind.COMPARE:
        other_row = _read(block.stack[0], clause.right, other_row, block)
        _compare(lane, block.stack[0], clause)
        keep_where(lane, block.present[other_row], 1.0)
    else:
        _shape(lane, clause, block.points)
        for position in range(clause.hedge_count):
            _hedge(lane, hedge_at(clause, position))
    keep_where(lane, block.present[row], 1.0)


@inline_unchecked
def join(lane: Lane, other: Lane, code: int) -> None:
    lanes = min(len(lane), len(other))
    if code == Code.AND:
        for at in range(lanes):
            lane[at] = min(lane[at], other[at])
    elif code == Code.OR:
        for at in range(lanes):
            lane[at] = max(lane[at], other[at])
    else:
        for at in range(lanes):
            lane[at] = lane[at] * other[at] if code == Code.PRODUCT else algebraic_sum(lane[at], other[at])


@part
def run(start: int, stop: int, distinct: bool, block: LaneBlock) -> None:
    """The operations from `start` to `stop`, on the current binding. Leaves the answer in `block.stack[ANSWER]`."""
    stack, registers, top, at = block.stack, block.registers, 0, start
    while at < stop:
        operation = block.operations[at]
        code, slot, subject = operation.code, operation.slot, operation.subject
        at += 1
        if code == Code.GRADE:
            top += 1
            _clamp(stack[top], block.grades[subject][registers.binding[slot]], -math.inf, math.inf)
        elif code == Code.CLAUSE:
            top += 1
            row, other_row = registers.binding[slot], registers.binding[operation.other]
            grade(stack[top], block.clauses[subject], row, other_row, block)
        elif code == Code.NOT:
            _hedge(stack[top], Hedge.NOT.value)
        elif code == Code.EACH:
            top += 1
            fill(stack[top], 0.0)
            registers.binding[slot] = block.starts[subject]
        elif code == Code.NEXT:
            top -= 1
            if not (distinct and repeats(registers, slot)):
                keep_where(stack[top + 1], block.present[registers.binding[slot]], 1.0)
                join(stack[top], stack[top + 1], Code.OR.value)
            if registers.binding[slot] + 1 < block.starts[subject + 1]:
                registers.binding[slot] += 1
                at = operation.other
        else:
            top -= 1
            join(stack[top], stack[top + 1], code)
