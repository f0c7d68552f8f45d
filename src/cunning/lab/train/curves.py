"""How a run went, stretch by stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cunning.lab.match.statistics import mean_interval, wilson_interval


class Point(NamedTuple):
    fight: float  # the middle of its stretch
    value: float
    low: float  # of its 95% interval
    high: float


def win_rate_curve(runs: Sequence[str], points: int = 20) -> list[Point]:
    """Each point pools a stretch of fights over the runs, whose outcomes are letters."""
    wins = np.array([[letter == "W" for letter in outcomes] for outcomes in runs])
    stretches = np.array_split(np.arange(wins.shape[1]), max(1, min(points, wins.size // 10, wins.shape[1])))
    return [
        Point(float(s.mean() + 1), float(wins[:, s].mean()), *wilson_interval(int(wins[:, s].sum()), wins[:, s].size))
        for s in stretches
    ]


def mean_curve(values: Sequence[float], points: int = 20) -> list[Point]:
    stretches = np.array_split(np.arange(len(values)), max(1, min(points, len(values) // 10)))
    parts = {float(stretch.mean() + 1): values[stretch[0] : stretch[-1] + 1] for stretch in stretches}
    return [
        Point(middle, float(np.mean(part)), *(mean_interval(part) if len(part) > 1 else (part[0], part[0])))
        for middle, part in parts.items()
    ]
