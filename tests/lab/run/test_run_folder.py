"""What kills and rival processes leave a run's folder to cope with. `benchmarks/faults.py` does this at length."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from cunning.base.errors import CunningError
from cunning.base.files import atomic
from cunning.lab.train.methods import Settings
from cunning.lab.train.run import TrainingRun
from cunning.worlds.catalog import find_contest


def create(name="run"):
    (team, against), _ = find_contest(["brawl/coordinated", "brawl/controller"])
    return TrainingRun.create(Path(name), Settings("a", ("b",), 1), team, [against], {})


def test_the_drafts_of_a_killed_process_go_and_those_of_other_runs_stay(write):
    own = [".run[1].0123abcd", "run[1]/failed/.1.0123abcd"]
    others = [".run1.0123abcd", ".run[1].b.0123abcd"]
    run = create("run[1]")
    for draft in own + others:
        write(f"{draft}.unfinished/a.brain", "IF")
    write("run[1]/.run.json.0123abcd.unfinished", "{")
    with run.claimed():
        assert {str(draft.with_suffix("")) for draft in Path().rglob("*.unfinished")} == set(others)


def test_a_new_run_that_another_process_took_up_first_is_left_to_it():
    run = create()
    with ExitStack() as rival:
        rival.enter_context(TrainingRun(run.path).claimed())
        with pytest.raises(CunningError, match="another process"), run.removed_on_error(), run.claimed():
            pass
        assert Path("run/run.json").exists()
    with pytest.raises(CunningError), run.removed_on_error():
        raise CunningError("a mistake")
    assert not any(Path().iterdir())


def test_of_two_that_start_at_once_the_slower_is_told_that_the_folder_is_taken(monkeypatch):
    def overtaken(path, content):
        monkeypatch.setattr(atomic, "_write_through", write_through)
        write_through(path, content)
        atomic.create_folder(Path("run"), {"run.json": b'"quicker"'})

    write_through = atomic._write_through
    monkeypatch.setattr(atomic, "_write_through", overtaken)
    with pytest.raises(CunningError, match="already exists"):
        create()
    assert list(Path().iterdir()) == [Path("run")] and json.loads(Path("run/run.json").read_text()) == "quicker"


def test_a_folder_that_is_a_disk_of_its_own_gets_advice(monkeypatch):
    Path("run").mkdir()
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path).name == "run")
    with pytest.raises(CunningError, match="name a new folder inside it"):
        create()
