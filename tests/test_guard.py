"""The example guard, driven through its story by a game of a few lines."""

import math
from itertools import groupby

import pytest
from folders import EXAMPLES, PROJECT

import cunning

POST, SPEED = (0.0, 0.0), 2.0


def story(intruder_at, seconds, step):
    """Each change of action, with its time and any place that it searches. `intruder_at` is None while it hides."""
    guard, here, log = cunning.load(EXAMPLES / "guard.brain").agent(), POST, []
    for tick in range(round(seconds / step)):
        there = intruder_at(now := round(tick * step, 6))
        intruder = {"visible": there is not None, **dict(zip("xy", there or (99, 99), strict=True))}
        scene = {"self": dict(zip("xy", here, strict=True)), "post": [{"x": 0, "y": 0}], "intruder": [intruder]}
        decision = guard.decide(scene, now=now)
        place = tuple(decision.arguments.values())
        goal = {"patrol": here, "chase": there, "search": place, "go_back": POST}[decision.action]
        share = min(1.0, SPEED * step / (math.dist(here, goal) or 1.0))
        here = tuple(start + share * (end - start) for start, end in zip(here, goal, strict=True))
        log.append(((decision.action, *place), now))
    return [(next(run)[1], *action) for action, run in groupby(log, lambda entry: entry[0])]


@pytest.mark.parametrize("step", [0.05, 0.25, 1.0])
def test_it_patrols_gives_chase_searches_for_five_seconds_and_goes_back(step):
    changes = story(lambda now: (20, 0) if now < 2 else (6, 8) if now < 4 else None, 30, step)
    assert changes[:4] == [(0, "patrol"), (2, "chase"), (4, "search", 6, 8), (9, "go_back")]
    assert changes[4:] == [(pytest.approx(13.5, abs=step), "patrol")]  # 9 of the 10 units back, at 2 a second


@pytest.mark.parametrize(("again", "broken_off"), [(6, []), (10, [(9, "go_back")])])
def test_seeing_the_intruder_again_starts_a_new_chase_and_then_a_whole_new_search(again, broken_off):
    changes = story(lambda now: (6, 8) if 2 <= now < 4 else (9, 3) if again <= now < again + 1 else None, 30, 0.25)
    assert changes[:-1] == [
        (0, "patrol"),
        (2, "chase"),
        (4, "search", 6, 8),
        *broken_off,
        (again, "chase"),
        (again + 1, "search", 9, 3),
        (again + 6, "go_back"),
    ]
    assert changes[-1][1] == "patrol"


def test_its_page_shows_the_whole_file():
    assert (EXAMPLES / "guard.brain").read_text() in (PROJECT / "docs" / "guard.md").read_text()
