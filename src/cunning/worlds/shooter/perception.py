"""Kernels: what a pilot notices. Only here is an enemy's body read, and only for what a player would see or hear."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import SPAWN_HEALTH, TICK, WEAPON_COUNT, Weapon
from cunning.worlds.shooter.nav_graph import NavGraph
from cunning.worlds.shooter.state import HIT_GUESS, LONG_AGO, SIGHTING_SLOTS, Battle, Body, Pilot, Sighting

HALF_FOV = math.radians(60.0)
HEARING_RANGE = 400.0  # for footsteps
_MAX_DECAY = 2.0  # of health and armour together, in a tick. A larger drop is damage
_ARRIVED = 80.0
_TARGET_HYSTERESIS = 1.5  # how many times nearer another enemy must be, to become the target


@inline
def length(dx: float, dy: float, dz: float) -> float:
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inline
def distance_to(body: Body, seen: Sighting) -> float:
    return length(seen.x - body.x, seen.y - body.y, seen.z - body.z)


@inline
def sense_self(battle: Battle, pilot: Pilot, body: Body) -> None:
    """Note damage, pickups, hit sounds and death messages. `totals` are in the order of MEASURES."""
    health_and_armour = max(body.health, 0.0) + body.armour
    if pilot.was_alive and health_and_armour < pilot.health_and_armour - _MAX_DECAY:
        pilot.totals[1] += pilot.health_and_armour - health_and_armour
        pilot.hurt_at = battle.now
    elif pilot.was_alive and body.alive:
        pilot.totals[4] += max(health_and_armour - pilot.health_and_armour, 0.0)
        if body.owns != pilot.owned:
            for weapon in range(WEAPON_COUNT):
                pilot.totals[5] += (body.owns & ~pilot.owned) >> weapon & 1
    if body.hits > pilot.hits:
        damage, who = (body.hits - pilot.hits) * HIT_GUESS[pilot.last_fired], pilot.target.who
        pilot.totals[0] += damage
        pilot.guessed_health[who] = max(pilot.guessed_health[who] - damage, 1.0)
    pilot.last_fired = body.weapon if body.firing else pilot.last_fired
    pilot.totals[2], pilot.totals[3] = body.frags, body.deaths
    pilot.health_and_armour, pilot.was_alive = health_and_armour, body.alive
    pilot.owned, pilot.hits = body.owns, body.hits
    for other in range(battle.count):
        if battle.bodies[other].deaths != pilot.known_deaths[other]:
            pilot.known_deaths[other], pilot.guessed_health[other] = battle.bodies[other].deaths, SPAWN_HEALTH
            if other == pilot.target.who:
                pilot.target.node, pilot.target.weapon, pilot.seen_at = NONE, Weapon.MACHINEGUN, LONG_AGO
            for slot in range(SIGHTING_SLOTS):
                if pilot.sightings[slot].who == other:
                    pilot.sightings[slot].who = NONE


@inline
def _notices(battle: Battle, pilot: Pilot, body: Body, other: Body, distance: float) -> bool:
    """An enemy in line of sight is noticed if it is in the field of view or audible, or the pilot was just hurt."""
    if distance < HEARING_RANGE or other.firing or battle.now - pilot.hurt_at < 4 * TICK:
        return True
    dx, dy, yaw = other.x - body.x, other.y - body.y, pilot.controls.yaw
    return dx * math.cos(yaw) + dy * math.sin(yaw) > math.cos(HALF_FOV) * length(dx, dy, 0.0)


@inline
def sense_enemies(battle: Battle, index: int) -> None:
    """Reaction time as a ring buffer: store a sighting of the nearest enemy, and act on the oldest one stored."""
    pilot, body, tick = battle.pilots[index], battle.bodies[index], battle.now // TICK
    sighting, nearest = pilot.sightings[tick % SIGHTING_SLOTS], math.inf
    sighting.who = NONE
    for who in range(battle.count):
        other = battle.bodies[who]
        if other.side != body.side and other.alive and body.alive and battle.in_sight[index, who]:
            distance = length(other.x - body.x, other.y - body.y, other.z - body.z)
            weighted = distance / _TARGET_HYSTERESIS if who == pilot.target.who else distance
            if weighted < nearest and _notices(battle, pilot, body, other, distance):
                sighting.who, sighting.node, sighting.weapon, nearest = who, other.node, other.weapon, weighted
                sighting.x, sighting.y, sighting.z = other.x, other.y, other.z
                sighting.vx, sighting.vy, sighting.vz = other.vx, other.vy, other.vz
    due, target = pilot.sightings[(tick + 1) % SIGHTING_SLOTS], pilot.target
    pilot.visible = due.who != NONE
    if pilot.visible:
        target.who, target.node, target.weapon, pilot.seen_at = due.who, due.node, due.weapon, battle.now
        target.x, target.y, target.z = due.x, due.y, due.z
        target.vx, target.vy, target.vz = due.vx, due.vy, due.vz


@part
def update_beliefs(battle: Battle, nav_graph: NavGraph, pilot: Pilot, body: Body) -> None:
    """Before a decision: note the items in sight, and guess anew if the target is not where it was thought to be."""
    for index in range(len(nav_graph.items)):
        item = nav_graph.items[index]
        if not nav_graph.can_see[body.node, item.node]:
            continue
        if battle.stocked_at[index] <= battle.now:
            pilot.expected_at[index] = battle.now
        elif pilot.expected_at[index] <= battle.now:
            took_it = length(item.x - body.x, item.y - body.y, item.z - body.z) < 1.5 * _ARRIVED
            pilot.expected_at[index] = battle.now + (item.respawn_ms if took_it else item.respawn_ms // 2)
    target = pilot.target
    if target.node == NONE or (not pilot.visible and distance_to(body, target) < _ARRIVED):
        for _ in range(8):
            target.node = nav_graph.search_nodes[int(uniform(pilot.rolls) * len(nav_graph.search_nodes))]
            if not nav_graph.can_see[body.node, target.node]:
                break
        position = nav_graph.nodes[target.node]
        target.x, target.y, target.z = position[0], position[1], position[2]
        target.vx = target.vy = target.vz = 0.0
