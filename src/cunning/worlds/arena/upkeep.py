"""Kernels: what happens each tick without any action: auras tick and expire, resources regenerate, traps fire."""

from cunning.base.kernel.jit import inline, part
from cunning.mind.motion.ground import length
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import apply_aura, end_stealth, remove_aura
from cunning.worlds.arena.state import RECENT_TICKS, FightState, HeldAura, Unit
from cunning.worlds.arena.tables import BLEED, ArenaTables
from cunning.worlds.arena.vitals import apply_damage, gain, heal, rolls_critical


@inline
def _tick_aura(fight: FightState, tables: ArenaTables, unit: Unit, held: HeldAura) -> None:
    aura, caster = tables.auras[held.kind], fight.units[held.caster]
    held.next_tick += aura.every
    critical = rolls_critical(fight, tables, caster)
    gain(tables, caster, aura.caster_gains.resource, aura.caster_gains.amount)
    spent = min(aura.spends.amount, unit.resources[aura.spends.resource])
    unit.resources[aura.spends.resource] -= spent
    healing = aura.tick_heal * held.stacks * (tables.critical if critical else 1.0)
    heal(fight, caster, unit, healing + spent * aura.heal_share_per_spent * unit.max_health)
    damage = (aura.tick_damage + aura.tick_damage_per_combo * held.combo_points) * held.stacks
    if damage > 0.0:
        factor = tables.critical if aura.school <= BLEED else tables.spell_critical
        apply_damage(fight, tables, caster, unit, damage * (factor if critical else 1.0), aura.school)


@part
def tick_unit(fight: FightState, tables: ArenaTables, unit: Unit) -> None:
    """Called once `now` has moved on."""
    oldest = fight.now % RECENT_TICKS
    unit.recent_total -= unit.recent_damage[oldest]
    unit.recent_damage[oldest] = 0.0
    for slot in range(unit.slots_used):
        held = unit.auras[slot]
        if held.kind != NONE and held.next_tick <= fight.now and tables.auras[held.kind].every > 0:
            _tick_aura(fight, tables, unit, held)
        if held.kind != NONE and held.ends <= fight.now:
            remove_aura(fight, tables, unit, slot)
    out_of_combat = fight.now >= unit.combat_until
    for resource in range(tables.resource_count):
        pool = tables.classes[unit.kind].pools[resource]
        gain(tables, unit, resource, pool.regain - (pool.idle_loss if out_of_combat else 0.0))


@part
def trigger_traps(fight: FightState, tables: ArenaTables) -> None:
    """An armed trap takes the nearest enemy that touches it."""
    for index in range(len(fight.traps)):
        trap = fight.traps[index]
        if not trap.armed_at <= fight.now < trap.ends:
            continue
        victim, nearest = NONE, trap.radius
        for other in range(fight.unit_count):
            unit = fight.units[other]
            can_be_caught = unit.alive and not (unit.condition.untouchable or unit.condition.deflecting)
            distance = length(unit.x - trap.x, unit.y - trap.y)
            if can_be_caught and unit.side != fight.units[trap.owner].side and distance <= nearest:
                victim, nearest = other, distance
        if victim != NONE:
            trap.ends = 0
            end_stealth(fight, tables, fight.units[victim])
            apply_aura(fight, tables, trap.owner, fight.units[victim], trap.aura, 0)
