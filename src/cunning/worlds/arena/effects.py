"""Kernels: what an ability does when it lands."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.motion.ground import Ground, in_sight, nearest_footing
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import apply_aura, end_stealth, find_aura, remove_aura, shift
from cunning.worlds.arena.geometry import distance, face, form_of, within_reach
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import AbilityRecord, Aim, ArenaTables, EffectKind, EffectRecord
from cunning.worlds.arena.vitals import dodges, enter_combat, gain, heal, hurt, rolls_critical

ARMS_LENGTH = 2.5  # yards from its target at which a melee character likes to stand
_LEAP_STEPS = 30


@inline
def _leap(fight: FightState, ground: Ground, unit: Unit, target: Unit, effect: EffectRecord) -> None:
    if effect.does == EffectKind.MOVE_BACK:  # away from the nearest enemy, as far as the way is clear
        nearest = math.inf
        for index in range(fight.unit_count):
            other = fight.units[index]
            if other.alive and other.side != unit.side and distance(unit, other) < nearest:
                nearest = distance(unit, other)
                face(unit, other.x, other.y)
        stride = effect.distance / _LEAP_STEPS
        for _ in range(_LEAP_STEPS):
            x, y = unit.x - unit.facing_x * stride, unit.y - unit.facing_y * stride
            if in_sight(ground, unit.x, unit.y, x, y):
                unit.x, unit.y = nearest_footing(ground, x, y)
        return
    leader = target if effect.does == EffectKind.MOVE_BEHIND else unit
    x, y = target.x - leader.facing_x * ARMS_LENGTH, target.y - leader.facing_y * ARMS_LENGTH
    unit.x, unit.y = nearest_footing(ground, x, y)


@inline
def _lay_trap(fight: FightState, unit: Unit, target: Unit, effect: EffectRecord) -> None:
    trap = fight.traps[0]
    for index in range(len(fight.traps)):
        other = fight.traps[index]
        if other.ends > fight.now and other.owner == unit.index and other.aura == effect.subject:
            other.ends = 0  # one of a kind at a time
        if other.ends < trap.ends:
            trap = other
    trap.aura, trap.owner, trap.x, trap.y, trap.radius = effect.subject, unit.index, target.x, target.y, effect.distance
    trap.armed_at, trap.ends = fight.now + effect.arms_in, fight.now + effect.lasts


@inline
def _dispel(fight: FightState, book: ArenaTables, unit: Unit, most: int) -> None:
    for slot in range(unit.slots_used):
        if most > 0 and unit.auras[slot].kind != NONE and book.auras[unit.auras[slot].kind].dispellable:
            remove_aura(fight, book, unit, slot)
            most -= 1


@inline
def _strike(
    fight: FightState,
    book: ArenaTables,
    unit: Unit,
    target: Unit,
    ability: AbilityRecord,
    effect: EffectRecord,
    amount: float,
) -> bool:
    """Returns whether it was a critical hit."""
    critical = rolls_critical(fight, book, unit)
    if critical:
        amount *= book.spell_critical if ability.spell else book.critical
        weapon = form_of(book, unit).weapon
        gain(book, unit, weapon.gains.resource, weapon.critical_gains)
    amount *= effect.against_bleeding if target.condition.bleeding else 1.0
    amount *= target.condition.bleeds_taken if effect.like_a_bleed else 1.0
    hurt(fight, book, unit, target, amount, ability.school)
    return critical


@inline
def _take_effect(
    fight: FightState,
    book: ArenaTables,
    ground: Ground,
    unit: Unit,
    aimed_at: Unit,
    ability: AbilityRecord,
    points: int,
) -> None:
    critical = False
    for index in range(ability.effect_count):
        effect = ability.effects[index]
        does, target = effect.does, unit if effect.on_self else aimed_at
        amount = effect.amount + effect.per_combo * points
        if not target.alive or (effect.chance_per_combo and uniform(fight.rolls) >= effect.chance_per_combo * points):
            continue
        if does == EffectKind.DAMAGE:
            critical = _strike(fight, book, unit, target, ability, effect, amount)
        elif does == EffectKind.HEAL:
            heal(fight, unit, target, amount * (book.critical if rolls_critical(fight, book, unit) else 1.0))
        elif does == EffectKind.HEAL_SHARE:
            heal(fight, unit, target, amount * target.most_health)
        elif does == EffectKind.APPLY or does == EffectKind.REFRESH:
            if does == EffectKind.APPLY or find_aura(book, target, effect.subject, unit.index) != NONE:
                apply_aura(fight, book, unit.index, target, effect.subject, points)
        elif does == EffectKind.GAIN:
            gain(book, unit, effect.subject, amount)
        elif does == EffectKind.COMBO:
            kept = unit.combo_points if unit.combo_target == target.index else 0
            unit.combo_points = min(kept + int(amount) + int(critical), book.most_combo_points)
            unit.combo_target = target.index
        elif does == EffectKind.INTERRUPT:
            if target.casting != NONE:
                target.locked_until[book.abilities[target.casting].school] = fight.now + int(amount)
                target.casting = NONE
        elif does == EffectKind.DISPEL:
            _dispel(fight, book, target, int(amount))
        elif does == EffectKind.BURN:
            burnt = min(amount, target.resources[effect.subject])
            target.resources[effect.subject] -= burnt
            hurt(fight, book, unit, target, burnt * effect.damage_share, ability.school)
        elif does == EffectKind.TRAP:
            _lay_trap(fight, unit, target, effect)
        elif does == EffectKind.SHIFT:
            shift(fight, book, unit, effect.subject)
        else:
            _leap(fight, ground, unit, target, effect)


@part
def land(
    fight: FightState, book: ArenaTables, ground: Ground, unit: Unit, aimed_at: Unit, ability: AbilityRecord
) -> bool:
    """Returns False if it was dodged."""
    if ability.aim == Aim.ENEMY:
        face(unit, aimed_at.x, aimed_at.y)
        if not ability.keeps_stealth:
            enter_combat(fight, book, unit, aimed_at)
            end_stealth(fight, book, unit)
        if ability.melee and dodges(fight, book, unit, aimed_at):
            return False
    points = unit.combo_points if ability.finisher else 0
    unit.combo_points -= points
    only = unit.index if ability.aim == Aim.SELF else aimed_at.index
    for index in range(fight.unit_count):
        target = fight.units[index]
        if ability.area and ability.aim != Aim.SELF:
            shielded = target.condition.untouchable or (target.condition.deflecting and ability.aim == Aim.ENEMY)
            is_hit = target.side == aimed_at.side and target.alive and not shielded
            is_hit = is_hit and within_reach(ground, unit.x, unit.y, target, ability.range)
        else:
            is_hit = index == only
        if is_hit:
            _take_effect(fight, book, ground, unit, target, ability, points)
    return True
