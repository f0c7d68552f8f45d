"""What a run says of itself, in small games whose truth is known."""

import random
from contextlib import closing
from html import escape
from pathlib import Path

import numpy as np
import pytest

from cunning.agent.learning.candidates import Candidates
from cunning.agent.learning.contract import Trial
from cunning.inspector.training.summary import read_run_summary
from cunning.lab.match.executor import seeding_of
from cunning.lab.match.judge import Judge
from cunning.lab.train.changes import largest_changes
from cunning.lab.train.contrast import contrast_of
from cunning.lab.train.explanation import Explanation
from cunning.lab.train.judged_fights import JudgedFights
from cunning.lab.train.methods import Settings
from cunning.lab.train.worth import measure_worth
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Result
from cunning.worlds.own_game.world import Game

BRAIN = """
number nerve 5 WITHIN 0..10
IF danger AND near THEN fight WITH 1
IF danger AND NOT near THEN fight WITH 1
IF danger AND near THEN dodge WITH 1
IF danger AND NOT near THEN dodge WITH 1
IF NOT danger THEN whistle WITH 1
IF NOT danger THEN hum WITH 1
IF noise > nerve THEN sulk WITH 1
"""
DECOYS = ("whistle", "hum", "sulk", "nerve", "noise")


def ambushes(a, b, seed):
    """Only danger that is not dodged can lose a fight."""
    chance, wounds = random.Random(seed), 0
    for _ in range(6):
        senses = {"danger": chance.random() < 0.3, "near": chance.random() < 0.5, "noise": chance.random()}
        wounds += senses["danger"] and a[0].decide({"self": senses}).action != "dodge"
        a[0].decide({"self": senses | {"danger": False}})
    return {"outcome": 1 if wounds + chance.random() < 0.9 else -1, "score": chance.random() - wounds}


@pytest.fixture
def teams(write):
    return find_contest([str(write("scout.brain", BRAIN))], None, Game(ambushes, False, 1, 1))[0]


def weights_of(team, **by_word):
    """Each text gives the value of the parameters whose titles have it."""
    found = [[value for word, value in by_word.items() if word in each.title] for each in team.parameters]
    return np.array([values[-1] if values else each.value for values, each in zip(found, team.parameters, strict=True)])


def explained(teams, weights, fitness=None, sampled=True):
    fights, judge = JudgedFights(teams[0]), Judge(fitness)
    with closing(Game(ambushes, False, 1, 1).matchup(*teams)) as matchup:
        for index in range(80):
            result = matchup.play(seeding_of(0, "judge", index), Trial(weights, samples=sampled))
            fights.add(0, result, judge.fitness(result))
        changes = largest_changes(teams[0], weights, fights, 4)
        settings = Settings("scout", (), fights=1, judge_fights=20 * len(changes), fitness=fitness)
        list(measure_worth(changes, weights, [(matchup, judge.performance())] * 2, settings, 1))
    return Explanation(changes, None, contrast_of(fights, fitness is None))


@pytest.mark.parametrize("fitness", [None, "score"])
def test_the_change_that_matters_is_named_and_larger_ones_that_do_not_are_not(teams, fitness):
    explanation = explained(teams, weights_of(teams[0], nerve=9.5, fight=0.7, dodge=0.8, whistle=0.1), fitness)
    first, second, *_ = explanation.sentences
    assert first.startswith("Ranking dodge (2 rules in scout.brain) above fight (2 rules in scout.brain) was worth +")
    assert second == "The 2 other largest changes showed no clear worth when each was undone for 20 fights."
    assert not any(decoy in sentence for decoy in DECOYS for sentence in explanation.sentences)
    assert [each["worth"]["value"] for each in explanation.as_json()["changes"][1:]] == [0, 0]  # the seeds are paired


def test_a_change_that_did_harm_is_told_as_such(write):
    text = BRAIN.replace("fight WITH 1", "fight WITH 0.5").replace("dodge WITH 1", "dodge WITH 0.6")
    teams = find_contest([str(write("scout.brain", text))], None, Game(ambushes, False, 1, 1))[0]
    weights = weights_of(teams[0], fight=1, dodge=0)
    assert "above dodge (2 rules in scout.brain) did harm: -" in explained(teams, weights).sentences[0]


def test_without_sampled_decisions_the_weights_show_the_change(teams):
    first = explained(teams, weights_of(teams[0], fight=0.2), sampled=False).sentences[0]
    assert first.startswith("Ranking fight (2 rules in scout.brain) below ") and "was worth +" in first


@pytest.mark.parametrize(("fitness", "worse"), [(None, "losses"), ("score", "worse fights")])
def test_the_situation_that_loses_is_named_once(teams, fitness, worse):
    explanation = explained(teams, weights_of(teams[0], **{"NOT near[self] THEN fight": 0.1}), fitness)
    (difference,) = explanation.contrast.differences
    assert (difference.kind, difference.text) == ("situation", "danger[self] AND near[self]")
    assert "holding more often (scout.brain:3): " in explanation.sentences[-1] and worse in explanation.sentences[-1]


