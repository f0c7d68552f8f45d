from itertools import combinations

import numpy as np
import pytest

from cunning.lab.match.statistics import Score
from cunning.lab.match.tournament import ratings


def test_the_intervals_cover_known_ratings_as_often_as_they_claim():
    true, chance, covered = np.array([1300, 1450, 1500, 1750]), np.random.default_rng(0), []
    for _ in range(300):
        wins = {
            (a, b): chance.binomial(200, 1 / (1 + 10 ** ((true[b] - true[a]) / 400)))
            for a, b in combinations(range(4), 2)
        }
        found = ratings({pair: Score(won, 200 - won, 0) for pair, won in wins.items()}, 4)
        covered += [own.interval[0] < rating < own.interval[1] for own, rating in zip(found, true, strict=True)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_a_team_that_never_lost_has_a_finite_rating():
    first, second = ratings({(0, 1): Score(1000, 0, 0)}, 2)
    assert 1500 < first.interval[0] < first.rating < 2500 and first.rating + second.rating == pytest.approx(3000)


def test_a_round_robin(cli):
    teams = ("brawl/controller", "brawl/random", "brawl/coordinated")
    result = cli("tournament", *teams, "--fights", 400, "--json")
    assert result["ratings"][0]["team"] == "brawl/random" and [m["fights"] for m in result["matches"]] == [400] * 3
    assert "brawl/random" in cli("tournament", *teams).stdout.splitlines()[1]
