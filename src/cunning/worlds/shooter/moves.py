"""Kernels: a move picks a goal node, and the pilot follows the graph's path to it. So no goal is ever in a wall."""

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
_REVERSE_CHANCE = 0.3  # at each decision to strafe
_AT_LINK, _AT_GOAL, _AT_TARGET = 24.0, 16.0, 64.0
_MAX_STALLED_DECISIONS, _IGNORE_ITEM_MS = 16, 30_000
_STUCK_SPEED, _STUCK_TICKS, _SIDESTEP_MS = 40.0, 8, 300


@inline
def _utility(nav_graph: NavGraph, pilot: Pilot, body: Body, node: int) -> float:
    """How well a step towards that node serves the pilot's move."""
    move, target, path_length = pilot.action.move, pilot.target.node, nav_graph.path_length[node, body.node]
    if move == Move.Strafe:
        dx, dy = pilot.target.x - body.x, pilot.target.y - body.y
        aside = (nav_graph.nodes[node, 1] - body.y) * dx - (nav_graph.nodes[node, 0] - body.x) * dy
        sight_bonus = 0.7 if nav_graph.can_see[target, node] else 0.0
        return pilot.strafe_sign * aside / max(length(dx, dy, 0.0), 1.0) / path_length + sight_bonus
    to_target = nav_graph.path_length[target]
    gain = _TO_TARGET[move] * (to_target[body.node] - to_target[node])
    if pilot.cover != NONE:
        to_cover = nav_graph.path_length[pilot.cover]
        gain += _TO_COVER[move] * (to_cover[body.node] - to_cover[node])
    return gain / path_length + (-0.5 if nav_graph.can_see[target, node] else 0.5) * _TO_COVER[move]


@inline
def _gives_up(nav_graph: NavGraph, pilot: Pilot, body: Body, node: int, x: float, y: float) -> bool:
    """Set the goal. Returns True if the pilot has long made no progress towards it, as at a locked door."""
    path_length = nav_graph.path_length[node, body.node]
    if node != pilot.goal or path_length < pilot.closest:
        pilot.closest, pilot.stalled = path_length, 0
    pilot.goal, pilot.goal_x, pilot.goal_y, pilot.stalled = node, x, y, pilot.stalled + 1
    return pilot.stalled > _MAX_STALLED_DECISIONS


@part
def set_goal(nav_graph: NavGraph, pilot: Pilot, body: Body, now: int) -> None:
    move, goal, target = pilot.action.move, NONE, pilot.target
    if move == Move.Fetch and pilot.wanted_item != NONE:
        item = nav_graph.items[pilot.wanted_item]
        if _gives_up(nav_graph, pilot, body, item.node, item.x, item.y):
            pilot.ignored_until[pilot.wanted_item] = now + _IGNORE_ITEM_MS
        return
    if move == Move.TowardTarget or move == Move.Fetch:
        if _gives_up(nav_graph, pilot, body, target.node, target.x, target.y) and not pilot.visible:
            target.node = NONE
        return
    if move == Move.TowardCover:
        goal = pilot.cover
    elif move != Move.Stay:
        if move == Move.Strafe and uniform(pilot.rolls) < _REVERSE_CHANCE:
            pilot.strafe_sign = -pilot.strafe_sign
        best = -math.inf
        for node in nav_graph.ring[body.node]:
            utility = -math.inf if node == NONE else _utility(nav_graph, pilot, body, node)
            if utility > best:
                goal, best = node, utility
    pilot.goal = goal
    if goal != NONE:
        pilot.goal_x, pilot.goal_y = nav_graph.nodes[goal, 0], nav_graph.nodes[goal, 1]


@inline
def steer(nav_graph: NavGraph, pilot: Pilot, body: Body, now: int) -> None:
    controls = pilot.controls
    controls.jumps = False
    if now < pilot.free_at:
        return
    is_slow = (controls.move_x != 0.0 or controls.move_y != 0.0) and length(body.vx, body.vy, 0.0) < _STUCK_SPEED
    pilot.slow_ticks = pilot.slow_ticks + 1 if is_slow else 0
    if pilot.slow_ticks >= _STUCK_TICKS:  # on something that the graph lacks, such as another player
        turn = math.tau * uniform(pilot.rolls)
        controls.move_x, controls.move_y, controls.jumps = math.cos(turn), math.sin(turn), True
        pilot.slow_ticks, pilot.free_at, pilot.link = 0, now + _SIDESTEP_MS, NONE
        return
    x, y, near_enough = pilot.goal_x, pilot.goal_y, _AT_TARGET if pilot.action.move == Move.TowardTarget else _AT_GOAL
    next_link = NONE if pilot.goal == NONE else nav_graph.next_link[pilot.goal, body.node]
    if not body.grounded and pilot.link != NONE and nav_graph.links[pilot.link].kind != LinkKind.WALK:
        next_link = pilot.link
    if next_link != NONE:
        link, near_enough = nav_graph.links[next_link], 0.0
        if next_link == pilot.link or length(link.x - body.x, link.y - body.y, 0.0) < _AT_LINK:
            x, y, pilot.link = link.end_x, link.end_y, next_link
            controls.jumps = link.kind == LinkKind.JUMP and body.grounded
        else:
            x, y, pilot.link = link.x, link.y, NONE
    else:
        pilot.link = NONE
    distance = length(x - body.x, y - body.y, 0.0)
    if pilot.goal == NONE or distance <= near_enough:
        controls.move_x = controls.move_y = 0.0
        return
    dx, dy = (x - body.x) / distance, (y - body.y) / distance
    drift = (body.vy * dx - body.vx * dy) / SPEED  # sideways; it steers against this, or it would swing wide at turns
    pace = length(1.0, drift, 0.0)
    controls.move_x, controls.move_y = (dx + drift * dy) / pace, (dy - drift * dx) / pace
