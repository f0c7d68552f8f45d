"""Win rates and mean scores with their intervals, and the test of whether a team has improved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import NormalDist, fmean, stdev
from typing import Any

Z95 = NormalDist().inv_cdf(0.975)
LETTERS = {1: "W", 0: "D", -1: "L"}
_POINTS = {"W": 1.0, "D": 0.5, "L": 0.0}


def wilson_interval(wins: int, fights: int) -> tuple[float, float]:
    """Wilson's 95% interval, which unlike the normal approximation holds near 0 and 1.

    SciPy has it only in `scipy.stats`, whose import would add a second to every match. A test holds the two equal.
    """
    centre = (wins + Z95**2 / 2) / (fights + Z95**2)
    margin = Z95 * math.sqrt(wins * (fights - wins) / fights + Z95**2 / 4) / (fights + Z95**2)
    return (0.0 if wins == 0 else centre - margin), (1.0 if wins == fights else centre + margin)


@dataclass(frozen=True)
class Score:
    wins: int
    losses: int
    draws: int
    outcomes: str = field(default="", repr=False)  # a letter a fight; runs of format 1 kept none
    sides: str = field(default="", repr=False)  # "a" or "b" for each, in a user's game whose sides are swapped

    @classmethod
    def of(cls, outcomes: str, sides: str = "") -> "Score":
        return cls(outcomes.count("W"), outcomes.count("L"), outcomes.count("D"), outcomes, sides)

    @property
    def values(self) -> list[float]:
        """Each fight's points, with a draw as half a win."""
        return [_POINTS[letter] for letter in self.outcomes]

    @property
    def by_side(self) -> dict[str, "Score"]:
        return {
            side: Score.of(
                "".join(letter for letter, own in zip(self.outcomes, self.sides, strict=True) if own == side)
            )
            for side in sorted(set(self.sides))
        }

    def first(self, fights: int) -> "Score":
        return Score.of(self.outcomes[:fights], self.sides[:fights])

    @property
    def counts(self) -> str:
        return f"won {self.wins}, lost {self.losses}, drew {self.draws}"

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
        sides = {"sides": {side: own.as_json() for side, own in self.by_side.items()}} if self.sides else {}
        return counts | {"win_rate": self.win_rate, "interval": list(self.interval)} | sides


@dataclass(frozen=True)
class Mean:
    """The mean of one measure over some fights."""

    measure: str
    fights: int
    value: float
    deviation: float
    score: Score | None = None  # if the fights had winners too
    values: list[float] = field(default_factory=list, repr=False)  # of each fight; runs of format 1 kept none

    @classmethod
    def of(cls, measure: str, values: Sequence[float], score: Score | None) -> "Mean":
        deviation = stdev(values) if len(values) > 1 else 0.0
        return cls(measure, len(values), fmean(values), deviation, score, list(map(float, values)))

    def first(self, fights: int) -> "Mean":
        return Mean.of(self.measure, self.values[:fights], self.score and self.score.first(fights))

    @property
    def title(self) -> str:
        return f"Mean {self.measure}"

    @property
    def interval(self) -> tuple[float, float]:
        margin = _student_margin(self.deviation, self.fights) if self.fights > 1 else math.inf
        return self.value - margin, self.value + margin

    def __str__(self) -> str:
        low, high = map(format_amount, self.interval)
        text = format_amount(self.value) + (f" (95% interval {low} to {high})" if self.fights > 1 else "")
        return text + (f", with a win rate of {self.score}" if self.score else "")

    def as_json(self) -> dict[str, Any]:
        no_winners = dict.fromkeys(("wins", "losses", "draws", "win_rate", "interval"))
        mean = {
            "measure": self.measure,
            "mean": self.value,
            "interval": list(self.interval) if self.fights > 1 else None,
        }
        return (self.score.as_json() if self.score else {"fights": self.fights} | no_winners) | {"fitness": mean}


Performance = Score | Mean


