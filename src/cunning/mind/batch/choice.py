"""Kernels: many characters' decisions at once. They choose as `mind.think` does for a character with no memory.

A lane is an array with one number for each character of a block. Each operation loops over whole lanes, so that it
compiles to vector (SIMD) instructions. Nothing is sorted: each character keeps its best usable candidate so far.
"""

from typing import NamedTuple

import numpy as np

from cunning.base.kernel.background_jit import jit_in_background
from cunning.base.kernel.jit import inline, inline_unchecked, part
from cunning.base.kernel.records import Array, Grid, Record
from cunning.mind.batch.conditions import ANSWER, Lane, LaneBlock, fill, grade, join, keep_where, run
from cunning.mind.conditions import TRUTH_THRESHOLD, repeats
from cunning.mind.ranking import BILLION, billionths, raw_score, rounded
from cunning.mind.tables import HOLDS, NONE, SELF, TARGET, Clause, ClauseKind, Code, RuleRecord, Tables, Test

_UNKNOWN = -2.0  # of a behavior's step, before it is looked for
_ONES, _MATCH, _OVER_OTHERS, _BEST, _TEST, _REPLACEMENT, SPARE_LANES = range(7)

# A candidate's rank is one float, of which all 53 bits are exact: its score in billionths, less its rule and its row.
MAX_ROWS, _TIE_BREAKS = 1 << 10, 1 << 23
_UNRANKED = -4 * _TIE_BREAKS


class BatchChoice(Record):
    """The fields of `Choice` that a batch returns. Where no action was found, the score is NaN."""

    rule: int
    row: int
    step: int
    score: float


class BatchColumn(Record):
    """One of a batch's arrays, by [character, object], and the lanes of `BatchBuffers.inputs` that it fills."""

    start: int  # among the numbers of all the arrays
    objects: int
    first_lane: int
    lane_step: int


class BatchBuffers(NamedTuple):
    """Scratch space for one block."""

    inputs: Grid[float]  # the lanes of `blocked`, and of the block's values and counts
    blocked: Array[Grid[float]]  # [0 or 1 + row, action, lane]
    rounded: Array[Grid[float]]  # the block's grades
    steps: Array[Grid[float]]  # [behavior, row, lane]: the step that it would take on that target, or NONE
    spare: Grid[float]


