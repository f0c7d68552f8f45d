"""Swapping sides in a user's game: when it happens, and what is then reported."""

import re
import shlex
from contextlib import closing
from pathlib import Path

import pytest

from cunning.agent.recording.file import read_replay
from cunning.base.errors import CunningError
from cunning.lab.match.match import play_match
from cunning.worlds.catalog import find_contest
from cunning.worlds.own_game.fight import LocalWorker
from cunning.worlds.own_game.sides import obstacle_to_swapping
from cunning.worlds.own_game.world import Game

ASK = "mine, theirs = (team[0].decide({'self': {}}).action for team in (a, b))\n"
A_HAS_AN_EDGE = ASK + "return {'outcome': 1 if chance.random() < 0.83 else -1, 'rules': len(a[0].weights)}"
MATCH = ("match", "a.brain", "b.brain", "--jobs", 1)


def teams_of(write, first, second):
    names = [str(write(name, text)) for name, text in (("hero.brain", first), ("foe.brain", second))]
    return tuple(find_contest(names, None, Game(print, None, 1, 1))[0])


@pytest.mark.usefixtures("without_workers")
def test_equal_teams_are_even_by_default_and_each_side_has_its_rate(game, cli):
    world = game(A_HAS_AN_EDGE)
    result = cli(*MATCH, *world, "--json")
    assert [result["win_rate"], *(side["win_rate"] for side in result["sides"].values())] == pytest.approx(
        [0.5, 0.83, 0.17], abs=0.07
    )
    result = cli(*MATCH, *world, "--no-swap", "--json")
    assert result["win_rate"] == pytest.approx(0.83, abs=0.05) and "sides" not in result


@pytest.mark.usefixtures("without_workers")
def test_a_game_with_no_winner_is_pointed_out(game, cli):
    world = game(ASK + "return {'score': chance.random()}")
    assert "Sides were not swapped, as a fight has no winner" in cli(*MATCH, *world, "--fights", 4).stdout
    assert "a tournament needs an 'outcome'" in cli("tournament", *MATCH[1:], *world, status=2).stderr


def test_unlike_sides_are_pointed_out_and_measures_and_replays_are_of_the_teams_own_side(game, cli, write):
    world = game(ASK + "return {'outcome': 1, 'rules': len(a[0].weights), 'luck': seed}")
    write("a.brain", "ALWAYS left")
    printed = cli(*MATCH, *world, "--fights", 10, "--replays", "losses").stdout
    assert "give --no-swap" in printed
    assert re.search(r"from the 5 fights as a:\n  rules +1 a fight", printed)
    assert [read_replay(file).header.outcome for file in Path("losses").iterdir()] == [-1] * 5


@pytest.mark.usefixtures("without_workers")
def test_a_margin_is_the_teams_own_on_both_sides(game, cli, write):
    world = game(
        ASK + "lead = 1 + 4 * ((mine == 'left') - (theirs == 'left'))\n"
        "return {'outcome': 1 if lead > 0 else -1, 'Margin': lead, 'luck': seed}"
    )
    write("a.brain", "ALWAYS right"), write("b.brain", "ALWAYS left")
    result = cli(*MATCH, *world, "--fights", 4, "--fitness", "outcome + 10 * margin", "--json")
    assert (result["margin"], result["fitness"]["mean"], list(result["sides"])) == (-4, -41, ["a", "b"])
    assert result["measures"]["Margin"] / result["measured_fights"] == -3
    printed = cli(*MATCH, *world, "--fights", 2, "--replays", "losses").stdout
    assert re.search(r"(?s)margin was -4 on average.*as a:\n  luck.*as b, margin -5.*as a, margin -3", printed)


def test_a_margin_in_some_fights_only_is_an_error(write):
    def fight(a, b, seed):
        return {"outcome": 1, "margin": 2} if seed % 3 else 0

    matchup = Game(fight, True, 1, 1).matchup(*teams_of(write, "ALWAYS go", "ALWAYS go"))
    with closing(matchup), pytest.raises(CunningError, match="gave 'margin' for some fights only"):
        play_match(matchup, 20, 0, 1)


@pytest.mark.parametrize("bit", [0, 1, 30])
def test_the_seed_does_not_tell_the_side(write, bit):
    def fight(a, b, seed):
        return 1 if seed >> bit & 1 else -1

    teams = teams_of(write, "ALWAYS go", "ALWAYS go")
    with closing(Game(fight, True, 1, 1).matchup(*teams)) as matchup:
        score = play_match(matchup, 400, 0, 1).score
    assert [own.win_rate for own in score.by_side.values()] == pytest.approx([0.5, 0.5], abs=0.1)


def test_a_tournament_plays_both_orders(game, cli, write):
    world = game(ASK + "return 1")
    write("c.brain", "ALWAYS left")
    result = cli("tournament", "a.brain", "b.brain", "c.brain", *world, "--fights", 5, "--jobs", 1, "--json")
    assert [own["rating"] for own in result["ratings"]] == pytest.approx([1500] * 3)
    assert [(own["wins"], own["losses"]) for own in result["matches"]] == [(3, 3)] * 3


