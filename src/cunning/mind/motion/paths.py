"""Shortest paths round pillars, over a visibility graph: waypoints, joined where they can see each other."""

import math
from collections.abc import Sequence

import numpy as np

from cunning.base.kernel.jit import jit, part
from cunning.base.kernel.records import as_numpy
from cunning.mind.motion.ground import CORNERS, Ground, in_sight, length

_CLEARANCE = 0.3
_ARRIVED = 1e-3


def build_ground(ground: Ground, radius: float, pillars: Sequence[tuple[float, float, float]]) -> None:
    """Fill in a ground from its wall's radius and each pillar's x, y and radius."""
    ground.radius, ground.pillar_count = radius, len(pillars)
    if not pillars:
        return
    from scipy.sparse.csgraph import shortest_path  # slow to import, and a plain floor has no use for it

    as_numpy(ground.pillars)[: len(pillars)] = list(pillars)
    corners = [corner for pillar in pillars for corner in _corners(*pillar)]
    points = [point for point in corners if length(*point) <= radius and in_sight(ground, *point, *point)]
    ground.waypoint_count = len(points)
    as_numpy(ground.waypoints)[: len(points)] = [(*point, 0.0) for point in points]
    steps = np.array([[math.dist(a, b) if in_sight(ground, *a, *b) else 0.0 for b in points] for a in points])
    as_numpy(ground.routes)[: len(points), : len(points)] = shortest_path(steps, directed=False)


def _corners(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    """Of a polygon whose sides just clear the pillar."""
    out = (radius + _CLEARANCE) / math.cos(math.pi / CORNERS)
    return [(x + out * math.cos(a), y + out * math.sin(a)) for a in np.arange(CORNERS) * math.tau / CORNERS]


@part
def next_waypoint(ground: Ground, x: float, y: float, goal_x: float, goal_y: float) -> tuple[float, float]:
    """Where to head now: the goal if it is in sight, or else the first corner on the shortest way there."""
    if in_sight(ground, x, y, goal_x, goal_y):
        return goal_x, goal_y
    for last in range(ground.waypoint_count):
        point = ground.waypoints[last]
        seen = in_sight(ground, point.x, point.y, goal_x, goal_y)
        ground.to_goal[last] = length(goal_x - point.x, goal_y - point.y) if seen else math.inf
    best, best_x, best_y = math.inf, goal_x, goal_y
    for first in range(ground.waypoint_count):
        point = ground.waypoints[first]
        away = length(point.x - x, point.y - y)
        if away < _ARRIVED or away + length(goal_x - point.x, goal_y - point.y) >= best:
            continue
        if in_sight(ground, x, y, point.x, point.y):
            for last in range(ground.waypoint_count):
                if away + ground.routes[first, last] + ground.to_goal[last] < best:
                    best, best_x, best_y = away + ground.routes[first, last] + ground.to_goal[last], point.x, point.y
    return best_x, best_y


@jit
def next_corner(ground: Ground, x: float, y: float, goal_x: float, goal_y: float) -> tuple[float, float]:
    """`next_waypoint`, for Python."""
    return next_waypoint(ground, x, y, goal_x, goal_y)
