"""A fight that takes the shortcut goes exactly as one that makes every scene and decision."""

from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformObservation

from cunning import CunningError, make_fight
from cunning.agent.agent import Agent
from cunning.agent.learning.contract import Trial
from cunning.agent.team import NOBODY
from cunning.base.errors import Problems
from cunning.worlds.catalog import find_team
from cunning.worlds.own_game.fight import FightRequest, FightRunner

NAMES = ["x", "speed", "angle", "spin"], ["left", "right"]
CARTPOLE = partial(gymnasium.make, "CartPole-v1", 60)
LEANING = "number ahead 0.5 WITHIN 0..1\ndefine lean = angle + ahead * spin\nIF lean > 0 THEN right\n"


@pytest.mark.parametrize(
    ("text", "is_short"),
    [
        (LEANING + "ALWAYS left WITH 0.9\nvariety 0.2", True),
        (LEANING + "IF spin < -0.3 THEN left", True),  # at times it finds no action
        (LEANING + "ALWAYS left WITH 0.9\ncommitment 0.2 for 2", False),
        (LEANING + "IF since(left) > 1 THEN left", False),
    ],
)
def test_the_same_results_and_counts(write, monkeypatch, text, is_short):
    team = find_team(str(write("pole.brain", text)), Problems())
    runner, decisions, decide = FightRunner(make_fight(CARTPOLE, *NAMES), team, NOBODY, 1.0), [], Agent.decide
    monkeypatch.setattr(Agent, "decide", lambda *given: decisions.append(1) or decide(*given))
    for seed in range(4):
        request = FightRequest(seed, seed, seed, trial=Trial(np.array([0.9, 0.85, 0.1 * seed])))
        decisions.clear()
        quick = runner.play(request).result
        assert (len(decisions) == 1) == is_short
        slow = runner.play(replace(request, probing=True)).result
        quick, slow = (replace(own, rule_uses=list(own.rule_uses), rewards=None) for own in (quick, slow))
        assert quick == slow  # only a probe is paid its rewards, whose sum is the score


@pytest.mark.parametrize(("text", "later"), [("IF x THEN left", 0.5), ("IF x > 0 THEN left", np.nan)])
def test_a_faulty_sense_is_still_an_error(write, text, later):
    values = iter([1.0, 1.0, later])

    def make_env():
        return TransformObservation(env := CARTPOLE(), lambda _: np.full(4, next(values)), env.observation_space)

    team = find_team(str(write("pole.brain", text)), Problems())
    with pytest.raises(CunningError, match=r"SceneError: .*\bx\b"):
        FightRunner(make_fight(make_env, *NAMES), team, NOBODY, 1.0).play(FightRequest(0, 0, 0))
