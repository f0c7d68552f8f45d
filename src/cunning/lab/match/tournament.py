"""A round robin, and ratings from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cunning.agent.results import OUTCOME
from cunning.agent.team import Team
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match
from cunning.lab.match.statistics import Z95, Score
from cunning.worlds.contract import FightError, Matchup

_MEAN_RATING, _ELO = 1500, 400 / math.log(10)
_PRIOR_DRAWS = 1.0  # of each pair, or a team that never lost would have no finite rating


@dataclass(frozen=True)
class Rating:
    rating: float
    interval: tuple[float, float]  # 95%, of its distance from the mean of all


def round_robin(
    matchup: Matchup, teams: Sequence[Team], fights: int, seed: int, jobs: int | None, progress: Progress
) -> dict[tuple[int, int], Score]:
    """Each pair's score, from the side of the earlier team. It plays as many fights in one order as in the other."""
    fights += fights % 2
    pairs, scores = list(combinations(range(len(teams)), 2)), {}
    for number, (first, second) in enumerate(pairs):

        def advance(stage: str, done: int, total: int, before: int = number * fights) -> None:
            progress(stage, before + done, fights * len(pairs))

        pairing, purpose = matchup.rematch(teams[first], teams[second]), f"tournament {first} {second}"
        try:
            played = play_match(pairing, fights, seed, jobs, fitness=OUTCOME, purpose=purpose, progress=advance)
        except FightError as error:
            error.teams = [teams[first].name, teams[second].name]
            raise
        scores[first, second] = played.score
    return scores


def ratings(scores: Mapping[tuple[int, int], Score], count: int) -> list[Rating]:
    """Bradley and Terry's model on Elo's scale, by Newton's method. A draw is half a win."""
    points = np.zeros((count, count))
    for (first, second), score in scores.items():
        shared = (score.draws + _PRIOR_DRAWS) / 2
        points[first, second], points[second, first] = score.wins + shared, score.losses + shared
    games, strengths = points + points.T, np.zeros(count)
    for _ in range(200):
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        weights = games * chances * chances.T
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-11, hermitian=True)
        step = covariance @ (points - games * chances).sum(axis=1)
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    middles, spreads = _MEAN_RATING + _ELO * strengths, Z95 * _ELO * np.sqrt(np.diag(covariance))
    return [Rating(m, (m - s, m + s)) for m, s in zip(middles.tolist(), spreads.tolist(), strict=True)]
