"""A scene's `legal` moves."""

import json
import logging
import random
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

import pytest

import cunning
from cunning.agent.recording.file import read_replay
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.serving.protocol import ProtocolSession
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Seeding
from cunning.worlds.own_game.world import Game

BUILD, TRADE = {"action": "build", "gain": 2, "id": "mill"}, {"action": "trade", "gain": 5}


def decide(brain, legal, **classes):
    decision = brain.decide({"self": {"me": 1}, "legal": legal, **classes})
    return decision.action, decision.target


def test_a_list_of_names_bars_every_other_action(brain):
    player = brain("ALWAYS bet(chips 5) WITH 0.9\nALWAYS hit[enemy] WITH 0.5\nOTHERWISE fold")
    assert decide(player, ["fold", "BET"])[0] == "bet"
    assert decide(player, iter(["hit", "fold", "wave"]), enemy=[{}]) == ("hit", {})
    assert decide(player, {"bet(chips 9)", "fold"})[0] == "fold"
    assert decide(player, []) == (None, None)
    assert "bet(chips 5): unusable: not among the legal" in player.decide({"self": {}, "legal": ["fold"]}).explain()


def test_a_rule_makes_only_moves_with_its_action_and_choose_makes_any(brain):
    builder = brain("IF gain[move] > 1 THEN build[move]\nOTHERWISE pass")
    assert decide(builder, [TRADE, BUILD, "pass"])[1] is BUILD
    assert decide(builder, [TRADE, "pass"]) == ("pass", {"me": 1})
    assert decide(builder, [TRADE]) == (None, None)
    greedy = brain("IF NO move1 (gain[move1] > gain[move]) THEN choose[move]")
    assert decide(greedy, [BUILD, TRADE]) == ("trade", TRADE)
    text = greedy.decide({"self": {}, "legal": [BUILD, TRADE]}).explain()
    assert text.startswith("It makes the legal move trade, which is move[1].\nchoose on move[1]")


def test_a_rule_with_no_target_makes_the_first_move_with_its_action(brain):
    assert decide(brain("ALWAYS build"), [TRADE, BUILD, dict(BUILD)])[1] is BUILD
    assert decide(brain("ALWAYS build[enemy]\nALWAYS choose"), [BUILD], enemy=[{}]) == (None, None)


def test_moves_with_different_senses_come_in_classes_and_may_be_the_games_own_objects(brain):
    @dataclass
    class Offer:
        action: Enum
        profit: int

    offers = [Offer(Enum("Kind", "SELL").SELL, profit) for profit in (1, 4)]
    player = brain(
        "classes: site, offer\nIF profit[offer] > 3 THEN choose[offer]\nIF gain[site] > 1 THEN build[site] WITH 0.5\n"
        "OTHERWISE sell"
    )
    assert decide(player, {"site": [BUILD], "offer": offers}) == ("sell", offers[1])
    assert player.decide(SimpleNamespace(self={}, legal={"site": [BUILD], "offer": offers[:1]})).target is BUILD


def test_whatever_the_brain_does_only_a_legal_move_is_chosen(brain):
    agent = brain(
        "variety 1\ncommitment 0.2\nALWAYS combo[move]\nALWAYS a[enemy]\nALWAYS b\nALWAYS either[move]\n"
        "ALWAYS choose[move] WITH 0.7\nsequence combo\n  a\n  b FOR 2\nbehavior either\n  c\n  d\nreplace d WITH a"
    ).agent()
    chance, made = random.Random(1), set()
    for _ in range(500):
        moves = [{"action": chance.choice("abcde")} for _ in range(chance.randrange(4))]
        names = chance.sample("abcde", chance.randrange(3))
        decision = agent.decide({"self": {}, "enemy": [{}], "legal": [*moves, *names]})
        if any(decision.target is move for move in moves):
            assert decision.action == decision.target["action"]
        else:
            assert decision.action in names or (decision.action is None and not moves)
        made.add(decision.action)
    assert made == {None, *"abcde"}


def test_scenes_and_brains_that_mean_something_else_by_these_words_are_as_they_were(brain):
    assert brain("ALWAYS play[move]").decide({"self": {}, "move": [BUILD], "legal": True}).action == "play"
    assert decide(brain("ALWAYS choose[legal]"), [BUILD]) == ("choose", BUILD)


