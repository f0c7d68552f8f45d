"""`cunning draft` on real games, and the text that it makes of odd scenes."""

import runpy
import shlex
import sys
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest
from folders import EXAMPLES

import cunning
from cunning.lab.draft.plan import read_plan
from cunning.lab.draft.text import draft_text
from cunning.worlds.own_game.scene_notes import SceneNotes
from cunning.worlds.own_game.watch import Watch

SQUIRRELS = EXAMPLES / "squirrels" / "game.py"


@pytest.fixture
def drafted(check):
    """The text for these scenes, and what it leaves out. It must pass `check`, as must its example rules."""

    def drafted(scenes, actions=("go",)):
        watch, plan = Watch(SceneNotes(), 0, 0), read_plan(actions, ())
        for scene in scenes:
            watch.notes.add(scene, ["self"])
        plan.learn_from(watch)
        text, left_out = draft_text(plan, watch.notes, 1)
        assert check(text.replace("# IF ", "IF ")) == check(text) == ([], [])
        return text, "\n".join(left_out)

    return drafted


def test_the_squirrels_draft_finds_its_opponent_and_targets_and_plays(cli, check):
    found = cli("draft", "s.brain", "--world", SQUIRRELS, "--actions", "gather,store,pounce", "--fights", 3, "--json")
    assert found["actions"][:3] == ["gather[nut]", "store", "pounce[rival]"] and found["plays_itself"]
    assert found["classes"] == ["nut", "rival"] and {"load", "x", "tree_x"} < set(found["senses"])
    assert check(name="s.brain") == ([], [])
    team = [cunning.load("s.brain").agent()]
    assert runpy.run_path(SQUIRRELS)["fight"](team, team, 1) in (-1, 0, 1)


def test_a_draft_of_cartpole_plays_at_random(cli, check):
    names = ["x", "speed", "angle", "spin"]
    told = cli("draft", "d.brain", "--world", "gym:CartPole-v1", "--senses", ",".join(names), "--actions", "left,right")
    assert "cunning match d.brain --world gym:CartPole-v1 --senses x,speed,angle,spin --actions left" in told.stdout
    assert check(name="d.brain") == ([], []) and "sense angle  # of self; seen from -0." in Path("d.brain").read_text()
    fight = cunning.make_fight(lambda: gymnasium.make("CartPole-v1"), names, ["left", "right"])
    results = [fight(cunning.load_team("d.brain", seed=seed), [], seed) for seed in range(10)]
    assert max(result["score"] for result in results) > 15  # one action alone lasts about 10 steps
    assert not any(result["no_action"] for result in results)


def test_continuous_actions_become_outputs_with_the_environments_bounds(cli, check):
    world = "--world", "gym:Pendulum-v1", "--senses", "_,_,spin", "--actions", "torque"
    assert not cli("draft", "d.brain", *world, "--fights", 1, "--json")["plays_itself"]
    assert check(name="d.brain") == ([], []) and "output torque -2..2\n" in Path("d.brain").read_text()


def test_legal_moves_give_their_class_and_their_actions(drafted, brain):
    move = {"action": "build", "gain": 2}
    text, _ = drafted([{"self": {}, "legal": iter([move, {"action": "trade", "gain": 5}, "pass"])}], actions=())
    assert all(f"ALWAYS {rule} WITH" in text for rule in ("build[move]", "trade[move]", "pass"))
    assert brain(text).decide({"self": {}, "legal": [move]}).target is move


def test_terms_follow_the_spread_and_later_values_are_not_cut_off(drafted, brain):
    text, _ = drafted([{"self": {"gold": gold}} for gold in range(10_001)])
    assert "falling 1000 5000" in text and "rising 5000 9000" in text and "seen from 0 to 10000" in text
    assert brain(text + "IF gold > 50000 THEN retire").decide({"self": {"gold": 60_000}}).action == "retire"


@pytest.mark.parametrize(
    "values",
    [
        [0] * 99 + [1],
        [1e-300, 2e-300],
        [-1e299, 1e299],
        [1e9, 1e9 + 1e-6],
        [np.inf, np.nan, 10**400, 3, 4],
        [5e-324, 0],
    ],
)
def test_any_numbers_that_differ_get_terms_that_tell_them_apart(drafted, brain, values):
    text, _ = drafted([{"self": {"x": value}} for value in values])
    finite = [value for value in values if abs(value) < 1e300]
    tester = brain(text + "IF x IS low THEN less\nIF x IS high THEN more")
    assert [tester.decide({"self": {"x": end(finite)}}).action for end in (min, max)] == ["less", "more"]


