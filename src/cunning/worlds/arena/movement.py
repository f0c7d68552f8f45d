"""Kernels: where a character goes (section 5.5 of the thesis).

Its order comes first: get in reach, get behind, or stand still and cast. Within what the order
allows it follows its fields, unless it fights in melee.
"""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.motion.ground import Ground, length, nearest_footing
from cunning.mind.motion.paths import next_waypoint
from cunning.mind.tables import NONE
from cunning.worlds.arena.effects import ARMS_LENGTH
from cunning.worlds.arena.geometry import distance, face, form_of, is_behind, notices, within_reach
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.state import FightState, Unit
from cunning.worlds.arena.tables import Aim, ArenaTables

_LOOK_AHEAD = 6.0  # yards along the field's direction to which a path is found
_PANIC_TICKS = 10  # the feared turn this often


@part
def _stride_toward(ground: Ground, unit: Unit, x: float, y: float, stride: float) -> tuple[float, float]:
    x, y = nearest_footing(ground, x, y)
    x, y = next_waypoint(ground, unit.x, unit.y, x, y)
    share = min(1.0, stride / max(length(x - unit.x, y - unit.y), 1e-9))
    return nearest_footing(ground, unit.x + (x - unit.x) * share, unit.y + (y - unit.y) * share)


@inline
def _destination(
    fight: FightState, book: ArenaTables, ground: Ground, unit: Unit, stride: float
) -> tuple[float, float]:
    order, weapon = unit.order, form_of(book, unit).weapon
    target, reach, behind = NONE, 0.0, False
    if order.ability != NONE and book.abilities[order.ability].aim != Aim.SELF and order.target != unit.index:
        target, reach, behind = order.target, book.abilities[order.ability].range, book.abilities[order.ability].behind
    in_melee = weapon.damage > 0.0 and weapon.range <= book.melee_range
    if in_melee and target in (NONE, unit.mark) and unit.mark != NONE:
        target, reach = unit.mark, weapon.range
    if order.steered or (target != NONE and not notices(book, unit, fight.units[target])):
        target = NONE
    other = fight.units[unit.index if target == NONE else target]
    if target != NONE:
        if not within_reach(ground, unit.x, unit.y, other, reach):
            return _stride_toward(ground, unit, other.x, other.y, stride)
        if behind and not is_behind(unit, other):
            x, y = other.x - other.facing_x * ARMS_LENGTH, other.y - other.facing_y * ARMS_LENGTH
            return _stride_toward(ground, unit, x, y, stride)
        if in_melee and reach <= book.melee_range:
            gap = max(distance(unit, other) - ARMS_LENGTH, 0.0)
            return _stride_toward(ground, unit, other.x, other.y, min(stride, gap))
    pull = length(order.heading_x, order.heading_y)
    if pull < 1e-6:
        return unit.x, unit.y
    ahead_x, ahead_y = unit.x + order.heading_x / pull * _LOOK_AHEAD, unit.y + order.heading_y / pull * _LOOK_AHEAD
    x, y = _stride_toward(ground, unit, ahead_x, ahead_y, stride * min(pull, 1.0))
    return (x, y) if target == NONE or within_reach(ground, x, y, other, reach) else (unit.x, unit.y)


@part
def move(fight: FightState, book: ArenaTables, ground: Ground, unit: Unit) -> None:
    """A character faces the way that it runs; standing, it faces its mark."""
    condition, x, y = unit.condition, unit.x, unit.y
    stride = 0.0 if condition.rooted else book.run_speed * condition.speed * TICK
    if condition.feared:
        if (fight.now + unit.index) % _PANIC_TICKS == 0:
            angle = math.tau * uniform(fight.places)
            unit.facing_x, unit.facing_y = math.cos(angle), math.sin(angle)
        stride *= book.fear_speed
        unit.x, unit.y = nearest_footing(ground, x + unit.facing_x * stride, y + unit.facing_y * stride)
        return
    if unit.order.steered and (unit.order.heading_x or unit.order.heading_y) and stride > 0.0:
        unit.casting = NONE  # moving cancels a cast; micro management itself never does that
    if stride > 0.0 and unit.casting == NONE:
        x, y = _destination(fight, book, ground, unit, stride)
    if length(x - unit.x, y - unit.y) > 0.01:
        face(unit, x, y)
        unit.x, unit.y = x, y
    elif unit.mark != NONE and not condition.disabled and notices(book, unit, fight.units[unit.mark]):
        face(unit, fight.units[unit.mark].x, fight.units[unit.mark].y)
