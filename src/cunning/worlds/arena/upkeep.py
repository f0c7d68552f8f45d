"""Kernels: what the passing of a tick does by itself."""

from cunning.base.kernel.jit import inline, part
from cunning.mind.motion.ground import length
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import apply_aura, end_stealth, remove_aura
from cunning.worlds.arena.state import RECENT_TICKS, FightState, HeldAura, Unit
from cunning.worlds.arena.tables import BLEED, ArenaTables
from cunning.worlds.arena.vitals import gain, heal, hurt, rolls_critical


@inline
def _tick_aura(fight: FightState, book: ArenaTables, unit: Unit, held: HeldAura) -> None:
    aura, caster = book.auras[held.kind], fight.units[held.caster]
    held.next_tick += aura.every
    critical = rolls_critical(fight, book, caster)
    gain(book, caster, aura.caster_gains.resource, aura.caster_gains.amount)
    spent = min(aura.spends.amount, unit.resources[aura.spends.resource])
    unit.resources[aura.spends.resource] -= spent
    healing = aura.tick_heal * held.stacks * (book.critical if critical else 1.0)
    heal(fight, caster, unit, healing + spent * aura.heal_share_per_spent * unit.most_health)
    damage = (aura.tick_damage + aura.tick_damage_per_combo * held.combo_points) * held.stacks
    if damage > 0.0:
        factor = book.critical if aura.school <= BLEED else book.spell_critical
        hurt(fight, book, caster, unit, damage * (factor if critical else 1.0), aura.school)


@part
def age(fight: FightState, book: ArenaTables, unit: Unit) -> None:
    """Called once `now` has moved on."""
    oldest = fight.now % RECENT_TICKS
    unit.recent_total -= unit.recent_damage[oldest]
    unit.recent_damage[oldest] = 0.0
    for slot in range(unit.slots_used):
        held = unit.auras[slot]
        if held.kind != NONE and held.next_tick <= fight.now and book.auras[held.kind].every > 0:
            _tick_aura(fight, book, unit, held)
        if held.kind != NONE and held.ends <= fight.now:
            remove_aura(fight, book, unit, slot)
    at_peace = fight.now >= unit.combat_until
    for resource in range(book.resource_count):
        pool = book.classes[unit.kind].pools[resource]
        gain(book, unit, resource, pool.regain - pool.idle_loss * at_peace)


@part
def spring_traps(fight: FightState, book: ArenaTables) -> None:
    """An armed trap takes the nearest enemy that touches it."""
    for index in range(len(fight.traps)):
        trap = fight.traps[index]
        if not trap.armed_at <= fight.now < trap.ends:
            continue
        victim, nearest = NONE, trap.radius
        for other in range(fight.unit_count):
            unit = fight.units[other]
            can_be_caught = unit.alive and not (unit.condition.untouchable or unit.condition.deflecting)
            away = length(unit.x - trap.x, unit.y - trap.y)
            if can_be_caught and unit.side != fight.units[trap.owner].side and away <= nearest:
                victim, nearest = other, away
        if victim != NONE:
            trap.ends = 0
            end_stealth(fight, book, fight.units[victim])
            apply_aura(fight, book, trap.owner, fight.units[victim], trap.aura, 0)
