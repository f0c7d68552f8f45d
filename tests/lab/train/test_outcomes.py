import json
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from cunning.agent.learning.contract import Trial
from cunning.agent.team import team_of_one
from cunning.base.errors import Problems
from cunning.lab.train.outcomes.choices import Choices
from cunning.lab.train.outcomes.learner import OutcomeLearner
from cunning.lab.train.settling import unsettled_weights
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Result, Seeding
from cunning.worlds.own_game.fight import FightRequest, FightRunner

RULES = """ALWAYS a
ALWAYS b
ALWAYS c WITH 0
ALWAYS d WITH 0.4 LOCKED
ALWAYS e WITH 0.3 WITHIN 0.2..0.5
IF never THEN f WITH 0.123456
"""


def team_of(rules):
    Path("toy.brain").write_text(rules)
    return team_of_one(Path("toy.brain"), Problems())


def learned(learner, fights, game, seed=0, between_batches=lambda learner: learner):
    """`game` takes a fight and its luck, and gives the outcome or None, and the measures."""
    luck = np.random.default_rng(seed)
    while fights:
        uses = np.ones(len(learner.weights), int)
        uses[5:6] = len(uses) != 6
        played = [game(fight, luck) for fight in learner.ask(fights)]
        results = [Result(outcome, 1.0, measures, uses, {}) for outcome, measures in played]
        learner.tell(results, [measures.get("score", outcome) for outcome, measures in played])
        fights, learner = fights - len(results), between_batches(learner)
    return learner.finish().weights


def skill(w):
    """Its best weights are known: a low, b at 0.6, and c and e as high as may be."""
    assert w[3] == 0.4 and 0.2 <= w[4] <= 0.5
    return 1.5 - 2 * w[0] - 12 * (w[1] - 0.6) ** 2 + 2 * w[2] + 8 * (w[4] - 0.5)


def by_outcome(fight, luck):
    return (1 if luck.logistic() < skill(fight.trial.weights) - 2 else -1), {}


def test_wins_and_losses_lead_to_the_best_weights_and_an_idle_rule_stays_as_written():
    weights = learned(OutcomeLearner(team_of(RULES), 0), 500, by_outcome)
    assert skill(weights) > 2.8  # from -4, of a possible 3.5
    assert weights[5] == 0.123456


def test_a_margin_leads_there_though_every_fight_is_lost():
    def game(fight, luck):
        return -1, {"margin": skill(fight.trial.weights) - 9 + luck.normal() / 2}

    assert skill(learned(OutcomeLearner(team_of(RULES), 0), 60, game)) > 2


def test_a_margin_that_misleads_gives_way_to_who_won():
    def game(fight, luck):
        outcome = 1 if luck.random() < 0.9 - 0.8 * fight.trial.weights[0] else -1
        return outcome, {"margin": outcome * 5 + fight.trial.weights[0]}

    assert learned(OutcomeLearner(team_of("ALWAYS a WITH 0.5\nALWAYS b LOCKED"), 0), 200, game)[0] < 0.15


def test_paired_seeds_cancel_the_luck_of_a_seed():
    def game(fight, luck):
        return None, {"score": skill(fight.trial.weights) + 10 * np.random.default_rng(fight.seed).normal()}

    assert skill(learned(OutcomeLearner(team_of(RULES), 0), 160, game)) > 2


def test_fights_that_all_end_alike_change_nothing():
    weights = learned(OutcomeLearner(team_of(RULES), 0), 30, lambda *_: (None, {"score": 0.1}))
    assert weights.tolist() == [1, 1, 0, 0.4, 0.3, 0.123456]


def test_it_does_not_give_up_one_opponent_for_a_larger_gain_against_another():
    def game(fight, luck):
        change = fight.trial.weights - 0.5
        return None, {"score": (change[0] + change[1] if fight.fixture < 2 else change[1] - 3 * change[0])}

    first, second = learned(OutcomeLearner(team_of("ALWAYS a WITH 0.5\nALWAYS b WITH 0.5"), 0, 3), 300, game) - 0.5
    assert first > 0.05 and second - 3 * first > -0.1


def test_sparring_finds_a_weakness_that_the_opponent_never_uses():
    """An attack beats this opponent, but a rival that ambushes punishes it, unless the team also scouts."""
    rules = "ALWAYS attack WITH 0.5\nALWAYS ambush WITH 0\nALWAYS scout WITH 0"

    def game(fight, luck):
        own, rival = fight.trial.weights, fight.trial.rival
        lead = 6 * own[0] - 3
        if rival is not None:
            lead = 8 * (own[1] * rival[0] * (1 - rival[2]) - rival[1] * own[0] * (1 - own[2]))
        return (1 if luck.logistic() < lead else -1), {}

    attack, _, scout = learned(OutcomeLearner(team_of(rules), 0, spars=True), 700, game)
    assert attack > 0.8 and scout > 0.6


