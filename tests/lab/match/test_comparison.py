import numpy as np
import pytest

from cunning.lab.match.comparison import compare
from cunning.lab.match.executor import no_progress
from cunning.lab.match.statistics import Mean, Score, gain_of, paired_interval, verdict_of
from cunning.worlds.catalog import find_contest


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [("controller", "random", "better"), ("random", "controller", "worse"), ("random", "random", "undecided")],
)
def test_the_verdict_follows_the_change(before, after, verdict):
    contests = (find_contest([f"brawl/{name}", "brawl/controller"]) for name in (before, after))
    found = compare(*(world.matchup(*teams) for teams, world in contests), 300, 0, no_progress)
    assert found.verdict == verdict
    assert found.gain == pytest.approx(np.mean(found.after.values) - np.mean(found.before.values))
    assert (found.changed == 0) == (before == after)


@pytest.mark.parametrize(
    "shares",
    [(0.2, 0, 0.6, 0, 0.2), (0.002, 0, 0.988, 0, 0.01), (0.05, 0, 0.65, 0, 0.3), (0.02, 0.25, 0.1, 0.6, 0.03)],
)
def test_the_interval_holds_the_true_gain_95_times_in_100(shares):
    steps = [-1, -0.5, 0, 0.5, 1]
    samples = np.random.default_rng(0).choice(steps, (1500, 500), p=shares)
    intervals = [paired_interval(gains) for gains in samples.tolist()]
    assert 0.93 < np.mean([low <= np.dot(steps, shares) <= high for low, high in intervals]) < 0.985


def test_131_wins_to_172_on_the_same_seeds_is_better_though_the_intervals_overlap():
    before = Score.of("W" * 131 + "L" * 669)
    after = Score.of("L" * 40 + "W" * 172 + "L" * 588)
    assert after.interval[0] < before.interval[1] and verdict_of(before, after) == "better"


def test_a_team_that_stops_losing_is_better_though_it_wins_less():
    before, after = Score.of("W" * 109 + "L" * 291), Score.of("D" * 386 + "W" * 14)
    assert gain_of([before], [after]).value == pytest.approx(0.245)
    assert (verdict_of(before, after), verdict_of(after, before)) == ("better", "worse")
    assert verdict_of(Score(109, 291, 0), Score(14, 0, 386)) == "better"  # as a run of format 1 kept them


def test_a_small_steady_gain_in_a_noisy_measure_is_better_and_one_fight_says_nothing():
    def mean(values):
        return Mean("gold", len(values), np.mean(values), np.std(values), None, list(values))

    luck = np.random.default_rng(0).normal(0, 100, (2, 50))
    assert verdict_of(mean(luck[0]), mean(luck[0] + 1 + luck[1] / 100)) == "better"
    assert gain_of([mean([1])], [mean([9])]).as_json() == {"value": 8, "interval": None}


def test_opponents_that_share_their_seeds_are_no_more_evidence_than_one():
    before, after = Score.of("LLLW"), Score.of("WWWW")
    assert gain_of([before] * 5, [after] * 5) == gain_of([before], [after])
