import json
from pathlib import Path

import numpy as np
import pytest

from cunning.agent.team import team_of_one
from cunning.base.errors import Problems
from cunning.lab.train.outcomes import OutcomeLearner
from cunning.lab.train.settling import unsettled_weights

RULES = "ALWAYS a\nALWAYS b\nALWAYS c WITH 0\nALWAYS d WITH 0.4 LOCKED\nALWAYS e WITH 0.3 WITHIN 0.2..0.5"


def new_learner(fights, seed=0):
    Path("toy.brain").write_text(RULES)
    return OutcomeLearner(team_of_one(Path("toy.brain"), Problems()).parameters, fights, seed)


def play(learner, fights, luck):
    """A noisy game whose best weights are known: a low, b at 0.6, and c, d and e as high as may be."""
    while fights:
        trials = [fight.trial for fight in learner.ask(fights)]
        for trial in trials:
            assert trial.weights[3] == 0.4
            assert 0.2 <= trial.weights[4] <= 0.5
        skill = np.array(
            [1.5 - 2 * w[0] - 12 * (w[1] - 0.6) ** 2 + 2 * w[2] + 8 * (w[4] - 0.5) for w in (t.weights for t in trials)]
        )
        learner.tell([], np.where(luck.logistic(size=len(trials)) < skill, 1, -1).tolist())
        fights -= len(trials)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_known_best_weights_from_wins_and_losses(seed):
    learner = new_learner(6000, seed)
    play(learner, 6000, np.random.default_rng(seed))
    assert learner.weights == pytest.approx([0, 0.6, 1, 0.4, 0.5], abs=0.17)


def test_a_restored_learner_goes_on_alike():
    learner, restored = new_learner(1000), new_learner(1000)
    play(learner, 320, np.random.default_rng(0))
    restored.restore(json.loads(json.dumps(learner.state())))
    for each in (learner, restored):
        play(each, 680, np.random.default_rng(1))
    assert learner.weights.tolist() == restored.weights.tolist()


def test_weights_that_never_settle_are_told_apart():
    fights = np.arange(301)
    curves = [np.exp(-fights / 20), 0.5 + 0.2 * np.sin(fights / 5), fights / 300, 1 - fights / 300]
    assert unsettled_weights(fights, np.transpose(curves), 0.15) == [None, "swings", "still rising", "still falling"]


def test_a_race_leaves_a_second_best_plan_that_shaking_cannot():
    """Only a wholehearted plan wins at all, and the one that it starts with is the worse."""
    brains = "".join(
        f"IF role[x] IS {role} AND n[x] = {n} THEN hit[x] WITH {int(role == 'a')}\n" for role in "abc" for n in range(8)
    )
    Path("plans.brain").write_text("sense role: a, b, c\n" + brains)
    learner, luck = (
        OutcomeLearner(team_of_one(Path("plans.brain"), Problems()).parameters, 2000, 0),
        np.random.default_rng(0),
    )

    def chance(weights):
        a, b, c = weights.reshape(3, 8).mean(axis=1)
        return 0.5 * (a - max(b, c) > 0.6) + 0.9 * (c - max(a, b) > 0.6)

    left = 2000
    while left:
        trials = [fight.trial for fight in learner.ask(left)]
        learner.tell([], [1 if luck.random() < chance(trial.weights) else -1 for trial in trials])
        learner.restore(json.loads(json.dumps(learner.state())))
        left -= len(trials)
    assert chance(learner.weights) == 0.9
