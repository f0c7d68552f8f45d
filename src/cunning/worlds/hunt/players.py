"""Kernels: a knight's and a priest's stats, their walking and their recovery.

The formulas are those of pre-renewal Ragnarok Online, as the Hercules server has them; divisions round down.
Both are of level 65. Their stats, with gear, are our choice.
"""

from cunning.base.kernel.jit import inline, part
from cunning.worlds.hunt.manifest import SKILL_COUNT, ActionCode
from cunning.worlds.hunt.state import TICK, Player

LEVEL = 65
KNIGHT_STR, KNIGHT_LUK, CLAYMORE_ATTACK = 66, 4, 180
_STEP_MS = 150


@inline
def agility(player: Player) -> int:
    level = player.levels[ActionCode.INCREASE_AGI.value]
    return (36 if player.is_knight else 3) + (2 + level if level else 0)


@inline
def vitality(player: Player) -> int:
    return 48 if player.is_knight else 33


@inline
def dexterity(player: Player) -> int:
    return (38 if player.is_knight else 44) + player.levels[ActionCode.BLESSING.value]


@inline
def intelligence(player: Player) -> int:
    return (1 if player.is_knight else 81) + player.levels[ActionCode.BLESSING.value]


@inline
def max_hp(player: Player) -> int:
    return 5316 if player.is_knight else 2628


@inline
def max_sp(player: Player) -> int:
    return (205 if player.is_knight else 530) * (100 + intelligence(player)) // 100


@inline
def cells_between(player: Player, x: int, y: int) -> int:
    return max(abs(player.x - x), abs(player.y - y))


@inline
def sign(gap: int) -> int:
    return min(max(gap, -1), 1)


@inline
def next_ready_at(ready_at: int, now: int, duration: int) -> int:
    """What is left of a tick carries over, so that attack and walk speeds are exact."""
    return (ready_at if ready_at > now - TICK else now) + duration


@part
def walk(player: Player, dx: int, dy: int, now: int) -> None:
    player.x, player.y, player.sitting = player.x + sign(dx), player.y + sign(dy), False
    pace = _STEP_MS * 3 // 4 if player.levels[ActionCode.INCREASE_AGI.value] else _STEP_MS
    player.ready_at = next_ready_at(player.ready_at, now, pace)
    player.walks_until = player.ready_at + TICK  # through the tick of its next step


@part
def clear_statuses(player: Player) -> None:
    for skill in range(SKILL_COUNT):
        player.levels[skill] = 0
    player.sp = min(player.sp, max_sp(player))


@part
def recover(player: Player, now: int, elapsed: int) -> None:
    """Statuses end, and HP and SP come back: twice as fast while sitting, and only SP while walking."""
    for skill in range(SKILL_COUNT):
        if player.ends[skill] <= now:
            player.levels[skill] = 0
    pace = 2 * elapsed if player.sitting else elapsed
    player.sp_clock += 2 * pace if player.levels[ActionCode.MAGNIFICAT.value] else pace
    if player.walks_until <= now:
        player.hp_clock += pace
        player.passive_clock += elapsed
    if player.sp_clock >= 8000:
        player.sp_clock -= 8000
        player.sp += 1 + intelligence(player) // 6 + max_sp(player) // 100
    if player.hp_clock >= 6000:
        player.hp_clock -= 6000
        player.hp += 1 + vitality(player) // 5 + max_hp(player) // 200
    if player.passive_clock >= 10_000:  # Increase HP Recovery and Increase SP Recovery, at level 10
        player.passive_clock -= 10_000
        player.hp += 50 + max_hp(player) // 50 if player.is_knight else 0
        player.sp += 0 if player.is_knight else 30 + max_sp(player) // 50
    player.hp, player.sp = min(player.hp, max_hp(player)), min(player.sp, max_sp(player))
