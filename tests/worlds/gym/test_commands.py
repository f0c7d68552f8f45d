"""`--world gym:ID`."""

import hashlib
import runpy
import sys

import pytest
from folders import PROJECT

import cunning
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.lab.match.executor import seeding_of
from cunning.worlds.catalog import find_contest, find_game
from cunning.worlds.own_game.pool import WorkerPool

POLE, LANDER = PROJECT / "examples" / "pole.brain", PROJECT / "examples" / "lander"
NAMES = "--senses x,speed,angle,spin --actions left,right"
CARTPOLE = f"--world gym:CartPole-v1 {NAMES} --option max_episode_steps=20"


def test_a_tournament_of_one_player_ranks_by_score(cli, write):
    pusher = write("pusher.brain", "ALWAYS left")
    rows = cli("tournament", pusher, POLE, *CARTPOLE.split(), "--fights", 6, "--jobs", 1, "--json")["standings"]
    assert [row["team"] for row in rows] == [str(POLE), "pusher.brain"]
    assert rows[0]["fitness"]["mean"] == 20 and rows[0]["gap"] is None
    assert rows[1]["gap"] == {"value": pytest.approx(rows[1]["fitness"]["mean"] - 20), "verdict": "worse"}


def test_a_run_learns_from_rewards_and_resumes_only_in_the_same_game(cli, write):
    write("q.brain", "state: spin > 0\nchoose: left, right\nreward: reward")
    sizes = "--fights", 5, "--judge-fights", 2, "--jobs", 1
    assert cli("train", "q.brain", *CARTPOLE.split(), *sizes, "--out", "run", "--json")["warnings"] == []
    resume = "train", "--resume", "--out", "run"
    assert f"name its game again: {CARTPOLE}\n" in cli(*resume, status=2).stderr
    for old, new in (("left,right", "right,left"), ("v1", "v0")):
        assert "this run began" in cli(*resume, *CARTPOLE.replace(old, new).split(), status=2).stderr
    cli(*resume, *CARTPOLE.split())


def test_a_failure_in_a_users_registered_environment_comes_with_its_command(cli, write):
    write(
        "shaky.py",
        "import gymnasium\nfrom gymnasium.envs.classic_control import CartPoleEnv\n"
        "class Shaky(CartPoleEnv):\n    def step(self, action):\n        raise ValueError('the pole broke')\n"
        "gymnasium.register('Shaky-v0', Shaky)",
    )
    world = f"--world gym:shaky:Shaky-v0 {NAMES} --fight-seed 7"
    message = cli("match", POLE, *world.split(), status=2).stderr
    assert "shaky.py:5" in message and "the pole broke" in message and message.endswith(f"pole.brain {world}\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"gym:CartPol-v1 {NAMES}", "did you mean 'CartPole-v1'?"),
        ("gym:Zork", "name its module too"),
        ("gym:", "write the world as gym:ID"),
        ("gym:Ant-v5", 'pip install "gymnasium[mujoco]"'),
        ("gym:CartPole-v1 --senses x,angle,spin", "--senses needs 4 names, and has 3"),
        ("gym:CartPole-v1 --senses x,angle,spin", "--actions needs 2 names, and has none"),
        ("gym:CartPole-v1 --senses x,X,angle,spin", "--senses has 'X' twice"),
        ("gym:CartPole-v1 --senses x,,angle,spin", "--senses has '', which is no name"),
        (f"gym:CartPole-v1 {NAMES} --option max_episode_step=5", "did you mean 'max_episode_steps'?"),
        (f"gym:CartPole-v1 {NAMES.replace('angle', 'angel')}", "pole.brain:4:4: the sense 'angle' is not in --senses"),
        (f"gym:CartPole-v1 {NAMES.replace('left', 'west')}", "pole.brain:5:11: the action 'left' is not in --actions"),
        ("gym:Pendulum-v1 --senses _,angle,spin --actions torque", "the brain has no output 'torque'"),
        (f"gym:CartPole-v1 {NAMES} other.brain", "has one player, so name no opponent"),
        (f"game.py {NAMES}", "--senses and --actions are for a Gymnasium environment"),
    ],
)
def test_mistakes_are_told_before_any_worker_starts(cli, write, monkeypatch, arguments, message):
    monkeypatch.delattr(WorkerPool, "start")
    monkeypatch.setitem(sys.modules, "mujoco", None)
    write("other.brain", "ALWAYS left")
    assert message in cli("match", POLE, "--world", *arguments.split(), status=2).stderr


def test_without_gymnasium(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(cunning.CunningError, match=r'pip install "\.\[gym\]"'):
        cunning.check_world("gym:CartPole-v1", POLE, senses=["x", "speed", "angle", "spin"], actions=["left", "right"])


def test_the_lander_plays_the_same_by_name_as_by_its_file_and_is_recorded():
    glue = runpy.run_path(str(LANDER / "game.py"))
    names = {"senses": ",".join(glue["SENSES"]), "actions": ",".join(glue["ACTIONS"])}
    teams, game = find_contest([str(LANDER / "lander.brain")], None, find_game("gym:LunarLander-v3", None, **names))
    matchup, seeding = game.matchup(*teams), seeding_of(0, "match", 0)._replace(seed=4)
    try:
        result, recording = matchup.play(seeding), matchup.record(seeding)
    finally:
        matchup.close()
    assert result.measures == glue["fight"](cunning.load_team(LANDER / "lander.brain"), [], 4)
    assert result.measures["score"] > 200
    assert RecordedDecisions(recording).at(0, 0).rule_outcomes


def test_the_lander_is_pinned():
    """The benchmark's learners are measured from this very start."""
    texts = "".join((LANDER / name).read_text() for name in ("game.py", "lander.brain"))
    assert hashlib.sha256(texts.encode()).hexdigest()[:16] == "4c149e1e6052e89a"
