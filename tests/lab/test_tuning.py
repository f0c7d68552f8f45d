"""Named numbers and evidence under each way to learn, in a game whose best values are known."""

import logging
import re
import runpy
from pathlib import Path

import pytest

import cunning
from cunning import CunningError
from cunning.agent.bundle import bundle
from cunning.agent.learning.exported_state import parameter_ids
from cunning.agent.team import team_of_one
from cunning.base.errors import Problems
from cunning.inspector.training.summary import read_run_summary
from cunning.worlds.catalog import find_team

BEST_SLACK, BEST_GREED = 60, 0.6
GAME = """import random

def fight(a, b, seed):
    chance, score = random.Random(seed), 0
    for turn in range(10):
        offset, loot = (turn + chance.random()) * chance.choice((-10, 10)), chance.random()
        best = "left" if offset > 60 else "right" if offset < -60 else "grab" if loot > 1 / 3 else "wait"
        right = a[0].decide({"self": {"offset": offset, "loot": loot}}).action == best
        a[0].reward(right - 0.5)
        score += right
    return {"score": score}
"""
KEEPER = """contribution 1
number slack 25 WITHIN -20..100     # either way
number keen 0.95 WITHIN 0.9..1
number calm 0.4
sense loot 0..1
  rich rising 0 1

IF offset > slack  THEN left WITH keen
IF offset < -slack THEN right WITH keen
ALWAYS wait WITH calm
ALWAYS grab WITH 0.2 LOCKED
IF loot IS rich THEN prefer grab WITH 0.25 WITHIN 0..0.7 AS greed
"""
NEVER_AVOIDED = "IF loot > 3 THEN avoid wait WITH 0.5\nIF loot > 3 THEN hide\nALWAYS avoid hide\n"
IN_GAME = ("--world", "game.py:fight", "--judge-fights", 20, "--jobs", 1, "--out", "run")


@pytest.fixture
def keeper(write):
    write("game.py", GAME)
    return write("keeper.brain", KEEPER)


def assert_tuned(text):
    """Only the three values differ, so the mirrored rules still share their numbers."""
    pattern = re.escape(KEEPER)
    for value in ("slack 25", "keen 0.95", "WITH 0.25"):
        pattern = pattern.replace(re.escape(value), value.split()[0] + r" ([\d.]+)")
    slack, keen, greed = map(float, re.fullmatch(pattern, text).groups())
    assert slack == pytest.approx(BEST_SLACK, abs=12) and greed == pytest.approx(BEST_GREED, abs=0.15)
    assert 0.9 <= keen <= 1


@pytest.mark.usefixtures("without_workers")
def test_train_tunes_numbers_and_evidence_and_reports_them(keeper, cli):
    found = cli("train", keeper, "--fights", 640, *IN_GAME, "--json")
    assert_tuned(Path("run/keeper.brain").read_text())
    shares = {rule["rule"]: rule["share"] for rule in found["rules"]}
    assert shares["greed"] is None and shares["number slack"] is None and shares["number keen"] > 0.3
    assert re.search(r"<td>25</td><td>[\d.]+</td><td></td>.*?number slack", Path("run/report.html").read_text())
    (slack,) = (rule for rule in read_run_summary(Path("run")).rules if rule.text == "number slack")
    assert slack.weights[0] == 45 / 120 and slack.change.startswith("25 → ")


@pytest.mark.usefixtures("without_workers")
def test_evolve_tunes_them_and_discovery_leaves_the_evidence(keeper, cli, monkeypatch):
    monkeypatch.setattr("cunning.lab.evolve.report.evolved_report", lambda _: {})  # slow to draw
    sizes = "--generations", 8, "--population", 10, "--fights-each", 2
    cli("evolve", keeper, *sizes, "--only", "weights,numbers", *IN_GAME)
    assert_tuned(Path("run/keeper.brain").read_text())
    keeper.write_text(Path("run/keeper.brain").read_text() + "IF loot > 2 THEN grab WITH 0.1\n" + NEVER_AVOIDED)
    sizes = "--generations", 1, "--population", 4, "--fights-each", 1
    found = cli("evolve", keeper, *sizes, "--only", "order", "--discover", *IN_GAME, "--out", "pruned", "--json")
    assert found["changes"] == ["keeper.brain: removed IF loot[self] > 2 THEN grab[self]"]


def test_a_match_counts_steps_and_computed_arguments_by_name_and_probes_find_no_fault(game, write, cli):
    world = game(
        """
        for _ in range(4):
            a[0].decide({"self": {"x": 0, "y": 0}, "orc": [{"x": chance.random(), "y": 1}]})
        return {"score": chance.random()}
        """
    )
    write(
        "a.brain",
        "define gap[orc] = distance(self, orc)\ndefine unused = count[orcs]\n"
        "memory turns 0\nALWAYS SET turns = turns + 1\n"
        "IF turns < 2 THEN raid[orc]\nsequence raid\n  run(far = gap[target]) FOR 3\n  hit\n",
    )
    found = cli("match", "a.brain", *world, "--fights", 2, "--jobs", 1, "--json")
    assert (found["actions"], found["warnings"]) == ({"run": 6, "hit": 2}, [])


