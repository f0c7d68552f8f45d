import json
import shutil
from pathlib import Path

import pytest

from cunning.agent.team import team_of_one
from cunning.base.errors import Problems
from cunning.lab.evolve.history import EvolutionRun
from cunning.lab.evolve.tuning import Tunables

GAME = """import random
def fight(a, b, seed):
    action = a[0].decide({"self": {"foes": 3}}).action
    return {"score": (action == "right") + random.Random(seed).random() / 4}
"""
IDLE = "number panic 9 WITHIN 8..12\nIF foes > panic THEN hide WITH 0.9\n"
BRAIN = IDLE + "ALWAYS left WITH 0.6\nALWAYS right WITH 0.5\n"
FEW = "--judge-fights", 8, "--jobs", 1, "--json"
RUN = "evolve", "brawl/coordinated", "--against", "brawl/controller", *FEW


@pytest.fixture(autouse=True)
def _without_curve(monkeypatch):
    monkeypatch.setattr("cunning.lab.evolve.report._curve", lambda *_: b"")  # slow to draw


@pytest.mark.parametrize(
    ("parts", "free"), [("weights", {0.6, 0.7}), ("numbers", {9, 0.7}), ("weights numbers", {0.6, 0.7, 9}), ("", set())]
)
def test_it_tunes_only_the_parts_that_may_change(write, parts, free):
    text = "number panic 9 WITHIN 8..12\nnumber keen 0.7 WITHIN 0..1\nIF foes > panic THEN hide WITH keen\n"
    team = team_of_one(write("a.brain", text + "ALWAYS left WITH 0.6\nALWAYS right WITH 0.5 LOCKED\n"), Problems())
    assert {each.value for each in Tunables.of(team, parts.split()).parameters if len(set(each.bounds)) > 1} == free


@pytest.mark.usefixtures("without_workers")
def test_its_changes_stay_and_it_leaves_idle_lines_as_written(cli, write):
    write("game.py", GAME)
    write("a.brain", BRAIN)
    result = cli("evolve", "a.brain", "--world", "game.py", *FEW, "--fights", 60, "--generations", 2, "--out", "run")
    assert (result["tuning_fights"], len(result["curve"]), result["verdict"]) == (36, 2, "better")
    tuned = history("run")["tuned"]["a.brain"]
    left, right = (float(line.split()[-1]) for line in tuned.splitlines()[-2:])
    assert right > left and IDLE in tuned and IDLE in Path("run/a.brain").read_text()


def history(folder):
    return json.loads(Path(folder, "evolution.json").read_text())["history"]


def test_a_run_stopped_in_it_resumes_to_the_same_or_finishes_repeatably(cli, monkeypatch):
    save = EvolutionRun.save

    def save_and_copy(run):
        save(run)
        if run.history.tuner and run.history.fights > 8 and not Path("broken").exists():
            shutil.copytree(run.path, "broken")
            shutil.copytree(run.path, "finished")

    monkeypatch.setattr(EvolutionRun, "save", save_and_copy)
    monkeypatch.setattr("cunning.lab.run.driver.SAVE_EVERY", 0)
    monkeypatch.setattr("cunning.lab.run.driver._SAVING_SHARE", float("inf"))
    cli(*RUN, "--fights", 36, "--tuning-fights", 20, "--generations", 2, "--out", "whole")
    cli(*RUN, "--resume", "--out", "broken")
    assert history("broken") == history("whole")

    finished = cli(*RUN, "--resume", "--finish", "--out", "finished")
    assert finished["fights"] == finished["tuning_fights"] < 20 and finished["curve"] == []
    cli(*RUN, *finished["repeat"].split(), "--out", "again")
    assert history("again") == history("finished") and Path("again/report.html").exists()
