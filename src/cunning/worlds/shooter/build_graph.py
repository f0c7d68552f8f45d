"""From a level's plan to its floor and its chart."""

import math
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from cunning.base.kernel.records import array_of
from cunning.mind.tables import NONE
from cunning.worlds.shooter.floor import WALL_HEIGHT, Floor, standing_at, survey_sight
from cunning.worlds.shooter.level import CELL, CRATE, CRATE_HEIGHT, START, Level
from cunning.worlds.shooter.nav_graph import Link, NavGraph, build_nav_graph


@lru_cache(maxsize=4)
def build_floor_and_graph(level: Level) -> tuple[Floor, NavGraph]:
    """Each cell is a spot, and the way to a cell is a link of the same number."""
    heights: Any = np.full((len(level.rows[0]), len(level.rows)), WALL_HEIGHT)
    numbers: Any = np.full(heights.shape, NONE, np.int64)
    for cell, height in level.heights.items():
        heights[cell] = height + CRATE_HEIGHT * (level[cell] == CRATE)
    for spot, cell in enumerate(level.floor):
        numbers[cell] = spot
    spots: Any = np.array([standing_at(cell, heights[cell]) for cell in level.floor])
    ways = [
        (CELL * math.hypot(dx, dy), numbers[x + dx, y + dy], numbers[x, y])
        for (x, y), dx, dy in product(level.floor, (-1, 0, 1), (-1, 0, 1))
        if (dx or dy) and level.can_walk((x, y), (x + dx, y + dy))
    ]
    lengths, to, origin = zip(*ways, strict=True)
    backwards = csr_array((lengths, (np.array(to, np.int32), np.array(origin, np.int32))), shape=(len(spots),) * 2)
    walk, via = dijkstra(backwards, return_predecessors=True)
    sees: Any = np.zeros(walk.shape, bool)
    survey_sight(heights, spots, sees, len(spots))
    links = array_of(Link, [{"x": x, "y": y, "end_x": x, "end_y": y} for x, y, _ in spots])
    items = [(name, spots[numbers[cell]], numbers[cell]) for cell, name in level.items.items()]
    starts: Any = np.array([numbers[cell] for cell in level.cells(START)])
    item_at: Any = np.full(len(spots), NONE, np.int64)
    item_at[[spot for _, _, spot in items]] = range(len(items))
    nav_graph = build_nav_graph(spots, walk, np.maximum(via, NONE), sees, links, items, starts)
    return Floor(heights, numbers, item_at, starts), nav_graph
