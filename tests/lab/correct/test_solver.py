"""The smallest change, against brute force on random brains; and the reasons why there is none."""

import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from twins.random_brains import random_brain, random_timeline

from cunning.agent.case_files import case_text
from cunning.agent.team import team_of_one
from cunning.base.errors import CunningError, Problems
from cunning.lab.correct.capture import case_from
from cunning.lab.correct.correction import correct
from cunning.lab.correct.options import options_of
from cunning.lab.correct.program import distance
from cunning.lab.correct.solver import Solver
from cunning.lab.correct.team_cases import BrainCase, TeamCases


def cases_of(text, *cases):
    Path("test.brain").write_text(text)
    team = team_of_one(Path("test.brain"), problems := Problems())
    problems.raise_errors()
    return TeamCases(team, [BrainCase(case_from(case_text(case)), 0) for case in cases])


def close_brain(chance):
    """Its scores lie within a few thousandths, and three values may move a little, so that all can be tried."""

    def weight(middle, is_free):
        value = round(middle + chance.choice([-0.002, -0.001, 0, 0, 0.0004, 0.001]), 4)
        return f"WITH {value} " + (f"WITHIN {middle - 0.003:.3f}..{middle + 0.003:.3f}" if is_free else "LOCKED")

    lines = ["sense hp\n  high rising 0 100\n  low falling 0 100", "behavior fight\n  stun IF hp[target] > 50\n  hit"]
    lines += ["sequence lurk\n  hide FOR 5", chance.choice(["", "", "commitment 0.001", "variety 0.002"])]
    lines += [chance.choice(["", "OTHERWISE wait"])]
    lines += [f"IF hp IS {term} THEN heal WITH 0.499 LOCKED" for term in ("high", "low")]
    kinds = [("prefer ", 0.003), ("avoid ", 0.003), ("avoid ", 0.55)]
    for number in range(6):
        verb, middle = ("", 0.5) if number == 0 or chance.random() < 0.6 else chance.choice(kinds)
        subject, action = chance.choice([("hp", "run"), ("hp", "lurk"), *[("hp[enemy]", "fight[enemy]")] * 2])
        urgent = " URGENT" if not verb and chance.random() < 0.5 else ""
        rule = f"IF {subject} IS {chance.choice(['high', 'low'])} THEN {verb}{action} {weight(middle, number % 2)}"
        lines.append(rule + urgent)
    lines += [f"IF hp > 99 THEN {action} WITH 1 LOCKED" for action in ("run", "lurk", "fight[enemy]")]
    return "\n".join(lines)


def close_scene(chance):
    def thing():
        return {"hp": chance.choice([49.9, 50, 50, 50.1, 50.2])}

    doing = {"behavior": "fight", "target": "enemy[1]", "since": 0}
    if chance.random() < 0.2:
        doing = {"behavior": "lurk", "since": 0, "sequence": {"step": 1, "since": 0}}
    return {"state": {"now": 1, "doing": doing}, "scene": {"self": thing(), "enemy": [thing(), thing()]}}


def problem(chance, cases, scenes):
    """A wish for another choice in the first scene, and cases that hold in the others."""

    def case(said):
        return BrainCase(case_from(case_text(said)), 0)

    def told(decision):
        return {key: decision._summary()[key] or False for key in ("action", "target")}

    first, *others = (cases.result(case({"forbid": {"action": "hit"}} | scene)).decision for scene in scenes)
    wished = chance.choice([o.decision for o in options_of(first)[:-1] if told(o.decision) != told(first)] or [first])
    wish = {"expect": told(wished)} if chance.random() < 0.7 else {"forbid": {"action": first.action or False}}
    held = [
        {"expect": {"action": told(each)["action"]}} | scene for each, scene in zip(others, scenes[1:], strict=True)
    ]
    return list(map(case, [wish | scenes[0], *held]))