@inline_unchecked
def _gather(lane: Lane, numbers: Array[float], step: int) -> None:
    for at in range(min(len(lane), (len(numbers) + step - 1) // step)):
        lane[at] = numbers[np.uint64(at * step)]  # type: ignore[call-overload]  # unsigned, it cannot count from the end


@inline_unchecked
def _round(lane: Lane, truths: Lane) -> None:
    for at in range(min(len(lane), len(truths))):
        lane[at] = rounded(truths[at])


@inline_unchecked
def _jump(next_test: Lane, truths: Lane, index: int, test: Test) -> None:
    negated, if_true, if_false = test.negated, float(test.if_true), float(test.if_false)
    for at in range(min(len(next_test), len(truths))):
        truth, here = truths[at], next_test[at]
        following = if_true if (1.0 - truth if negated else truth) >= TRUTH_THRESHOLD else if_false
        next_test[at] = following if here == index else here


@inline_unchecked
def _set_step_where_usable(steps: Lane, index: int, settled: Lane, unusable: Lane, immune: Lane, present: Lane) -> None:
    for at in range(min(len(steps), len(settled), len(unusable), len(immune), len(present))):
        usable = (settled[at] == HOLDS) & (present[at] == 1.0) & (unusable[at] + immune[at] == 0.0)
        before = steps[at]
        steps[at] = index if usable else before


@part
def _first_usable(
    found: Lane, first: int, last: int, row: int, tables: Tables, block: LaneBlock, buffers: BatchBuffers
) -> None:
    blocked, next_test = buffers.blocked, buffers.spare[_TEST]
    fill(found, float(NONE))
    block.registers.binding[TARGET] = row
    for index in range(last - 1, first - 1, -1):
        step = tables.steps[index]
        fill(next_test, float(step.first_test))
        at = lowest = step.first_test
        while at >= max(lowest, 0):  # a precondition's tests lie together, and lead only to earlier ones
            test = tables.tests[at]
            run(test.start, test.stop, False, block)
            _jump(next_test, block.stack[ANSWER], at, test)
            for following in (test.if_true, test.if_false):
                lowest = min(lowest, following) if following >= 0 else lowest
            at -= 1
        unusable, immune = blocked[0][step.action], blocked[1 + row][step.action]
        _set_step_where_usable(found, index, next_test, unusable, immune, block.present[row])


@inline
def _find_steps(rule: RuleRecord, row: int, tables: Tables, block: LaneBlock, buffers: BatchBuffers) -> None:
    steps, replacements = buffers.steps[rule.behavior][row], buffers.spare[_REPLACEMENT]
    _first_usable(steps, rule.first_step, rule.last_step, row, tables, block, buffers)
    for index in range(rule.first_step, rule.last_step):
        step = tables.steps[index]
        if step.last_replacement > step.first_replacement:
            _first_usable(replacements, step.first_replacement, step.last_replacement, row, tables, block, buffers)
            for at in range(len(steps)):
                if steps[at] == index and replacements[at] != NONE:
                    steps[at] = replacements[at]


@part
def _best_over_others(best: Lane, rule: RuleRecord, block: LaneBlock) -> None:
    """A class's first row also stands for no object, where the class is empty."""
    binding, first, last = block.registers.binding, rule.target_slot + 1, rule.variable_count
    for slot in range(first, last + 1):
        binding[slot] = block.starts[rule.groups[slot]]
    match = block.stack[ANSWER]
    fill(best, 0.0)
    while True:
        run(rule.rest, rule.stop, rule.distinct, block)
        for slot in range(first, last + 1):
            if binding[slot] != block.starts[rule.groups[slot]]:
                keep_where(match, block.present[binding[slot]], 1.0)
            if rule.distinct and repeats(block.registers, slot):
                keep_where(match, block.present[binding[slot]], 0.0)
        join(best, match, Code.OR.value)
        slot = last
        while slot >= first and binding[slot] + 1 == block.starts[rule.groups[slot] + 1]:
            binding[slot] = block.starts[rule.groups[slot]]
            slot -= 1
        if slot < first:
            return
        binding[slot] += 1


@part
def _match(rule: RuleRecord, row: int, block: LaneBlock, spare: Grid[float]) -> None:
    match, conjunction = block.stack[0], Code.PRODUCT.value if rule.multiplies else Code.AND.value
    if rule.rest < rule.stop:
        block.registers.binding[rule.target_slot] = row
        _best_over_others(spare[_OVER_OTHERS], rule, block)
    fill(match, 1.0)
    for at in range(rule.start, rule.rest):
        operation = block.operations[at]
        join(match, block.grades[operation.subject][0 if operation.slot == SELF else row], conjunction)
    if rule.rest < rule.stop:
        join(match, spare[_OVER_OTHERS], conjunction)
    _round(spare[_MATCH], match)


@inline
def _is_crisp(clause: Clause) -> bool:
    """It is 0 or 1, and so needs no rounding."""
    return clause.kind == ClauseKind.LABEL or clause.kind == ClauseKind.FLAG or clause.kind == ClauseKind.COMPARE


@inline
def _truths(rule: RuleRecord, row: int, block: LaneBlock, buffers: BatchBuffers) -> tuple[Lane, Lane, Lane]:
    """Three lanes whose least is the rule's rounded match. Most rules join three clauses or fewer, and need no work."""
    one = two = three = buffers.spare[_ONES]
    if rule.rest < rule.stop or rule.rest - rule.start > 3 or rule.multiplies:
        _match(rule, row, block, buffers.spare)
        return buffers.spare[_MATCH], two, three
    for at in range(rule.start, rule.rest):
        operation = block.operations[at]
        grades = block.grades if _is_crisp(block.clauses[operation.subject]) else buffers.rounded
        one, two, three = grades[operation.subject][0 if operation.slot == SELF else row], one, two
    return one, two, three


@inline_unchecked
def _keep_best(
    ranks: Lane, tie_break: int, truths: tuple[Lane, Lane, Lane], steps: Lane, weight: float, contribution: float
) -> None:
    one, two, three = truths
    for at in range(min(len(ranks), len(one), len(two), len(three), len(steps))):
        match = min(one[at], two[at], three[at])
        rank = billionths(raw_score(match, weight, contribution)) * _TIE_BREAKS - tie_break
        ranks[at] = max(ranks[at], rank if (match > 0.0) & (steps[at] != NONE) else _UNRANKED)


@inline_unchecked
def _mark_present(present: Lane, counts: Lane, position: int) -> None:
    for at in range(min(len(present), len(counts))):
        present[at] = 1.0 if position < counts[at] else 0.0


@part
def _choose(tables: Tables, weights: Array[float], block: LaneBlock, buffers: BatchBuffers) -> None:
    brain, starts, spare = tables.brains[0], block.starts, buffers.spare
    for group in range(len(block.counts)):
        for row in range(starts[group], starts[group + 1]):
            _mark_present(block.present[row], block.counts[group], row - starts[group])
            for behavior in range(len(buffers.steps)):
                buffers.steps[behavior][row, 0] = _UNKNOWN
    for index in range(brain.last_graded):
        clause = tables.clauses[index]
        for row in range(starts[clause.group], starts[clause.group + 1]):
            grade(block.grades[index][row], clause, row, row, block)
            if not _is_crisp(clause):
                _round(buffers.rounded[index][row], block.grades[index][row])
    fill(spare[_ONES], 1.0)
    fill(spare[_BEST], float(_UNRANKED))
    for index in range(brain.first_choice):
        rule = tables.rules[index]
        group = rule.groups[rule.target_slot]
        weight, contribution = (0.0, 1.0) if rule.fallback else (weights[rule.weight], brain.contribution)
        for row in range(starts[group], starts[group + 1]):
            steps = buffers.steps[rule.behavior][row]
            tie_break = (_TIE_BREAKS if rule.fallback else 0) + index * MAX_ROWS + row
            if steps[0] == _UNKNOWN:
                _find_steps(rule, row, tables, block, buffers)
            _keep_best(spare[_BEST], tie_break, _truths(rule, row, block, buffers), steps, weight, contribution)


@jit_in_background
def choose_for_batch(
    tables: Tables,
    weights: Array[float],
    numbers: Array[float],
    columns: Array[BatchColumn],
    block: LaneBlock,
    buffers: BatchBuffers,
    choices: Array[BatchChoice],
) -> None:
    """By the first brain's rules, and not by its Q-table."""
    ranks = buffers.spare[_BEST]
    for first in range(0, len(choices), len(ranks)):
        for column in columns:
            objects = column.objects
            rest = numbers[column.start + first * objects : column.start + len(choices) * objects]
            for position in range(objects):
                _gather(buffers.inputs[column.first_lane + position * column.lane_step], rest[position:], objects)
        _choose(tables, weights, block, buffers)
        for at in range(min(len(ranks), len(choices) - first)):
            choice, rank = choices[first + at], int(ranks[at])
            if rank == _UNRANKED:
                choice.rule = choice.row = choice.step = NONE
                choice.score = np.nan
            else:
                tie_break = -rank & (_TIE_BREAKS - 1)
                choice.rule, choice.row = tie_break // MAX_ROWS, tie_break % MAX_ROWS
                choice.step = int(buffers.steps[tables.rules[choice.rule].behavior][choice.row, at])
                choice.score = max((rank + tie_break) // _TIE_BREAKS, 0) / BILLION
