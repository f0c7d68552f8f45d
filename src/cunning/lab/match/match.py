"""A series of fights between two teams."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cunning.agent.learning.contract import Trial, Weights
from cunning.agent.learning.q_tables import QTables
from cunning.base.errors import Problem
from cunning.lab.match.executor import Progress, no_progress, play_all, seeding_of, threads_for
from cunning.lab.match.judge import Judge
from cunning.lab.match.statistics import Performance, Score
from cunning.lab.match.worst import WorstLosses
from cunning.worlds.contract import Matchup, Result, Seeding

WARMING_UP, FIGHTING = "Starting", "Fighting"


@dataclass(frozen=True)
class MatchResult:
    """From the first team's side. Measures and uses are totals."""

    performance: Performance
    game_seconds: float
    seconds: float  # of play alone
    measures: dict[str, float]
    measured_fights: int  # those behind `measures`: in a user's game, the ones in which the team was a
    margin: float | None  # the mean over all fights, on either side
    action_uses: dict[str, int]
    worst: WorstLosses

    @property
    def score(self) -> Score:
        """Of a match that was judged by who won."""
        assert isinstance(self.performance, Score)
        return self.performance

    def as_json(self) -> dict[str, Any]:
        timing = {"game_seconds": self.game_seconds, "seconds": self.seconds}
        totals = {"measures": self.measures, "measured_fights": self.measured_fights, "actions": self.action_uses}
        return self.performance.as_json() | timing | totals | {"margin": self.margin}


def warm_up(
    matchup: Matchup, progress: Progress = no_progress, jobs: int | None = None, needs_rewards: bool = False
) -> list[Problem]:
    """On this thread, where Ctrl-C can reach it and no clock is running. Returns the world's warnings."""
    progress(WARMING_UP, 0, 0)
    return matchup.warm_up(threads_for(jobs), needs_rewards)


def play_match(
    matchup: Matchup,
    fights: int,
    seed: int,
    jobs: int | None = None,
    *,
    weights: Weights | None = None,
    tables: QTables | None = None,
    fitness: str | None = None,
    purpose: str = "match",
    progress: Progress = no_progress,
    stage: str = FIGHTING,
) -> MatchResult:
    trial = None if weights is None else Trial(weights, tables=tables)
    results = play_all(matchup, ((seeding_of(seed, purpose, index), trial) for index in range(fights)), jobs)
    return _add_up(results, fitness, fights, progress, stage)


def play_again(matchup: Matchup, seedings: Sequence[Seeding], fitness: str | None) -> MatchResult:
    """The fights that an error named, and nothing before them."""
    matchup.warm_up(1, probing=False)
    return _add_up(map(matchup.play, seedings), fitness, len(seedings), no_progress, "")


def _add_up(results: Iterable[Result], fitness: str | None, fights: int, progress: Progress, stage: str) -> MatchResult:
    judge, uses, measures = Judge(fitness), Counter[str](), defaultdict[str, float](float)
    game_seconds, measured, worst, started = 0.0, 0, WorstLosses(), time.perf_counter()
    mean_margin: float | None = None
    for done, result in enumerate(results, start=1):
        value = judge.fitness(result)
        worst.note(done - 1, result, judge.measure, value)
        uses.update(result.action_uses)
        if result.side != "b":
            measured += 1
            for name, amount in result.measures.items():
                measures[name] += amount
        if (margin := result.margin) is not None:
            mean_margin = (mean_margin or 0.0) + margin / fights
        game_seconds += result.seconds
        progress(stage, done, fights)
    seconds = time.perf_counter() - started
    performance, actions = judge.performance(), dict(uses.most_common())
    return MatchResult(
        performance, round(game_seconds, 3), seconds, dict(measures), measured, mean_margin, actions, worst
    )
