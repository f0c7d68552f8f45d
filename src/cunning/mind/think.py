"""Kernels: one decision. Python's `decide` and every world call the same `think`."""

import math

from cunning.kernel.jit import inline, jit
from cunning.kernel.random import uniform
from cunning.kernel.records import Array
from cunning.mind.conditions import precondition_holds
from cunning.mind.ranking import build_heap, gather_candidates, pop_best, rounded
from cunning.mind.tables import NONE, TARGET, Exploration, Frame, Memory, Plan, Scratch, Tables


@inline
def _is_committed(plan: Plan, memory: Memory) -> bool:
    return memory.behavior != NONE and 0.0 <= memory.now - memory.since < plan.commitment_seconds


@inline
def _sway(tables: Tables, plan: Plan, memory: Memory, scratch: Scratch) -> None:
    """Move the candidates' priorities away from their scores. Fallbacks stay last."""
    explores = memory.exploration != Exploration.NONE and uniform(memory.stream) < memory.epsilon
    committed = plan.commitment > 0.0 and _is_committed(plan, memory)
    if not (explores or committed or plan.variety > 0.0):
        return
    for index in range(scratch.registers.candidate_count):
        candidate = scratch.candidates[index]
        rule = tables.rules[candidate.rule]
        if rule.fallback:
            continue
        if explores:
            draw = uniform(memory.stream)
            # A race of exponential clocks orders them as draws without replacement, with the scores as odds.
            odds = candidate.score / -math.log(max(draw, 1e-300))
            candidate.priority = draw if memory.exploration == Exploration.UNIFORM else odds
            continue
        if committed and rule.behavior == memory.behavior and candidate.row == memory.row:
            candidate.priority = rounded(candidate.priority + plan.commitment)
        if plan.variety > 0.0:
            candidate.priority += plan.variety * uniform(memory.stream)


@inline
def _first_usable_step(tables: Tables, rule_index: int, row: int, frame: Frame, scratch: Scratch) -> int:
    """Algorithm 2 of the thesis, for one behavior."""
    rule = tables.rules[rule_index]
    scratch.registers.binding[TARGET] = row
    for index in range(rule.first_step, rule.last_step):
        step = tables.steps[index]
        usable = frame.barred[0, step.action] == 0 and frame.barred[1 + row, step.action] == 0
        if usable and precondition_holds(tables, step.first_test, frame, scratch):
            return index
    return NONE


@jit
def think(tables: Tables, brain: int, weights: Array[float], frame: Frame, memory: Memory, scratch: Scratch) -> None:
    """Leave the decision in `scratch.registers.choice`. It is void if `missing_row` is set."""
    plan, choice = tables.plans[brain], scratch.registers.choice
    gather_candidates(tables, plan, weights, frame, scratch)
    if memory.kept:
        _sway(tables, plan, memory, scratch)
    build_heap(scratch)
    for length in range(scratch.registers.candidate_count, 0, -1):
        candidate = pop_best(scratch, length)
        step = _first_usable_step(tables, candidate.rule, candidate.row, frame, scratch)
        if step == NONE:
            continue
        choice.rule, choice.row, choice.step = candidate.rule, candidate.row, step
        choice.action, choice.match, choice.score = tables.steps[step].action, candidate.match, candidate.score
        behavior = tables.rules[candidate.rule].behavior
        if memory.kept and not (memory.behavior == behavior and memory.row == candidate.row):
            memory.behavior, memory.row, memory.since = behavior, candidate.row, memory.now
        return
    choice.rule = choice.row = choice.step = choice.action = NONE
    choice.match = choice.score = 0.0
