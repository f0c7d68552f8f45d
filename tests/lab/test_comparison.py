import numpy as np
import pytest

from cunning.lab.comparison import compare, paired_interval
from cunning.lab.executor import no_progress
from cunning.resolver import find_contest


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [("controller", "random", "better"), ("random", "controller", "worse"), ("random", "random", "undecided")],
)
def test_the_verdict_follows_the_change(before, after, verdict):
    contests = (find_contest([f"brawl/{name}", "brawl/controller"]) for name in (before, after))
    found = compare(*(world.matchup(*teams) for teams, world in contests), 300, 0, no_progress)
    assert found.verdict == verdict
    assert found.gain == pytest.approx(found.after.value - found.before.value)
    assert (found.changed == 0) == (before == after)


@pytest.mark.parametrize(("gains", "losses"), [(0.2, 0.2), (0.01, 0.002), (0.3, 0.05)])
def test_the_interval_holds_the_true_gain_95_times_in_100(gains, losses):
    counts = np.random.default_rng(0).multinomial(1000, [gains, losses, 1 - gains - losses], 4000)
    intervals = [paired_interval(gained, lost, 1000) for gained, lost, _ in counts]
    assert 0.93 < np.mean([low <= gains - losses <= high for low, high in intervals]) < 0.975
