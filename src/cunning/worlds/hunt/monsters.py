"""Kernels: monsters wander, chase, strike and respawn."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.hunt.combat import maul, turn_on, victim_of
from cunning.worlds.hunt.players import after, cells_between, sign
from cunning.worlds.hunt.state import HuntState, HuntTables, Monster

SIGHT, _CHASE = 10, 12  # cells
_IDLE_MS = 1000
_TURNS = 0.125  # the share of idle steps after which it goes another way


@part
def somewhere(hunt: HuntState, cells: int) -> int:
    return int(uniform(hunt.places) * cells)


@inline
def _look_round(hunt: HuntState, monster: Monster) -> None:
    nearest, foe, knight = SIGHT + 1, NONE, False
    for index in range(2 * hunt.pair_count):
        pair = hunt.pairs[index // 2]
        player = pair.priest if index % 2 else pair.knight
        cells = cells_between(player, monster.x, monster.y)
        if cells < nearest and player.hp > 0 and player.x >= 0:
            nearest, foe, knight = cells, index // 2, player.is_knight
    turn_on(hunt, monster, foe, knight)


@part
def monster_acts(hunt: HuntState, book: HuntTables, monster: Monster) -> None:
    if monster.hp == 0:
        monster.hp, monster.x, monster.y = book.monster_hp, somewhere(hunt, book.side), somewhere(hunt, book.side)
    if monster.foe == NONE and book.aggressive:
        _look_round(hunt, monster)
    if monster.foe == NONE:
        if uniform(hunt.places) < _TURNS:
            monster.heading_x, monster.heading_y = somewhere(hunt, 3) - 1, somewhere(hunt, 3) - 1
        monster.x = min(max(monster.x + monster.heading_x, 0), book.side - 1)
        monster.y = min(max(monster.y + monster.heading_y, 0), book.side - 1)
        monster.ready_at = hunt.now + _IDLE_MS
        return
    victim = victim_of(hunt, monster)
    cells = cells_between(victim, monster.x, monster.y)
    if cells > _CHASE or victim.x < 0:
        turn_on(hunt, monster, NONE, False)
    elif cells > 1:
        monster.x, monster.y = monster.x + sign(victim.x - monster.x), monster.y + sign(victim.y - monster.y)
        monster.ready_at = after(monster.ready_at, hunt.now, book.walk_ms)
    else:
        maul(hunt, book, monster)
