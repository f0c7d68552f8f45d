"""Runs in the Learning view: training in a user's game, the list, and the report."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from folders import SAMPLES

from cunning.base.errors import CunningError
from cunning.base.files.locks import sole_writer
from cunning.inspector.arguments import read_arguments
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.inspector.training import commands, run_list, widgets
from cunning.inspector.training.report import report_frame
from cunning.inspector.training.run_list import RunList
from cunning.inspector.training.summary import read_run_summary
from cunning.inspector.training.trainer import Trainer, fitness_of
from cunning.lab.run import driver

GAME = """
import glob, json, os, random, time
def fight(a, b, seed):
    if os.path.exists("hang") and any(json.load(open(f))["history"]["outcomes"] for f in glob.glob("runs/*/run.json")):
        open("hanging", "w").close()
        time.sleep(20)
    if os.path.exists("crash"):
        raise ValueError("out of nuts")
    return 1 if random.Random(seed).random() < (0.8 if a[0].decide({"self": {}}).action == "right" else 0.2) else -1
"""


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    for name in ("train.report._progress_plot", "train.report._weights_plot", "evolve.report._curve"):
        monkeypatch.setattr(f"cunning.lab.{name}", lambda *_: b"")
    monkeypatch.setattr(driver, "SAVE_EVERY", 0)


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(trainer):
    wait_until(lambda: not trainer.is_busy)
    return trainer.job


def test_a_run_in_a_game_outlasts_a_hang_a_crash_and_a_change_of_the_game(write):
    write("game.py", GAME), write("hang", ""), write("a.brain", "ALWAYS left WITH 0.6\nALWAYS right WITH 0.4\n")
    arguments = read_arguments(["a.brain"], None, 0, 0, None, game_settings={"world": "game.py"}, jobs=1)
    trainer = Trainer(arguments.out, None)
    trainer.start(arguments, TeamVersion(*arguments.finder()(), ""), fights=80)
    wait_until(Path("hanging").exists)
    trainer.stop(timeout=15)
    assert not (trainer.is_busy or trainer.job.error)
    summary = read_run_summary(run := trainer.run)
    assert summary.can_resume and summary.can_finish and summary.contest.game.files

    Path("hang").unlink()
    alone = read_arguments([str(run)], None, 0, 0, None)
    assert not commands.has_game_for(summary.contest, alone)
    assert commands.inspect_command(run, summary.contest) == "cunning inspect runs/train-1 --world game.py"
    trainer.resume(alone, run)
    assert "never starts code by itself" in ended(trainer).error

    write("game.py", GAME + "# mended")
    trainer.resume(arguments, run)
    assert ended(trainer).error and "in game.py" in trainer.attempt.game_change
    write("crash", "")
    trainer.resume(arguments, run, accepts_changes=True)
    assert 'raise ValueError("out of nuts")' in ended(trainer).error and not trainer.attempt.game_change

    Path("crash").unlink()
    trainer.resume(arguments, run, finish=True, accepts_changes=True)
    assert 0 < ended(trainer).result.settings.fights < 80 and read_run_summary(run).is_finished


def test_the_page_makes_the_run_that_the_command_makes(cli):
    arguments = read_arguments(["brawl/coordinated", "brawl/random"], None, 3, 0, None)
    trainer = Trainer(arguments.out, None)
    trainer.start(arguments, arguments.open_source().team_editor.current, fights=20)
    assert ended(trainer).result
    cli("train", "brawl/coordinated", "--against", "brawl/random", "--fights", 20, "--seed", 3, "--out", "typed")
    assert (trainer.run / "run.json").read_text() == Path("typed/run.json").read_text()


def test_a_run_of_evolve_resumes():
    arguments = read_arguments([shutil.copytree(SAMPLES / "evolution-1" / "brains", "run")], None, 0, 0, None)
    trainer = Trainer(arguments.out, arguments.run)
    assert read_run_summary(trainer.run).can_resume
    trainer.resume(arguments, trainer.run, finish=True)
    assert ended(trainer).result and read_run_summary(trainer.run).is_finished


def test_a_measure_that_stands_alone_keeps_its_units():
    assert fitness_of({"score": 0.4, "fuel": 0}, {"score": 120, "fuel": 9}) == "score"
    assert fitness_of({"score": 0, "fuel": -1}, {"score": 120, "fuel": 9}) == "- fuel"


def test_the_list_has_each_run_with_its_state_and_reads_only_what_has_changed(write, monkeypatch):
    kinds = {"done": "run-1/finished", "halted": "run-1/broken-outcomes", "bots": "manager-1/run"}
    kinds |= dict.fromkeys(["busy", "ours", "cut", "robbed"], kinds["halted"])
    for age, (name, sample) in enumerate(kinds.items()):
        folder = Path(shutil.copytree(SAMPLES / sample, f"runs/{name}"))
        for path in [folder, *folder.glob("inputs")]:
            os.utime(path, (0, 1000 - age))
    write("runs/cut/run.json", '{"format": 1, "settings": {'), write("runs/notes/a.txt", ""), write("runs/b.txt", "")
    Path("runs/robbed/inputs/team/warrior.brain").unlink()
    runs = RunList(Path("runs"), Path("runs/done").resolve())
    with sole_writer(Path("runs/busy"), ""):
        runs.read(Path("runs/ours"))
    assert [entry.folder.name for entry in runs.entries] == list(kinds)
    done, halted, _, busy, ours, cut, robbed = runs.entries
    states = ["finished", "stopped", "running elsewhere", "running here", "damaged", "damaged"]
    assert [entry.state for entry in (done, halted, busy, ours, cut, robbed)] == states
    stored = json.loads((done.folder / "run.json").read_text())
    assert (done.after.wins, done.against) == (stored["history"]["after"]["wins"], stored["settings"]["against"])

    read, real = [], run_list.require_run
    monkeypatch.setattr(run_list, "require_run", lambda folder: read.append(folder.name) or real(folder))
    shutil.copy("runs/halted/run.json", "runs/cut")
    runs.read()
    assert read == ["cut"] and [entry.state for entry in runs.entries[3:6]] == ["stopped"] * 3


def test_an_unfinished_run_does_not_say_that_a_file_has_changed():
    shown = json.dumps(list(widgets.diffs(read_run_summary(SAMPLES / "run-1" / "broken-rewards"))))
    assert "which no file holds" in shown and "What changed" not in shown


def test_a_report_is_sandboxed_and_holds_only_its_own_plots(write):
    write("run/plots/a.png", "own"), write("secret.png", "secret")
    write("run/report.html", '<img src="plots/a.png"><img src="plots/../../secret.png"><img src="plots/gone.png">')
    _, attributes, _ = report_frame(Path("run"))
    own, _, gone = attributes["srcdoc"].split("<img src=")[1:]
    assert attributes["sandbox"] == "" and "c2VjcmV0" not in attributes["srcdoc"]
    assert (own, gone) == ('"data:image/png;base64,b3du">', '"data:image/png;base64,">')
    Path("run/plots/gone.png").symlink_to(Path("secret.png").resolve())
    with pytest.raises(CunningError, match="out of the run's folder"):
        report_frame(Path("run"))
