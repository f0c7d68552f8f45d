"""Inputs that trip other rule engines, and the worked examples."""

import json
import math

import pytest

import cunning

FIXTURE = """
sense hp 0..100
  low trapezoid 0 0 20 60
  high trapezoid 60 80 100 100
sense ammo
  full rising 0 10
sense dist
  near falling 0 10
"""
ME = {"hp": 50, "ammo": 8, "dist": 4}


@pytest.fixture
def match_of(brain):
    def match_of(condition, **changes):
        ranking = brain(f"{FIXTURE}IF {condition} THEN act[self]").decide({"self": ME | changes}).as_json()["ranking"]
        return ranking[0]["match"] if ranking else 0

    return match_of


@pytest.mark.parametrize(
    ("condition", "match"),
    [
        ("NOT (hp IS low) AND ammo IS full", 0.75),
        ("ammo IS full AND NOT (hp IS low)", 0.75),
        ("hp IS low AND dist IS near OR ammo IS full", 0.8),
        ("ammo IS full OR dist IS near AND hp IS low", 0.8),
        ("((hp IS low))", 0.25),
        ("hp IS very low", 0.0625),
        ("hp IS somewhat low", 0.5),
        ("hp IS NOT very low", 0.9375),
        ("hp IS very NOT low", 0.5625),
        ("hp IS low OR dist[enemy] IS near", 0.25),
        ("dist[enemy] IS NOT near", 0),
        ("NO enemy (dist[enemy] IS near)", 1),
        ("count[enemy] == 0", 1),
        ("60 > hp AND hp > ammo", 1),
        ("hp IS " + "NOT " * 63 + "low", 0.75),
    ],
)
def test_matches(match_of, condition, match):
    assert match_of(condition) == match


@pytest.mark.parametrize(("hp", "match"), [(0, 1), (60, 0), (-5, 1)])
def test_the_edges_of_a_term(match_of, hp, match):
    assert match_of("hp IS low", hp=hp) == match


@pytest.mark.parametrize("order", [1, -1])
def test_two_rules_with_one_conclusion_are_both_ranked(brain, order):
    rules = ["IF hp IS low THEN act\n", "IF ammo IS full THEN act\n"][::order]
    ranking = brain(FIXTURE + "".join(rules)).decide({"self": ME}).as_json()["ranking"]
    assert [entry["match"] for entry in ranking] == [0.8, 0.25]


def test_a_gap_gives_no_action_and_a_warning(brain, check):
    text = FIXTURE + "IF hp IS low THEN flee\nIF hp IS high THEN fight"
    decision = brain(text).decide({"self": {"hp": 60}})
    assert (decision.action, decision.behavior, decision.target, decision.score) == (None, None, None, None)
    assert "no rule fired" in decision.explain()
    errors, (warning,) = check(text)
    assert not errors
    assert "gap in hp" in warning and "at 60" in warning


@pytest.mark.parametrize("rules", [("NOT high", "low"), ("low", "NOT high")])
def test_the_earlier_of_two_equal_rules_wins_whatever_the_rounding(brain, rules):
    senses = "sense hp\n low falling 0.1 70.3\n high rising 0.1 70.3\n"
    equal = brain(senses + "IF hp IS {} THEN first WITH 0.7\nIF hp IS {} THEN second WITH 0.7".format(*rules))
    assert set(equal.decide_batch({"self": {"hp": [n / 1000 for n in range(70_300)]}}).action) == {"first"}


@pytest.mark.parametrize("me", [{"hp": math.nan}, {}, {"hp": None}, {"hp": "50"}, {"hp": True}, {"hp": [1]}])
def test_a_bad_sense_is_an_error_that_names_it_and_the_object(brain, me):
    with pytest.raises(cunning.CunningError, match="'hp' of self"):
        brain(FIXTURE + "IF hp IS low THEN act").decide({"self": me})


@pytest.mark.parametrize("name", ["healer-free", "healer-stunned", "alone"])
def test_the_shared_examples_give_their_answers(cli, shared, name):
    folder = shared / "examples"
    found = cli("explain", folder / "guard.brain", folder / f"{name}.scene.json", "--json")
    answer = json.loads((folder / f"{name}.answer.json").read_text())
    found["ranking"] = [
        {key: entry[key] for key in ("line", "behavior", "target", "match", "score")} for entry in found["ranking"]
    ]
    assert {key: found[key] for key in answer} == answer


def test_the_thesis_worked_scores(brain):
    """Section 5.1.1: weight 0.5 at a match of 1, and weight 0.7 at 0.8."""
    worked = brain(FIXTURE + "IF hp > 0 THEN attack WITH 0.5\nIF ammo IS full THEN control WITH 0.7")
    ranking = worked.decide({"self": ME}).as_json()["ranking"]
    assert [(entry["behavior"], entry["score"]) for entry in ranking] == [("control", 0.584), ("attack", 0.55)]
