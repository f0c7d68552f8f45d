"""Kernels: a priest's skills, from why one cannot be cast to what it does."""

from enum import IntEnum

from cunning.base.kernel.jit import inline, part
from cunning.mind.tables import NONE
from cunning.worlds.hunt.manifest import SKILL_COUNT, SMART, ActionCode
from cunning.worlds.hunt.players import LEVEL, cells_between, dexterity, intelligence, max_hp
from cunning.worlds.hunt.state import FIRST_MONSTER_ROW, KNIGHT_ROW, TICK, ActionWiring, HuntTables, Pair, Player

_REACH, _VIEW = 9, 14  # cells
_AGI_COST = 15  # HP

# By skill, in milliseconds. Resurrection's go by its level instead.
_CAST_TIME = (0, 0, 1000, 2000, 4000, 0, 500, 0)
_DELAY = (1000, 100, 1000, 2000, 2000, 3000, 3500, 0)
_DURATION = (0, 40_000, 40_000, 120_000, 15_000, 60_000, 0, 0)
_DURATION_PER_LEVEL = (0, 20_000, 20_000, 0, 15_000, 0, 30_000, 0)
_REVIVED_HP = (0, 10, 30, 50, 80)  # percent of its HP


class Reason(IntEnum):
    NONE = 0
    DELAY = 1
    SP = 2
    HP = 3
    GEMSTONE = 4
    MONSTER = 5
    REACH = 6
    DEAD = 7
    ALIVE = 8


REASONS = (
    "",
    "the last skill's delay has not passed",
    "not enough SP",
    "not enough HP",
    "no Blue Gemstone",
    "it is a monster",
    "out of reach",
    "it is dead",
    "it is alive",
)


@inline
def _is_party_wide(code: int) -> bool:
    return code == ActionCode.MAGNIFICAT or code == ActionCode.ANGELUS


@inline
def why_unusable(tables: HuntTables, pair: Pair, action: ActionWiring, now: int) -> int:
    if action.code >= SKILL_COUNT:
        return Reason.NONE.value
    if now < pair.delay_until:
        return Reason.DELAY.value
    if pair.priest.sp < tables.costs[action.code, max(action.level, 1)]:
        return Reason.SP.value
    if action.code == ActionCode.INCREASE_AGI and pair.priest.hp <= _AGI_COST:
        return Reason.HP.value
    if action.code == ActionCode.RESURRECTION and pair.gemstones == 0:
        return Reason.GEMSTONE.value
    return Reason.NONE.value


@inline
def why_immune(pair: Pair, action: ActionWiring, row: int) -> int:
    if action.code >= SKILL_COUNT or _is_party_wide(action.code):
        return Reason.NONE.value
    if row >= FIRST_MONSTER_ROW and not action.on_self:
        return Reason.MONSTER.value
    target = pair.knight if row == KNIGHT_ROW and not action.on_self else pair.priest
    if cells_between(pair.priest, target.x, target.y) > _REACH:
        return Reason.REACH.value
    if action.code == ActionCode.RESURRECTION:
        return Reason.ALIVE.value if target.hp > 0 else Reason.NONE.value
    return Reason.NONE.value if target.hp > 0 else Reason.DEAD.value


@inline
def _smart_level(tables: HuntTables, priest: Player, target: Player) -> int:
    """As OpenKore's smart heal, which goes by INT without Blessing."""
    unit, level = (LEVEL + intelligence(priest) - priest.levels[ActionCode.BLESSING.value]) // 8, 1
    while level < 10 and unit * (4 + 8 * level) < max_hp(target) - target.hp:
        if priest.sp < tables.costs[ActionCode.HEAL.value, level + 1]:
            break
        level += 1
    return level


@part
def begin_cast(tables: HuntTables, pair: Pair, action: ActionWiring, row: int, now: int) -> None:
    priest, cast = pair.priest, pair.casting
    aimed_at = pair.knight if row == KNIGHT_ROW else priest
    cast.code, cast.on_self, pair.casts_on_knight = action.code, action.on_self, row == KNIGHT_ROW
    cast.level = _smart_level(tables, priest, aimed_at) if action.level == SMART else action.level
    if not pair.casts_on_knight:  # OpenKore times a skill on oneself from its choice, and any other from its effect
        priest.cast_on_at[cast.code] = now
    cast_time = 2000 * (4 - cast.level) if cast.code == ActionCode.RESURRECTION else _CAST_TIME[cast.code]
    priest.sitting, priest.ready_at = False, now + cast_time * (150 - dexterity(priest)) // 150


@part
def finish_cast(tables: HuntTables, pair: Pair, now: int) -> None:
    """SP is only spent on a cast that ends, with its target still there."""
    priest, knight, code, level = pair.priest, pair.knight, pair.casting.code, pair.casting.level
    target = knight if pair.casts_on_knight and not pair.casting.on_self else priest
    is_lost = why_immune(pair, pair.casting, KNIGHT_ROW if pair.casts_on_knight else 0) != Reason.NONE
    pair.casting.code, priest.ready_at = NONE, now + TICK
    if is_lost or priest.sp < tables.costs[code, level]:
        return
    priest.sp -= tables.costs[code, level]
    pair.sp_spent += tables.costs[code, level]
    pair.delay_until = now + (1000 * (level - 1) if code == ActionCode.RESURRECTION else _DELAY[code])
    if pair.casts_on_knight:
        knight.cast_on_at[code] = now
    if code == ActionCode.HEAL:
        healed = min((LEVEL + intelligence(priest)) // 8 * (4 + 8 * level), max_hp(target) - target.hp)
        target.hp, pair.healing_done = target.hp + healed, pair.healing_done + healed
    elif code == ActionCode.RESURRECTION:
        target.hp, target.ready_at = max_hp(target) * _REVIVED_HP[level] // 100, now
        pair.gemstones -= 1
    elif _is_party_wide(code):
        _apply_status(priest, code, level, now)
        if knight.hp > 0 and cells_between(priest, knight.x, knight.y) <= _VIEW:
            _apply_status(knight, code, level, now)
    else:
        _apply_status(target, code, level, now)
        priest.hp = max(priest.hp - _AGI_COST, 1) if code == ActionCode.INCREASE_AGI else priest.hp


@part
def _apply_status(player: Player, code: int, level: int, now: int) -> None:
    player.levels[code], player.ends[code] = level, now + _DURATION[code] + level * _DURATION_PER_LEVEL[code]
    if code == ActionCode.KYRIE:
        player.shield, player.shield_hits = max_hp(player) * (10 + 2 * level) // 100, 5 + level // 2
