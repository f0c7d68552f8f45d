"""Kernels: a move becomes a spot to go to, and the chart's way there becomes motion. So no wall is ever a goal."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import SPEED
from cunning.worlds.shooter.manifest import Move
from cunning.worlds.shooter.nav_graph import LinkKind, NavGraph
from cunning.worlds.shooter.perception import length
from cunning.worlds.shooter.state import Body, Pilot

# By the paper's moves: 1 for towards, and -1 for away.
_TO_TARGET = (0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 1.0, -1.0, -1.0)
_TO_COVER = (0.0, 0.0, 0.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0)
_TURNING_ABOUT = 0.3  # the chance of it, at each decision to strafe
_AT_LINK, _AT_GOAL, _AT_TARGET = 24.0, 16.0, 64.0
_PATIENCE, _SHUNNED = 16, 30_000  # decisions, and ms
_STUCK_SPEED, _STUCK_TICKS, _SIDESTEP = 40.0, 8, 300


@inline
def _appeal(nav_graph: NavGraph, pilot: Pilot, body: Body, spot: int) -> float:
    """What a stride towards that spot gains, for the pilot's move."""
    move, target, strides = pilot.deed.move, pilot.contact.spot, nav_graph.walk[spot, body.spot]
    if move == Move.Strafe:
        dx, dy = pilot.contact.x - body.x, pilot.contact.y - body.y
        aside = (nav_graph.spots[spot, 1] - body.y) * dx - (nav_graph.spots[spot, 0] - body.x) * dy
        return pilot.circling * aside / max(length(dx, dy, 0.0), 1.0) / strides + (
            0.7 if nav_graph.sees[target, spot] else 0.0
        )
    gain = _TO_TARGET[move] * (nav_graph.walk[target, body.spot] - nav_graph.walk[target, spot])
    if pilot.cover != NONE:
        gain += _TO_COVER[move] * (nav_graph.walk[pilot.cover, body.spot] - nav_graph.walk[pilot.cover, spot])
    return gain / strides + (-0.5 if nav_graph.sees[target, spot] else 0.5) * _TO_COVER[move]


@inline
def _gives_up(nav_graph: NavGraph, pilot: Pilot, body: Body, spot: int, x: float, y: float) -> bool:
    """Make that its goal. It gives up if it gets no nearer for long, as at a locked door."""
    walk = nav_graph.walk[spot, body.spot]
    if spot != pilot.goal or walk < pilot.closest:
        pilot.closest, pilot.stalled = walk, 0
    pilot.goal, pilot.goal_x, pilot.goal_y, pilot.stalled = spot, x, y, pilot.stalled + 1
    return pilot.stalled > _PATIENCE


@part
def set_goal(nav_graph: NavGraph, pilot: Pilot, body: Body, now: int) -> None:
    move, goal, contact = pilot.deed.move, NONE, pilot.contact
    if move == Move.Fetch and pilot.wanted != NONE:
        item = nav_graph.items[pilot.wanted]
        if _gives_up(nav_graph, pilot, body, item.spot, item.x, item.y):
            pilot.shunned_until[pilot.wanted] = now + _SHUNNED
        return
    if move == Move.TowardTarget or move == Move.Fetch:
        if _gives_up(nav_graph, pilot, body, contact.spot, contact.x, contact.y) and not pilot.visible:
            contact.spot = NONE
        return
    if move == Move.TowardCover:
        goal = pilot.cover
    elif move != Move.Stay:
        if move == Move.Strafe and uniform(pilot.chance) < _TURNING_ABOUT:
            pilot.circling = -pilot.circling
        best = -math.inf
        for spot in nav_graph.ring[body.spot]:
            appeal = -math.inf if spot == NONE else _appeal(nav_graph, pilot, body, spot)
            if appeal > best:
                goal, best = spot, appeal
    pilot.goal = goal
    if goal != NONE:
        pilot.goal_x, pilot.goal_y = nav_graph.spots[goal, 0], nav_graph.spots[goal, 1]


@inline
def steer(nav_graph: NavGraph, pilot: Pilot, body: Body, now: int) -> None:
    controls = pilot.controls
    controls.jumps = False
    if now < pilot.free_at:
        return
    is_slow = (controls.way_x != 0.0 or controls.way_y != 0.0) and length(body.vx, body.vy, 0.0) < _STUCK_SPEED
    pilot.slow_ticks = pilot.slow_ticks + 1 if is_slow else 0
    if pilot.slow_ticks >= _STUCK_TICKS:  # on something that the chart lacks, such as another player
        turn = math.tau * uniform(pilot.chance)
        controls.way_x, controls.way_y, controls.jumps = math.cos(turn), math.sin(turn), True
        pilot.slow_ticks, pilot.free_at, pilot.link = 0, now + _SIDESTEP, NONE
        return
    x, y, near_enough = pilot.goal_x, pilot.goal_y, _AT_TARGET if pilot.deed.move == Move.TowardTarget else _AT_GOAL
    way = NONE if pilot.goal == NONE else nav_graph.via[pilot.goal, body.spot]
    if not body.grounded and pilot.link != NONE and nav_graph.links[pilot.link].kind != LinkKind.WALK:
        way = pilot.link
    if way != NONE:
        link, near_enough = nav_graph.links[way], 0.0
        if way == pilot.link or length(link.x - body.x, link.y - body.y, 0.0) < _AT_LINK:
            x, y, pilot.link, controls.jumps = link.end_x, link.end_y, way, link.kind == LinkKind.JUMP and body.grounded
        else:
            x, y, pilot.link = link.x, link.y, NONE
    else:
        pilot.link = NONE
    away = length(x - body.x, y - body.y, 0.0)
    if pilot.goal == NONE or away <= near_enough:
        controls.way_x = controls.way_y = 0.0
        return
    dx, dy = (x - body.x) / away, (y - body.y) / away
    drift = (body.vy * dx - body.vx * dy) / SPEED  # which it leans against, or it would swing wide at each turn
    pace = length(1.0, drift, 0.0)
    controls.way_x, controls.way_y = (dx + drift * dy) / pace, (dy - drift * dx) / pace
