"""Evolution changes and removes only what the fights speak against, in games that are played in this process."""

import random
from pathlib import Path

import numpy as np
import pytest

from cunning.agent.brain import Brain
from cunning.agent.team import team_of_one
from cunning.base.errors import Problems
from cunning.lab.evolve.comparison import p_value
from cunning.lab.evolve.discovery import Discovery
from cunning.lab.evolve.evaluate import Evaluator, Opponent, signals_of
from cunning.lab.evolve.opposition import Opposition
from cunning.lab.evolve.pruning import dead_rules
from cunning.lab.evolve.revision import revised
from cunning.lab.evolve.structure import Referee
from cunning.worlds.contract import Result

SQUAD = "IF foes > 8 THEN retreat WITH 0.9\nALWAYS attack WITH 0.5\n"


class Battle:
    """A world and its matchup. The odds are by the number of foes, which is the opponent's name, and the action."""

    fights_per_task = 100

    def __init__(self, odds, team=None, opponent=None):
        self._odds = odds
        if team:
            foes = int(Path(opponent.name).stem)
            action = Brain(team.brains[0], team=team).agent().decide({"self": {"foes": foes}}).action
            self._chance = odds[foes, action]

    def check(self, team, problems):
        problems.raise_errors()

    def rematch(self, team, opponent):
        return Battle(self._odds, team, opponent)

    def play(self, seeding, trial):
        return Result(1 if random.Random(seeding.seed + self._chance).random() < self._chance else -1, 0, {}, [], {})


@pytest.fixture
def team(write):
    return lambda text, name="a.brain": team_of_one(write(name, text), Problems())


@pytest.fixture
def removes_retreat(team):
    def removes_retreat(odds, seed=0):
        squad, battle = team(SQUAD), Battle(odds)
        opponents = [Opponent(team("ALWAYS wait", f"{foes}.brain")) for foes in dict.fromkeys(foes for foes, _ in odds)]
        evaluator = Evaluator(battle, None, seed, 1)
        referee = Referee(evaluator, Opposition(evaluator, opponents, []), [battle])
        removal = Discovery(squad, lambda *_: None, 0).without(squad.all_rules[:1])
        return bool(referee.discovery("race", squad, lambda _: [removal], lambda own: own, 400, 100.0, 1)[0])

    return removes_retreat


def test_a_written_rule_goes_only_if_it_does_harm_and_no_opponent_needs_it(removes_retreat):
    harmful = {(9, "retreat"): 0.1, (9, "attack"): 0.9}
    assert removes_retreat(harmful)
    assert not removes_retreat({(6, "attack"): 0.7})
    assert not removes_retreat(harmful | {(12, "retreat"): 0.8, (12, "attack"): 0.5})
    assert sum(removes_retreat({(9, "retreat"): 0.5, (9, "attack"): 0.5001}, seed) for seed in range(20)) <= 2


def test_the_randomisation_test_is_the_sign_test_for_wins_and_losses():
    assert p_value(np.array([2.0] * 4 + [0.0] * 96)) == pytest.approx(1 / 16, abs=0.005)
    assert p_value(np.array([2.0] * 8 + [-2.0] * 2)) == pytest.approx(56 / 1024, abs=0.005)


def test_a_margin_ranks_fights_of_one_outcome_and_pays_nothing_for_a_draw():
    fights = [(-1, -9), (-1, -1), (0, -5), (0, 0), (0, 9), (1, 1), (1, 5)]
    signals = signals_of([Result(outcome, 1.0, {"Margin": margin}, [], {}) for outcome, margin in fights])
    assert signals == sorted(signals) and signals[3] == signals[4] < 0 and len(set(signals)) == 6


def test_a_rule_is_dead_only_if_the_text_as_written_proves_it(team):
    text = "sense foes 0..12\nIF foes > 12 THEN hide\nIF foes > 8 THEN attack WITH 0.6\nALWAYS attack WITH 0.5\n"
    written = team(text + "IF foes > 3 THEN attack WITH 0.2\nIF foes > 11 THEN retreat WITH 0.1\n")
    evolved = revised(written, {"a.brain": written.brains[0].path.read_text().replace("0.6", "0.4")})
    assert [rule.place.line for rule in dead_rules(written, evolved)] == [2, 5]


def test_discovery_proposes_evidence_and_may_take_back_only_its_own(team):
    written = team(SQUAD + "IF foes < 2 THEN prefer attack\nIF foes > 11 THEN hide\n")
    added = [change for change in Discovery(written, lambda *_: None, 0).changes(90) if " added " in change.what]
    assert any("THEN prefer" in change.what for change in added)
    grown = revised(written, next(change for change in added if "THEN avoid retreat" in change.what).texts)
    changes = Discovery(grown, lambda *_: None, 0, written).changes(200)
    removed = {
        change.what.split(" THEN ")[-1].split()[0]: change.cuts_written
        for change in changes
        if "removed" in change.what
    }
    assert removed == {"hide[self]": True, "avoid": False}


GAME = """import random
def fight(a, b, seed, size=6):
    chance, score = random.Random(seed), 0
    for _ in range(4):
        foes, health = chance.randint(1, size), chance.randint(1, 100)
        action = a[0].decide({"self": {"foes": foes, "health": health}}).action
        score += action == ("run" if foes > 9 else "heal" if health < 60 else "attack")
    return {"score": score + chance.random()}
"""
FOR_TWELVE = """number panic 0.5 WITHIN 0..1
number keen 0.8 WITHIN 0.6..1
define swarmed = foes > 9.5
sense foes 0..12
  many rising 9 10
IF foes IS many AND health > 0.5 THEN retreat WITH 0.9
IF swarmed AND health > panic THEN retreat WITH keen
IF foes > 10.5 THEN avoid attack WITH 0.3
behavior retreat
  run IF health > 0.25
  heal IF health < 99.5
  attack
"""


@pytest.mark.usefixtures("without_workers")
def test_a_retreat_that_six_a_side_never_needs_comes_out_as_written(cli, write, monkeypatch):
    monkeypatch.setattr("cunning.lab.evolve.report.evolved_report", lambda _: {})  # slow to draw
    write("game.py", GAME)
    write("a.brain", FOR_TWELVE + "IF health < 40 THEN heal WITH keen\nALWAYS attack WITH 0.3\n")
    run = "--world", "game.py", "--fights", 900, "--judge-fights", 60, "--jobs", 1, "--out", "run", "--json"
    assert cli("evolve", "a.brain", "--discover", "--tuning-fights", 0, *run)["verdict"] == "better"
    evolved = Path("run/a.brain").read_text().splitlines()
    assert [line for line in FOR_TWELVE.splitlines() if line not in evolved and "number keen" not in line] == []
