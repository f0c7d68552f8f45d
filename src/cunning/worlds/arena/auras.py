"""Kernels: auras (buffs and debuffs), their combined effect, and diminishing returns on repeated crowd control."""

from cunning.base.kernel.jit import inline, inline_unchecked, part
from cunning.mind.tables import NONE
from cunning.worlds.arena.geometry import form_of
from cunning.worlds.arena.state import NEVER, FightState, Unit
from cunning.worlds.arena.tables import BLEED, ArenaTables, Control

IMMUNE_AT = 3  # full, half and a quarter of the duration, and then none


@inline_unchecked
def times_diminished(fight: FightState, unit: Unit, category: int) -> int:
    return unit.diminished[category] if fight.now < unit.diminished_until[category] else 0


@part
def update_condition(tables: ArenaTables, unit: Unit) -> None:
    """Work out the unit's condition. Only the strongest slow counts; other factors multiply."""
    kind, form, condition = tables.classes[unit.kind], form_of(tables, unit), unit.condition
    condition.speed, condition.armour = form.speed, kind.armour * form.armour_factor
    condition.haste = condition.damage_taken = condition.bleeds_taken = 1.0
    condition.physical_done = condition.weapon_done = 1.0
    condition.disabled = condition.feared = condition.rooted = condition.silenced = False
    condition.fragile = condition.dispellable = condition.bleeding = False
    condition.stealthed = condition.revealed = condition.untouchable = condition.deflecting = False
    condition.quickened = NONE
    for resource in range(tables.resource_count):
        condition.cost_factors[resource] = 1.0
    slowest, max_health = 1.0, kind.health * form.health_factor
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind == NONE:
            continue
        aura = tables.auras[unit.auras[slot].kind]
        slowest = min(slowest, aura.speed)
        condition.speed *= max(aura.speed, 1.0)
        condition.haste *= aura.haste
        condition.damage_taken *= aura.damage_taken
        condition.bleeds_taken *= aura.bleeds_taken
        condition.physical_done *= aura.physical_done
        condition.weapon_done *= aura.weapon_done
        condition.armour *= aura.armour
        max_health *= aura.health
        condition.feared |= aura.control == Control.FEAR
        condition.rooted |= aura.control == Control.ROOT or aura.control == Control.DISABLE
        condition.disabled |= aura.control == Control.DISABLE or aura.control == Control.FEAR
        condition.silenced |= aura.control == Control.SILENCE
        condition.fragile |= aura.breaks_after >= 0.0 and aura.control != Control.ROOT
        condition.dispellable |= aura.dispellable
        condition.bleeding |= aura.every > 0 and aura.school == BLEED
        condition.stealthed |= aura.stealth
        condition.revealed |= aura.reveals
        condition.untouchable |= aura.untouchable
        condition.deflecting |= aura.deflects
        if aura.cost_factor.resource != NONE:
            condition.cost_factors[aura.cost_factor.resource] *= aura.cost_factor.amount
        if aura.quickens != NONE:
            condition.quickened = slot
    condition.speed *= slowest
    condition.stealthed &= not condition.revealed
    if max_health != unit.max_health:
        unit.health *= max_health / unit.max_health
        unit.max_health = max_health


@part
def remove_aura(fight: FightState, tables: ArenaTables, unit: Unit, slot: int) -> None:
    held = unit.auras[slot]
    category = tables.auras[held.kind].category
    if category != NONE:
        unit.diminished_until[category] = fight.now + tables.diminishing_resets
    unit.condition.stacks[held.kind] -= held.stacks
    held.kind = NONE
    while unit.slots_used > 0 and unit.auras[unit.slots_used - 1].kind == NONE:
        unit.slots_used -= 1
    update_condition(tables, unit)


@inline_unchecked
def find_aura(tables: ArenaTables, unit: Unit, kind: int, caster: int) -> int:
    """Its slot, or NONE. Each caster has its own copy of an aura that ticks; the others are shared."""
    if unit.condition.stacks[kind] > 0:
        for slot in range(unit.slots_used):
            held = unit.auras[slot]
            if held.kind == kind and (held.caster == caster or tables.auras[kind].every == 0):
                return slot
    return NONE


@inline
def _free_slot(fight: FightState, tables: ArenaTables, unit: Unit) -> int:
    first_to_end = 0
    for slot in range(len(unit.auras)):
        if slot >= unit.slots_used or unit.auras[slot].kind == NONE:
            return slot
        if unit.auras[slot].ends < unit.auras[first_to_end].ends:
            first_to_end = slot
    remove_aura(fight, tables, unit, first_to_end)
    return first_to_end


@part
def apply_aura(fight: FightState, tables: ArenaTables, caster: int, unit: Unit, kind: int, combo_points: int) -> int:
    """Returns its slot, or NONE if the unit is immune."""
    aura = tables.auras[kind]
    duration = aura.duration + aura.duration_per_combo * combo_points
    duration = duration if aura.duration + aura.duration_per_combo > 0 else NEVER
    times = 0 if aura.category == NONE else times_diminished(fight, unit, aura.category)
    if times >= IMMUNE_AT:
        return NONE
    if aura.one_target:
        for index in range(fight.unit_count):
            other = fight.units[index]
            slot = find_aura(tables, other, kind, caster)
            if slot != NONE and other.auras[slot].caster == caster:
                remove_aura(fight, tables, other, slot)
    if aura.category != NONE:
        duration = min(duration, tables.longest_control) >> times
        unit.diminished[aura.category] = times + 1
        unit.diminished_until[aura.category] = fight.now + duration + tables.diminishing_resets
    slot = find_aura(tables, unit, kind, caster)
    if slot == NONE:
        slot = _free_slot(fight, tables, unit)
        unit.slots_used = max(unit.slots_used, slot + 1)
        unit.auras[slot].kind, unit.auras[slot].stacks, unit.auras[slot].next_tick = kind, 0, fight.now + aura.every
    held = unit.auras[slot]
    if held.stacks < aura.stacks:
        held.stacks += 1
        unit.condition.stacks[kind] += 1
    held.caster, held.ends, held.combo_points = caster, fight.now + duration, combo_points
    held.left = aura.absorbs if aura.absorbs else aura.charges if aura.mends else aura.breaks_after * unit.max_health
    update_condition(tables, unit)
    unit.health = max(unit.health, aura.lifts_health_to * unit.max_health)
    if unit.casting != NONE:
        silenced = unit.condition.silenced and tables.abilities[unit.casting].spell
        if silenced or unit.condition.disabled:
            unit.casting = NONE
    return slot


@part
def end_stealth(fight: FightState, tables: ArenaTables, unit: Unit) -> None:
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind != NONE and tables.auras[unit.auras[slot].kind].stealth:
            remove_aura(fight, tables, unit, slot)


@part
def shift(fight: FightState, tables: ArenaTables, unit: Unit, form: int) -> None:
    """Shifting clears slows, but not roots."""
    unit.form = form
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind != NONE:
            aura = tables.auras[unit.auras[slot].kind]
            if aura.ends_on_shift or aura.speed < 1.0:
                remove_aura(fight, tables, unit, slot)
    entry = form_of(tables, unit).enters_with
    if entry.resource != NONE:
        unit.resources[entry.resource] = entry.amount
    update_condition(tables, unit)
