"""Kernels: a round floor with round pillars; what can be seen on it, and where one can stand."""

import math
from typing import Annotated

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.records import Array, Grid, Record

MAX_PILLARS = 12
CORNERS = 8  # waypoints round each pillar
MAX_WAYPOINTS = MAX_PILLARS * CORNERS

_EPSILON = 1e-6  # one who stands against a pillar is just outside it


class Circle(Record):
    x: float
    y: float
    radius: float


class Ground(Record):
    radius: float  # of the wall, round (0, 0)
    pillar_count: int
    pillars: Annotated[Array[Circle], MAX_PILLARS]
    waypoint_count: int
    waypoints: Annotated[Array[Circle], MAX_WAYPOINTS]
    routes: Annotated[Grid[float], MAX_WAYPOINTS, MAX_WAYPOINTS]  # the shortest way between two waypoints
    to_goal: Annotated[Array[float], MAX_WAYPOINTS]  # scratch


@inline
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)  # several times faster than hypot


@part
def in_sight(ground: Ground, x: float, y: float, to_x: float, to_y: float) -> bool:
    along_x, along_y = to_x - x, to_y - y
    span = max(along_x * along_x + along_y * along_y, 1e-18)
    for index in range(ground.pillar_count):
        pillar = ground.pillars[index]
        share = min(max(((pillar.x - x) * along_x + (pillar.y - y) * along_y) / span, 0.0), 1.0)
        off_x, off_y = x + share * along_x - pillar.x, y + share * along_y - pillar.y
        if off_x * off_x + off_y * off_y < pillar.radius * pillar.radius:
            return False
    return True


@part
def nearest_free_point(ground: Ground, x: float, y: float) -> tuple[float, float]:
    """The nearest point inside the wall and outside every pillar. Pillars touch neither the wall nor each other."""
    from_centre = length(x, y)
    if from_centre > ground.radius:
        x, y = x * ground.radius / from_centre, y * ground.radius / from_centre
    for index in range(ground.pillar_count):
        pillar = ground.pillars[index]
        depth = length(x - pillar.x, y - pillar.y)
        if depth < _EPSILON:
            return pillar.x + pillar.radius + _EPSILON, y
        if depth < pillar.radius + _EPSILON:
            out = (pillar.radius + _EPSILON) / depth
            return pillar.x + (x - pillar.x) * out, pillar.y + (y - pillar.y) * out
    return x, y