@pytest.mark.usefixtures("without_workers")
def test_a_hero_against_monsters_needs_no_flag(game, cli, write):
    world = game(
        """
        hits = a[0].decide({"self": {"mana": 5}}).action == "cast"
        hits -= sum(monster.decide({"self": {}}).action == "bite" for monster in b)
        return 1 if chance.random() < 0.9 + hits else -1
        """
    )
    write("a.brain", "IF mana > 1 THEN cast")
    write("b.brain", "ALWAYS bite")
    printed = cli(*MATCH, *world).stdout
    assert re.search(r"Sides were not swapped, as the game fails with a.brain as b \(.*mana", printed)
    assert float(re.search(r"Win rate ([\d.]+)%", printed)[1]) == pytest.approx(90, abs=4)


def race(scenes, works, asked=(1, 1)):
    """Each side scores with the action that `works` for it, until one has three."""

    def fight(a, b, seed):
        points = [seed % 2, 0]
        while max(points) < 3:
            for side, team in enumerate((a, b)):
                for member in team[: asked[side]]:
                    points[side] += member.decide({"self": {}, **scenes[side]}).action in works[side]
        return 1 if points[0] >= points[1] else -1

    return fight


SAME = ({}, {})


@pytest.mark.parametrize(
    ("fight", "first", "second", "obstacle"),
    [
        (race(SAME, [["hit"], ["hit"]]), "ALWAYS hit", "ALWAYS wait", None),
        (race(SAME, [["hit", "bite"]] * 2), "ALWAYS hit", "ALWAYS bite", None),
        (race(SAME, [["hit"], ["bite"]]), "ALWAYS hit", "ALWAYS bite", "the fight does not end"),
        (race(SAME, [["hit", "bite"], ["bite"]]), "ALWAYS hit", "ALWAYS bite", "ignores the actions of hero.brain"),
        (race(SAME, [["hit"], ["hit"]], (1, 0)), "ALWAYS hit", "ALWAYS hit", "never asks b"),
        (
            race(({"orc": [{}]}, {"man": [{}]}), [["hit", "go"]] * 2),
            "ALWAYS hit[orc]\nOTHERWISE go",
            "ALWAYS hit[man]\nOTHERWISE go",
            "the scenes of b have no 'orc', which hero.brain reads",
        ),
        (
            race(({"orc": [{}]}, {}), [["hit"]] * 2),
            "define crowd = count[orc]\nmemory seen 0\nALWAYS SET seen = crowd\nIF seen >= 0 THEN hit",
            "ALWAYS hit",
            "the scenes of b have no 'orc', which hero.brain reads",
        ),
        (race(({"orc": [{}]}, {}), [["hit"]] * 2), "define unused = count[orc]\nALWAYS hit", "ALWAYS hit", None),
    ],
)
def test_whether_teams_can_play_each_others_side(write, fight, first, second, obstacle):
    teams = teams_of(write, first, second)
    with closing(LocalWorker(fight, 1, {})) as worker:
        found = obstacle_to_swapping(lambda order: worker.play(teams, order), teams)
    assert found is None if obstacle is None else obstacle in found


def test_a_pack_cannot_take_the_place_of_one_hero(write):
    write("pack/wolf.brain", "ALWAYS hit")
    write("pack/team.toml", '[[member]]\nbrain = "wolf.brain"\n' * 3)
    teams = tuple(find_contest([str(write("hero.brain", "ALWAYS hit")), "pack"], None, Game(print, None, 1, 1))[0])
    with closing(LocalWorker(race(SAME, [["hit"]] * 2, (1, 9)), 1, {})) as worker:
        assert "does not ask all of pack" in obstacle_to_swapping(lambda order: worker.play(teams, order), teams)


def test_a_fight_that_failed_on_b_is_repeated_on_b(game, cli, write):
    world = game(ASK + "assert seed % 101 or theirs != 'up', seed\nreturn chance.choice([1, -1])")
    write("a.brain", "ALWAYS up")
    told = cli(*MATCH, *world, "--fights", 2000, status=2).stderr
    command = shlex.split(re.search(r"^To repeat it: cunning (.*)$", told, re.MULTILINE)[1])
    assert command[-2:] == ["--fight-side", "b"] and "--no-swap" in told
    assert told.endswith(cli(*command, status=2).stderr)
    assert list(cli(*command[:-2], "--json")["sides"]) == ["a"]


@pytest.mark.usefixtures("without_workers")
def test_a_q_brain_that_learns_from_a_fights_measures_keeps_its_side(game, cli, write):
    write("q.brain", "choose: left, right\nreward: rules")
    options = ("--against", "b.brain", "--fights", 2, "--judge-fights", 2, "--jobs", 1, "--json")
    assert "q.brain learns from 'rules'" in cli("train", "q.brain", *game(A_HAS_AN_EDGE), *options)["not_swapped"]
