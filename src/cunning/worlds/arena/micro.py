"""Kernels: micro management (section 5.4 of the thesis), casts and weapon swings.

An intent names an ability and a target. The character takes the form that it needs, waits for the
global cooldown and for movement to bring it in reach, and then begins.
"""

from cunning.base.kernel.jit import inline, part
from cunning.mind.motion.ground import Ground
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import remove_aura, shift
from cunning.worlds.arena.effects import resolve_ability
from cunning.worlds.arena.geometry import distance, face, form_of, is_behind, notices, within_reach
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import PHYSICAL, AbilityRecord, Aim, ArenaTables
from cunning.worlds.arena.usability import Reason, cost_of, is_quickened, why_immune, why_unusable
from cunning.worlds.arena.vitals import apply_damage, dodges, enter_combat, gain, rolls_critical


@inline
def _can_reach(tables: ArenaTables, ground: Ground, unit: Unit, ability: AbilityRecord, target: Unit) -> bool:
    if ability.aim == Aim.SELF:
        return True
    in_position = is_behind(unit, target) or not ability.behind
    return in_position and notices(tables, unit, target) and within_reach(ground, unit.x, unit.y, target, ability.range)


@part
def _is_allowed(fight: FightState, tables: ArenaTables, unit: Unit, ability: AbilityRecord, target: Unit) -> bool:
    """Asked again when acting, as the fight has moved on since the decision."""
    usable = why_unusable(fight, tables, unit, ability) == Reason.NONE
    return usable and target.alive and why_immune(fight, tables, unit, ability, target) == Reason.NONE


@inline
def _pay_and_resolve(
    fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit, ability: AbilityRecord, target: Unit
) -> None:
    cost = cost_of(tables, unit, ability)
    if is_quickened(tables, unit, ability):
        remove_aura(fight, tables, unit, unit.condition.quickened)
    unit.resources[ability.cost.resource] -= cost
    unit.used_at[ability.family] = fight.now
    if ability.cooldown > 0:
        unit.ready_at[ability.family] = fight.now + ability.cooldown
    if not resolve_ability(fight, tables, ground, unit, target, ability):
        gain(tables, unit, ability.cost.resource, cost * tables.dodge_refund)


@inline
def _ability_to_begin(fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit) -> int:
    """The intended ability, or the shift that must come before it, or NONE if it is not yet time for either."""
    if unit.intent.ability == NONE:
        return NONE
    ability, target = tables.abilities[unit.intent.ability], fight.units[unit.intent.target]
    if ability.engages and target.side != unit.side:
        unit.attack_target = target.index
    busy = unit.casting != NONE or fight.now < unit.gcd_until
    if (busy and ability.gcd > 0) or not _is_allowed(fight, tables, unit, ability, target):
        return NONE
    must_shift = ability.form != NONE and ability.form != unit.form
    forms = tables.classes[unit.kind].forms
    if must_shift and forms[ability.form].shift != NONE:
        row = forms[ability.form].shift
        return row if not busy and _is_allowed(fight, tables, unit, tables.abilities[row], unit) else NONE
    if not _can_reach(tables, ground, unit, ability, target):
        return NONE
    if must_shift:  # leaving a form is free, so it waits until the last moment
        shift(fight, tables, unit, ability.form)
    return unit.intent.ability


@inline
def _begin(fight: FightState, tables: ArenaTables, unit: Unit, row: int) -> None:
    """An instant is a cast that is due at once. One off the global cooldown cuts a cast in progress short."""
    ability = tables.abilities[row]
    is_intended = row == unit.intent.ability
    unit.began = row if is_intended else NONE
    unit.gcd_until = max(unit.gcd_until, fight.now + ability.gcd)
    unit.casting, unit.cast_target = row, unit.intent.target if is_intended else unit.index
    cast_ticks = 0 if is_quickened(tables, unit, ability) else round(ability.cast / unit.condition.haste)
    unit.cast_due = fight.now + cast_ticks
    unit.pulses_left = ability.pulses if ability.channel > 0 else 1


@part
def _continue_cast(fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit) -> None:
    """The cost is paid when a cast ends, or a channel starts. Either needs its target in reach and sight."""
    if unit.casting == NONE or fight.now < unit.cast_due:
        return
    ability, target = tables.abilities[unit.casting], fight.units[unit.cast_target]
    is_first = ability.channel == 0 or unit.pulses_left == ability.pulses
    allowed = _is_allowed(fight, tables, unit, ability, target) if is_first else not target.condition.untouchable
    goes_on = allowed and _can_reach(tables, ground, unit, ability, target)
    unit.pulses_left -= 1
    if unit.pulses_left == 0 or not goes_on:
        unit.casting = NONE
    else:
        unit.cast_due = fight.now + ability.channel // (ability.pulses - 1)
    if goes_on and is_first:
        _pay_and_resolve(fight, tables, ground, unit, ability, target)
    elif goes_on:
        resolve_ability(fight, tables, ground, unit, target, ability)


@inline
def _swing(fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit) -> None:
    """The automatic attack, which holds off a target whose control it would break."""
    weapon, own = form_of(tables, unit).weapon, unit.condition
    if fight.now < unit.swing_due or unit.attack_target == NONE or not weapon.damage:
        return
    target = fight.units[unit.attack_target]
    if own.disabled or own.stealthed or own.deflecting or not notices(tables, unit, target):
        return
    if target.condition.fragile or target.condition.untouchable or target.condition.deflecting:
        return
    if distance(unit, target) < weapon.min_range or not within_reach(ground, unit.x, unit.y, target, weapon.range):
        return
    unit.swing_due = fight.now + round(weapon.every / own.haste)
    face(unit, target.x, target.y)
    enter_combat(fight, tables, unit, target)
    if weapon.range <= tables.melee_range and dodges(fight, tables, unit, target):
        return
    critical = rolls_critical(fight, tables, unit)
    gain(tables, unit, weapon.gains.resource, weapon.gains.amount + (weapon.critical_gains if critical else 0.0))
    damage = weapon.damage * own.weapon_done * (tables.critical if critical else 1.0)
    apply_damage(fight, tables, unit, target, damage, PHYSICAL)


@part
def act(fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit) -> None:
    _continue_cast(fight, tables, ground, unit)
    row = _ability_to_begin(fight, tables, ground, unit)
    if row != NONE:
        _begin(fight, tables, unit, row)
        _continue_cast(fight, tables, ground, unit)
    _swing(fight, tables, ground, unit)