def test_the_change_is_the_smallest_of_all(capfd):
    outcomes = Counter()
    for seed in range(35):
        chance = random.Random(seed)
        cases = cases_of(close_brain(chance))
        required = problem(chance, cases, [close_scene(chance) for _ in range(chance.choice([1, 1, 3]))])
        parameters, start = cases.team.parameters, cases.written
        values = [{p.value, *np.arange(p.bounds[0], p.bounds[1] + 1e-6, 0.001).round(3)} for p in parameters]
        values = [own if p.bounds[0] < p.bounds[1] else {p.value} for p, own in zip(parameters, values, strict=True)]
        grid = np.array(list(product(*values)))
        nearest = grid[np.argsort((np.abs(grid - start) / [p.scale for p in parameters]).sum(axis=1))]
        best = next((each for each in nearest if all(cases.holds(case, each) for case in required)), None)
        found = Solver(cases).smallest(required, start)
        assert (found is None) == (best is None), seed
        if found is not None:
            assert found.tolist() in grid.tolist() and not cases.broken(found, required), seed
            assert distance(parameters, start, found) == pytest.approx(distance(parameters, start, best)), seed
        outcomes["none" if found is None else min((found != start).sum(), 2)] += 1
    assert outcomes["none"] and outcomes[1] and outcomes[2]
    assert capfd.readouterr().out == ""  # the solver is a C++ library, and --json must stay JSON


def test_each_option_scores_as_the_evaluator_does():
    """On brains with every construct of the language, under random weights."""
    for seed in range(8):
        chance, cases = random.Random(seed), cases_of(random_brain(seed))
        numbers = Solver(cases).numbers_for([BrainCase(None, 0)])
        for _, scene in random_timeline(seed, 4):
            options = options_of(cases.decider(0).decide(scene))
            for _ in range(5):
                weights = np.array(
                    [
                        p.value if at in numbers else chance.uniform(*p.bounds)
                        for at, p in enumerate(cases.team.parameters)
                    ]
                )
                standing = [each for each in options if not each.evidence or each.score.at(weights) > 0]
                winner = max(standing, key=lambda each: (round(each.priority.at(weights), 9), -each.rule, -each.row))
                real = cases.decider(0, weights).decide(scene)
                assert (real._rule, real._row, real.action) == (winner.rule, winner.row, winner.decision.action), seed
                assert real.arguments == pytest.approx(winner.decision.arguments), seed


SCENE = {"self": {"hp": 40}, "enemy": [{"id": "rat", "gap": 2}, {"id": "orc", "gap": 6}]}
SENSES = "sense hp 0..100\n  low falling 0 80\nsense gap\n  near falling 0 10\n"
HIT = "IF gap[enemy] IS near THEN hit[enemy]"


