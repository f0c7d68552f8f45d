"""Kernels: micro management (section 5.4 of the thesis), casts and weapon swings.

An order names an ability and a target. The character takes the form that it needs, waits for the
global cooldown and for movement to bring it in reach, and then begins.
"""

from cunning.base.kernel.jit import inline, part
from cunning.mind.motion.ground import Ground
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import remove_aura, shift
from cunning.worlds.arena.effects import land
from cunning.worlds.arena.geometry import distance, face, form_of, is_behind, notices, within_reach
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import PHYSICAL, AbilityRecord, Aim, ArenaTables
from cunning.worlds.arena.usability import Reason, cost_of, is_quickened, why_immune, why_unusable
from cunning.worlds.arena.vitals import dodges, enter_combat, gain, hurt, rolls_critical


@inline
def _can_reach(book: ArenaTables, ground: Ground, unit: Unit, ability: AbilityRecord, target: Unit) -> bool:
    if ability.aim == Aim.SELF:
        return True
    in_position = is_behind(unit, target) or not ability.behind
    return in_position and notices(book, unit, target) and within_reach(ground, unit.x, unit.y, target, ability.range)


@part
def _is_allowed(fight: FightState, book: ArenaTables, unit: Unit, ability: AbilityRecord, target: Unit) -> bool:
    """Asked again when acting, as the fight has moved on since the decision."""
    usable = why_unusable(fight, book, unit, ability) == Reason.NONE
    return usable and target.alive and why_immune(fight, book, unit, ability, target) == Reason.NONE


@inline
def _pay_and_land(
    fight: FightState, book: ArenaTables, ground: Ground, unit: Unit, ability: AbilityRecord, target: Unit
) -> None:
    cost = cost_of(book, unit, ability)
    if is_quickened(book, unit, ability):
        remove_aura(fight, book, unit, unit.condition.quickened)
    unit.resources[ability.cost.resource] -= cost
    unit.used_at[ability.family] = fight.now
    if ability.cooldown > 0:
        unit.ready_at[ability.family] = fight.now + ability.cooldown
    if not land(fight, book, ground, unit, target, ability):
        gain(book, unit, ability.cost.resource, cost * book.dodge_refund)


@inline
def _ability_to_begin(fight: FightState, book: ArenaTables, ground: Ground, unit: Unit) -> int:
    """The ordered ability, or the shift that must come before it, or NONE if it is not yet time for either."""
    if unit.order.ability == NONE:
        return NONE
    ability, target = book.abilities[unit.order.ability], fight.units[unit.order.target]
    if ability.engages and target.side != unit.side:
        unit.mark = target.index
    busy = unit.casting != NONE or fight.now < unit.gcd_until
    if (busy and ability.gcd > 0) or not _is_allowed(fight, book, unit, ability, target):
        return NONE
    must_shift = ability.form != NONE and ability.form != unit.form
    if must_shift and book.classes[unit.kind].forms[ability.form].shift != NONE:
        way_in = book.classes[unit.kind].forms[ability.form].shift
        return way_in if not busy and _is_allowed(fight, book, unit, book.abilities[way_in], unit) else NONE
    if not _can_reach(book, ground, unit, ability, target):
        return NONE
    if must_shift:  # leaving a form is free, so it waits until the last moment
        shift(fight, book, unit, ability.form)
    return unit.order.ability


@inline
def _begin(fight: FightState, book: ArenaTables, unit: Unit, row: int) -> None:
    """An instant is a cast that is due at once. One off the global cooldown cuts a cast in progress short."""
    ability = book.abilities[row]
    is_ordered = row == unit.order.ability
    unit.began = row if is_ordered else NONE
    unit.gcd_until = max(unit.gcd_until, fight.now + ability.gcd)
    unit.casting, unit.cast_target = row, unit.order.target if is_ordered else unit.index
    unit.cast_due = fight.now + (0 if is_quickened(book, unit, ability) else round(ability.cast / unit.condition.haste))
    unit.pulses_left = ability.pulses if ability.channel > 0 else 1


@part
def _carry_on_casting(fight: FightState, book: ArenaTables, ground: Ground, unit: Unit) -> None:
    """The cost is paid when a cast ends, or a channel starts. Either needs its target in reach and sight."""
    if unit.casting == NONE or fight.now < unit.cast_due:
        return
    ability, target = book.abilities[unit.casting], fight.units[unit.cast_target]
    is_first = ability.channel == 0 or unit.pulses_left == ability.pulses
    allowed = _is_allowed(fight, book, unit, ability, target) if is_first else not target.condition.untouchable
    goes_on = allowed and _can_reach(book, ground, unit, ability, target)
    unit.pulses_left -= 1
    if unit.pulses_left == 0 or not goes_on:
        unit.casting = NONE
    else:
        unit.cast_due = fight.now + ability.channel // (ability.pulses - 1)
    if goes_on and is_first:
        _pay_and_land(fight, book, ground, unit, ability, target)
    elif goes_on:
        land(fight, book, ground, unit, target, ability)


@inline
def _swing(fight: FightState, book: ArenaTables, ground: Ground, unit: Unit) -> None:
    """The automatic attack, which holds off a target whose control it would break."""
    weapon, own = form_of(book, unit).weapon, unit.condition
    if fight.now < unit.swing_due or unit.mark == NONE or not weapon.damage:
        return
    target = fight.units[unit.mark]
    if own.disabled or own.stealthed or own.deflecting or not notices(book, unit, target):
        return
    if target.condition.fragile or target.condition.untouchable or target.condition.deflecting:
        return
    if distance(unit, target) < weapon.min_range or not within_reach(ground, unit.x, unit.y, target, weapon.range):
        return
    unit.swing_due = fight.now + round(weapon.every / own.haste)
    face(unit, target.x, target.y)
    enter_combat(fight, book, unit, target)
    if weapon.range <= book.melee_range and dodges(fight, book, unit, target):
        return
    critical = rolls_critical(fight, book, unit)
    gain(book, unit, weapon.gains.resource, weapon.gains.amount + weapon.critical_gains * critical)
    hurt(fight, book, unit, target, weapon.damage * own.weapon_done * (book.critical if critical else 1.0), PHYSICAL)


@part
def act(fight: FightState, book: ArenaTables, ground: Ground, unit: Unit) -> None:
    _carry_on_casting(fight, book, ground, unit)
    row = _ability_to_begin(fight, book, ground, unit)
    if row != NONE:
        _begin(fight, book, unit, row)
        _carry_on_casting(fight, book, ground, unit)
    _swing(fight, book, ground, unit)
