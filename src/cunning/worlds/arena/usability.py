"""Kernels: why an ability cannot be used, or not on that target.

Distance, sight, form and the global cooldown never block an ability, as micro management takes care of them.
"""

from enum import IntEnum

from cunning.base.kernel.jit import inline_unchecked
from cunning.mind.tables import NONE
from cunning.worlds.arena.auras import IMMUNE_AT, times_diminished
from cunning.worlds.arena.geometry import distance, form_of
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import AbilityRecord, Aim, ArenaTables


class Reason(IntEnum):
    """Scenes and recordings show these names, so users see any change to them."""

    NONE = 0
    ON_COOLDOWN = 1
    OUT_OF_CONTROL = 2
    COSTS_TOO_MUCH = 3
    CANNOT_PAY_FOR_THE_FORM = 4
    SILENCED = 5
    SCHOOL_LOCKED = 6
    ROOTED = 7
    NOT_IN_STEALTH = 8
    CANNOT_HIDE = 9
    IN_COMBAT = 10
    NOT_IN_COMBAT = 11
    BARRED_BY_AN_AURA = 12
    DEFLECTING = 13
    WRONG_SIDE = 14
    UNTOUCHABLE = 15
    TOO_CLOSE = 16
    NO_COMBO_POINTS_ON_IT = 17
    NOT_A_BEAST = 18
    TOO_HEALTHY = 19
    DIMINISHED_TO_IMMUNITY = 20
    NOT_A_CHARACTER = 21


REASONS = ("", *(reason.name.lower().replace("_", " ") for reason in Reason if reason))


@inline_unchecked
def is_quickened(tables: ArenaTables, unit: Unit, ability: AbilityRecord) -> bool:
    slot = unit.condition.quickened
    return slot != NONE and ability.cast > 0 and tables.auras[unit.auras[slot].kind].quickens == ability.school


@inline_unchecked
def cost_of(tables: ArenaTables, unit: Unit, ability: AbilityRecord) -> float:
    if is_quickened(tables, unit, ability):
        return 0.0
    return ability.cost.amount * unit.condition.cost_factors[ability.cost.resource]


@inline_unchecked
def why_unusable(fight: FightState, tables: ArenaTables, unit: Unit, ability: AbilityRecord) -> Reason:
    condition = unit.condition
    if ability.cooldown > 0 and fight.now < unit.ready_at[ability.family]:
        return Reason.ON_COOLDOWN
    shifts = ability.form != NONE and ability.form != unit.form
    if condition.disabled and (shifts or condition.untouchable or not ability.while_controlled):
        return Reason.OUT_OF_CONTROL
    available = unit.resources[ability.cost.resource]
    if shifts:
        form = tables.classes[unit.kind].forms[ability.form]
        if form.enters_with.resource == ability.cost.resource:
            available = form.enters_with.amount
        if form.shift != NONE:
            price = tables.abilities[form.shift].cost
            if unit.resources[price.resource] < price.amount:
                return Reason.CANNOT_PAY_FOR_THE_FORM
    if available < cost_of(tables, unit, ability):
        return Reason.COSTS_TOO_MUCH
    if ability.spell and condition.silenced:
        return Reason.SILENCED
    if ability.spell and fight.now < unit.locked_until[ability.school]:
        return Reason.SCHOOL_LOCKED
    if ability.moves and condition.rooted:
        return Reason.ROOTED
    if ability.needs_stealth and not condition.stealthed:
        return Reason.NOT_IN_STEALTH
    if ability.hides and condition.revealed:
        return Reason.CANNOT_HIDE
    if ability.needs_no_combat and fight.now < unit.combat_until:
        return Reason.IN_COMBAT
    if ability.needs_combat and fight.now >= unit.combat_until:
        return Reason.NOT_IN_COMBAT
    if ability.not_during != NONE and condition.stacks[ability.not_during] > 0:
        return Reason.BARRED_BY_AN_AURA
    return Reason.DEFLECTING if condition.deflecting and ability.aim == Aim.ENEMY else Reason.NONE


@inline_unchecked
def why_immune(fight: FightState, tables: ArenaTables, unit: Unit, ability: AbilityRecord, target: Unit) -> Reason:
    """An ability on oneself goes with any target, so that one can stand in a behavior aimed at an enemy."""
    if ability.finisher and (unit.combo_target != target.index or unit.combo_points == 0):
        return Reason.NO_COMBO_POINTS_ON_IT
    if ability.aim == Aim.SELF:
        return Reason.NONE
    if (ability.aim == Aim.FRIEND) != (target.side == unit.side):
        return Reason.WRONG_SIDE
    if target.condition.untouchable:
        return Reason.UNTOUCHABLE
    if target.condition.deflecting and ability.aim == Aim.ENEMY:
        return Reason.DEFLECTING
    if ability.min_range > 0.0 and distance(unit, target) < ability.min_range:
        return Reason.TOO_CLOSE
    if ability.barred_by != NONE and target.condition.stacks[ability.barred_by] > 0:
        return Reason.BARRED_BY_AN_AURA
    if ability.beasts_only and not form_of(tables, target).beast:
        return Reason.NOT_A_BEAST
    if target.health > ability.health_at_most * target.max_health and ability.health_at_most < 1.0:
        return Reason.TOO_HEALTHY
    if ability.category != NONE and times_diminished(fight, target, ability.category) >= IMMUNE_AT:
        return Reason.DIMINISHED_TO_IMMUNITY
    return Reason.NONE
