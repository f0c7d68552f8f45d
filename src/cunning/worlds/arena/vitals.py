"""Kernels: damage, healing and resources."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import apply_aura, remove_aura
from cunning.worlds.arena.geometry import distance, is_behind
from cunning.worlds.arena.state import RECENT_TICKS, FightState, Unit
from cunning.worlds.arena.tables import BLEED, PHYSICAL, ArenaTables


@inline
def gain(tables: ArenaTables, unit: Unit, resource: int, amount: float) -> None:
    pool = tables.classes[unit.kind].pools[resource]
    unit.resources[resource] = min(max(unit.resources[resource] + amount, 0.0), pool.most)


@inline
def rolls_critical(fight: FightState, tables: ArenaTables, unit: Unit) -> bool:
    return uniform(fight.rolls) < tables.classes[unit.kind].critical


@inline
def dodges(fight: FightState, tables: ArenaTables, attacker: Unit, victim: Unit) -> bool:
    if victim.condition.disabled or is_behind(attacker, victim):
        return False
    return uniform(fight.rolls) < tables.classes[victim.kind].dodge


@inline
def enter_combat(fight: FightState, tables: ArenaTables, one: Unit, other: Unit) -> None:
    one.combat_until = other.combat_until = fight.now + tables.combat_lasts


@inline
def heal(fight: FightState, healer: Unit, unit: Unit, amount: float) -> None:
    if unit.alive and not unit.condition.untouchable:
        healed = min(amount, unit.max_health - unit.health)
        unit.health += healed
        healer.healing_done += healed
        fight.net_damage[unit.side] -= healed


@inline
def _mend(fight: FightState, tables: ArenaTables, unit: Unit, slot: int) -> None:
    """Heal the one who was hit, then jump to the most hurt friend in reach."""
    held = unit.auras[slot]
    kind, caster, charges = held.kind, fight.units[held.caster], held.left - 1
    aura = tables.auras[kind]
    heal(fight, caster, unit, aura.mends * (tables.critical if rolls_critical(fight, tables, caster) else 1.0))
    remove_aura(fight, tables, unit, slot)
    best, lowest = NONE, math.inf
    for index in range(fight.unit_count if charges > 0 else 0):
        other = fight.units[index]
        is_near_friend = other.alive and other.side == unit.side and distance(unit, other) <= aura.jumps
        if is_near_friend and index != unit.index and other.health / other.max_health < lowest:
            best, lowest = index, other.health / other.max_health
    if best != NONE:
        landed = apply_aura(fight, tables, caster.index, fight.units[best], kind, 0)
        if landed != NONE:
            fight.units[best].auras[landed].left = charges


@inline
def _absorb(fight: FightState, tables: ArenaTables, unit: Unit, slot: int, amount: float) -> float:
    held = unit.auras[slot]
    aura, caster, absorbed = tables.auras[held.kind], fight.units[held.caster], min(amount, held.left)
    held.left -= absorbed
    caster.healing_done += absorbed
    if held.left <= 0.0:
        remove_aura(fight, tables, unit, slot)
        if fight.now >= caster.refund_due:
            gain(tables, caster, aura.refunds.resource, aura.refunds.amount)
            caster.refund_due = fight.now + aura.refunds_every
    return absorbed


@part
def apply_damage(
    fight: FightState, tables: ArenaTables, attacker: Unit, unit: Unit, amount: float, school: int
) -> None:
    """`amount` is a data file's net damage: after resilience and, if physical, after typical armour."""
    if not unit.alive or unit.condition.untouchable:
        return
    amount *= tables.damage_factor * unit.condition.damage_taken
    if school == PHYSICAL:
        through_armour = tables.armour_constant / (tables.armour_constant + unit.condition.armour)
        amount *= attacker.condition.physical_done * through_armour / tables.typical_armour_factor
    elif school == BLEED:
        amount *= attacker.condition.physical_done * unit.condition.bleeds_taken
    amount = float(math.floor(min(amount, 1e12)))
    enter_combat(fight, tables, attacker, unit)
    unit.recent_damage[fight.now % RECENT_TICKS] += amount
    unit.recent_total += amount
    unit.damage_suffered += amount
    attacker.damage_done[unit.index] += amount
    unabsorbed, mending = amount, NONE
    for slot in range(unit.slots_used):
        held = unit.auras[slot]
        if held.kind == NONE:
            continue
        aura = tables.auras[held.kind]
        if aura.absorbs:
            unabsorbed -= _absorb(fight, tables, unit, slot, unabsorbed)
        elif aura.mends:
            mending = slot
        elif aura.breaks_after >= 0.0 or aura.stealth:
            held.left -= amount
            if held.left <= 0.0:
                remove_aura(fight, tables, unit, slot)
    attacker.damage_absorbed[unit.index] += amount - unabsorbed
    fight.net_damage[unit.side] += min(unabsorbed, unit.health)
    unit.health -= unabsorbed
    if unit.health <= 0.0:
        unit.health, unit.alive, unit.casting = 0.0, False, NONE
    elif mending != NONE and unabsorbed > 0.0:
        _mend(fight, tables, unit, mending)
