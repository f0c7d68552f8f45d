"""Kernels: starting a fight, and advancing it. A whole fight and a single step are the same loop."""

from typing import NamedTuple

from cunning.base.kernel.jit import inline, jit, part
from cunning.base.kernel.random import seed_stream, uniform
from cunning.base.kernel.records import Array
from cunning.mind.motion.ground import Ground, length, nearest_footing
from cunning.mind.outputs import OutputBuffers, OutputTables, set_outputs
from cunning.mind.steering import force_of
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import add_up
from cunning.worlds.arena.limits import MAX_ABILITIES, TICK
from cunning.worlds.arena.measures import close_due_models, note_begun, take_totals, tally
from cunning.worlds.arena.micro import act
from cunning.worlds.arena.movement import move
from cunning.worlds.arena.senses import Wiring, observe, position_of
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import ArenaTables
from cunning.worlds.arena.upkeep import age, spring_traps
from cunning.worlds.compiled.coordinator import open_post
from cunning.worlds.compiled.q_tables import conclude_for, learns
from cunning.worlds.compiled.turn import BrainState, reward_learning_of, scratch_of, take_turn

_RANK_SPACING = 4.0  # yards between members as they start
_START_SCATTER = 4.0
_LONG_AGO = -36_000  # ticks


class ArenaBrains(NamedTuple):
    wirings: Array[Wiring]
    output_tables: OutputTables
    output_buffers: OutputBuffers


@jit
def reset(fight: FightState, book: ArenaTables, ground: Ground, seed: int, swapped: bool) -> None:
    """`fight` must be blank but for its units' sides, classes and brains."""
    seed_stream(fight.rolls, seed, 0)
    seed_stream(fight.turns, seed, 1)
    seed_stream(fight.places, seed, 2)
    for side in range(2):
        open_post(fight.posts[side], seed, side)
    first_side = 0
    for index in range(fight.unit_count):
        first_side += fight.units[index].side == 0
    for index in range(fight.unit_count):
        unit = fight.units[index]
        seed_stream(unit.memory.stream, seed, 3 + index)
        unit.memory.kept, unit.memory.behavior = True, NONE
        rank, ranks = (index, first_side) if unit.side == 0 else (index - first_side, fight.unit_count - first_side)
        way = 1.0 if (unit.side == 1) != swapped else -1.0  # the sides are each other's image through the centre
        x = book.start_distance + _START_SCATTER * (uniform(fight.places) - 0.5)
        y = _RANK_SPACING * (rank - (ranks - 1) / 2) + _START_SCATTER * (uniform(fight.places) - 0.5)
        unit.x, unit.y = nearest_footing(ground, way * x, way * y)
        unit.index, unit.alive, unit.facing_x = index, True, -way
        unit.mark = unit.combo_target = unit.casting = unit.began = unit.order.ability = NONE
        unit.health = unit.most_health = 1.0  # `add_up` keeps the share
        for resource in range(book.resource_count):
            unit.resources[resource] = book.classes[unit.kind].pools[resource].start
        for family in range(MAX_ABILITIES):
            unit.used_at[family] = _LONG_AGO
        add_up(book, unit)


@inline
def _steer(fight: FightState, brain_state: BrainState[ArenaBrains], unit: Unit) -> None:
    """The sum of the brain's fields, round the objects of the frame just observed."""
    tables, frame, scratch, rig, order = (
        brain_state.tables,
        brain_state.frame,
        scratch_of(brain_state),
        brain_state.wiring,
        unit.order,
    )
    plan = tables.plans[unit.brain]
    order.heading_x = order.heading_y = 0.0
    if plan.steers_by_outputs:
        set_outputs(tables, rig.output_tables, unit.brain, brain_state.weights, frame, scratch, rig.output_buffers)
        for index in range(plan.last_rule, plan.last_output_rule):
            brain_state.uses[tables.rules[index].weight] += rig.output_buffers.degrees[index, 0] > 0.0
    for index in range(plan.first_field, plan.last_field):
        field = tables.fields[index]
        for position in range(frame.counts[field.group]):
            row = frame.members[field.group, position]
            x, y = position_of(fight, row)
            away = length(x - unit.x, y - unit.y)
            force = force_of(tables, field, row, away, frame, scratch)
            # From the very middle of a field any way is out, and ahead is as good as another.
            order.heading_x += force * ((x - unit.x) / away if away > 0.0 else -unit.facing_x)
            order.heading_y += force * ((y - unit.y) / away if away > 0.0 else -unit.facing_y)


