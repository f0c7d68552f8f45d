"""A series of fights between two teams."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from cunning.lab.executor import Progress, draw_of, no_progress, play_all
from cunning.lab.statistics import Score
from cunning.learning.contract import Trial, Weights
from cunning.worlds.contract import Matchup

WARMING_UP = "Loading the kernels (the first time, they take about half a minute to compile)"


@dataclass(frozen=True)
class MatchResult:
    """From the first team's side. Measures and uses are totals."""

    score: Score
    game_seconds: float
    seconds: float  # of play alone
    measures: dict[str, float]
    action_uses: dict[str, int]

    def as_json(self) -> dict[str, Any]:
        timing = {"game_seconds": self.game_seconds, "seconds": self.seconds}
        return self.score.as_json() | timing | {"measures": self.measures, "actions": self.action_uses}


def warm_up(matchup: Matchup, progress: Progress = no_progress) -> None:
    """Compile on this thread, where Ctrl-C can reach it and no clock is running."""
    progress(WARMING_UP, 0, 0)
    matchup.play(draw_of(0, "warm-up", 0))


def play_match(
    matchup: Matchup,
    fights: int,
    seed: int,
    jobs: int | None = None,
    *,
    weights: Weights | None = None,
    purpose: str = "match",
    progress: Progress = no_progress,
    stage: str = "Fighting",
) -> MatchResult:
    trial = None if weights is None else Trial(weights)
    outcomes: Counter[int] = Counter()
    uses: Counter[str] = Counter()
    measures: dict[str, float] = {}
    game_seconds, started = 0.0, time.perf_counter()
    draws = ((draw_of(seed, purpose, index), trial) for index in range(fights))
    for done, result in enumerate(play_all(matchup, draws, jobs), start=1):
        outcomes[result.outcome] += 1
        uses.update(result.action_uses)
        measures = {name: measures.get(name, 0.0) + value for name, value in result.measures.items()}
        game_seconds += result.seconds
        progress(stage, done, fights)
    score = Score(outcomes[1], outcomes[-1], outcomes[0])
    return MatchResult(score, round(game_seconds, 3), time.perf_counter() - started, measures, dict(uses.most_common()))
