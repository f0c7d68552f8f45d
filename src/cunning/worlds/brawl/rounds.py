"""Kernels: the brawl's rules. All choose at once, and then all blows land."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import seed_stream, uniform
from cunning.mind.tables import NONE
from cunning.worlds.brawl.state import BrawlState, BrawlTables, Fighter, Pairing
from cunning.worlds.compiled.coordinator import open_post


@part
def begin(brawl: BrawlState, book: BrawlTables, seed: int) -> None:
    """The sides are alike in every way, so there are none to swap."""
    brawl.rounds = brawl.quiet_rounds = brawl.outcome = 0
    brawl.over = False
    seed_stream(brawl.rolls, seed, 0)
    seed_stream(brawl.pairs, seed, 1)
    for action in range(len(brawl.action_uses)):
        brawl.action_uses[action] = 0
    for side in range(2):
        open_post(brawl.posts[side], seed, side)
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        fighter.health = book.least_start + (book.most_start - book.least_start) * uniform(brawl.rolls)
        fighter.damage_done = fighter.damage_suffered = 0.0
        fighter.memory.kept, fighter.memory.behavior, fighter.memory.exploration = True, NONE, 0
        seed_stream(fighter.memory.stream, seed, 2 + index)
    pair_off(brawl, book)


@inline
def _line_up(brawl: BrawlState, book: BrawlTables, side: int) -> int:
    """List a side's fighters who stand. Returns how many they are."""
    count = 0
    for index in range(side * brawl.first_count, brawl.count if side else brawl.first_count):
        if brawl.fighters[index].health > 0.0:
            spot = int(uniform(brawl.pairs) * (count + 1)) if book.pairing == Pairing.SHUFFLED else count
            brawl.standing[side, count] = brawl.standing[side, spot]
            brawl.standing[side, spot] = index
            count += 1
    return count


@part
def pair_off(brawl: BrawlState, book: BrawlTables) -> None:
    """Where both sides have as many standing, each is its opponent's opponent. Else the spare ones gang up."""
    first, second = _line_up(brawl, book, 0), _line_up(brawl, book, 1)
    turn = brawl.rounds if book.pairing == Pairing.ROTATING else 0
    for place in range(first):
        brawl.fighters[brawl.standing[0, place]].opponent = brawl.standing[1, (turn - place) % second]
    for place in range(second):
        brawl.fighters[brawl.standing[1, place]].opponent = brawl.standing[0, (turn - place) % first]


@inline
def victim_of(brawl: BrawlState, fighter: Fighter) -> Fighter:
    """Its target, if that is an enemy who stands; else its opponent."""
    target = brawl.fighters[fighter.target]
    return target if target.side != fighter.side and target.health > 0.0 else brawl.fighters[fighter.opponent]


@part
def play_round(brawl: BrawlState, book: BrawlTables) -> None:
    brawl.quiet_rounds += 1
    for index in range(brawl.count):
        brawl.fighters[index].wound = 0.0
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        if fighter.health > 0.0 and fighter.action != NONE and book.damage[fighter.action] > 0.0:
            victim = victim_of(brawl, fighter)
            blow = book.damage[fighter.action] * (1.0 + book.spread * (2.0 * uniform(brawl.rolls) - 1.0))
            blow *= 1.0 if victim.action == NONE else book.exposure[victim.action]
            fighter.damage_done += blow
            victim.wound += blow
            brawl.quiet_rounds = 0
    first = second = brawl.damage_done = brawl.damage_taken = 0.0
    for index in range(brawl.count):
        fighter = brawl.fighters[index]
        fighter.damage_suffered += min(fighter.wound, fighter.health)
        fighter.health = max(fighter.health - fighter.wound, 0.0)
        if fighter.side == 0:
            first, brawl.damage_taken = first + fighter.health, brawl.damage_taken + fighter.damage_suffered
        else:
            second, brawl.damage_done = second + fighter.health, brawl.damage_done + fighter.damage_suffered
    brawl.rounds += 1
    brawl.health = first / brawl.first_count
    _judge(brawl, book, brawl.health, second / (brawl.count - brawl.first_count))
    if not brawl.over:
        pair_off(brawl, book)


@inline
def _judge(brawl: BrawlState, book: BrawlTables, first: float, second: float) -> None:
    """By each side's mean health. If both are beaten in one round, it is a draw."""
    if min(first, second) <= book.defeat_at:
        brawl.over, brawl.outcome = True, int(first > book.defeat_at) - int(second > book.defeat_at)
    elif brawl.quiet_rounds >= book.quiet_rounds or brawl.rounds >= book.most_rounds:
        brawl.over, brawl.outcome = True, 0 if book.stalemate_is_a_draw else int(first > second) - int(first < second)
