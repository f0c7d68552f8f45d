"""Several opponents and scenarios, some only judged, and sparring."""

import json
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cunning.agent.learning.contract import Trial
from cunning.base.errors import CunningError
from cunning.inspector.training.summary import read_run_summary
from cunning.lab.run.folder import RunFolder
from cunning.lab.run.scenarios import laid_over
from cunning.lab.train.curves import mean_curve, win_rate_curve
from cunning.lab.train.learner import Learner, TrainingFight
from cunning.lab.train.methods import METHODS
from cunning.worlds.brawl.world import STOCK_RULES

GAME = """
import os
def fight(a, b, seed, pays="right", fails=False):
    ours, theirs = (team[0].decide({"self": {}}).action for team in (a, b))
    assert not (fails and {ours, theirs} == {"left", "right"} and os.path.exists("armed"))
    with open("log.txt", "a") as log:
        print(os.getpid(), pays, ours, theirs, file=log)
    return (ours == pays) - (theirs == pays)
def mirror(a, b, seed, **options):
    return fight(a, b, seed, "left")
"""
KEEPS_ITS_FIRST = """
first = []
def fight(a, b, seed, size):
    first.append(size)
    return {"score": first[0] + (a[0].decide({"self": {}}).action == "right")}
"""


class Scripted(Learner):
    """It always goes right, and spars in every other fight with a rival that goes left."""

    def __init__(self, team, matchup, settings):
        self.weights, self._spars = np.array([0.0, 1.0]), settings.spars

    def ask(self, most):
        rivals = [None, self.weights[::-1].copy() if self._spars else None]
        return [TrainingFight(Trial(self.weights, rival=rivals[at % 2])) for at in range(most)]

    def tell(self, results, fitnesses):
        pass

    def state(self):
        return {}

    def restore(self, state):
        pass


@pytest.fixture(autouse=True)
def _without_plots(monkeypatch):
    for plot in ("_progress_plot", "_weights_plot"):
        monkeypatch.setattr(f"cunning.lab.train.report.{plot}", lambda *_: b"")


@pytest.fixture
def train(cli, write, monkeypatch):
    monkeypatch.setitem(METHODS, "outcomes", replace(METHODS["outcomes"], make=Scripted))
    write("a.brain", "ALWAYS left WITH 0.55\nALWAYS right WITH 0.5")
    write("b.brain", "ALWAYS wait")
    write("game.py", GAME)
    command = ("train", "a.brain", "--world", "game.py", "--fights", 8, "--judge-fights", 10, "--jobs", 1)
    return lambda *flags, status=0: cli(*command, "--out", "run", *flags, status=status)


def test_a_scenario_is_laid_over_the_options():
    laid = laid_over("size=9,name='a b' \"my game.py:siege\" path=1,2", "g.py", ["size=3", "fog=true"])
    assert laid == ("my game.py:siege", ["fog=true", "size=9", "name='a b'", "path=1,2"])
    for text, world, error in [
        ("hard", "g.py", "not 'hard'"),
        ("g.py:f", None, "only options"),
        ("a=1 a=2", "g", "twice"),
    ]:
        with pytest.raises(CunningError, match=error):
            laid_over(text, world, [])


def test_what_is_only_judged_is_never_trained_on_and_a_loss_there_is_told(train, write, monkeypatch):
    write("c.brain", "ALWAYS hide")
    flags = ("--against", "b.brain", "--judge-against", "c.brain", "--swap", "--judge-scenario", "game.py:mirror")
    flags += ("--scenario", "fails=true")
    with monkeypatch.context() as patch:
        patch.setattr(Scripted, "ask", lambda *own, ask=Scripted.ask: write("armed", "") and ask(*own))
        told = train(*flags, status=2).stderr.replace("\\", "/")
    assert "cunning match run/failed/1 run/failed/2 --world game.py --option fails=true --fight-seed" in told
    assert "left WITH 1" in Path("run/failed/2/a.brain").read_text()  # the rival of a sparring fight
    assert "began with --scenario fails=true --judge-scenario game.py:mirror" in train("--resume", status=2).stderr
    Path("armed").unlink()
    result, printed = train(*flags, "--resume", "--json"), train(*flags, "--resume").stdout
    played = [line.split() for line in Path("log.txt").read_text().splitlines()][-48:]
    assert len({process for process, *_ in played}) == 1
    training = {(pays, *sorted(actions)) for _, pays, *actions in played[:8]}
    assert training == {("right", "right", "wait"), ("right", "left", "right")} and result["sparring_fights"] == 4
    assert [(each["team"], each["scenario"], each["trained"], each["verdict"]) for each in result["pairings"]] == [
        ("b.brain", "fails=true", True, "better"),
        ("c.brain", "fails=true", False, "better"),
        ("b.brain", "game.py:mirror", False, "worse"),
        ("c.brain", "game.py:mirror", False, "worse"),
    ]
    assert (result["verdict"], result["gain"]["value"], result["learned_folder"]) == ("better", 0.5, None)
    summary = read_run_summary(Path("run"))
    for shown in (printed, Path("run/report.html").read_text(), str([summary.pairings, summary.warnings])):
        assert "It got worse against c.brain in game.py:mirror, which it never trained on" in shown
        assert "against b.brain in game.py:mirror (only judged)" in shown


def test_a_game_that_keeps_its_first_options_gets_a_process_for_each_scenario(train, write):
    write("game.py", KEEPS_ITS_FIRST)
    result = train("--scenario", "size=10", "--scenario", "size=20", "--json")
    assert [each["after"]["fitness"]["mean"] for each in result["pairings"]] == [11, 21]
    assert json.loads(Path("run/run.json").read_text())["history"]["fitnesses"] == [11, 11, 21, 21] * 2


def test_a_run_keeps_copies_of_its_maps(cli, write, monkeypatch):
    rules = STOCK_RULES.read_text()
    maps = [write(f"{at}.toml", rules.replace("most_rounds = 60", f"most_rounds = {at}")) for at in (60, 1, 3)]
    command = ("train", "brawl/coordinated", "--against", "brawl/controller", "--fights", 12, "--no-sparring")
    command += ("--fitness", "margin")
    command += ("--map", maps[0], "--map", maps[1], "--judge-scenario", maps[2], "--json")
    assert "leave one out" in cli(*command, "--judge-against", "brawl/controller", status=2)["errors"][0]["message"]
    unbroken = cli(*command, "--out", "unbroken")
    assert len({str(each["before"]) for each in unbroken["pairings"]}) == 3 and not unbroken["sparring_fights"]
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "save", lambda _: signal.default_int_handler(0, None))
        cli(*command, "--out", "run", status=130)
    for file in maps:
        file.unlink()
    warnings = [each | {"file": "run"} for each in unbroken["warnings"]]
    assert cli("train", "--resume", "--out", "run", "--json") == unbroken | {"out": "run", "warnings": warnings}


def test_curves_leave_sparring_out():
    assert [point.value for point in win_rate_curve(["Ws" * 10 + "sL" * 10])] == [1, 0]
    assert [point.value for point in mean_curve([3, 99] * 10, outcomes="-s" * 10)] == [3]
