"""Limits of time and of fights, under a clock that only fights advance."""

import json
import shlex
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

from cunning.cli.progress import ProgressLines
from cunning.lab.run.settings import default_judge_fights
from cunning.worlds.compiled.matchup import CompiledMatchup

BRAWL = ("train", "brawl/coordinated", "--against", "brawl/controller", "--jobs", 1)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """A fight takes ten seconds, or `slowed` after the first dozen."""
    clock, play = SimpleNamespace(now=0.0, fights=0, slowed=10.0, stop_at=None), CompiledMatchup.play

    def timed(matchup, seeding, trial=None):
        clock.now, clock.fights = clock.now + (clock.slowed if clock.fights > 12 else 10.0), clock.fights + 1
        if clock.fights == clock.stop_at:
            signal.default_int_handler(0, None)
        return play(matchup, seeding, trial)

    monkeypatch.setattr(CompiledMatchup, "play", timed)
    monkeypatch.setattr("cunning.lab.run.request.monotonic", lambda: clock.now)
    monkeypatch.setattr("cunning.lab.run.driver.SAVE_EVERY", 0.0)
    monkeypatch.setattr("cunning.lab.run.driver._SAVING_SHARE", float("inf"))
    for plot in ("_progress_plot", "_weights_plot"):
        monkeypatch.setattr(f"cunning.lab.train.report.{plot}", lambda *_: b"")  # slow to draw
    return clock


def results_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return found | {"run.json": json.loads(found["run.json"])["history"]}


@pytest.mark.parametrize(("method", "slowed"), [("outcomes", 10.0), ("rewards", 25.0)])
def test_a_time_limit_holds_across_a_resume_and_its_flags_repeat_the_run(cli, clock, method, slowed):
    command = (*BRAWL, "--judge-against", "brawl/random", "--method", method)
    if method == "rewards":
        command = ("train", "arena/unweighted", "--against", "arena/expert", "--method", method, "--jobs", 1)
    minutes = 60 if method == "outcomes" else 8
    clock.slowed, clock.stop_at = slowed, 2 * minutes
    told = cli(*command, "--minutes", minutes, "--out", "timed", status=130).stderr
    assert f"Within {minutes} min in all" in told and "At 10 s a fight" in told
    lost = clock.now - json.loads(Path("timed/run.json").read_text())["spending"]["seconds"]  # the unsaved batch
    result = cli(*command, "--minutes", minutes, "--out", "timed", "--resume", "--json")
    assert 0.9 * 60 * minutes < clock.now - lost <= 60 * minutes
    assert 0.1 < 2 * len(result["pairings"]) * result["judge_fights"] * 10 / (60 * minutes) <= 1 / 3
    cli(*command, *result["repeat"].split(), "--out", "repeated")
    assert results_in("timed") == results_in("repeated")


def test_a_run_plays_the_fights_that_it_announces_in_the_time_that_it_estimates(cli, clock, monkeypatch):
    ends = []
    monkeypatch.setattr(ProgressLines, "expect", lambda _, seconds: ends.append(clock.now + seconds))
    told = cli(*BRAWL, "--against", "brawl/random", "--fights", 101, "--minutes", 600, "--out", "run").stderr
    assert "up to 101 fights to learn" in told and "up to 96 to judge" in told
    reviewed = clock.fights - 1 - 101 - 96  # one fight warms the world up
    assert 0 <= reviewed <= 48 and ends == pytest.approx([clock.now] * len(ends), abs=3 + 10 * (48 - reviewed))
    assert [default_judge_fights(fights, 1) for fights in (1, 102, 10**6)] == [20, 50, 400]


def test_a_stopped_run_finishes_as_a_run_of_so_many_fights(cli, clock):
    assert "add --resume" in cli(*BRAWL, "--finish", status=2).stderr
    assert "above 0" in cli(*BRAWL, "--minutes", "nan", status=2).stderr
    clock.stop_at = 5
    hint = cli(*BRAWL, "--fights", 300, "--out", "run", status=130).stderr.partition("best so far: cunning ")[2]
    assert "nothing to finish" in cli(*shlex.split(hint), status=2).stderr
    clock.stop_at = clock.fights + 150 + 100
    cli("train", "--resume", "--out", "run", "--jobs", 1, status=130)
    result = cli(*shlex.split(hint), "--json")
    assert 40 < result["fights"] < 100
    cli(*BRAWL, "--fights", result["fights"], "--out", "short")
    assert results_in("run") == results_in("short")
    assert result["repeat"] in cli(*BRAWL, "--fights", 300, "--out", "run", "--resume").stdout


def test_a_day_of_progress_is_a_few_plain_lines(clock, monkeypatch, capsys):
    monkeypatch.setattr("cunning.cli.progress.monotonic", lambda: clock.now)
    lines = ProgressLines()
    for done in range(1, 8641):
        clock.now += 10
        lines("Training", done, 8640)
    written = capsys.readouterr().err.splitlines()
    assert 20 < len(written) < 60
    assert (written[0], written[-1]) == ("Training: 2 of 8,640, about 24 h left", "Training: 8,640 in 24 h")