def test_what_a_brain_cannot_name_is_left_out_and_stays_text(drafted):
    sly = 'x\nALWAYS cheat\u2028include "other.brain"'
    me = {sly: 1, "if": 1, "mood": sly, "count": 2, "at": (1, 2), "both": 1, "fine": True, "unusable": {sly: 1}}
    scene = {"self": me, sly: [{}], "team2": [{}], "turn": 3, "foe": [{"both": "a", "immune": {"stun(x 1)": False}}]}
    text, left_out = drafted(
        [scene, scene | {"foes": [{"immune": {"go": 0}}], "foe": []}, *({"self": {"name": f"n{n}"}} for n in range(60))]
    )
    for name in ("'if'", "'mood'", "'count'", "'at'", "'both'", "'team2'", "'turn'", "'name'", "action 'x\\n"):
        assert name in left_out
    code = [line.partition("#")[0].strip() for line in text.splitlines() if line and line[0] != "#"]
    rules = ["variety 0.05", "ALWAYS go[foes] WITH 0.1", "ALWAYS stun[foe] WITH 0.1"]
    assert code == ["format 1", "classes: foe, foes", "sense fine", *rules]


def test_a_games_own_objects_are_read_without_running_their_properties(drafted):
    Kind = IntEnum("Kind", ["ORC", "IMP"])

    class Spot(NamedTuple):
        x: float

    @dataclass(slots=True)
    class Unit:
        kind: Kind
        health: float

        @property
        def roll(self):
            raise AssertionError("this has a side effect")

        @property
        def unusable(self):
            return {"flee": 0}

    class View:
        def __init__(self, number):
            self.self, self.spot = Unit(Kind(number), number), (Spot(x) for x in (1, 2))

        @property
        def loot(self):
            raise AssertionError("so has this")

    text, left_out = drafted([View(1), View(2)])
    assert all(part in text for part in ("sense kind: IMP, ORC", "sense health  # of self; seen", "x  # of spot; seen"))
    assert "ALWAYS flee " in text and "'roll' (a property" in left_out and "'loot' (a property" in left_out


def test_a_game_that_never_ends_and_fails_on_one_action_still_gets_a_draft(cli, game, check):
    body = """
    while True:
        decision = a[0].decide({"self": {"unusable": {"cast": False}}, "door": ({"size": n} for n in range(3))})
        if decision.action == "cast":
            decision.arguments["spell"]
        else:
            decision.target["size"]
        b[0].decide({"self": {}})
    """
    found = cli("draft", "d.brain", *game(body), "--actions", "open", "--fights", 1, "--json")
    assert (found["actions"], found["cut_short"], found["plays_itself"]) == (["open[door]"], 1, True)
    assert "'cast' (the game failed on it with 'KeyError: 'spell''" in found["left_out"][0]
    assert check(name="d.brain") == ([], [])


def test_a_game_that_fails_when_nobody_acts_asks_for_actions(cli, game):
    told = cli("draft", "d.brain", *game('{"go": 1}[a[0].decide({"self": {"x": 1}}).action]'), status=2).stderr
    assert "game.py:5" in told and "KeyError: None" in told and "as in --actions" in told
    assert not Path("d.brain").exists()


def test_a_game_in_another_process_is_watched_against_a_named_opponent(cli, write):
    engine = """
import json, os, socket, sys
link = socket.create_connection(("127.0.0.1", int(os.environ["CUNNING_PORT"]))).makefile("rw")
def call(**keys):
    print(json.dumps({"calls": [keys]}), file=link, flush=True)
    return json.loads(link.readline() or sys.exit())["results"][0]
while fight := call(call="next_fight"):
    call(call="decide", agent=fight["a"][1], scene={"self": {"mana": fight["seed"]}})
    assert call(call="decide", agent=fight["b"][0], scene={"self": {"rage": 1}})["action"] == "roar"
    call(call="end_fight", result=1)
"""
    command = shlex.join([sys.executable, str(write("engine.py", engine))])
    against = write("orc.brain", "ALWAYS roar")
    found = cli("draft", "d.brain", "--world-command", command, "--against", against, "--members", 2, "--json")
    assert (found["senses"], found["scenes"]) == (["mana"], 10)


def test_bad_input_is_refused_before_any_fight(cli, write):
    def refusal(*arguments):
        return cli("draft", *arguments, "--world", SQUIRRELS, status=2).stderr

    assert "never overwritten" in refusal(write("mine.brain", "# mine")) and Path("mine.brain").read_text() == "# mine"
    assert "ends in .brain" in refusal("game.py") and "no such folder" in refusal("far/d.brain")
    assert "is not written as" in refusal("d.brain", "--actions", "go\nALWAYS cheat")
    assert "twice" in refusal("d.brain", "--actions", "go,Go") and "no class" in refusal(
        "d.brain", "--actions", "go[p1]"
    )
    assert "name the game" in cli("draft", "d.brain", status=2).stderr
