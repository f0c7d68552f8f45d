"""Each check of `check_world` passes a sound world, and fails one that is broken in just that way."""

import itertools
import random
import threading
from dataclasses import replace

import numpy as np
import pytest

import cunning
from cunning.worlds.arena.matchup import ArenaFight, ArenaMatchup
from cunning.worlds.catalog import find_contest
from cunning.worlds.conformance import faults_of
from cunning.worlds.contract import Seeding


def game_with(roll, sides=2):
    def fight(a, b, seed):
        for team in (a, b)[:sides]:
            team[0].decide({"self": {}})
        return 1 if roll(seed) < 0.5 else -1

    return fight


def with_margins(of_a_win, of_a_loss):
    def fight(a, b, seed):
        outcome = game_with(seeded)(a, b, seed)
        margin = of_a_win if outcome == 1 else of_a_loss
        return outcome if margin is None else {"outcome": outcome, "margin": margin}

    return fight


def seeded(seed):
    return random.Random(seed).random()


@pytest.fixture
def teams(write):
    return write("a.brain", "ALWAYS go\nALWAYS stay\nvariety 0.1"), write("b.brain", "ALWAYS go")


def test_a_sound_game_passes_and_the_callers_generator_is_left_alone(teams, game):
    before = random.getstate()
    assert cunning.check_world(game_with(seeded), *teams) is None
    assert random.getstate() == before
    assert cunning.check_world(with_margins(3, 0), *teams) is None
    _, name = game("[team[0].decide({'self': {}}) for team in (a, b)]\nreturn chance.choice([1, -1])")
    assert cunning.check_world(name, *teams) is None


@pytest.mark.parametrize(
    ("fight", "message"),
    [
        (game_with(lambda seed: 0.1), "16 seeds gave the very same fight"),
        (game_with(lambda seed: random.random()), "draws from the global generator"),
        (game_with(lambda seed: np.random.random()), "draws from the global generator"),
        (game_with(lambda seed, unseeded=random.Random(1): unseeded.random()), "gave two different fights"),  # noqa: B008
        (game_with(lambda seed, count=itertools.count(): seeded(seed + next(count) // 40)), "another order"),  # noqa: B008
        (game_with(seeded, sides=1), r"never asked b.brain for a decision; call b\[0\].decide"),
        (lambda *given: 1 if game_with(seeded)(*given) == 1 else {"score": 2}, "others only measures"),
        (with_margins(3, 2), r"'margin' was positive in (\d+) of the \1 trial fights that a lost"),
        (with_margins(-3, -2), r"'margin' was negative in (\d+) of the \1 trial fights that a won"),
        (with_margins(3, None), "some fights have a margin, and others none"),
        (lambda a, b, seed: None, "not None"),
        (lambda a, b: 1, r"must take \(a, b, seed\)"),
    ],
)
def test_a_faulty_game_is_named(teams, fight, message):
    with pytest.raises(cunning.CunningError, match=message):
        cunning.check_world(fight, *teams)


def test_a_misspelt_class_and_a_misnamed_outcome_are_named(write, teams):
    def fight(a, b, seed):
        a[0].decide({"self": {}, "foe": []})
        return {name: 1 if seeded(seed) < 0.5 else -1}

    name = "outcome"
    with pytest.raises(
        cunning.CunningError,
        match=r"(?s)'foes' of c.brain:1:12; did you mean 'foe'.*never found an action",
    ):
        cunning.check_world(fight, write("c.brain", "ALWAYS hit[foes]"))
    name = "result"
    with pytest.raises(cunning.CunningError, match="call it 'outcome'"):
        cunning.check_world(fight, teams[0])


def test_a_failure_is_shown_once_with_the_games_own_frames(teams):
    with pytest.raises(cunning.CunningError) as caught:
        cunning.check_world(lambda a, b, seed: 1 / 0, teams[0])
    assert str(caught.value).count("Traceback") == str(caught.value).count('File "') == 1


def test_a_game_with_its_opponent_built_in_passes(teams):
    assert cunning.check_world(game_with(seeded, sides=1), teams[0]) is None


def test_a_game_that_draws_as_it_is_imported_is_named(teams, game):
    _, name = game("a[0].decide({'self': {}})\nreturn {'score': chance.random() + LUCK}", "LUCK = random.random()")
    with pytest.raises(cunning.CunningError, match="a fight depends on its process"):
        cunning.check_world(name, teams[0])


def test_the_arena_conforms():
    assert cunning.check_world(None, "arena/expert", "arena/random") is None


def observed_with_a_side_effect(observe, fight, member):
    fight.state.rolls.state += 1
    return observe(fight, member)


def elsewhere_than_on_the_main_thread(result):
    return result if threading.current_thread() is threading.main_thread() else replace(result, seconds=0)


@pytest.mark.parametrize(
    ("owner", "method", "broken", "message"),
    [
        (ArenaMatchup, "play", lambda play, own, seeding, trial=None: play(own, Seeding(1, False)), "ignores its seed"),
        (ArenaMatchup, "play", lambda play, *given: replace(play(*given), outcome=2), "an outcome of 1, 0 or -1"),
        (ArenaMatchup, "play", lambda play, *given: elsewhere_than_on_the_main_thread(play(*given)), "same time"),
        (ArenaMatchup, "play", lambda play, *given: replace(play(*given), seconds=len(given)), "team's own weights"),
        (ArenaFight, "observe", observed_with_a_side_effect, "stepped and observed"),
        (ArenaFight, "observe", lambda see, *given: see(*given) | {"centre": [{"id": 0}]}, "does not list"),
        (ArenaFight, "observe", lambda see, *given: see(*given) | {"centre": [{"id": 0}]}, "lacks its Distance"),
    ],
)
def test_a_faulty_compiled_world_is_named(monkeypatch, owner, method, broken, message):
    sound = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *given: broken(sound, *given))
    teams, world = find_contest(["arena/expert", "arena/random"])
    assert message in "\n".join(faults_of(world.matchup(*teams), teams[0]))
