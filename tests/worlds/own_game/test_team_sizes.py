"""Teams of any size: `count`, and the further agents that a game asks for."""

import copy
import pickle
import random
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import cunning
from cunning.agent.learning.contract import Trial
from cunning.agent.learning.rewards import RewardSettings, measures_named, new_reward_learning
from cunning.agent.recording.file import read_replay
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Seeding
from cunning.worlds.own_game.fight import FightRequest, LocalWorker
from cunning.worlds.own_game.sides import obstacle_to_swapping
from cunning.worlds.own_game.world import Game

SCENE = {"self": {}}
FICKLE = "variety 0.5\nALWAYS left WITH 0.5\nALWAYS right WITH 0.5\n"
MIXED = '[[member]]\nbrain = "medic.brain"\nclass = "healer"\n[[member]]\nbrain = "imp.brain"\ncount = 2\n'


@pytest.fixture(autouse=True)
def _teams(write):
    write("imp.brain", FICKLE)
    write("many/team.toml", '[[member]]\nbrain = "../imp.brain"\ncount = 5\n')
    write("mixed/team.toml", MIXED)
    write("mixed/imp.brain", FICKLE)
    write("mixed/medic.brain", "ALWAYS heal")


def matchup_of(fight, *names):
    teams, game = find_contest(names, None, Game(fight, False, 30.0, 1.0))
    return closing(game.matchup(*teams))


def choices(agents):
    return ["".join(agent.decide(SCENE).action[0] for _ in range(20)) for agent in agents]


def test_further_agents_play_as_listed_ones_would_and_are_counted_and_recorded():
    seen = []

    def fight(a, b, seed):
        seen.append(choices(a[number] for number in (4, 3, 2, 1, 0)))
        a.clear()
        return 0

    for name in ("imp.brain", "many"):
        with matchup_of(fight, name) as matchup:
            assert sum(matchup.play(Seeding(7, False)).action_uses.values()) == 100
            assert len(matchup.record(Seeding(7, False)).header.characters) == 5
    assert seen[0] == seen[2] and len(set(seen[0])) == 5


def test_a_loaded_team_grows_likewise_and_its_agents_learn_as_one():
    lone, many = (cunning.load_team(name, seed=3, learn=True) for name in ("imp.brain", "many"))
    with cunning.Recorder("fight.replay") as recorder:
        recorder.watch(lone, "imp")
        twins = [pickle.loads(pickle.dumps(lone)), copy.deepcopy(lone)]
        assert lone.member(np.int64(4)) is lone[4] and len(lone) == 5
        expected = choices(many)
        assert choices(lone) == expected
    assert all(choices(twin[number] for number in range(5)) == expected for twin in twins)
    names = [character.name for character in read_replay(Path("fight.replay")).header.characters]
    assert names == [f"imp {number}" for number in range(1, 6)]
    untrained = lone[0].weights
    for _ in range(40):
        lone[4].finish(1 if lone[4].decide(SCENE).action == "right" else -1)
    assert lone[0].weights == lone[4].weights != untrained


def test_a_mixed_team_gives_the_kind_that_is_asked_for_or_else_its_last_members_brain():
    team = cunning.load_team("mixed")
    with pytest.raises(cunning.CunningError, match=r"only 0 to 2, with different brains; .*`count`.* member\(3\)"):
        team[3]
    asked = [team.member(3), team.spawn(), team.spawn("Medic"), team.spawn("healer")]
    assert [agent.brain.path.stem for agent in asked] == ["imp", "imp", "medic", "medic"] and team[3:] == asked
    with pytest.raises(cunning.CunningError, match="did you mean 'medic'"):
        team.spawn("medik")
    assert cunning.load_team("imp.brain").spawn("medic").brain.path.stem == "imp"


@pytest.mark.parametrize(
    ("number", "message"), [(-1, "whole number"), (1.0, "whole number"), ("a", "whole number"), (10**9, "limit")]
)
def test_a_bad_number_makes_no_agent(number, message):
    team = cunning.load_team("imp.brain")
    with pytest.raises(cunning.CunningError, match=message):
        team.member(number)
    assert len(team) == 1


