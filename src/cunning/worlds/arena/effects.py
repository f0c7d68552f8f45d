"""Kernels: what an ability does when it lands."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.motion.ground import Ground, in_sight, nearest_free_point
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import apply_aura, end_stealth, find_aura, remove_aura, shift
from cunning.worlds.arena.geometry import distance, face, form_of, within_reach
from cunning.worlds.arena.state import FIRST_TRAP_ROW, FightState, Unit
from cunning.worlds.arena.tables import AbilityRecord, Aim, ArenaTables, EffectKind, EffectRecord
from cunning.worlds.arena.vitals import apply_damage, dodges, enter_combat, gain, heal, rolls_critical
from cunning.worlds.compiled.deaths import lose_target

MELEE_DISTANCE = 2.5  # yards from its target at which a melee character likes to stand
_LEAP_STEPS = 30


@inline
def _leap(fight: FightState, ground: Ground, unit: Unit, target: Unit, effect: EffectRecord) -> None:
    if effect.kind == EffectKind.MOVE_BACK:  # away from the nearest enemy, as far as the way is clear
        nearest = math.inf
        for index in range(fight.unit_count):
            other = fight.units[index]
            if other.alive and other.side != unit.side and distance(unit, other) < nearest:
                nearest = distance(unit, other)
                face(unit, other.x, other.y)
        step = effect.distance / _LEAP_STEPS
        for _ in range(_LEAP_STEPS):
            x, y = unit.x - unit.facing_x * step, unit.y - unit.facing_y * step
            if in_sight(ground, unit.x, unit.y, x, y):
                unit.x, unit.y = nearest_free_point(ground, x, y)
        return
    leader = target if effect.kind == EffectKind.MOVE_BEHIND else unit
    x, y = target.x - leader.facing_x * MELEE_DISTANCE, target.y - leader.facing_y * MELEE_DISTANCE
    unit.x, unit.y = nearest_free_point(ground, x, y)


@inline
def _lay_trap(fight: FightState, unit: Unit, target: Unit, effect: EffectRecord) -> None:
    slot = 0
    for index in range(len(fight.traps)):
        other = fight.traps[index]
        if other.ends > fight.now and other.owner == unit.index and other.aura == effect.subject:
            other.ends = 0  # one of a kind at a time
        if other.ends < fight.traps[slot].ends:
            slot = index
    for side in range(2):  # only a coordinator can aim at a trap
        lose_target(fight.coordinators[side].memory, FIRST_TRAP_ROW + slot)
    trap = fight.traps[slot]
    trap.aura, trap.owner, trap.x, trap.y, trap.radius = effect.subject, unit.index, target.x, target.y, effect.distance
    trap.armed_at, trap.ends = fight.now + effect.arms_in, fight.now + effect.lasts


@inline
def _dispel(fight: FightState, tables: ArenaTables, unit: Unit, max_count: int) -> None:
    for slot in range(unit.slots_used):
        if max_count > 0 and unit.auras[slot].kind != NONE and tables.auras[unit.auras[slot].kind].dispellable:
            remove_aura(fight, tables, unit, slot)
            max_count -= 1


@inline
def _deal_damage(
    fight: FightState,
    tables: ArenaTables,
    unit: Unit,
    target: Unit,
    ability: AbilityRecord,
    effect: EffectRecord,
    amount: float,
) -> bool:
    """Returns whether it was a critical hit."""
    critical = rolls_critical(fight, tables, unit)
    if critical:
        amount *= tables.spell_critical if ability.spell else tables.critical
        weapon = form_of(tables, unit).weapon
        gain(tables, unit, weapon.gains.resource, weapon.critical_gains)
    amount *= effect.against_bleeding if target.condition.bleeding else 1.0
    amount *= target.condition.bleeds_taken if effect.like_a_bleed else 1.0
    apply_damage(fight, tables, unit, target, amount, ability.school)
    return critical


@inline
def _apply_effects(
    fight: FightState,
    tables: ArenaTables,
    ground: Ground,
    unit: Unit,
    aimed_at: Unit,
    ability: AbilityRecord,
    points: int,
) -> None:
    critical = False
    for index in range(ability.effect_count):
        effect = ability.effects[index]
        kind, target = effect.kind, unit if effect.on_self else aimed_at
        amount = effect.amount + effect.per_combo * points
        if not target.alive or (effect.chance_per_combo and uniform(fight.rolls) >= effect.chance_per_combo * points):
            continue
        if kind == EffectKind.DAMAGE:
            critical = _deal_damage(fight, tables, unit, target, ability, effect, amount)
        elif kind == EffectKind.HEAL:
            heal(fight, unit, target, amount * (tables.critical if rolls_critical(fight, tables, unit) else 1.0))
        elif kind == EffectKind.HEAL_SHARE:
            heal(fight, unit, target, amount * target.max_health)
        elif kind == EffectKind.APPLY or kind == EffectKind.REFRESH:
            if kind == EffectKind.APPLY or find_aura(tables, target, effect.subject, unit.index) != NONE:
                apply_aura(fight, tables, unit.index, target, effect.subject, points)
        elif kind == EffectKind.GAIN:
            gain(tables, unit, effect.subject, amount)
        elif kind == EffectKind.COMBO:
            kept = unit.combo_points if unit.combo_target == target.index else 0
            unit.combo_points = min(kept + int(amount) + int(critical), tables.most_combo_points)
            unit.combo_target = target.index
        elif kind == EffectKind.INTERRUPT:
            if target.casting != NONE:
                target.locked_until[tables.abilities[target.casting].school] = fight.now + int(amount)
                target.casting = NONE
        elif kind == EffectKind.DISPEL:
            _dispel(fight, tables, target, int(amount))
        elif kind == EffectKind.BURN:
            burnt = min(amount, target.resources[effect.subject])
            target.resources[effect.subject] -= burnt
            apply_damage(fight, tables, unit, target, burnt * effect.damage_share, ability.school)
        elif kind == EffectKind.TRAP:
            _lay_trap(fight, unit, target, effect)
        elif kind == EffectKind.SHIFT:
            shift(fight, tables, unit, effect.subject)
        else:
            _leap(fight, ground, unit, target, effect)


@part
def resolve_ability(
    fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit, aimed_at: Unit, ability: AbilityRecord
) -> bool:
    """Returns False if it was dodged."""
    if ability.aim == Aim.ENEMY:
        face(unit, aimed_at.x, aimed_at.y)
        if not ability.keeps_stealth:
            enter_combat(fight, tables, unit, aimed_at)
            end_stealth(fight, tables, unit)
        if ability.melee and dodges(fight, tables, unit, aimed_at):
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
            _apply_effects(fight, tables, ground, unit, target, ability, points)
    return True
