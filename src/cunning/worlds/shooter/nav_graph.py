"""What a pilot knows of a map: spots to stand on, the ways between them, and which are in sight of which."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cunning.base.kernel.records import Array, Grid, Record, array_of
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import ITEMS

NO_WAY = 1e6
_RING, _NEAREST, _FARTHEST = 20, 90.0, 300.0


class LinkKind(IntEnum):
    WALK = 0
    JUMP = 1
    FLIGHT = 2  # off a ledge or a jump pad


class Link(Record):
    """A way out of a patch of floor: to its start, and then to its end."""

    x: float
    y: float
    end_x: float
    end_y: float
    kind: int


class Item(Record):
    x: float
    y: float
    z: float
    spot: int
    gift: int
    amount: int
    returns: int
    weapon: int
    most: int


class NavGraph(NamedTuple):
    spots: Grid[float]  # x, y and z of a body that stands there
    walk: Grid[float]  # [to, from]
    via: Grid[int]  # [to, from]: the link to take, or NONE to go straight
    sees: Grid[bool]
    nearest: Grid[int]  # [from]: all spots, by the walk to them
    ring: Grid[int]  # [from]: some that are a few strides away, and then NONE
    links: Array[Link]
    items: Array[Item]
    haunts: Array[int]  # spots that are worth a look for someone who is out of sight


def build_nav_graph(
    spots: NDArray[np.float64],
    walk: NDArray[np.float64],
    via: NDArray[np.int32],
    sees: NDArray[np.bool_],
    links: Array[Link],
    items: Sequence[tuple[str, Sequence[float], int]],
    starts: Sequence[int],
) -> NavGraph:
    """`items` have a name, a position and a spot. Spots with no way back to the first start are never a goal."""
    walk = np.minimum(walk, NO_WAY)
    outward = np.where(walk[starts[0]] < NO_WAY, walk.T, NO_WAY)
    nearest = np.argsort(outward, axis=1, kind="stable").astype(np.int16)
    ring = np.full((len(spots), _RING), NONE, np.int16)
    for spot, order in enumerate(nearest):
        first, last = outward[spot, order].searchsorted([_NEAREST, _FARTHEST])
        own = order[first : min(last, first + 2 * _RING)]
        own = own[np.linspace(0, len(own) - 1, min(len(own), _RING)).astype(int)]
        ring[spot, : len(own)] = own
    rows = [
        {**ITEMS[name]._asdict(), **dict(zip("xyz", position, strict=True)), "spot": spot}
        for name, position, spot in items
        if outward[starts[0], spot] < NO_WAY
    ]
    haunts = np.array([*starts, *(row["spot"] for row in rows)], np.int64)
    kept = array_of(Item, [{key: value for key, value in row.items() if key != "symbol"} for row in rows])
    grids: Any = (spots, walk.astype(np.float32), via.astype(np.int32), sees, nearest, ring)
    return NavGraph._make([*map(np.ascontiguousarray, grids), links, kept, haunts])
