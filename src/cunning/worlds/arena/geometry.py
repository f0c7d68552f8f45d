"""Kernels: distance, facing and sight between characters."""

from cunning.base.kernel.jit import inline, inline_unchecked
from cunning.mind.motion.ground import Ground, in_sight, length
from cunning.worlds.arena.state import Unit
from cunning.worlds.arena.tables import ArenaTables, FormRecord


@inline_unchecked
def form_of(tables: ArenaTables, unit: Unit) -> FormRecord:
    return tables.classes[unit.kind].forms[unit.form]


@inline
def distance(one: Unit, other: Unit) -> float:
    return length(one.x - other.x, one.y - other.y)


@inline
def is_behind(one: Unit, other: Unit) -> bool:
    return (one.x - other.x) * other.facing_x + (one.y - other.y) * other.facing_y < 0.0


@inline
def within_reach(ground: Ground, x: float, y: float, target: Unit, reach: float) -> bool:
    return length(x - target.x, y - target.y) <= reach and in_sight(ground, x, y, target.x, target.y)


@inline
def notices(tables: ArenaTables, observer: Unit, other: Unit) -> bool:
    """Pillars hide nobody, as the thesis's agents read positions from the game's memory. Stealth does."""
    if not other.condition.stealthed or other.side == observer.side:
        return other.alive
    return other.alive and distance(observer, other) <= tables.stealth_seen_within and not is_behind(other, observer)


@inline
def face(unit: Unit, x: float, y: float) -> None:
    """Turning takes no time."""
    gap = length(x - unit.x, y - unit.y)
    if gap > 1e-9:
        unit.facing_x, unit.facing_y = (x - unit.x) / gap, (y - unit.y) / gap