@pytest.mark.parametrize(
    ("legal", "message"),
    [
        ("build", "legal must be a list of moves; give the names"),
        ({"build": True}, "legal.build must be a list of moves"),
        ([1, 0], r"legal\[0\] is 1; give the names"),
        ([BUILD, {"gain": 1}], r"legal\[1\] needs an 'action'"),
        (["build", BUILD], "put the plain names after the objects"),
        (["biuld"], r"unknown action 'biuld' in legal\[0\]; did you mean 'build'"),
        ({"moves": [BUILD]}, "unknown class 'moves'; did you mean 'move'"),
        ({"self": [BUILD]}, "'self' cannot be"),
        ({"site": [BUILD]}, "has a 'site' of its own"),
        ([{"action": "build"}], r"'gain' of move\[0\] is missing"),
    ],
)
def test_faulty_moves(brain, legal, message):
    player = brain("classes: move, site\nactions: build\nIF gain[move] > 1 THEN build[move]")
    with pytest.raises(cunning.CunningError, match=message):
        decide(player, legal, site=[{}])


def test_a_likely_misspelling_is_logged_and_a_batch_refuses_moves(brain, caplog):
    player = brain("ALWAYS build")
    with caplog.at_level(logging.WARNING, "cunning"):
        decide(player, ["builds"])
    assert "'builds', which no rule names; is 'build' meant" in caplog.text
    with pytest.raises(cunning.CunningError, match="a batch takes no 'legal'"):
        player.decide_batch({"self": {"hp": [1]}, "legal": [["build"]]})


def test_check_knows_that_a_move_takes_only_its_own_action(check):
    assert check("ALWAYS build[move]\nALWAYS trade[move] WITH 0.5") == ([], [])
    assert "can never win" in check("ALWAYS choose[move]\nALWAYS trade[move] WITH 0.5")[1][0]


def test_a_members_moves_do_not_bind_its_coordinator(brain):
    assert brain("ALWAYS defend").agent().coordinate({"self": {}, "legal": ["build"]}).action == "defend"


def test_the_protocol_and_a_replay_name_the_move(brain):
    session = ProtocolSession()
    session.agents["p"] = brain("ALWAYS trade[move] WITH 0.1\nALWAYS build").agent()
    call = {"call": "decide", "agent": "p", "scene": {"self": {}, "legal": [TRADE, BUILD]}}
    with cunning.Recorder("game.replay") as recorder:
        recorder.watch(session.agents["p"])
        (result,) = session.answer(json.dumps({"calls": [call]}).encode())["results"]
    assert result["target"] == {"class": "move", "index": 1, "id": "mill"}
    trace = RecordedDecisions(read_replay(Path("game.replay"))).at(0, 0).trace
    assert trace.chosen.taken.action.name.text == "build"


def test_a_match_tells_the_moves_of_pig_apart(write):
    def pig(a, b, seed):
        """Roll until you hold, and lose the turn's points on a 1."""
        dice, bank, points = random.Random(seed), 0, 0
        while bank < 100:
            moves = [{"action": "roll", "gain": 0}, *([{"action": "hold", "gain": points}] if points else [])]
            made.append(move := a[0].decide({"self": {}, "legal": moves}).target)
            if move["action"] == "hold":
                bank, points = bank + points, 0
            else:
                points = 0 if (die := dice.randint(1, 6)) == 1 else points + die
        return {"score": -len(made)}

    made = []
    write("pig.brain", "IF gain[move] >= 20 THEN choose[move]\nIF gain[move] = 0 THEN choose[move] WITH 0.5")
    teams, game = find_contest(["pig.brain"], None, Game(pig, False, 30.0, 1.0))
    holds = (uses := game.matchup(*teams).play(Seeding(2, False)).action_uses)["hold"]
    assert 4 <= holds == sum(move["action"] == "hold" for move in made) <= 5
    assert uses == {"hold": holds, "roll": len(made) - holds}
    cunning.check_world(lambda a, b, seed: made.clear() or pig(a, b, seed), "pig.brain")
