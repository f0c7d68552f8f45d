"""Kernels: monsters wander, chase, strike and respawn."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.hunt.combat import monster_attack, set_target, victim_of
from cunning.worlds.hunt.players import cells_between, next_ready_at, sign
from cunning.worlds.hunt.state import HuntState, HuntTables, Monster

SIGHT_RANGE, _CHASE_RANGE = 10, 12  # cells
_IDLE_MS = 1000
_TURN_CHANCE = 0.125  # of picking a new direction, at each idle step


@part
def roll_position(hunt: HuntState, cells: int) -> int:
    return int(uniform(hunt.position_rolls) * cells)


@inline
def _find_target(hunt: HuntState, monster: Monster) -> None:
    nearest, target_pair, knight = SIGHT_RANGE + 1, NONE, False
    for index in range(2 * hunt.pair_count):
        pair = hunt.pairs[index // 2]
        player = pair.priest if index % 2 else pair.knight
        cells = cells_between(player, monster.x, monster.y)
        if cells < nearest and player.hp > 0 and player.x >= 0:
            nearest, target_pair, knight = cells, index // 2, player.is_knight
    set_target(hunt, monster, target_pair, knight)


@part
def monster_acts(hunt: HuntState, tables: HuntTables, monster: Monster) -> None:
    if monster.hp == 0:
        hunt.spawn_count += 1
        monster.hp, monster.identity = tables.monster_hp, hunt.spawn_count
        monster.x, monster.y = roll_position(hunt, tables.side), roll_position(hunt, tables.side)
    if monster.target_pair == NONE and tables.aggressive:
        _find_target(hunt, monster)
    if monster.target_pair == NONE:
        if uniform(hunt.position_rolls) < _TURN_CHANCE:
            monster.heading_x, monster.heading_y = roll_position(hunt, 3) - 1, roll_position(hunt, 3) - 1
        monster.x = min(max(monster.x + monster.heading_x, 0), tables.side - 1)
        monster.y = min(max(monster.y + monster.heading_y, 0), tables.side - 1)
        monster.ready_at = hunt.now + _IDLE_MS
        return
    victim = victim_of(hunt, monster)
    cells = cells_between(victim, monster.x, monster.y)
    if cells > _CHASE_RANGE or victim.x < 0:
        set_target(hunt, monster, NONE, False)
    elif cells > 1:
        monster.x, monster.y = monster.x + sign(victim.x - monster.x), monster.y + sign(victim.y - monster.y)
        monster.ready_at = next_ready_at(monster.ready_at, hunt.now, tables.walk_ms)
    else:
        monster_attack(hunt, tables, monster)
