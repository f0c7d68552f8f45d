"""A round robin, and ratings from it; or, in a game with one player, the same fights for each team."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cunning.agent.results import OUTCOME
from cunning.agent.team import NOBODY, Team
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match
from cunning.lab.match.statistics import Z95, Performance, Score
from cunning.lab.match.survey import Purpose, survey
from cunning.worlds.contract import FightError, Matchup, World
from cunning.worlds.own_game.source import GymSource
from cunning.worlds.own_game.world import Game

_MEAN_RATING, _ELO = 1500, 400 / math.log(10)
_PRIOR_DRAWS = 1.0  # of each pair, or a team that never lost would have no finite rating
_NEEDS_A_WINNER = "a tournament needs an 'outcome' of 1, 0 or -1 among them"


@dataclass(frozen=True)
class Rating:
    rating: float
    interval: tuple[float, float]  # 95%, of its distance from the mean of all


def first_pair(world: World, teams: Sequence[Team], progress: Progress) -> tuple[World, tuple[Team, Team]]:
    """The world, surveyed if it is a user's game, and two teams to start with. With one player, the second is empty."""
    pair = teams[0], teams[1]
    if not isinstance(world, Game):
        return world, pair
    if not isinstance(world.source, GymSource):
        game = survey(world, pair, Purpose(swap_advice=_NEEDS_A_WINNER, accepts_one_player=True), progress).game
        if game.swap:
            return game, pair
    alone = teams[0], NOBODY
    try:
        return survey(replace(world, swap=False), alone, Purpose(), progress).game, alone
    except FightError as error:
        error.teams = [teams[0].name]
        raise


def play_alone(
    matchup: Matchup, teams: Sequence[Team], fights: int, seed: int, jobs: int | None, progress: Progress
) -> list[Performance]:
    """On the seeds of a match, so that each team's figure is the one that `match` gives."""
    performances = []
    for number, team in enumerate(teams):

        def advance(stage: str, done: int, total: int, before: int = number * fights) -> None:
            progress(stage, before + done, fights * len(teams))

        try:
            played = play_match(matchup.rematch(team, NOBODY), fights, seed, jobs, progress=advance)
        except FightError as error:
            error.teams = [team.name]
            raise
        performances.append(played.performance)
    return performances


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
