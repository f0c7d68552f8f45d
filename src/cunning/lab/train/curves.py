"""How a run went, stretch by stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cunning.lab.match.statistics import mean_interval, wilson_interval

SPARRING = "s"  # among the letters of outcomes


class Point(NamedTuple):
    fight: float  # the middle of its stretch
    value: float
    low: float  # of its 95% interval
    high: float


def win_rate_curve(runs: Sequence[str], points: int = 20) -> list[Point]:
    """Each point pools a stretch of fights over the runs, whose outcomes are letters. Sparring does not count."""
    letters = np.array([list(outcomes) for outcomes in runs])
    wins, counts = (letters == "W").sum(axis=0), (letters != SPARRING).sum(axis=0)
    return [
        Point(
            float(own.mean() + 1),
            float(wins[own].sum() / counts[own].sum()),
            *wilson_interval(int(wins[own].sum()), int(counts[own].sum())),
        )
        for own in _stretches(np.flatnonzero(counts), min(points, int(counts.sum()) // 10))
    ]


def mean_curve(values: Sequence[float], points: int = 20, outcomes: str = "") -> list[Point]:
    """`outcomes` says which fights were sparring, and do not count."""
    counted = np.flatnonzero([outcomes[at : at + 1] != SPARRING for at in range(len(values))])
    stretches = _stretches(counted, min(points, len(counted) // 10))
    parts = {float(stretch.mean() + 1): [values[at] for at in stretch] for stretch in stretches}
    return [
        Point(middle, float(np.mean(part)), *(mean_interval(part) if len(part) > 1 else (part[0], part[0])))
        for middle, part in parts.items()
    ]


def _stretches(fights: NDArray[np.intp], count: int) -> list[NDArray[np.intp]]:
    return [stretch for stretch in np.array_split(fights, max(count, 1)) if len(stretch)]
