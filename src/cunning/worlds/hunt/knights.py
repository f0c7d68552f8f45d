"""Kernels: the knights, who stand in for players. Each attacks the nearest free monster, and rests when hurt."""

from cunning.base.kernel.jit import inline, part
from cunning.mind.tables import NONE
from cunning.worlds.hunt.combat import strike
from cunning.worlds.hunt.monsters import SIGHT, somewhere
from cunning.worlds.hunt.players import cells_between, most_hp, walk
from cunning.worlds.hunt.state import HuntState, HuntTables, Pair, StyleRecord

_WAIT_MS = 500
_ANY_DISTANCE = 1_000_000
_HABIT_MS = 120_000  # the memory of what a priest has seen of its knight


@part
def _nearest(hunt: HuntState, index: int, within: int, untouched: bool) -> int:
    """Of the monsters that no other pair has to do with. An `untouched` one is not after this knight either."""
    knight, found = hunt.pairs[index].knight, NONE
    for number in range(hunt.monster_count):
        monster = hunt.monsters[number]
        cells = cells_between(knight, monster.x, monster.y)
        if cells <= within and monster.hp > 0:
            is_his = monster.foe == index and not (untouched and monster.is_on_knight)
            if is_his or monster.foe == NONE:
                within, found = cells - 1, number
    return found


@part
def _pursuers(hunt: HuntState, index: int) -> int:
    count = 0
    for number in range(hunt.monster_count):
        count += 1 if hunt.monsters[number].foe == index and hunt.monsters[number].is_on_knight else 0
    return count


@inline
def _after_a_kill(hunt: HuntState, book: HuntTables, pair: Pair, style: StyleRecord) -> None:
    pair.quarry, pair.pauses_until, pair.is_roaming = NONE, hunt.now + style.pauses, style.roams > 0
    if pair.is_roaming:
        pair.goal_x = min(max(pair.knight.x + style.roams * (2 * somewhere(hunt, 2) - 1), 0), book.side - 1)
        pair.goal_y = min(max(pair.knight.y + style.roams * (somewhere(hunt, 3) - 1), 0), book.side - 1)


@part
def knight_acts(hunt: HuntState, book: HuntTables, index: int) -> None:
    pair = hunt.pairs[index]
    knight, style = pair.knight, book.styles[pair.style]
    if pair.quarry != NONE and hunt.monsters[pair.quarry].hunter != index:
        pair.quarry = NONE
    target = pair.quarry
    if target == NONE and knight.aggressives == 0:
        is_hurt = 100 * knight.hp <= style.rests_below * most_hp(knight) or knight.x == -book.road
        knight.resting = (knight.resting or is_hurt) and knight.hp < most_hp(knight)
        if knight.resting or hunt.now < pair.pauses_until:
            knight.sitting, knight.ready_at = True, hunt.now + _WAIT_MS
            return
        pair.is_roaming = pair.is_roaming and cells_between(knight, pair.goal_x, pair.goal_y) > 0
        if pair.is_roaming:
            walk(knight, pair.goal_x - knight.x, pair.goal_y - knight.y, hunt.now)
            return
    if target != NONE and style.gathers > 1 and _pursuers(hunt, index) < style.gathers:
        another = _nearest(hunt, index, 2 * SIGHT, True)
        target = target if another == NONE else another
    target = _nearest(hunt, index, _ANY_DISTANCE, False) if target == NONE else target
    if target == NONE:
        knight.ready_at = hunt.now + _WAIT_MS
        return
    monster = hunt.monsters[target]
    if cells_between(knight, monster.x, monster.y) > 1 or knight.x < 0:
        walk(knight, monster.x - knight.x, monster.y - knight.y, hunt.now)
        return
    strike(hunt, book, index, monster)
    pair.quarry = target if pair.quarry == NONE else pair.quarry
    if monster.hp == 0:
        _after_a_kill(hunt, book, pair, style)


@inline
def watch_knight(pair: Pair, now: int, passed: int) -> None:
    knight, share = pair.knight, passed / min(now + passed, _HABIT_MS)
    if knight.hp > 0 and knight.x >= 0:
        pair.walking += share * ((100.0 if knight.walks_until > now else 0.0) - pair.walking)
        pair.seated += share * ((100.0 if knight.sitting else 0.0) - pair.seated)
        pair.crowd += share * (knight.aggressives - pair.crowd) if knight.aggressives else 0.0
