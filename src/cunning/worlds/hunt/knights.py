"""Kernels: the knights, who stand in for players. Each attacks the nearest free monster, and rests when hurt."""

from cunning.base.kernel.jit import inline, part
from cunning.mind.tables import NONE
from cunning.worlds.hunt.combat import knight_attack
from cunning.worlds.hunt.monsters import SIGHT_RANGE, roll_position
from cunning.worlds.hunt.players import cells_between, max_hp, walk
from cunning.worlds.hunt.state import HuntState, HuntTables, Pair, StyleRecord

_WAIT_MS = 500
_ANY_DISTANCE = 1_000_000
_HABIT_MS = 120_000  # the time constant of the moving averages of a knight's behaviour


@part
def _nearest(hunt: HuntState, index: int, within: int, untouched: bool) -> int:
    """The nearest monster that targets no other pair. If `untouched`, it must not target this knight either."""
    knight, found = hunt.pairs[index].knight, NONE
    for number in range(hunt.monster_count):
        monster = hunt.monsters[number]
        cells = cells_between(knight, monster.x, monster.y)
        if cells <= within and monster.hp > 0:
            is_own = monster.target_pair == index and not (untouched and monster.targets_knight)
            if is_own or monster.target_pair == NONE:
                within, found = cells - 1, number
    return found


@part
def _count_attackers(hunt: HuntState, index: int) -> int:
    count = 0
    for number in range(hunt.monster_count):
        if hunt.monsters[number].target_pair == index and hunt.monsters[number].targets_knight:
            count += 1
    return count


@inline
def _after_a_kill(hunt: HuntState, tables: HuntTables, pair: Pair, style: StyleRecord) -> None:
    pair.knight_target, pair.pauses_until, pair.is_roaming = NONE, hunt.now + style.pauses, style.roams > 0
    if pair.is_roaming:
        pair.goal_x = min(max(pair.knight.x + style.roams * (2 * roll_position(hunt, 2) - 1), 0), tables.side - 1)
        pair.goal_y = min(max(pair.knight.y + style.roams * (roll_position(hunt, 3) - 1), 0), tables.side - 1)


@part
def knight_acts(hunt: HuntState, tables: HuntTables, index: int) -> None:
    pair = hunt.pairs[index]
    knight, style = pair.knight, tables.styles[pair.style]
    if pair.knight_target != NONE and hunt.monsters[pair.knight_target].tagged_by != index:
        pair.knight_target = NONE
    target = pair.knight_target
    if target == NONE and knight.aggressives == 0:
        is_hurt = 100 * knight.hp <= style.rests_below * max_hp(knight) or knight.x == -tables.road
        knight.resting = (knight.resting or is_hurt) and knight.hp < max_hp(knight)
        if knight.resting or hunt.now < pair.pauses_until:
            knight.sitting, knight.ready_at = True, hunt.now + _WAIT_MS
            return
        pair.is_roaming = pair.is_roaming and cells_between(knight, pair.goal_x, pair.goal_y) > 0
        if pair.is_roaming:
            walk(knight, pair.goal_x - knight.x, pair.goal_y - knight.y, hunt.now)
            return
    if target != NONE and style.gathers > 1 and _count_attackers(hunt, index) < style.gathers:
        another = _nearest(hunt, index, 2 * SIGHT_RANGE, True)
        target = target if another == NONE else another
    target = _nearest(hunt, index, _ANY_DISTANCE, False) if target == NONE else target
    if target == NONE:
        knight.ready_at = hunt.now + _WAIT_MS
        return
    monster = hunt.monsters[target]
    if cells_between(knight, monster.x, monster.y) > 1 or knight.x < 0:
        walk(knight, monster.x - knight.x, monster.y - knight.y, hunt.now)
        return
    knight_attack(hunt, tables, index, monster)
    pair.knight_target = target if pair.knight_target == NONE else pair.knight_target
    if monster.hp == 0:
        _after_a_kill(hunt, tables, pair, style)


@inline
def update_habits(pair: Pair, now: int, elapsed: int) -> None:
    """Exponential moving averages of what the knight does. A priest's brain can tell its style from them."""
    knight, share = pair.knight, elapsed / min(now + elapsed, _HABIT_MS)
    if knight.hp > 0 and knight.x >= 0:
        pair.walking += share * ((100.0 if knight.walks_until > now else 0.0) - pair.walking)
        pair.seated += share * ((100.0 if knight.sitting else 0.0) - pair.seated)
        pair.crowd += share * (knight.aggressives - pair.crowd) if knight.aggressives else 0.0
