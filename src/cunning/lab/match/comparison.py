"""Whether a change to a team helped: both versions play the same fights, and the differences are judged."""

from dataclasses import dataclass

from cunning.lab.match.executor import Progress, seeding_of, start_all
from cunning.lab.match.judge import Judge
from cunning.lab.match.statistics import Performance, gain_of, verdict_of
from cunning.worlds.contract import Matchup

COMPARING = "Comparing"


@dataclass(frozen=True)
class Comparison:
    before: Performance
    after: Performance
    gain: float  # as `Gain.value`
    interval: tuple[float, float]  # of the gain, at 95%
    changed: int  # how many fights went otherwise

    @property
    def verdict(self) -> str:
        return verdict_of(self.before, self.after)


def compare(
    before: Matchup,
    after: Matchup,
    fights: int,
    seed: int,
    progress: Progress,
    jobs: int | None = None,
    fitness: str | None = None,
) -> Comparison:
    progress(COMPARING, 0, fights)
    size = before.fights_per_task
    stretches = [range(first, min(first + size, fights)) for first in range(0, fights, size)]
    tasks = (
        (m, [(seeding_of(seed, "compare", i), None) for i in stretch]) for stretch in stretches for m in (before, after)
    )
    judges, courses = (Judge(fitness), Judge(fitness)), (list[object](), list[object]())
    for turn, wait in enumerate(start_all(tasks, jobs)):
        for result in wait():
            judges[turn % 2].fitness(result)
            courses[turn % 2].append((result.outcome, result.seconds, result.measures, result.action_uses))
        progress(COMPARING, len(courses[1]), fights)
    first, second = (judge.performance() for judge in judges)
    gain, changed = gain_of([first], [second]), sum(one != other for one, other in zip(*courses, strict=True))
    return Comparison(first, second, gain.value, gain.interval, changed)
