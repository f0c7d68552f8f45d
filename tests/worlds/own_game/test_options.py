"""`--option`: keyword arguments for a user's game."""

import json
import random
import shlex
from pathlib import Path

import pytest

import cunning
from cunning.worlds.own_game.options import read_options

GAME = """
import random
def fight(a, b, seed, size, level="plain"):
    assert level != "lava pit", "too hot"
    return {"score": size * random.Random(seed).uniform(1, 1.001) * len(a[0].decide({"self": {}}).action)}
"""


def test_numbers_and_flags_come_as_such_and_the_rest_as_text():
    written = {"9": 9, "-3": -3, "0.5": 0.5, "1e3": 1000.0, "true": True, "False": False, "'12'": "12"}
    written |= {text: text for text in ("2s3z", "007", "nan", "1e999", "1_000", "a=b", "")}
    for text, value in written.items():
        assert repr(read_options([f"x={text}"])) == repr({"x": value})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--world game.py --option size", "write --option as NAME=VALUE"),
        ("--world game.py --option size=1 --option size=2", "gives 'size' twice"),
        ("--option size=1", "for a game of your own; add --world"),
    ],
)
def test_a_malformed_option(cli, write, flags, message):
    write("game.py", GAME)
    assert message in cli("match", write("a.brain", "ALWAYS go"), *flags.split(), status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 1, "levle": 2}, "has no option 'levle'; did you mean 'level'"),
        ({}, "add --option size=VALUE"),
        ({"size": 1, "seed": 2}, "'seed' cannot be an option"),
    ],
)
def test_options_that_do_not_fit_the_function(write, options, message):
    def fight(a, b, seed, size, level=1):
        return {"score": random.Random(seed).uniform(0, size) * len(a[0].decide({"self": {}}).action)}

    cunning.check_world(fight, write("a.brain", "ALWAYS go"), options={"size": 1})
    with pytest.raises(cunning.CunningError, match=message):
        cunning.check_world(fight, "a.brain", options=options)


def test_the_command_that_repeats_a_failure_has_the_options(cli, write):
    write("game.py", GAME)
    flags = ("--world", "game.py", "--option", "size=2", "--option", "level=lava pit", "--fight-seed", 5)
    told = cli("match", write("a.brain", "ALWAYS go"), *flags, status=2).stderr
    assert "too hot" in told and shlex.split(told.partition("To repeat it: ")[2])[3:] == list(map(str, flags))


@pytest.mark.usefixtures("without_workers")
def test_a_run_keeps_its_options_and_is_held_to_them(cli, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def stored():
        run = json.loads(Path("run/run.json").read_text())
        return run["settings"]["option"], round(run["history"]["before"][0]["values"][0])

    monkeypatch.setattr("cunning.lab.train.run.Batches", interrupt)
    write("game.py", GAME)
    brain = write("a.brain", "ALWAYS go WITH 0.5")
    train = ("train", brain, "--world", "game.py", "--judge-fights", 2, "--out", "run", "--resume", "--jobs", 1)
    assert "--world game.py --option size=3" in cli(*train, "--option", "size=3", status=130).stderr
    assert stored() == (["size=3"], 6)
    assert "began with --option size=3, and this command has none" in cli(*train, status=2).stderr
    assert "this command has --option size=4; " in cli(*train, "--option", "size=4", status=2).stderr
    cli(*train, "--option", "size=4", "--accept-changes", status=130)
    assert stored() == (["size=4"], 8)
