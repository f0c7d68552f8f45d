"""The SMAX example, as far as it can be tested without JAX. `make bench-games` plays it."""

import hashlib

import pytest
from folders import PROJECT

import cunning

EXAMPLE = PROJECT / "examples" / "smax"
PINNED = {
    "game.py": "7db493237b1660cefcef4dcc30b872f38c9fe66a35780a8ece65baaf6b627d1c",
    "unit.brain": "931528b94e211ceebde574907846eae5b5e989f7a8cba6cb59cf7dcd43092bac",
}


@pytest.mark.parametrize("name", PINNED)
def test_the_example_is_as_it_was_before_any_learner_met_it(name):
    text = (EXAMPLE / name).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == PINNED[name]


def unit(id, x, y, range, attacking=-1):
    return {"id": id, "x": x, "y": y, "range": range, "attacking": attacking, "health": 1, "cooldown": 0}


def stalker_decides(x, cooldown, enemies, friends=()):
    moves = {"north": (0, 2), "east": (2, 0), "south": (0, -2), "west": (-2, 0)}
    spots = [{"id": name, "x": x + dx, "y": 16 + dy} for name, (dx, dy) in moves.items()]
    scene = {"self": unit(0, x, 16, 6) | {"cooldown": cooldown}, "spot": spots, "enemy": enemies, "friend": friends}
    decision = cunning.load(EXAMPLE / "unit.brain").decide(scene)
    return decision.action, decision.target["id"]


def test_a_stalker_kites_but_not_into_a_wall():
    assert stalker_decides(10, 0, [unit(0, 13, 16, 2)]) == ("attack", 0)
    assert stalker_decides(10, 0.8, [unit(0, 13, 16, 2)]) == ("move", "west")
    assert stalker_decides(2, 0.8, [unit(0, 5, 17, 2)]) != ("move", "west")


def test_it_joins_a_friends_attack():
    enemies = [unit(0, 15, 15, 2), unit(1, 15, 17, 2)]
    assert stalker_decides(10, 0, enemies, [unit(1, 10, 18, 6, attacking=1)]) == ("attack", 1)
