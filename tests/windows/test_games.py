"""`match` and `train`."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
import win32api
import win32con
import win32event

from cunning.base.errors import CunningError
from cunning.base.files.locks import sole_writer
from cunning.base.files.text import read_bytes

MATCH = ("match", "a.brain", "b.brain", "--jobs", 1)
DUEL = """
mine, theirs = (team[0].decide({"self": {}}).action for team in (a, b))
return 1 if chance.random() < 0.5 + 0.35 * ((mine == "right") - (theirs == "right")) else -1
"""
START_A_CHILD = """
if seed % 101 == 0:
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(999)"])
    with open("p", "w") as file:
        file.write(str(child.pid))
    os.rename("p", "pid")
    while not os.path.exists("seen"):
        time.sleep(0.05)
    {then}
return 0
"""
ENGINE = """
import json, os, socket
import cunning  # which only the virtual environment's Python has
link = socket.create_connection(("127.0.0.1", int(os.environ["CUNNING_PORT"]))).makefile("rw")
def call(**keys):
    print(json.dumps({"calls": [keys]}), file=link, flush=True)
    return link.readline()
while call(call="next_fight"):
    call(call="end_fight", result=True if os.path.exists("faulty") else 0)
"""


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)


def child_of_the_game(match):
    wait_until(Path("pid").exists, match)
    child = win32api.OpenProcess(win32con.SYNCHRONIZE, False, int(Path("pid").read_text()))
    Path("seen").touch()
    return child


def has_ended(process):
    return win32event.WaitForSingleObject(process, 20_000) == win32event.WAIT_OBJECT_0


def test_a_match_in_a_built_in_world_is_the_same_on_any_number_of_cores(cli):
    match = ("match", "brawl/random", "brawl/random", "--fights", 40, "--json")
    one, two = (cli(*match, "--jobs", jobs) | {"seconds": 0} for jobs in (1, 2))
    assert one == two and one["fights"] == 40


def test_a_killed_run_resumes_to_the_result_of_an_unbroken_one(game, cli, spawn):
    world = game("time.sleep(0.02 * os.path.exists('slow'))" + DUEL)
    train = ("train", "a.brain", "--against", "b.brain", "--judge-fights", 100, "--fights", 960, *world)
    whole = cli(*train, "--out", "whole", "--json")
    assert whole["verdict"] == "better"

    Path("slow").touch()
    broken, state = spawn(*train, "--out", "broken", "--jobs", 1), Path("broken/run.json")

    def fights_saved():
        return len(json.loads(read_bytes(state))["history"]["outcomes"]) if state.exists() else 0

    wait_until(fights_saved, broken)
    with pytest.raises(CunningError, match="taken"), sole_writer(state.parent, "taken"):
        pass
    broken.kill()
    broken.communicate()
    assert fights_saved() < 960
    Path("slow").unlink()
    assert cli("train", "--resume", "--out", "broken", *world, "--json") | {"out": "whole"} == whole
    assert Path("broken/a.brain").read_bytes() == Path("whole/a.brain").read_bytes()


def test_a_native_exception_that_the_game_handles_ends_nothing(game, cli):
    world = game("try:\n    ctypes.string_at(1)\nexcept OSError:\n    return 0", "import ctypes")
    assert "drew 4" in cli(*MATCH, *world, "--fights", 4).stdout


@pytest.mark.parametrize(
    ("then", "message"),
    [("time.sleep(999)", "the game hangs in the fight"), ("os._exit(-0x3FFFFFFB)", "crashed with the code 0xC0000005")],
)
def test_what_a_failed_game_started_ends_with_it(game, spawn, then, message):
    match = spawn(*MATCH, *game(START_A_CHILD.format(then=then), "import subprocess"), "--timeout", 10)
    child = child_of_the_game(match)
    assert has_ended(child) and message in match.communicate()[1]


@pytest.mark.parametrize("seed_that_hangs", ["seed % 101 == 0", "True"], ids=["in the match", "in its first fight"])
def test_ctrl_c_ends_a_game_that_hangs(game, seed_that_hangs):
    body = START_A_CHILD.format(then="time.sleep(999)").replace("seed % 101 == 0", seed_that_hangs)
    # A thread raises the signal, as one does on Windows when the keys are pressed.
    program = """
import os, signal, threading, time
from cunning.cli.app import main
def press():
    while not os.path.exists("seen"):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
main()
"""
    command = [sys.executable, "-c", program, *map(str, MATCH), *game(body, "import subprocess"), "--timeout", "999"]
    match = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        child = child_of_the_game(match)
        assert "stopped" in match.communicate(timeout=60)[1] and match.returncode == 130 and has_ended(child)
    finally:
        match.kill()


def test_a_games_command_may_have_spaces_and_backslashes_and_is_printed_so_that_it_repeats(write, typed):
    write("my games/engine.py", ENGINE)
    write("a.brain", "ALWAYS go")
    match = "cunning match a.brain a.brain --jobs 1 --fights 4 --world-command "
    assert "drew 4" in typed(match + r'''"python 'my games\engine.py'"''').stdout
    Path("faulty").touch()
    told = typed(match + r'"python \"my games\engine.py\""', status=2).stderr
    assert "not True" in typed(re.search("To repeat it: (.*)", told)[1], status=2).stderr


def test_a_games_command_may_be_a_batch_file(write, typed):
    write("engine.py", ENGINE)
    write("play.cmd", "@python engine.py\r\n")
    write("a.brain", "ALWAYS go")
    assert "drew 4" in typed("cunning match a.brain a.brain --jobs 1 --fights 4 --world-command play").stdout
