"""What the game's two kinds of map file share: lumps, which are tables of records. Each may be damaged."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.base.errors import CunningError, Place

_MAX_MAGNITUDE = 1e6


class Lumps:
    def __init__(self, name: str, data: bytes, directory: bytes, count: int) -> None:
        """`directory` holds an offset and a length for each."""
        self._name, self._data = name, data
        self.require(len(directory) >= 8 * count, "it ends within its header")
        self._spans = np.frombuffer(directory, "<i4", 2 * count).reshape(-1, 2).tolist()

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise CunningError(f"this map is damaged: {fault}", Place(self._name))

    def read(self, number: int, what: str, record: Any) -> NDArray[Any]:
        (start, length), size = self._spans[number], np.dtype(record).itemsize
        self.require(0 <= start <= start + length <= len(self._data) and length % size == 0, f"its {what} are cut off")
        return np.frombuffer(self._data, record, length // size, start)

    def require_within(self, numbers: NDArray[Any], low: int, high: int, what: str) -> None:
        self.require(((low <= numbers) & (numbers <= high)).all(), f"its {what} point to what is not there")

    def floats(self, values: NDArray[Any], what: str) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            self.require((np.abs(values) < _MAX_MAGNITUDE).all(), f"its {what} hold what is no number")
            return np.ascontiguousarray(values, np.float64)

    def require_a_tree(self, children: Sequence[Sequence[int]], root: int) -> None:
        """Children from `root` up are nodes, and the rest are leaves. A cycle would hang a walk down the tree."""
        met, waiting = {root}, [root]
        self.require(len(children) > root, "it has no tree of planes")
        while waiting:
            for child in (child for child in children[waiting.pop()] if child >= root):
                self.require(child < len(children) and child not in met, "its nodes are no tree")
                met.add(child)
                waiting.append(child)
