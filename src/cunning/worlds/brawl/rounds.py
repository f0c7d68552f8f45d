"""Kernels: the brawl's rules. All choose at once, and then all attacks land."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import seed_stream, uniform
from cunning.mind.preparation import begin_fight
from cunning.mind.tables import NONE
from cunning.worlds.brawl.state import BrawlState, BrawlTables, Fighter, Pairing
from cunning.worlds.compiled.coordinator import reset_coordinator
from cunning.worlds.compiled.deaths import lose_target


@part
def begin(brawl: BrawlState, tables: BrawlTables, seed: int) -> None:
    """The sides are alike in every way, so there are none to swap."""
    brawl.rounds = brawl.quiet_rounds = brawl.outcome = 0
    brawl.over = False
    seed_stream(brawl.rolls, seed, 0)
    seed_stream(brawl.pairing_rolls, seed, 1)
    for action in range(len(brawl.action_uses)):
        brawl.action_uses[action] = 0
    for side in range(2):
        reset_coordinator(brawl.coordinators[side], seed, side)
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        fighter.health = tables.min_start + (tables.max_start - tables.min_start) * uniform(brawl.rolls)
        fighter.damage_done = fighter.damage_suffered = 0.0
        begin_fight(fighter.memory)
        fighter.memory.exploration = 0
        seed_stream(fighter.memory.stream, seed, 2 + index)
    assign_opponents(brawl, tables)


@inline
def _list_standing(brawl: BrawlState, tables: BrawlTables, side: int) -> int:
    """List a side's standing fighters, and return their count. Shuffling is the inside-out Fisher-Yates."""
    count = 0
    for index in range(side * brawl.first_count, brawl.count if side else brawl.first_count):
        if brawl.fighters[index].health > 0.0:
            slot = int(uniform(brawl.pairing_rolls) * (count + 1)) if tables.pairing == Pairing.SHUFFLED else count
            brawl.standing[side, count] = brawl.standing[side, slot]
            brawl.standing[side, slot] = index
            count += 1
    return count


@part
def assign_opponents(brawl: BrawlState, tables: BrawlTables) -> None:
    """With equal numbers standing, opponents are mutual. Otherwise the spare fighters gang up."""
    first, second = _list_standing(brawl, tables, 0), _list_standing(brawl, tables, 1)
    turn = brawl.rounds if tables.pairing == Pairing.ROTATING else 0
    for rank in range(first):
        brawl.fighters[brawl.standing[0, rank]].opponent = brawl.standing[1, (turn - rank) % second]
    for rank in range(second):
        brawl.fighters[brawl.standing[1, rank]].opponent = brawl.standing[0, (turn - rank) % first]


@inline
def victim_of(brawl: BrawlState, fighter: Fighter) -> Fighter:
    """Its target, if that is an enemy who stands; else its opponent."""
    target = brawl.fighters[fighter.target]
    return target if target.side != fighter.side and target.health > 0.0 else brawl.fighters[fighter.opponent]


@part
def _end_sequences_on(brawl: BrawlState, fallen: int) -> None:
    for index in range(brawl.count):
        lose_target(brawl.fighters[index].memory, fallen)
    for side in range(2):
        lose_target(brawl.coordinators[side].memory, fallen)


@part
def play_round(brawl: BrawlState, tables: BrawlTables) -> None:
    brawl.quiet_rounds += 1
    for index in range(brawl.count):
        brawl.fighters[index].round_damage = 0.0
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        if fighter.health > 0.0 and fighter.action != NONE and tables.damage[fighter.action] > 0.0:
            victim = victim_of(brawl, fighter)
            damage = tables.damage[fighter.action] * (1.0 + tables.spread * (2.0 * uniform(brawl.rolls) - 1.0))
            damage *= 1.0 if victim.action == NONE else tables.exposure[victim.action]
            fighter.damage_done += damage
            victim.round_damage += damage
            brawl.quiet_rounds = 0
    first = second = brawl.damage_done = brawl.damage_taken = 0.0
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        if 0.0 < fighter.health <= fighter.round_damage:
            _end_sequences_on(brawl, index)
        fighter.damage_suffered += min(fighter.round_damage, fighter.health)
        fighter.health = max(fighter.health - fighter.round_damage, 0.0)
        if fighter.side == 0:
            first, brawl.damage_taken = first + fighter.health, brawl.damage_taken + fighter.damage_suffered
        else:
            second, brawl.damage_done = second + fighter.health, brawl.damage_done + fighter.damage_suffered
    brawl.rounds += 1
    brawl.health = first / brawl.first_count
    _check_end(brawl, tables, brawl.health, second / (brawl.count - brawl.first_count))
    if not brawl.over:
        assign_opponents(brawl, tables)


@inline
def _check_end(brawl: BrawlState, tables: BrawlTables, first: float, second: float) -> None:
    """By each side's mean health. If both are beaten in one round, it is a draw."""
    if min(first, second) <= tables.defeat_at:
        brawl.over = True
        brawl.outcome = int(first > tables.defeat_at) - int(second > tables.defeat_at)
    elif brawl.quiet_rounds >= tables.quiet_rounds or brawl.rounds >= tables.max_rounds:
        brawl.over = True
        brawl.outcome = 0 if tables.stalemate_is_a_draw else int(first > second) - int(first < second)
