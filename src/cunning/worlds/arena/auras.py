"""Kernels: putting auras on and taking them off, diminishing returns, and what auras add up to."""

from cunning.base.kernel.jit import inline, part, peek
from cunning.mind.tables import NONE
from cunning.worlds.arena.geometry import form_of
from cunning.worlds.arena.state import NEVER, FightState, Unit
from cunning.worlds.arena.tables import BLEED, ArenaTables, Control

IMMUNE_AT = 3  # full, half and a quarter of the duration, and then none


@peek
def times_diminished(fight: FightState, unit: Unit, category: int) -> int:
    return unit.diminished[category] if fight.now < unit.diminished_until[category] else 0


@part
def add_up(book: ArenaTables, unit: Unit) -> None:
    """Work out the unit's condition. Only the strongest slow counts; other factors multiply."""
    kind, form, now = book.classes[unit.kind], form_of(book, unit), unit.condition
    now.speed, now.armour = form.speed, kind.armour * form.armour_factor
    now.haste = now.damage_taken = now.bleeds_taken = now.physical_done = now.weapon_done = 1.0
    now.disabled = now.feared = now.rooted = now.silenced = now.fragile = now.dispellable = False
    now.bleeding = now.stealthed = now.revealed = now.untouchable = now.deflecting = False
    now.quickened = NONE
    for resource in range(book.resource_count):
        now.cost_factors[resource] = 1.0
    slowest, most_health = 1.0, kind.health * form.health_factor
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind == NONE:
            continue
        aura = book.auras[unit.auras[slot].kind]
        slowest = min(slowest, aura.speed)
        now.speed *= max(aura.speed, 1.0)
        now.haste *= aura.haste
        now.damage_taken *= aura.damage_taken
        now.bleeds_taken *= aura.bleeds_taken
        now.physical_done *= aura.physical_done
        now.weapon_done *= aura.weapon_done
        now.armour *= aura.armour
        most_health *= aura.health
        now.feared |= aura.control == Control.FEAR
        now.rooted |= aura.control == Control.ROOT or aura.control == Control.DISABLE
        now.disabled |= aura.control == Control.DISABLE or aura.control == Control.FEAR
        now.silenced |= aura.control == Control.SILENCE
        now.fragile |= aura.breaks_after >= 0.0 and aura.control != Control.ROOT
        now.dispellable |= aura.dispellable
        now.bleeding |= aura.every > 0 and aura.school == BLEED
        now.stealthed |= aura.stealth
        now.revealed |= aura.reveals
        now.untouchable |= aura.untouchable
        now.deflecting |= aura.deflects
        if aura.cost_factor.resource != NONE:
            now.cost_factors[aura.cost_factor.resource] *= aura.cost_factor.amount
        if aura.quickens != NONE:
            now.quickened = slot
    now.speed *= slowest
    now.stealthed &= not now.revealed
    if most_health != unit.most_health:
        unit.health *= most_health / unit.most_health
        unit.most_health = most_health


@part
def remove_aura(fight: FightState, book: ArenaTables, unit: Unit, slot: int) -> None:
    held = unit.auras[slot]
    category = book.auras[held.kind].category
    if category != NONE:
        unit.diminished_until[category] = fight.now + book.diminishing_resets
    unit.condition.stacks[held.kind] -= held.stacks
    held.kind = NONE
    while unit.slots_used > 0 and unit.auras[unit.slots_used - 1].kind == NONE:
        unit.slots_used -= 1
    add_up(book, unit)


@peek
def find_aura(book: ArenaTables, unit: Unit, kind: int, caster: int) -> int:
    """Its slot, or NONE. Each caster has its own copy of an aura that ticks; the others are shared."""
    if unit.condition.stacks[kind] > 0:
        for slot in range(unit.slots_used):
            held = unit.auras[slot]
            if held.kind == kind and (held.caster == caster or book.auras[kind].every == 0):
                return slot
    return NONE


@inline
def _free_slot(fight: FightState, book: ArenaTables, unit: Unit) -> int:
    first_to_end = 0
    for slot in range(len(unit.auras)):
        if slot >= unit.slots_used or unit.auras[slot].kind == NONE:
            return slot
        if unit.auras[slot].ends < unit.auras[first_to_end].ends:
            first_to_end = slot
    remove_aura(fight, book, unit, first_to_end)
    return first_to_end


@part
def apply_aura(fight: FightState, book: ArenaTables, caster: int, unit: Unit, kind: int, combo_points: int) -> int:
    """Returns its slot, or NONE if the unit is immune."""
    aura = book.auras[kind]
    duration = aura.duration + aura.duration_per_combo * combo_points
    duration = duration if aura.duration + aura.duration_per_combo > 0 else NEVER
    times = 0 if aura.category == NONE else times_diminished(fight, unit, aura.category)
    if times >= IMMUNE_AT:
        return NONE
    for index in range(fight.unit_count if aura.one_target else 0):
        other = fight.units[index]
        slot = find_aura(book, other, kind, caster)
        if slot != NONE and other.auras[slot].caster == caster:
            remove_aura(fight, book, other, slot)
    if aura.category != NONE:
        duration = min(duration, book.longest_control) >> times
        unit.diminished[aura.category] = times + 1
        unit.diminished_until[aura.category] = fight.now + duration + book.diminishing_resets
    slot = find_aura(book, unit, kind, caster)
    if slot == NONE:
        slot = _free_slot(fight, book, unit)
        unit.slots_used = max(unit.slots_used, slot + 1)
        unit.auras[slot].kind, unit.auras[slot].stacks, unit.auras[slot].next_tick = kind, 0, fight.now + aura.every
    held = unit.auras[slot]
    if held.stacks < aura.stacks:
        held.stacks += 1
        unit.condition.stacks[kind] += 1
    held.caster, held.ends, held.combo_points = caster, fight.now + duration, combo_points
    held.left = aura.absorbs if aura.absorbs else aura.charges if aura.mends else aura.breaks_after * unit.most_health
    add_up(book, unit)
    unit.health = max(unit.health, aura.lifts_health_to * unit.most_health)
    if unit.casting != NONE:
        silenced = unit.condition.silenced and book.abilities[unit.casting].spell
        unit.casting = NONE if silenced or unit.condition.disabled else unit.casting
    return slot


@part
def end_stealth(fight: FightState, book: ArenaTables, unit: Unit) -> None:
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind != NONE and book.auras[unit.auras[slot].kind].stealth:
            remove_aura(fight, book, unit, slot)


@part
def shift(fight: FightState, book: ArenaTables, unit: Unit, form: int) -> None:
    """Shifting clears slows, but not roots."""
    unit.form = form
    for slot in range(unit.slots_used):
        if unit.auras[slot].kind != NONE:
            aura = book.auras[unit.auras[slot].kind]
            if aura.ends_on_shift or aura.speed < 1.0:
                remove_aura(fight, book, unit, slot)
    entry = form_of(book, unit).enters_with
    if entry.resource != NONE:
        unit.resources[entry.resource] = entry.amount
    add_up(book, unit)
