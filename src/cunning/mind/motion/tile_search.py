"""Shortest paths over a grid of tiles, by Dijkstra's algorithm in a window that grows until it holds the path."""

import math
import threading
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Tile = tuple[int, int]  # its row and column

_MIN_RADIUS = 16
_MAX_GOALS, _MAX_CACHED_TILES = 64, 16_000_000


class _Search(NamedTuple):
    """The paths to one goal from the tiles of a window round it."""

    top: int
    left: int
    next_tile: NDArray[np.int32]  # each tile's next, as an index into the flat window; negative where none is known


class TileSearch:
    def __init__(self, walls: NDArray[np.bool_]) -> None:
        from scipy import ndimage
        from scipy.sparse import csgraph  # noqa: F401  (both are slow to import, so now and not in mid-game)

        self._walls = walls
        self._regions, self._region_count = ndimage.label(~walls)  # no step cuts a corner, so four neighbours do
        self._searches: OrderedDict[Tile, _Search] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return TileSearch, (self._walls,)

    def nearest_open(self, x: float, y: float) -> Tile | None:
        if not self._region_count:
            return None
        height, width = self._walls.shape
        row, column = min(max(math.floor(y), 0), height - 1), min(max(math.floor(x), 0), width - 1)
        if not self._walls[row, column]:
            return row, column
        radius = 2
        while True:
            top, left, walls = self._window((row, column), radius)
            rows, columns = (~walls).nonzero()
            if len(rows):
                best = np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y).argmin()
                found = int(rows[best]) + top, int(columns[best]) + left
                if math.dist(found, (row, column)) < radius - 1 or walls.size == self._walls.size:
                    return found
            radius *= 2

    def path(self, start: Tile, goal: Tile) -> list[Tile] | None:
        """Each tile from one open tile to another. All who head for one goal share the search."""
        if self._regions[start] != self._regions[goal]:
            return None
        radius = max(_MIN_RADIUS, math.ceil(1.5 * math.dist(start, goal)))
        search = self._searches.get(goal)
        while not (search and _reaches(search, start, goal)):
            search, radius = self._search(goal, radius), 2 * radius
        self._cache(goal, search)
        (top, left, next_tile), tiles = search, [start]
        while tiles[-1] != goal:
            row, column = divmod(int(next_tile[tiles[-1][0] - top, tiles[-1][1] - left]), next_tile.shape[1])
            tiles.append((row + top, column + left))
        return tiles

    def _search(self, goal: Tile, radius: int) -> _Search:
        """A path no longer than the radius cannot leave the window, so those that it finds are the shortest."""
        from scipy.sparse.csgraph import dijkstra

        top, left, walls = self._window(goal, radius)
        source = (goal[0] - top) * walls.shape[1] + goal[1] - left
        limit = math.inf if walls.size == self._walls.size else radius
        next_tile = dijkstra(_tile_graph(walls), indices=[source], return_predecessors=True, limit=limit)[1][0]
        return _Search(top, left, next_tile.reshape(walls.shape))

    def _window(self, middle: Tile, radius: int) -> tuple[int, int, NDArray[np.bool_]]:
        top, left = max(middle[0] - radius, 0), max(middle[1] - radius, 0)
        return top, left, self._walls[top : middle[0] + radius + 1, left : middle[1] + radius + 1]

    def _cache(self, goal: Tile, search: _Search) -> None:
        with self._lock:
            is_new = self._searches.get(goal) is not search
            self._searches[goal] = search
            self._searches.move_to_end(goal)
            while is_new and (
                len(self._searches) > _MAX_GOALS
                or sum(each.next_tile.size for each in self._searches.values()) > _MAX_CACHED_TILES
            ):
                self._searches.popitem(last=False)


def _reaches(search: _Search, start: Tile, goal: Tile) -> bool:
    row, column, (height, width) = start[0] - search.top, start[1] - search.left, search.next_tile.shape
    return start == goal or (0 <= row < height and 0 <= column < width and bool(search.next_tile[row, column] >= 0))


def _tile_graph(walls: NDArray[np.bool_]) -> Any:
    """The graph of open tiles, each joined to its eight neighbours, but never across the corner of a wall."""
    from scipy.sparse import csr_array

    height, width = walls.shape
    padded = np.pad(~walls, 1)

    def open_at(down: int, right: int) -> NDArray[np.bool_]:
        return padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]

    moves = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    free = np.stack([(open_at(0, 0) & open_at(d, r) & open_at(d, 0) & open_at(0, r)).ravel() for d, r in moves], axis=1)
    offsets = np.array([down * width + right for down, right in moves], np.int32)
    ends = (np.arange(walls.size, dtype=np.int32)[:, None] + offsets)[free]
    lengths = np.broadcast_to([math.hypot(*move) for move in moves], free.shape)[free]
    firsts = np.concatenate([[0], free.sum(axis=1).cumsum()]).astype(np.int32)
    return csr_array((lengths, ends, firsts), (walls.size, walls.size))
