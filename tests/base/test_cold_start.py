"""On an empty cache. Each game is a process of its own, which ends only when its compiler has."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from folders import PROJECT

OPENING = """
import os, sys, time
import numpy as np
import cunning
from cunning.base.kernel import background
from cunning.mind.packing import new_frame, new_shape, unpack
from array import array

def call():
    shape = new_shape([[0]], 1, 0)
    unpack(shape, array("d", [1, 7]), frame := new_frame(shape, 1))
    assert frame.values[0, 0] == 7

def play_until_compiled():
    deadline = time.monotonic() + 300
    while not unpack.is_compiled and time.monotonic() < deadline:
        call()
        time.sleep(0.05)
    call()
    how = "loaded" if unpack.dispatcher.stats.cache_hits else "compiled here" if unpack.is_compiled else "never"
    sys.stdout.write(how + "\\n")  # in one write, as a fork shares the pipe
"""


def game(body, cache="cache", before=""):
    Path("game.py").write_text(before + OPENING + textwrap.dedent(body))
    environment = os.environ | {"CUNNING_CACHE": cache, "CUNNING_WAIT": ""}
    done = subprocess.run([sys.executable, "game.py"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_a_child_compiles_while_the_game_plays_and_the_next_start_is_warm():
    body = "call(); print(unpack.is_compiled); play_until_compiled()"
    assert game(body) == ["False", "loaded"]
    assert game(body) == ["True", "loaded"]


@pytest.mark.parametrize(
    ("before", "cache"),
    [
        ("import sys; sys.frozen = True", "cache"),
        ("import sys; sys.executable = 'nowhere/python'", "cache"),
        ("", "game.py/cache"),
    ],
    ids=["frozen", "no Python", "unwritable"],
)
def test_where_no_child_can_compile_a_thread_does(before, cache):
    assert game("play_until_compiled()", cache, before) == ["compiled here"]


def test_waiting_ends_the_child_and_compiles_here():
    body = """
    call()
    child = background._COMPILER._child
    cunning.wait_for_kernels()
    print(unpack.is_compiled, child.poll() is not None)
    """
    assert game(body) == ["True True"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fork_gets_up_to_speed_too():
    body = """
    import warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    call()
    forked = os.fork()
    play_until_compiled()
    if forked:
        os.waitpid(forked, 0)
    """
    assert game(body) == ["loaded", "loaded"]


def test_nothing_waits_for_another_process_s_compiler_or_starts_a_second():
    body = f"""
    from filelock import FileLock
    from numba.core import event
    with FileLock(background._LOCK_FILE), event.install_recorder("numba:compile") as compilations:
        brain = cunning.load({str(PROJECT / "examples" / "wolf.brain")!r}, reload=True)
        prey = {{"kind": "sheep", "health": 36, "distance": 2}}
        decision = brain.agent(learn="rewards").decide({{"self": {{"health": 80}}, "prey": [prey]}})
        batch = {{"self": {{"health": np.full(40, 80)}}, "prey": {{k: np.full((40, 1), v) for k, v in prey.items()}}}}
        print(set(brain.decide_batch(batch).action), decision.action in decision.explain(), brain.reload())
        print(background._COMPILER._child, compilations.buffer, flush=True)
        os._exit(0)
    """
    assert game(body) == ["{'bite'} True True", "None []"]


def test_a_command_that_must_wait_says_why_once():
    Path("twice.py").write_text(
        "from cunning.base.kernel.jit import jit\nfrom cunning.base.kernel.notice import enable_compiling_notice\n"
        "enable_compiling_notice()\ntwice = jit(lambda x: 2 * x)\ntwice(1), twice(1.5)"
    )
    environment = os.environ | {"CUNNING_CACHE": "cache", "CUNNING_WAIT": ""}
    runs = [subprocess.run([sys.executable, "twice.py"], env=environment, capture_output=True) for _ in range(2)]
    assert [(run.returncode, run.stderr.count(b"Compiling")) for run in runs] == [(0, 1), (0, 0)]