def test_rules_that_share_a_weight_are_named_together(write):
    text = "number keen 1 WITHIN 0..1\nIF x > 0 THEN left WITH keen\nIF x < 0 THEN right WITH keen\nALWAYS wait"
    fights = JudgedFights(find_contest([str(write("a.brain", text))], None, Game(ambushes, False, 1, 1))[0][0])
    for outcome in [1, -1] * 10:
        uses = [5 - outcome if each.title == "number keen" else 5 for each in fights.team.parameters]
        fights.add(0, Result(outcome, 0, {}, np.array(uses), {}), outcome)
    assert Explanation([], None, contrast_of(fights, True)).sentences == [
        "Losing goes with choosing 'left or right WITH keen' more often (a.brain:1): 55% of its file's actions in "
        "losses, and 44% in wins."
    ]


def fights_of(team, seed, outcomes, fixtures, lift):
    """Every share is noise, but for what `lift` adds to the second rule's in each fight."""
    rng, fights, count = np.random.default_rng(seed), JudgedFights(team, 2), len(team.parameters)
    for outcome, fixture, added in zip(outcomes, fixtures, lift, strict=True):
        matches = rng.poisson(20, count) + added * (np.arange(count) == 1)
        fights.add(
            fixture, Result(outcome, 0, {}, rng.poisson(9, count), {}, candidates=Candidates(99, matches, [])), outcome
        )
    return fights


@pytest.fixture
def many_rules(write):
    text = "".join(f"IF level > {number} THEN go{number}\n" for number in range(40))
    return find_contest([str(write("many.brain", text))], None, Game(ambushes, False, 1, 1))[0][0]


def test_chance_among_many_rules_is_seldom_named(many_rules):
    contrasts = [contrast_of(fights_of(many_rules, seed, [1, -1] * 20, [0] * 40, [0] * 40), True) for seed in range(30)]
    assert sum(bool(contrast.differences) for contrast in contrasts) <= 1
    assert Explanation([], None, contrasts[0]).sentences == ["No rule or situation clearly goes with losing."]


def test_what_goes_with_a_hard_opponent_does_not_go_with_losing(many_rules):
    outcomes, is_hard = [1, 1, 1, 1, -1] * 12 + [-1, -1, -1, -1, 1] * 12, np.repeat([0, 1], 60)
    assert not contrast_of(fights_of(many_rules, 0, outcomes, is_hard, 30 * is_hard), True).differences
    pooled = contrast_of(fights_of(many_rules, 0, outcomes, [0] * 120, 30 * is_hard), True)
    assert [each.text for each in pooled.differences] == ["level[self] > 1"]


def test_draws_or_the_start_stand_in_where_losses_are_few(many_rules):
    def contrast(outcomes):
        return contrast_of(fights_of(many_rules, 0, outcomes, [0] * 40, [30 * (o < 1) for o in outcomes]), True)

    assert contrast([1] * 31 + [-1] * 9) is None
    drawn = contrast([1] * 25 + [0] * 13 + [-1] * 2)
    assert (drawn.worse, drawn.worse_fights, drawn.better_fights) == ("draws", 13, 25)
    explanation = Explanation([], contrast([1, -1] * 20), None)
    assert explanation.sentences[0].startswith("At the start") and explanation.as_json()["contrast"]["team"] == "start"


def test_a_run_says_the_same_on_any_cores_and_when_it_is_resumed(cli, write, monkeypatch):
    monkeypatch.setattr("cunning.lab.train.report._weights_plot", lambda *_: b"")
    monkeypatch.setattr("cunning.lab.train.report._progress_plot", lambda *_: b"")
    write("team/own.brain", 'ALWAYS RunAway WITH 0.6\nALWAYS KickStrong WITH 0.5 AS "<b>kick"')
    write("team/team.toml", 'world = "brawl"\n[[member]]\nbrain = "own.brain"\ncount = 5')
    train = ("train", "team", "--against", "brawl/controller", "--against", "team", "--fights", 200)
    found = cli(*train, "--jobs", 1, "--out", "whole", "--json")
    assert found["summary"][0].startswith("Ranking '<b>kick' (own.brain:2) above 'ALWAYS RunAway[self]' (own.brain:1)")
    assert [(each["verdict"], each["fights"]) for each in found["changes"]] == [("better", 50)]

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("cunning.lab.train.worth.gain_of", interrupt)
        cli(*train, "--jobs", 3, "--out", "broken", status=130)
    printed, page = cli("train", "--resume", "--out", "broken").stdout, Path("broken/report.html").read_text()
    assert read_run_summary(Path("broken")).sentences == found["summary"]
    assert all(printed.index(own) < printed.index("moved most") for own in found["summary"])
    assert page.index(escape(found["summary"][0])) < page.index("<table") and "<b>kick" not in page


def test_an_evolution_says_what_goes_with_losing(cli, monkeypatch):
    monkeypatch.setattr("cunning.lab.evolve.report._curve", lambda *_: b"")
    sizes = ("--generations", 1, "--population", 4, "--fights-each", 4, "--judge-fights", 200, "--jobs", 1)
    found = cli("evolve", "brawl/controller", "--against", "brawl/controller", *sizes, "--out", "run", "--json")
    assert found["contrast"]["differences"] and "osing goes with" in found["summary"][0]
    assert escape(found["summary"][0]) in Path("run/report.html").read_text()
