"""Kernels: one decision. Python's `decide` and every world call the same `think`."""

import math

from cunning.base.kernel.jit import inline, part, peek
from cunning.base.kernel.random import fixed_draw, uniform
from cunning.base.kernel.records import Array
from cunning.base.kernel.tiered import tiered
from cunning.mind.conditions import machine_of, precondition_holds
from cunning.mind.q_choice import curiosity_of, draw, note_choice, q_term, row_of, settle, temperature_of, value_of
from cunning.mind.ranking import build_heap, gather_candidates, pop_best, rounded
from cunning.mind.tables import NONE, TARGET, BrainRecord, Candidate, Exploration, Frame, Memory, Scratch, Tables


@inline
def _is_committed(plan: BrainRecord, memory: Memory) -> bool:
    return memory.behavior != NONE and 0.0 <= memory.now - memory.since < plan.commitment_seconds


@inline
def _random_share(memory: Memory) -> bool:
    return memory.random_share > 0.0 and fixed_draw(memory.noise_seed, math.floor(memory.now), 0) < memory.random_share


@part
def _lapse(tables: Tables, memory: Memory, scratch: Scratch) -> None:
    """Rank the unlocked candidates by chance, the same way throughout a second, so that the character does not jitter.

    They keep the span of their scores. So a locked rule wins just when it would have, unless they are blocked.
    """
    count, second = scratch.registers.candidate_count, math.floor(memory.now)
    lowest, highest, luckiest = 1.0, 0.0, 1e-300
    for index in range(count):
        candidate = scratch.candidates[index]
        if not tables.rules[candidate.rule].locked:
            candidate.priority = fixed_draw(memory.noise_seed, second, (candidate.rule + 1 << 32) + candidate.row)
            lowest, highest = min(lowest, candidate.score), max(highest, candidate.score)
            luckiest = max(luckiest, candidate.priority)
    for index in range(count):
        candidate = scratch.candidates[index]
        if not tables.rules[candidate.rule].locked:
            candidate.priority = highest - max(highest - lowest, 1e-10) * (1.0 - candidate.priority / luckiest)


@inline
def _sway(tables: Tables, plan: BrainRecord, memory: Memory, scratch: Scratch) -> None:
    """Move the candidates' priorities away from their scores. Fallbacks stay last."""
    if _random_share(memory):
        scratch.registers.by_chance = True
        _lapse(tables, memory, scratch)
        return
    explores = memory.exploration != Exploration.NONE and uniform(memory.stream) < memory.epsilon
    scratch.registers.by_chance = explores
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


@peek
def _first_usable_step(tables: Tables, first: int, last: int, row: int, frame: Frame, scratch: Scratch) -> int:
    """Algorithm 2 of the thesis, for one behavior."""
    scratch.registers.binding[TARGET] = row
    for index in range(first, last):
        step = tables.steps[index]
        usable = frame.barred[0, step.action] == 0 and frame.barred[1 + row, step.action] == 0
        if usable and precondition_holds(tables, step.first_test, frame, scratch):
            return index
    return NONE


@part
def _swapped(tables: Tables, index: int, row: int, frame: Frame, scratch: Scratch) -> int:
    swap = _first_usable_step(
        tables, tables.steps[index].first_swap, tables.steps[index].last_swap, row, frame, scratch
    )
    return index if swap == NONE else swap


@inline
def _take(tables: Tables, candidate: Candidate, step: int, frame: Frame, memory: Memory, scratch: Scratch) -> None:
    choice, behavior = scratch.registers.choice, tables.rules[candidate.rule].behavior
    choice.replaced = step
    if tables.steps[step].last_swap > tables.steps[step].first_swap:
        step = _swapped(tables, step, candidate.row, frame, scratch)
    choice.rule, choice.row, choice.step = candidate.rule, candidate.row, step
    choice.action, choice.match, choice.score = tables.steps[step].action, candidate.match, candidate.score
    if memory.kept and not (memory.behavior == behavior and memory.row == candidate.row):
        memory.behavior, memory.row, memory.since = behavior, candidate.row, memory.now


@part
def _consult(
    tables: Tables, plan: BrainRecord, values: Array[float], frame: Frame, memory: Memory, scratch: Scratch
) -> None:
    """Choose by the Q-table, among the choices that are usable; and learn from the choice before."""
    q, registers, count, held = plan.q, scratch.registers, 0, NONE
    options = scratch.candidates[registers.candidate_count :]
    learns, since = memory.learns and q.may_learn, memory.now - memory.chosen_at
    reward = q_term(machine_of(tables, scratch), tables.q_terms, q, learns, frame, registers)
    may_hold = memory.kept and 0.0 <= since < q.hold - 1e-9 and registers.state == memory.state
    for index in range(plan.first_choice, plan.last_rule):
        rule = tables.rules[index]
        group = rule.groups[rule.target_slot]
        for position in range(frame.counts[group]):
            option = options[count]
            option.rule, option.row, option.match = index, frame.members[group, position], 0.0
            option.order = _first_usable_step(tables, rule.first_step, rule.last_step, option.row, frame, scratch)
            if may_hold and option.order != NONE and rule.behavior == memory.behavior and option.row == memory.row:
                held = count
            count += 1
    if registers.missing_row != NONE:
        return
    row, best = row_of(q, values, registers.state, learns and held == NONE), -math.inf
    for index in range(count):
        option = options[index]
        option.score = value_of(tables.rules[option.rule], values, row)
        best = best if option.order == NONE else max(best, option.score)
    if learns and held == NONE and best > -math.inf:
        discount = q.discount ** max(since / q.hold, 0.0) if q.hold > 0.0 else q.discount
        settle(q, values, memory, reward + discount * best)
        for option in options[:count]:  # the last choice may have been made in this very state
            rule = tables.rules[option.rule]
            option.score, option.match = value_of(rule, values, row), curiosity_of(q, rule, values, row)
    registers.option_count, registers.holds = count, held != NONE
    registers.temperature = math.inf if _random_share(memory) else temperature_of(q, values, learns)
    chosen = draw(options[:count], registers.temperature, memory)
    if chosen == NONE:
        return
    if held == NONE and memory.kept:
        memory.chosen_at, memory.state = memory.now, registers.state
        if learns:
            note_choice(q, tables.rules[options[chosen].rule], values, row, memory)
    option = options[chosen if held == NONE else held]
    _take(tables, option, option.order, frame, memory, scratch)


@tiered
def think(
    tables: Tables,
    brain: int,
    weights: Array[float],
    values: Array[float],
    frame: Frame,
    memory: Memory,
    scratch: Scratch,
) -> None:
    """Leave the decision in `scratch.registers.choice`. It is void if `missing_row` is set.

    `values` are the Q-tables of the brain's team. A Q-brain's own rules come before its table.
    """
    plan, choice = tables.plans[brain], scratch.registers.choice
    gather_candidates(tables, plan, weights, frame, scratch)
    if memory.kept:
        _sway(tables, plan, memory, scratch)
    build_heap(scratch)
    for length in range(scratch.registers.candidate_count, 0, -1):
        candidate = pop_best(scratch, length)
        rule = tables.rules[candidate.rule]
        step = _first_usable_step(tables, rule.first_step, rule.last_step, candidate.row, frame, scratch)
        if step != NONE:
            _take(tables, candidate, step, frame, memory, scratch)
            return
    choice.rule = choice.row = choice.step = choice.replaced = choice.action = NONE
    choice.match = choice.score = 0.0
    if plan.first_choice < plan.last_rule:
        _consult(tables, plan, values, frame, memory, scratch)
