"""Builds a level's floor and navigation graph from its plan."""

import math
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from cunning.base.kernel.records import array_of
from cunning.mind.tables import NONE
from cunning.worlds.shooter.floor import WALL_HEIGHT, Floor, fill_visibility, standing_at
from cunning.worlds.shooter.level import CELL, CRATE, CRATE_HEIGHT, START, Level
from cunning.worlds.shooter.nav_graph import Link, NavGraph, build_nav_graph


@lru_cache(maxsize=4)
def build_floor_and_graph(level: Level) -> tuple[Floor, NavGraph]:
    """Each cell is a node, and the link into it has the same number. Dijkstra finds all shortest paths up front."""
    heights: Any = np.full((len(level.rows[0]), len(level.rows)), WALL_HEIGHT)
    numbers: Any = np.full(heights.shape, NONE, np.int64)
    for cell, height in level.heights.items():
        heights[cell] = height + CRATE_HEIGHT if level[cell] == CRATE else height
    for node, cell in enumerate(level.floor):
        numbers[cell] = node
    nodes: Any = np.array([standing_at(cell, heights[cell]) for cell in level.floor])
    edges = [
        (CELL * math.hypot(dx, dy), numbers[x + dx, y + dy], numbers[x, y])
        for (x, y), dx, dy in product(level.floor, (-1, 0, 1), (-1, 0, 1))
        if (dx or dy) and level.can_walk((x, y), (x + dx, y + dy))
    ]
    lengths, to, origin = zip(*edges, strict=True)
    backwards = csr_array((lengths, (np.array(to, np.int32), np.array(origin, np.int32))), shape=(len(nodes),) * 2)
    path_length, next_link = dijkstra(backwards, return_predecessors=True)
    can_see: Any = np.zeros(path_length.shape, bool)
    fill_visibility(heights, nodes, can_see, len(nodes))
    links = array_of(Link, [{"x": x, "y": y, "end_x": x, "end_y": y} for x, y, _ in nodes])
    items = [(name, nodes[numbers[cell]], numbers[cell]) for cell, name in level.items.items()]
    starts: Any = np.array([numbers[cell] for cell in level.cells(START)])
    item_at: Any = np.full(len(nodes), NONE, np.int64)
    item_at[[node for _, _, node in items]] = range(len(items))
    nav_graph = build_nav_graph(nodes, path_length, np.maximum(next_link, NONE), can_see, links, items, starts)
    return Floor(heights, numbers, item_at, starts), nav_graph