def test_it_finds_a_better_plan_that_no_small_step_leads_to():
    """Only a wholehearted plan wins at all, and the one that it starts with is the worse."""
    rules = (f"IF role[x] IS {r} AND n[x] = {n} THEN hit[x] WITH {int(r == 'a')}\n" for r in "abc" for n in range(4))

    def chance(weights):
        a, b, c = weights.reshape(3, 4).mean(axis=1)
        return 0.5 * (a - max(b, c) > 0.6) + 0.9 * (c - max(a, b) > 0.6)

    learner = OutcomeLearner(team_of("sense role: a, b, c\n" + "".join(rules)), 0)
    weights = learned(learner, 400, lambda fight, luck: (1 if luck.random() < chance(fight.trial.weights) else -1, {}))
    assert chance(weights) == 0.9


def test_a_learner_that_is_restored_after_each_batch_on_other_threads_ends_alike(monkeypatch):
    monkeypatch.setattr("cunning.lab.train.outcomes.learner._FIRST_IF_HOPELESS", 60)
    team, challenged, sparred = team_of(RULES), [], []

    def restored(learner):
        (again := OutcomeLearner(team, 3, 2, spars=True)).restore(state := json.loads(json.dumps(learner.state())))
        challenged.append(bool(state["challenge"]))
        sparred.append(state["search"]["observations"][-1]["task"] >= 2)
        return again

    with threadpool_limits(1):
        unbroken = learned(OutcomeLearner(team, 3, 2, spars=True), 150, by_outcome)
    with threadpool_limits(4):
        broken = learned(OutcomeLearner(team, 3, 2, spars=True), 150, by_outcome, between_batches=restored)
    assert unbroken.tolist() == broken.tolist() and any(challenged) and any(sparred)


def test_an_unfinished_run_of_the_old_learner_goes_on_from_its_weights():
    learner, old = OutcomeLearner(team_of(RULES), 0), [0.1, 0.6, 0.9, 0.4, 0.45, 0.7]
    learner.restore({"weights": old, "centre": [0.5] * 6, "played": 64, "races": 0, "racers": []})
    assert learner.finish().weights.tolist() == learner.ask(1)[0].trial.weights.tolist() == old


def test_a_sample_of_decisions_tells_what_other_weights_would_choose():
    team = team_of(
        "IF near[x] > 0 THEN hit[x] WITH 0.5\nALWAYS rest WITH 0.6\nALWAYS fly WITH 1\n"
        "IF near[x] > 5 THEN prefer hit[x] WITH 0.2\nIF count[x] > 9 THEN hide WITH 0.9"
    )

    def fight(a, b, seed):
        for near in range(10):
            a[0].decide({"self": {"unusable": {"fly": "no wings"}}, "x": [{"near": near}]})
            a[0].reward(2)
        return 1

    runner, names = FightRunner(fight, team, team, 1.0), [each.title for each in team.parameters]

    def play(weights):
        return runner.play(FightRequest(0, 0, 0, trial=Trial(weights, samples=True))).result

    result = play(np.array([each.value for each in team.parameters]))
    assert (
        result.candidates.matches[:4].tolist() == [9, 10, 10, 0]
        and result.candidates.matches[4] == 4
        and result.rewards == (20, 0)
    ), names
    choices = Choices([each.tolist() for each in result.candidates.sample], 5)
    for weights in np.random.default_rng(0).random((20, 5)):
        assert choices.shares(weights[None])[0, 0] * 9 == pytest.approx(play(weights).rule_uses[0])


@pytest.mark.parametrize("names", [["arena/coordinated", "arena/expert"], ["shooter/rules", "shooter/fsm"]])
def test_sampling_changes_no_fight_and_a_rival_is_the_team_with_other_weights(names):
    (team, other), world = find_contest(names, None)
    weights, seeding = np.array([each.value for each in team.parameters]), Seeding(1, False)
    matchup = world.matchup(team, other)
    sampled = matchup.play(seeding, Trial(weights, samples=True))
    assert sampled.measures == matchup.play(seeding).measures and sampled.candidates.sample
    mirror = matchup.rematch(team, team)
    assert mirror.play(seeding, Trial(weights, rival=weights)).measures == mirror.play(seeding).measures
    assert mirror.play(seeding, Trial(weights, rival=1 - weights)).measures != mirror.play(seeding).measures


def test_weights_that_never_settle_are_told_apart():
    fights = np.arange(301)
    curves = [np.exp(-fights / 20), 0.5 + 0.2 * np.sin(fights / 5), fights / 300, 1 - fights / 300]
    assert unsettled_weights(fights, np.transpose(curves)) == [None, "swings", "still rising", "still falling"]


@pytest.mark.usefixtures("without_workers")
def test_what_changes_no_choice_is_put_back_and_a_retreat_that_was_never_needed_keeps_its_rank(cli, game, write):
    world = game("return 1 if a[0].decide({'self': {'fire': 0}}).action == 'right' else -1")
    rules = "ALWAYS left WITH 0.6\nALWAYS right WITH 0.4\nALWAYS up WITH 0.1\nIF fire > heat THEN flee WITH 0.65\n"
    write("a.brain", rules + "IF fire > 0 THEN prefer up WITH 0.05\nnumber heat 5 WITHIN 1..9")
    found = cli("train", "a.brain", *world, "--fights", 80, "--judge-fights", 2, "--jobs", 1, "--json")["rules"]
    left, right, *others = (rule["after"] for rule in found)
    assert left < right < 0.65 and (left == 0.6 or right == 0.4) and others == [0.1, 0.65, 0.05, 5]
