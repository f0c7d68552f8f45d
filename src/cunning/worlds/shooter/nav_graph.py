"""A waypoint graph: nodes to stand on, with the shortest path and line of sight precomputed for every pair."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cunning.base.kernel.records import Array, Grid, Record, array_of
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import ITEMS

NO_WAY = 1e6
_RING_SIZE, _RING_INNER, _RING_OUTER = 20, 90.0, 300.0


class LinkKind(IntEnum):
    WALK = 0
    JUMP = 1
    FLIGHT = 2  # off a ledge or a jump pad


class Link(Record):
    """An edge of the graph. A pilot walks to its start, and then to its end."""

    x: float
    y: float
    end_x: float
    end_y: float
    kind: int


class Item(Record):
    x: float
    y: float
    z: float
    node: int
    effect: int
    amount: int
    respawn_ms: int
    weapon: int
    max_amount: int


class NavGraph(NamedTuple):
    nodes: Grid[float]  # x, y and z of a body that stands there
    path_length: Grid[float]  # [to, from]
    next_link: Grid[int]  # [to, from]: the link to take, or NONE to go straight
    can_see: Grid[bool]
    nearest: Grid[int]  # [from]: all nodes, by path length
    ring: Grid[int]  # [from]: some nodes that are a few steps away, and then NONE
    links: Array[Link]
    items: Array[Item]
    search_nodes: Array[int]  # where to search for an enemy who is out of sight


def build_nav_graph(
    nodes: NDArray[np.float64],
    path_length: NDArray[np.float64],
    next_link: NDArray[np.int32],
    can_see: NDArray[np.bool_],
    links: Array[Link],
    items: Sequence[tuple[str, Sequence[float], int]],
    starts: Sequence[int],
) -> NavGraph:
    """`items` have a name, a position and a node. Nodes with no path back to the first start are never a goal."""
    path_length = np.minimum(path_length, NO_WAY)
    outward = np.where(path_length[starts[0]] < NO_WAY, path_length.T, NO_WAY)
    nearest = np.argsort(outward, axis=1, kind="stable").astype(np.int16)
    ring = np.full((len(nodes), _RING_SIZE), NONE, np.int16)
    for node, order in enumerate(nearest):
        first, last = outward[node, order].searchsorted([_RING_INNER, _RING_OUTER])
        own = order[first : min(last, first + 2 * _RING_SIZE)]
        own = own[np.linspace(0, len(own) - 1, min(len(own), _RING_SIZE)).astype(int)]
        ring[node, : len(own)] = own
    rows = [
        {**ITEMS[name]._asdict(), **dict(zip("xyz", position, strict=True)), "node": node}
        for name, position, node in items
        if outward[starts[0], node] < NO_WAY
    ]
    search_nodes = np.array([*starts, *(row["node"] for row in rows)], np.int64)
    kept = array_of(Item, [{key: value for key, value in row.items() if key != "symbol"} for row in rows])
    grids: Any = (nodes, path_length.astype(np.float32), next_link.astype(np.int32), can_see, nearest, ring)
    return NavGraph._make([*map(np.ascontiguousarray, grids), links, kept, search_nodes])
