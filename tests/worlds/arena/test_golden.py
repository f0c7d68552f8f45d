"""The world's numbers and the baselines are pinned. A change needs a reason from the game's rules.

To accept one: CUNNING_UPDATE_GOLDEN=1 pytest tests/worlds/arena/test_golden.py
"""

import json
import os
from pathlib import Path

import pytest

from cunning.lab.match.match import play_match
from cunning.worlds.catalog import find_contest

GOLDEN = Path(__file__).with_name("golden.json")
TEAMS = ["expert", "unweighted", "published", "no-fields", "scripted", "random"]


@pytest.mark.parametrize(("team", "map_name"), [*((team, "circle") for team in TEAMS), ("expert", "pillars")])
def test_a_match_against_the_experts_is_as_pinned(team, map_name):
    teams, world = find_contest([f"arena/{team}", "arena/expert"], map_name)
    result = play_match(world.matchup(*teams), fights=20, seed=1)
    found = {"wins": result.score.wins, "seconds": result.game_seconds, "damage": result.measures["damage_done"]}
    pinned = json.loads(GOLDEN.read_text())
    if os.environ.get("CUNNING_UPDATE_GOLDEN"):
        pinned[f"{team} on {map_name}"] = found
        GOLDEN.write_text(json.dumps(pinned, indent=1) + "\n")
    assert found == pinned[f"{team} on {map_name}"]
