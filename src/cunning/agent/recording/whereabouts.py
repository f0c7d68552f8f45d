"""Where the characters of a user's game say that they are, by which they are recognised in others' scenes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

_SAME_PLACE = 1e-5  # as a share of the coordinates, since games round them to 32 bits

Point = tuple[float, float]


class Whereabouts:
    """Between two of its decisions a character is seen where it was at the first, or will be at the second, or near."""

    def __init__(self, max_characters: int) -> None:
        self._places = np.full((2, max_characters), np.nan, complex)  # the last and the next, as x + iy
        self.reach = np.zeros(max_characters)  # twice its longest move from one decision to the next

    def note(self, character: int, position: Point | None) -> None:
        self.expect(character, position)
        self._places[0, character] = self._places[1, character]

    def expect(self, character: int, position: Point | None) -> None:
        self._places[1, character] = place = complex(*position) if position else math.nan
        if (stride := 2 * abs(place - self._places[0, character].item())) > self.reach[character]:
            self.reach[character] = stride

    def gaps(self, positions: Sequence[Point], characters: Any) -> Any:
        """A row for each position and a column for each character: 0 for the same place, and infinite if unknown."""
        points = np.array([complex(*position) for position in positions])[:, None]
        last, following = np.abs(points - self._places[:, None, characters])
        gaps = np.fmin(np.fmin(last, following), np.inf)
        gaps[gaps <= _SAME_PLACE * np.abs(points)] = 0.0
        return gaps
