import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cunning.base.kernel.jit import jit
from cunning.base.kernel.records import new_record
from cunning.mind.motion.fields import MAX_REPULSION, attraction, repulsion
from cunning.mind.motion.ground import Ground, in_sight, nearest_free_point
from cunning.mind.motion.paths import build_ground, next_waypoint

PILLARS = [(0.0, 0.0, 6.0), (12.0, 3.0, 4.0), (-9.0, 14.0, 5.0)]
points = st.tuples(st.floats(-28, 28), st.floats(-28, 28))


def ground_with(pillars):
    ground = new_record(Ground)
    build_ground(ground, 40, pillars)
    return ground


GROUND, ONE_PILLAR = ground_with(PILLARS), ground_with(PILLARS[:1])


@jit
def compiled(ground, x, y, to_x, to_y):
    return in_sight(ground, x, y, to_x, to_y), nearest_free_point(ground, x, y), next_waypoint(ground, x, y, to_x, to_y)


@jit
def forces(distance, radius, spread, strength):
    return attraction(distance, radius, spread, strength), repulsion(distance, radius, spread, strength)


@given(st.floats(0, 60), st.floats(0, 20), st.floats(0, 30), st.floats(0, 3))
def test_fields_follow_figures_4_7_and_4_8(d, r, s, alpha):
    if d < r:
        printed = 0, alpha * MAX_REPULSION
    elif d <= s + r:
        printed = alpha * (d - r), alpha * (s + r - d)
    else:
        printed = alpha * s, 0
    assert forces(d, r, s, alpha) == pytest.approx(printed, abs=1e-9)


def clearance(start, end, pillars):
    """By walking the line in small steps."""
    along = np.linspace(start, end, 4000)
    return min((np.hypot(*(along - (x, y)).T) - radius).min() for x, y, radius in pillars)


@given(points, points)
def test_sight_agrees_with_walking_the_line(start, end):
    assume(abs(clearance(start, end, PILLARS)) > 0.01)
    assert compiled(GROUND, *start, *end)[0] == (clearance(start, end, PILLARS) > 0)


def walk(ground, start, goal, pillars):
    here, goal, walked = compiled(ground, *start, 0.0, 0.0)[1], compiled(ground, *goal, 0.0, 0.0)[1], 0.0
    start = here
    for _ in range(400):
        ahead = compiled(ground, *here, *goal)[2]
        stride = min(0.7, math.dist(here, ahead))
        there = (
            ahead if stride < 0.7 else tuple(np.add(here, np.subtract(ahead, here) * stride / math.dist(here, ahead)))
        )
        assert clearance(here, there, pillars) > -1e-6
        here, walked = there, walked + stride
        if here == goal:
            return start, goal, walked
    raise AssertionError("never arrived")


@given(points, points)
def test_a_path_arrives_and_never_cuts_a_pillar(start, goal):
    start, goal, walked = walk(GROUND, start, goal, PILLARS)
    assert walked >= math.dist(start, goal) - 1e-6


@given(points, points)
def test_a_path_round_one_pillar_is_nearly_the_shortest(start, goal):
    start, goal, walked = walk(ONE_PILLAR, start, goal, PILLARS[:1])
    a, b, radius = math.hypot(*start), math.hypot(*goal), PILLARS[0][2]
    arc = math.acos(np.clip(np.dot(start, goal) / a / b, -1, 1)) - math.acos(radius / a) - math.acos(radius / b)
    tangents_and_arc = math.sqrt(a * a - radius**2) + math.sqrt(b * b - radius**2) + radius * arc
    assert walked <= 1.1 * (tangents_and_arc if arc > 0 else math.dist(start, goal)) + 5
