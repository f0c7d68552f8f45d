"""Values from all of one character's decisions, worked out a slice at a time."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cunning.base.errors import CunningError
from cunning.inspector.decisions.scene_values import SceneValues
from cunning.inspector.playback import Playback


class Plotted(NamedTuple):
    of: str | None  # an object's name; None for the character itself
    key: str
    name: str


def value_of(values: SceneValues, plotted: Plotted) -> float:
    found = (values.value(group, row, plotted.key) for group, row in values.places_of(plotted.of))
    return next((value for value in found if not math.isnan(value)), math.nan)


class Series:
    """It takes a few decisions far apart, then those between, and so on: a long fight has an outline at once."""

    def __init__(self, playback: Playback, plotted: Sequence[Plotted]) -> None:
        self._playback, self._whose = playback, (playback.character, playback.as_coordinator)
        self._plotted, self._revision = list(plotted), playback.revision
        self._values = np.zeros((0, len(plotted)))
        self._is_known = np.zeros(0, bool)
        self._waiting: list[int] = []
        self.known_count = 0

    @property
    def share(self) -> float:
        """How much of the work is done."""
        return self.known_count / len(self._positions) if len(self._positions) else 1.0

    def is_of(self, playback: Playback) -> bool:
        return playback is self._playback and playback.revision == self._revision

    def work(self, seconds: float) -> None:
        deadline, positions = time.perf_counter() + seconds, self._positions
        if (added := len(positions) - len(self._is_known)) > 0:
            new = np.arange(len(self._is_known), len(positions))
            self._waiting += new[np.argsort((new | 1 << 30) & -(new | 1 << 30), kind="stable")].tolist()
            self._values = np.concatenate([self._values, np.full((added, len(self._plotted)), np.nan)])
            self._is_known = np.concatenate([self._is_known, np.zeros(added, bool)])
        while self._waiting and time.perf_counter() < deadline:
            at = self._waiting.pop()
            with suppress(CunningError):  # a damaged decision leaves a gap, and Rules says why
                values = SceneValues(self._playback.decisions.at_position(positions[at]))
                self._values[at] = [value_of(values, each) for each in self._plotted]
            self._is_known[at] = True
            self.known_count += 1

    def points(self) -> tuple[Any, Any]:
        """The frames of the decisions that are done, and a column of values for each that is plotted."""
        positions = np.array(self._positions[: len(self._is_known)], int)[self._is_known]
        return self._playback.recording.decisions.rows["frame"][positions], self._values[self._is_known]

    @property
    def _positions(self) -> Sequence[int]:
        return self._playback.recording.index.of(*self._whose).all
