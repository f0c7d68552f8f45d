"""Win rates and mean scores, and their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev
from typing import Any

Z95 = NormalDist().inv_cdf(0.975)


def wilson_interval(wins: int, fights: int) -> tuple[float, float]:
    """At 95%. Unlike the usual plus or minus, it stays honest near 0 and 1."""
    centre = (wins + Z95**2 / 2) / (fights + Z95**2)
    spread = Z95 * math.sqrt(wins * (fights - wins) / fights + Z95**2 / 4) / (fights + Z95**2)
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
    def value(self) -> float:
        return self.win_rate

    @property
    def title(self) -> str:
        return "Win rate"

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, self.fights)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})"

    def as_json(self) -> dict[str, Any]:
        counts = {"fights": self.fights, "wins": self.wins, "losses": self.losses, "draws": self.draws}
        return counts | {"win_rate": self.win_rate, "interval": list(self.interval)}


@dataclass(frozen=True)
class Mean:
    """Of one measure over some fights."""

    measure: str
    fights: int
    value: float
    deviation: float
    score: Score | None = None  # if the fights had winners too

    @property
    def title(self) -> str:
        return f"Mean {self.measure}"

    @property
    def interval(self) -> tuple[float, float]:
        spread = _student_spread(self.deviation, self.fights) if self.fights > 1 else math.inf
        return self.value - spread, self.value + spread

    def __str__(self) -> str:
        low, high = map(show_amount, self.interval)
        told = show_amount(self.value) + (f" (95% interval {low} to {high})" if self.fights > 1 else "")
        return told + (f", with a win rate of {self.score}" if self.score else "")

    def as_json(self) -> dict[str, Any]:
        no_winners = dict.fromkeys(("wins", "losses", "draws", "win_rate", "interval"))
        mean = {
            "measure": self.measure,
            "mean": self.value,
            "interval": list(self.interval) if self.fights > 1 else None,
        }
        return (self.score.as_json() if self.score else {"fights": self.fights} | no_winners) | {"fitness": mean}


Standing = Score | Mean


def verdict_of(before: Standing, after: Standing) -> str:
    """Cautious: it takes intervals that do not overlap."""
    if after.interval[0] > before.interval[1]:
        return "better"
    return "worse" if after.interval[1] < before.interval[0] else "undecided"


def show_amount(amount: float) -> str:
    return f"{amount:,.0f}" if 1000 <= abs(amount) < 1e15 else f"{amount:.4g}"


def mean_interval(values: Sequence[float], low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
    """Student's, at 95%, for the mean of two or more independent runs; cut off at `low` and `high`."""
    spread = _student_spread(stdev(values), len(values))
    return max(fmean(values) - spread, low), min(fmean(values) + spread, high)


def _student_spread(deviation: float, count: int) -> float:
    from scipy.special import stdtrit  # slow to import, and most matches have no use for it

    return float(stdtrit(count - 1, 0.975)) * deviation / math.sqrt(count)
