"""Whether a change to a team helped: both versions play the same fights, and the differences are judged."""

import math
from dataclasses import dataclass
from statistics import fmean

from cunning.lab.executor import Progress, draw_of, start_all
from cunning.lab.judge import Judge
from cunning.lab.statistics import Z95, Score, Standing, mean_interval
from cunning.worlds.contract import Matchup


@dataclass(frozen=True)
class Comparison:
    before: Standing
    after: Standing
    gain: float  # in the win rate, or in the mean of a game with no winner
    interval: tuple[float, float]  # of the gain, at 95%
    changed: int  # how many fights went otherwise

    @property
    def verdict(self) -> str:
        return "better" if self.interval[0] > 0 else "worse" if self.interval[1] < 0 else "undecided"


def compare(before: Matchup, after: Matchup, fights: int, seed: int, progress: Progress) -> Comparison:
    size = before.fights_a_task
    stretches = [range(first, min(first + size, fights)) for first in range(0, fights, size)]
    tasks = (
        (m, [(draw_of(seed, "compare", i), None) for i in stretch]) for stretch in stretches for m in (before, after)
    )
    judges, values, courses = (
        (Judge(None), Judge(None)),
        (list[float](), list[float]()),
        (list[object](), list[object]()),
    )
    for turn, wait in enumerate(start_all(tasks, None)):
        for result in wait():
            values[turn % 2].append(judges[turn % 2].fitness(result))
            courses[turn % 2].append((result.outcome, result.seconds, result.measures))
        progress("Comparing", len(values[1]), fights)
    first, second = (judge.standing() for judge in judges)
    changed = sum(one != other for one, other in zip(*courses, strict=True))
    if isinstance(first, Score):
        gains = [(new == 1) - (old == 1) for old, new in zip(*values, strict=True)]
        return Comparison(
            first, second, fmean(gains), paired_interval(gains.count(1), gains.count(-1), fights), changed
        )
    differences = [new - old for old, new in zip(*values, strict=True)]
    return Comparison(first, second, fmean(differences), mean_interval(differences), changed)


def paired_interval(gained: int, lost: int, fights: int) -> tuple[float, float]:
    """Of a change in the win rate, by Agresti and Min (2005). It stays honest when few fights differ."""
    pairs, lead = fights + 2, gained - lost
    spread = Z95 * math.sqrt(gained + lost + 1 - lead**2 / pairs)
    return max((lead - spread) / pairs, -1.0), min((lead + spread) / pairs, 1.0)
