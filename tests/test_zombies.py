"""The zombies' glue and first guess are pinned, because learners are measured on them."""

import hashlib
import runpy

import pytest
from folders import EXAMPLES

import cunning

GAME = EXAMPLES / "zombies"
PINNED = {"game.py": "fd710d045511e200", "defender.brain": "551ca628cc1e0acd"}


def test_the_glue_and_the_brain_are_pinned(check):
    digests = {name: hashlib.sha256((GAME / name).read_text().encode()).hexdigest()[:16] for name in PINNED}
    assert digests == PINNED
    assert check(name=str(GAME / "defender.brain")) == ([], [])


def test_a_fight_is_that_of_a_new_game_whatever_came_before():
    pytest.importorskip("pettingzoo", minversion="1.28")
    fight = runpy.run_path(GAME / "game.py")["fight"]

    def play():
        result = fight(cunning.load_team(GAME / "defender.brain"), [], 0, max_cycles=130)  # between two spawns
        return result, fight.environment(max_cycles=130).state().tolist()

    first = play()
    assert play() == first and first[0] == {"score": 4, "no_action": 0}