def test_a_further_agent_hears_the_coordinator(write):
    write("led/team.toml", 'coordinator = "chief.brain"\n[[member]]\nbrain = "imp.brain"')
    write("led/chief.brain", "ALWAYS defend")
    write("led/imp.brain", "sense objective: defend\nIF objective IS defend THEN block\nOTHERWISE roam")

    def fight(a, b, seed):
        a.coordinate({})
        return int(a.spawn().decide(SCENE).action == "block")

    with matchup_of(fight, "led") as matchup:
        assert matchup.play(Seeding(1, False)).outcome == fight(cunning.load_team("led"), [], 1) == 1


def test_each_further_agent_learns_from_its_own_rewards(write):
    write("jobs.brain", "IF rich THEN trade WITH 0.5\nIF NOT rich THEN beg WITH 0.5")

    def fight(a, b, seed):
        for agent, is_rich in [(a.spawn(), True), (a.spawn(), False)]:
            agent.decide({"self": {"rich": is_rich}})
            agent.reward(3 if is_rich else -3)
        return 0

    (team, _), _ = find_contest(["jobs.brain"], None, Game(fight, False, 30.0, 1.0))
    trial = Trial(np.full(2, 0.5), new_reward_learning(team, measures_named(team.brains), RewardSettings()))
    with matchup_of(fight, "jobs.brain") as matchup:
        matchup.play(Seeding(1, False), trial)
    assert trial.weights.tolist() == pytest.approx([0.55, 0.45])
    assert trial.reward_learning.trackers["peaks"][0][0] == 3


def test_the_probes_and_the_survey_of_sides_see_further_agents():
    def fight(a, b, seed):
        ours, theirs = ([team.spawn().decide(SCENE).action for _ in range(3)] for team in (a, b))
        actions.append(ours)
        return 1 if random.Random(seed).gauss(ours.count("left"), 1) > theirs.count("left") else -1

    actions = []
    cunning.check_world(fight, "imp.brain", "mixed/imp.brain")
    teams = tuple(find_contest(["imp.brain", "mixed/medic.brain"], None, Game(fight, None, 30.0, 1.0))[0])
    with closing(LocalWorker(fight, 1, {})) as worker:
        assert obstacle_to_swapping(lambda request: worker.play(teams, request), (teams[0], teams[0])) is None
        worker.play(teams, FightRequest(1, 1, 1, idle=frozenset([0])))
    assert actions[-1] == [None] * 3


def test_copies_and_exports_keep_a_count(cli):
    cli("new", "many", "copy")
    assert Path("copy/team.toml").read_text().endswith('[[member]]\nbrain = "imp.brain"\ncount = 5\n')
    assert len(cunning.load_team("copy")) == 5


@pytest.mark.parametrize(
    ("counts", "message"), [([0], "3:.*equal to 1$"), ([1001], "3:.*equal to 1000"), ([600, 401], "6:.*at most 1,000")]
)
def test_a_count_has_limits(write, counts, message):
    write("team.toml", "".join(f'[[member]]\nbrain = "imp.brain"\ncount = {count}\n' for count in counts))
    with pytest.raises(cunning.CunningError, match=message):
        cunning.load_team(".")


def test_a_count_in_a_built_in_world_plays_as_the_members_written_out(cli, write, check):
    cli("new", "arena/expert", "ours")
    head, first, *_ = Path("ours/team.toml").read_text().split("[[member]]")
    results = []
    for members in (f"[[member]]{first}" * 3, f"[[member]]{first}count = 3\n"):
        write("ours/team.toml", head + members)
        results.append(cli("match", "ours", "arena/expert", "--fights", 2, "--jobs", 1, "--json") | {"seconds": 0})
    assert results[0] == results[1]
    write("ours/team.toml", f"{head}[[member]]{first}count = 81\n")
    (error,) = check(name="ours")[0]
    assert "the arena takes at most" in error
