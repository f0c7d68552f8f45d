"""Kernels: where a character goes (section 5.5 of the thesis).

Its intent comes first: get in reach, get behind, or stand still and cast. Within what the intent
allows it follows its fields, unless it fights in melee.
"""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.motion.ground import Ground, length, nearest_free_point
from cunning.mind.motion.paths import next_waypoint
from cunning.mind.tables import NONE
from cunning.worlds.arena.effects import MELEE_DISTANCE
from cunning.worlds.arena.geometry import distance, face, form_of, is_behind, notices, within_reach
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import Aim, ArenaTables

_LOOK_AHEAD = 6.0  # yards along the field's direction to which a path is found
_FEAR_TURN_TICKS = 10  # a feared character picks a new direction this often


@part
def _step_toward(ground: Ground, unit: Unit, x: float, y: float, step: float) -> tuple[float, float]:
    x, y = nearest_free_point(ground, x, y)
    x, y = next_waypoint(ground, unit.x, unit.y, x, y)
    share = min(1.0, step / max(length(x - unit.x, y - unit.y), 1e-9))
    return nearest_free_point(ground, unit.x + (x - unit.x) * share, unit.y + (y - unit.y) * share)


@inline
def _destination(
    fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit, step: float
) -> tuple[float, float]:
    intent, weapon = unit.intent, form_of(tables, unit).weapon
    target, reach, behind = NONE, 0.0, False
    if intent.ability != NONE and tables.abilities[intent.ability].aim != Aim.SELF and intent.target != unit.index:
        ability = tables.abilities[intent.ability]
        target, reach, behind = intent.target, ability.range, ability.behind
    in_melee = weapon.damage > 0.0 and weapon.range <= tables.melee_range
    if in_melee and target in (NONE, unit.attack_target) and unit.attack_target != NONE:
        target, reach = unit.attack_target, weapon.range
    if intent.steered or (target != NONE and not notices(tables, unit, fight.units[target])):
        target = NONE
    other = fight.units[unit.index if target == NONE else target]
    if target != NONE:
        if not within_reach(ground, unit.x, unit.y, other, reach):
            return _step_toward(ground, unit, other.x, other.y, step)
        if behind and not is_behind(unit, other):
            x, y = other.x - other.facing_x * MELEE_DISTANCE, other.y - other.facing_y * MELEE_DISTANCE
            return _step_toward(ground, unit, x, y, step)
        if in_melee and reach <= tables.melee_range:
            gap = max(distance(unit, other) - MELEE_DISTANCE, 0.0)
            return _step_toward(ground, unit, other.x, other.y, min(step, gap))
    pull = length(intent.heading_x, intent.heading_y)
    if pull < 1e-6:
        return unit.x, unit.y
    ahead_x, ahead_y = unit.x + intent.heading_x / pull * _LOOK_AHEAD, unit.y + intent.heading_y / pull * _LOOK_AHEAD
    x, y = _step_toward(ground, unit, ahead_x, ahead_y, step * min(pull, 1.0))
    return (x, y) if target == NONE or within_reach(ground, x, y, other, reach) else (unit.x, unit.y)


@part
def move(fight: FightState, tables: ArenaTables, ground: Ground, unit: Unit) -> None:
    """A character faces the way that it runs; standing, it faces the enemy that it attacks."""
    condition, x, y = unit.condition, unit.x, unit.y
    step = 0.0 if condition.rooted else tables.run_speed * condition.speed * TICK
    if condition.feared:
        if (fight.now + unit.index) % _FEAR_TURN_TICKS == 0:
            angle = math.tau * uniform(fight.position_rolls)
            unit.facing_x, unit.facing_y = math.cos(angle), math.sin(angle)
        step *= tables.fear_speed
        unit.x, unit.y = nearest_free_point(ground, x + unit.facing_x * step, y + unit.facing_y * step)
        return
    if unit.intent.steered and (unit.intent.heading_x or unit.intent.heading_y) and step > 0.0:
        unit.casting = NONE  # moving cancels a cast; micro management itself never does that
    if step > 0.0 and unit.casting == NONE:
        x, y = _destination(fight, tables, ground, unit, step)
    if length(x - unit.x, y - unit.y) > 0.01:
        face(unit, x, y)
        unit.x, unit.y = x, y
    elif unit.attack_target != NONE and not condition.disabled:
        target = fight.units[unit.attack_target]
        if notices(tables, unit, target):
            face(unit, target.x, target.y)