def corrected(text, expect, *others, scene=SCENE, **more):
    cases = cases_of(SENSES + text, *others)
    goal = BrainCase(case_from(case_text({"expect": expect, "scene": scene} | more)), 0)
    found = correct(Solver(cases), goal)
    for written in found.texts.values():
        assert not cases_of(written).broken(among=[goal, *found.kept])
    return found


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        # 0.8 * (0.1 + 0.9 * w) must fall below 0.5 * (0.1 + 0.9 * 0.5), and lowering it is the shorter way.
        (f"{HIT} WITH 0.5\nIF hp IS low THEN run WITH 0.5", [f"{HIT} WITH 0.27"]),
        (f"{HIT}\nIF hp IS low THEN run WITH 1 LOCKED", [f"{HIT} WITH 0.583"]),
        (f"{HIT} WITH 0.5 LOCKED\nIF hp IS low THEN run WITH 0.5", ["IF hp IS low THEN run WITH 0.867"]),
        (
            f"{HIT} WITH 0.5 WITHIN 0.4..1\nIF hp IS low THEN run WITH 0.5",
            [f"{HIT} WITH 0.4 WITHIN 0.4..1", "IF hp IS low THEN run WITH 0.707"],
        ),
        (
            f"number w 0.5 WITHIN 0..1\n{HIT} WITH w\nIF hp IS low THEN run WITH 0.5 LOCKED",
            ["number w 0.27 WITHIN 0..1"],
        ),
        (f"number panic 30 WITHIN 0..100\n{HIT} WITH 0.5\nIF hp < panic THEN run", ["number panic 40.1 WITHIN 0..100"]),
        (
            f"number panic 30 WITHIN 0..100\n{HIT} WITH 0.5 LOCKED\nIF hp < panic THEN run WITH 0.1",
            ["number panic 40.1 WITHIN 0..100", "IF hp < panic THEN run WITH 0.378"],
        ),
        (
            f"number a 30 WITHIN 0..100\nnumber b 60 WITHIN 0..100\n{HIT} WITH 0.5\nIF hp < a AND hp > b THEN run",
            ["number a 40.1 WITHIN 0..100", "number b 39.9 WITHIN 0..100"],
        ),
        (
            f"{HIT} WITH 0 LOCKED\nALWAYS avoid hit[enemy] WITH 0.01\nOTHERWISE run",
            ["ALWAYS avoid hit[enemy] WITH 0.08"],
        ),
    ],
)
def test_the_lines_that_change(text, lines):
    assert [line.after for line in corrected(text, {"action": "run"}).lines] == lines


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (HIT, "No rule leads to run"),
        (f"{HIT}\nIF hp < 30 THEN run", "Its condition is 0: “hp[self] < 30” is false"),
        (f"{HIT}\nALWAYS flee\nbehavior flee\n  run IF hp < 30", "run is blocked"),
        (f"{HIT}\nALWAYS flee\nbehavior flee\n  hide\n  run", "comes to hide first"),
        (f"{HIT} WITH 1 LOCKED\nALWAYS run WITH 0.1 LOCKED", "would have to be 0.778, but is locked"),
        (f"{HIT}\nOTHERWISE run", "It is the fallback"),
        ("state: hp\nchoose: hide, run\nreward: outcome\nIF hp > 0 THEN hide", "Q-table"),
    ],
)
def test_why_no_change_can(text, told):
    reason = corrected(text, {"action": "run"}).reason
    assert told in " ".join([reason.sentence, *(why for _, why in reason.details)])


def test_one_rule_cannot_prefer_a_target_that_it_matches_less():
    assert "ranks rat first" in corrected(HIT, {"action": "hit", "target": "orc"}).reason.details[0][1]


@pytest.mark.parametrize(("urgent", "can"), [("", False), (" URGENT", True)])
def test_only_an_urgent_rule_breaks_off_a_sequence(urgent, can):
    text = f"ALWAYS lurk WITH 0.5{urgent}\nALWAYS run WITH 0.1{urgent}\nsequence lurk\n  hide FOR 5"
    state = {"now": 1, "doing": {"behavior": "lurk", "since": 0, "sequence": {"step": 1, "since": 0}}}
    found = corrected(text, {"action": "run"}, state=state)
    assert bool(found.changes) == can and (can or "lurk is running" in found.reason.sentence)


def test_the_cases_so_far_shape_the_change_or_stand_in_its_way():
    def case(name, hp, action):
        return {"name": name, "expect": {"action": action}, "scene": SCENE | {"self": {"hp": hp}}}

    text = f"{HIT} WITH 0.5\nIF hp IS low THEN run WITH 0.5\nIF hp > 90 THEN rest WITH 0.3 LOCKED"
    (line,) = (each for each in corrected(text, {"action": "run"}, case("fit", 95, "hit")).lines if "hit" in each.after)
    assert line.after.endswith("0.403")
    others = case("fit", 95, "hit"), case("brave", 35, "hit"), case("fails anyway", 50, "rest")
    assert [each.name for each in corrected(text, {"action": "run"}, *others).reason.cases] == ["brave"]


def test_a_timeline_is_kept_too():
    moments = [{"scene": {"self": {"hp": 95}, "enemy": SCENE["enemy"]}}, {"expect": {"action": "hit"}}]
    text = f"{HIT} WITH 0.5\nIF hp IS low THEN run WITH 0.5\nIF hp > 90 THEN rest WITH 0.3 LOCKED"
    assert len(corrected(text, {"action": "run"}, {"timeline": moments}).lines) == 2


def test_a_scene_that_lacks_a_sense_says_so():
    with pytest.raises(CunningError, match="'mana' of self is missing"):
        corrected("IF mana > 0 THEN run", {"action": "run"})
