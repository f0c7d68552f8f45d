import textwrap

import pytest

DOORS = "ALWAYS left WITH 0.6\nALWAYS right WITH 0.4\n"


@pytest.fixture
def game(write):
    """Writes `game.py` with this body for its fight, and two brains. Returns the arguments that name them."""

    def game(body, top=""):
        write("a.brain", DOORS)
        write("b.brain", DOORS)
        opening = f"import os, random, sys, time\n{top}\ndef fight(a, b, seed):\n    chance = random.Random(seed)\n"
        write("game.py", opening + textwrap.indent(textwrap.dedent(body).strip("\n"), "    "))
        return "--world", "game.py:fight"

    return game


@pytest.fixture
def godot(program):
    return program("godot3-server")
