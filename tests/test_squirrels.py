"""The squirrel game's brains derive their distances, and older brains still get them from the game."""

import re
import runpy
import shutil

from folders import EXAMPLES

import cunning

GAME = EXAMPLES / "squirrels"


class Witness:
    """An agent that notes its decisions."""

    def __init__(self, brain, log):
        self._agent, self._log = cunning.load(brain).agent(), log
        self.reward = self._agent.reward

    def decide(self, scene, now):
        decision = self._agent.decide(scene, now=now)
        self._log.append((decision.action, (decision.target or {}).get("id")))
        return decision


def test_derived_distances_give_the_same_fights_as_the_games_own(write):
    old = shutil.copytree(GAME, "old")
    senses = re.sub(r"^define .*\n", "", (GAME / "senses.brain").read_text(), flags=re.MULTILINE)
    write("old/senses.brain", senses)
    game = runpy.run_path(str(GAME / "game.py"))["fight"]

    def decisions(folder):
        log = []
        for seed, rival in enumerate(["guard", "hoarder", "novice", "sentry", "thief"]):
            game(*([Witness(f"{folder}/{name}.brain", log)] for name in ("squirrel", rival)), seed)
        return log

    expected = decisions(old)
    game.__globals__["add_senses_for_old_brains"] = lambda *given: None
    assert decisions(GAME) == expected
    assert {action for action, _ in expected} == {"gather", "store", "raid", "pounce"}
