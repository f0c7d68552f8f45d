"""Win rates and their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev
from typing import Any

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(wins: int, fights: int) -> tuple[float, float]:
    """At 95%. Unlike the usual plus or minus, it stays honest near 0 and 1."""
    centre = (wins + _Z**2 / 2) / (fights + _Z**2)
    spread = _Z * math.sqrt(wins * (fights - wins) / fights + _Z**2 / 4) / (fights + _Z**2)
    return (0.0 if wins == 0 else centre - spread), (1.0 if wins == fights else centre + spread)


@dataclass(frozen=True)
class Score:
    wins: int
    losses: int
    draws: int

    @classmethod
    def of(cls, outcomes: Sequence[int]) -> "Score":
        return cls(outcomes.count(1), outcomes.count(-1), outcomes.count(0))

    @property
    def fights(self) -> int:
        return self.wins + self.losses + self.draws

    @property
    def win_rate(self) -> float:
        return self.wins / self.fights

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, self.fights)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})"

    def as_json(self) -> dict[str, Any]:
        counts = {"fights": self.fights, "wins": self.wins, "losses": self.losses, "draws": self.draws}
        return counts | {"win_rate": self.win_rate, "interval": list(self.interval)}


def mean_interval(values: Sequence[float], low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
    """Student's, at 95%, for the mean of two or more independent runs; cut off at `low` and `high`."""
    from scipy.special import stdtrit  # slow to import, and a match has no use for it

    spread = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
    return max(fmean(values) - spread, low), min(fmean(values) + spread, high)
