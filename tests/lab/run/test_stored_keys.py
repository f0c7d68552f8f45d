"""A stored run's keys are the names of fields, so renaming a field would silently drop what it held."""

import json
import shutil
from pathlib import Path

import pytest
from folders import SAMPLES

from cunning.inspector.training.summary import open_run

RUNS = sorted(file for name in ("run", "evolution", "manager") for file in SAMPLES.rglob(f"{name}.json"))


def keys_in(value, path=()):
    if isinstance(value, dict):
        return {(*path, key) for key in value}.union(*(keys_in(part, (*path, key)) for key, part in value.items()))
    return set().union(*(keys_in(part, path) for part in value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("file", RUNS, ids=lambda file: file.parent.relative_to(SAMPLES).as_posix())
def test_saving_a_sample_run_again_loses_no_key(file):
    open_run(Path(shutil.copytree(file.parent, "run"))).save()
    assert keys_in(json.loads(file.read_text())) - keys_in(json.loads(Path("run", file.name).read_text())) == set()
