"""Kernels: a level's ground, which stops walkers and rays."""

import math
from typing import NamedTuple

from cunning.base.kernel.jit import inline, jit
from cunning.base.kernel.records import Array, Grid
from cunning.worlds.shooter.arsenal import EYE, FEET, HALF_WIDTH
from cunning.worlds.shooter.level import CELL

WALL_HEIGHT = 1e6


class Floor(NamedTuple):
    heights: Grid[float]  # [east, north]
    nodes: Grid[int]  # NONE for a wall or a crate
    item_at: Array[int]  # by node
    starts: Array[int]


@inline
def ground_under(heights: Grid[float], x: float, y: float) -> float:
    """The height of the highest cell that a body there overlaps."""
    west, east = int((x - HALF_WIDTH) / CELL), int((x + HALF_WIDTH) / CELL)
    south, north = int((y - HALF_WIDTH) / CELL), int((y + HALF_WIDTH) / CELL)
    return max(heights[west, south], heights[west, north], heights[east, south], heights[east, north])


@inline
def trace_level(heights: Grid[float], x: float, y: float, z: float, dx: float, dy: float, dz: float) -> float:
    """The fraction of a ray before it hits the level. It is traced from cell to cell (Amanatides and Woo)."""
    east, north = int(x / CELL), int(y / CELL)
    across = ((east + (dx > 0.0)) * CELL - x) / dx if dx != 0.0 else math.inf
    along = ((north + (dy > 0.0)) * CELL - y) / dy if dy != 0.0 else math.inf
    each_across, each_along = CELL / max(abs(dx), 1e-9), CELL / max(abs(dy), 1e-9)
    entered = 0.0
    while True:
        height, left = heights[east, north], min(across, along, 1.0)
        if z + dz * entered < height:
            return entered
        if z + dz * left < height:
            return (height - z) / dz
        if left >= 1.0:
            return 1.0
        entered = left
        if across < along:
            east, across = east + (1 if dx > 0.0 else -1), across + each_across
        else:
            north, along = north + (1 if dy > 0.0 else -1), along + each_along


@jit
def fill_visibility(heights: Grid[float], nodes: Grid[float], can_see: Grid[bool], count: int) -> None:
    for one in range(count):
        x, y, z = nodes[one, 0], nodes[one, 1], nodes[one, 2]
        for other in range(one + 1):
            dx, dy, dz = nodes[other, 0] - x, nodes[other, 1] - y, nodes[other, 2] - z
            can_see[one, other] = can_see[other, one] = trace_level(heights, x, y, z + EYE, dx, dy, dz) >= 1.0


def standing_at(cell: tuple[int, int], height: float) -> tuple[float, float, float]:
    return (cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL, height - FEET