@dataclass(frozen=True)
class Gain:
    """By how much a team's later version beat its earlier one, in the mean of what fights are judged by."""

    value: float
    interval: tuple[float, float]  # at 95%
    measure: str | None  # None for the share of wins, with a draw as half a win

    @property
    def verdict(self) -> str:
        return "better" if self.interval[0] > 0 else "worse" if self.interval[1] < 0 else "undecided"

    @property
    def brief(self) -> str:
        value, low, high = map(self._show, (self.value, *self.interval))
        interval = f" (95% interval {low} to {high})" if math.isfinite(self.interval[0]) else ""
        return f"{value}{'' if self.measure else ' points'}{interval}"

    def __str__(self) -> str:
        return self.brief if self.measure else f"{self.brief}, with a draw as half a win"

    def as_json(self) -> dict[str, Any]:
        return {"value": self.value, "interval": list(self.interval) if math.isfinite(self.interval[0]) else None}

    def _show(self, amount: float) -> str:
        if self.measure is None:
            return f"{100 * amount:+.1f}"
        return format_amount(amount) if amount < 0 else f"+{format_amount(amount)}"


def gain_of(before: Sequence[Performance], after: Sequence[Performance]) -> Gain:
    """The paired test: two versions of a team have played the same seeds, against each of some opponents.

    The opponents share those seeds, so a seed's differences count as one, their mean.
    """
    measure = after[0].measure if isinstance(after[0], Mean) else None
    if not all(performance.values for performance in (*before, *after)):
        return _unpaired_gain(before, after, measure)
    rows = [
        [new - old for old, new in zip(first.values, second.values, strict=True)]
        for first, second in zip(before, after, strict=True)
    ]
    gains = [fmean(own) for own in zip(*rows, strict=True)]
    if measure is None:
        return Gain(fmean(gains), paired_interval(gains), measure)
    return Gain(fmean(gains), mean_interval(gains) if len(gains) > 1 else (-math.inf, math.inf), measure)


def verdict_of(before: Performance, after: Performance) -> str:
    return gain_of([before], [after]).verdict


def paired_interval(gains: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean of gains in -1..1. Without draws it is that of Agresti and Min (2005).

    As there, two imagined pairs with half a gain and half a loss keep its coverage when few fights differ.
    """
    pairs, total = len(gains) + 2, math.fsum(gains)
    margin = Z95 * math.sqrt(math.fsum(gain**2 for gain in gains) + 1 - total**2 / pairs)
    return max((total - margin) / pairs, -1.0), min((total + margin) / pairs, 1.0)


def _unpaired_gain(before: Sequence[Performance], after: Sequence[Performance], measure: str | None) -> Gain:
    """For a finished run of format 1, which kept only totals. The quantity is the same, and the interval wider."""
    values, margins = [], []
    for first, second in zip(before, after, strict=True):
        (old, old_margin), (new, new_margin) = _mean_and_margin(first), _mean_and_margin(second)
        values.append(new - old)
        margins.append(math.hypot(old_margin, new_margin))
    return Gain(fmean(values), (fmean(values) - fmean(margins), fmean(values) + fmean(margins)), measure)


def _mean_and_margin(performance: Performance) -> tuple[float, float]:
    if isinstance(performance, Mean):
        return performance.value, performance.interval[1] - performance.value
    points = Score.of("W" * performance.wins + "D" * performance.draws + "L" * performance.losses).values
    return fmean(points), _student_margin(stdev([*points, 0.0, 1.0]), len(points) + 2)


def format_amount(amount: float) -> str:
    return f"{amount:,.0f}" if 1000 <= abs(amount) < 1e15 else f"{amount:.4g}"


def mean_interval(values: Sequence[float], low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
    """Student's 95% interval of the mean of two or more independent runs, cut off at `low` and `high`."""
    margin = _student_margin(stdev(values), len(values))
    return max(fmean(values) - margin, low), min(fmean(values) + margin, high)


def _student_margin(deviation: float, count: int) -> float:
    from scipy.special import stdtrit  # slow to import, and most matches have no use for it

    return float(stdtrit(count - 1, 0.975)) * deviation / math.sqrt(count)