@inline
def _leader(fight: FightState, side: int) -> int:
    """The team's first member, or by succession the first that lives. NONE where nobody coordinates."""
    post, leader = fight.posts[side], 0
    if post.brain == NONE:
        return NONE
    while fight.units[leader].side != side or (post.succession and not fight.units[leader].alive):
        leader += 1
    if fight.units[leader].alive:
        return leader
    post.objective = post.target = NONE
    return NONE


@inline
def _decide(
    fight: FightState, book: ArenaTables, ground: Ground, brain_state: BrainState[ArenaBrains], unit: Unit, leads: bool
) -> None:
    """For itself, or as the leader for its team."""
    post, choice, order = fight.posts[unit.side], brain_state.registers[0].choice, unit.order
    brain = post.brain if leads else unit.brain
    memory = post.memory if leads else unit.memory
    wiring = brain_state.wiring.wirings[brain]
    observe(fight, book, ground, unit, wiring, brain_state.frame)
    memory.now = fight.now * TICK
    if learns(brain_state.q_tables, unit.side, memory):
        tally(fight, unit, leads, memory)
    take_turn(brain_state, unit.index, unit.side, post, leads, brain, memory)
    if leads:
        return
    if not unit.driven:
        order.ability = NONE if choice.rule == NONE else wiring.actions[choice.action].ability
        order.target, order.rule = choice.row, choice.rule
    if not order.steered:
        _steer(fight, brain_state, unit)


@part
def _play_tick(fight: FightState, book: ArenaTables, ground: Ground) -> None:
    """Everyone has decided on the same state. A coin says which side acts first, so that neither is favoured."""
    first = int(uniform(fight.turns) < 0.5)
    for turn in range(4):
        for index in range(fight.unit_count):
            unit = fight.units[index]
            if turn == 0:
                unit.began = NONE
            if unit.alive and unit.side == (first + turn) % 2:
                if turn < 2:
                    act(fight, book, ground, unit)
                    is_busy = unit.casting != NONE or fight.now < unit.gcd_until
                    unit.active_ticks += is_busy and not unit.condition.disabled
                else:
                    move(fight, book, ground, unit)
    fight.now += 1
    for index in range(fight.unit_count):
        if fight.units[index].alive:
            age(fight, book, fight.units[index])
    spring_traps(fight, book)
    first_stands = second_stands = False
    for index in range(fight.unit_count):
        first_stands |= fight.units[index].alive and fight.units[index].side == 0
        second_stands |= fight.units[index].alive and fight.units[index].side == 1
    fight.outcome = int(first_stands) - int(second_stands)
    fight.over = not (first_stands and second_stands) or fight.now >= book.time_limit


@jit
def advance(
    fight: FightState, book: ArenaTables, ground: Ground, brain_state: BrainState[ArenaBrains], ticks: int
) -> None:
    reward_learning = reward_learning_of(brain_state)
    learners = len(reward_learning.trackers) if reward_learning.parameters.active else 0
    for _ in range(ticks):
        if fight.over:
            return
        for turn in range(-2, fight.unit_count):  # the two coordinators come first
            index = _leader(fight, turn + 2) if turn < 0 else turn
            unit = fight.units[max(index, 0)]
            if index != NONE and unit.alive and (turn < 0 or unit.brain != NONE):
                _decide(fight, book, ground, brain_state, unit, turn < 0)
            if 0 <= turn < learners and unit.order.ability != NONE:
                take_totals(fight, unit, unit.order.target, reward_learning.trackers[index])
        _play_tick(fight, book, ground)
        for index in range(fight.unit_count):
            unit = fight.units[index]
            if unit.side == 0 and unit.began != NONE:
                fight.action_uses[unit.began] += 1
                if unit.order.rule != NONE:
                    brain_state.uses[brain_state.tables.rules[unit.order.rule].weight] += 1
            if index < learners:
                if unit.began != NONE and unit.order.rule != NONE:
                    note_begun(fight, book, unit, reward_learning)
                close_due_models(fight, unit, reward_learning, brain_state.weights)
        if fight.over and brain_state.q_tables.learns:
            for index in range(fight.unit_count):
                unit = fight.units[index]
                tally(fight, unit, False, unit.memory)
                conclude_for(brain_state.tables, unit.brain, brain_state.q_tables, unit.memory, fight.outcome)
            tally(fight, fight.units[0], True, fight.posts[0].memory)
            conclude_for(
                brain_state.tables, fight.posts[0].brain, brain_state.q_tables, fight.posts[0].memory, fight.outcome
            )