def test_an_agent_tunes_them_in_play_and_keeps_them(keeper, cli):
    agent, fight = cunning.load(keeper).agent(learn="outcomes"), runpy.run_path("game.py")["fight"]
    for seed in range(300):
        agent.finish(fight([agent], [], seed))
    agent.save("save.json")
    assert "number slack" in cli("learned", keeper, "save.json", "--out", "taught").stdout
    assert_tuned(Path("taught/keeper.brain").read_text())
    keeper.write_text("ALWAYS hide WITH 0.1\n" + KEEPER.replace("-20..100", "-20..30"))
    edited = cunning.load(keeper).agent()
    assert edited.load("save.json")
    assert edited.weights == agent.weights | {"ALWAYS hide[self]": 0.1, "number slack": 30}


def test_a_number_outlasts_a_reload(keeper):
    brain = cunning.load(keeper)
    agent = brain.agent()
    agent.restore(agent.state() | {"rules": [{"rule": "number slack", "weight": -7.5}]})
    keeper.write_text("number first 1 WITHIN 0..2\n" + KEEPER)
    brain.reload()
    assert (agent.weights["number first"], agent.weights["number slack"]) == (1, -7.5)
    assert agent.decide({"self": {"offset": 0, "loot": 0}}).action == "left"
    with pytest.raises(CunningError, match=r"a rule's weight must lie in 0\.\.1"):
        agent.restore(agent.state() | {"rules": [{"rule": "greed", "weight": -7.5}]})


def test_an_exported_state_holds_negative_numbers(keeper):
    *_, greed, slack, keen = parameter_ids(team_of_one(keeper, Problems()).parameters)
    agent = cunning.load(keeper).agent()
    agent.restore([1, 18, 0, 0, 0, 0.5, 1, 0, 0.5, greed, -1, 0, slack, -1, 0, keen, 0.9, -1])
    assert [agent.weights[name] for name in ("greed", "number slack", "number keen")] == [0.25, -1, 0.95]


def test_rewards_move_only_the_weights_that_choose_and_say_so_once(keeper, caplog):
    brain, fight = cunning.load(keeper), runpy.run_path("game.py")["fight"]
    with caplog.at_level(logging.WARNING):
        agent, _ = (brain.agent(learn="rewards") for _ in range(2))
    before = agent.weights
    agent.finish(fight([agent], [], 0))
    assert [name for name, value in agent.weights.items() if value != before[name]] == ["number keen"]
    assert caplog.text.count("'greed' and 1 more stay as they are") == 1


def test_rewards_reach_the_right_rule_of_a_brain_that_follows_one_with_when_lines(write, cli, monkeypatch):
    monkeypatch.setattr("cunning.lab.train.report.report_files", lambda _: {})  # slow to draw
    first = "number n 1 WITHIN 0..2\nmemory m 0\nALWAYS SET m = n\nWHEN m > 1 SET m = 0\nALWAYS wait LOCKED\n"
    second = (
        "number w 0.5 WITHIN 0..1\nALWAYS Attack[enemy] WITH w\nIF health < 0 THEN Attack[enemy] WITH 0.3\n"
        "behavior Attack\n  ScatterShot\nreward Attack: 0.9\n"
    )
    write("team/first.brain", first.replace("wait", "ScatterShot[enemy]"))
    write("team/second.brain", second)
    members = (f'[[member]]\nclass = "hunter"\nbrain = "{name}.brain"\n' for name in ("first", "second"))
    write("team/team.toml", 'world = "arena"\n' + "".join(members))
    options = "--method", "rewards", "--fights", 1, "--judge-fights", 1, "--json"
    found = cli("train", "team", "--against", "arena/dummy", *options)
    assert [rule["rule"] for rule in found["rules"] if rule["after"] != rule["before"]] == ["number w"]
    assert any("'number n' stays as it is" in warning["message"] for warning in found["warnings"])


@pytest.mark.parametrize(
    ("line", "value", "learned"),
    [
        ("number n 0.002 WITHIN 0.001..0.003", 0.00123456, "number n 0.001235 WITHIN 0.001..0.003"),
        ("number n = +500 WITHIN 0..9000", 1234.56, "number n = 1235 WITHIN 0..9000"),
        ("number n -2 WITHIN -3..3", -1e-9, "number n 0 WITHIN -3..3"),
        ("number n-2 WITHIN -3..3", 9, "number n 3 WITHIN -3..3"),
        ("ALWAYS go WITH.5", 0.7, "ALWAYS go WITH 0.7"),
    ],
)
def test_a_value_is_written_with_the_digits_that_its_range_needs(write, line, value, learned):
    (problems := Problems()), write("a.brain", line)
    assert bundle(team_of_one(Path("a.brain"), problems), [value])["a.brain"].decode() == learned
    assert not problems.errors


@pytest.mark.parametrize("locked", ["ab", "ba"])
def test_a_number_that_a_locked_member_includes_stays(write, locked):
    write("team/shared.brain", "number n 2 WITHIN 1..3\n")
    for name in "ab":
        write(f"team/{name}.brain", 'include "shared.brain"\nIF x > n THEN go\n')
    members = (f'[[member]]\nbrain = "{name}.brain"\nlocked = {str(name == "a").lower()}\n' for name in locked)
    write("team/team.toml", "".join(members))
    team = find_team("team", Problems())
    files = bundle(team, [0.5] * len(team.parameters))
    assert [name for name, text in files.items() if text != Path("team", name).read_bytes()] == ["b.brain"]
