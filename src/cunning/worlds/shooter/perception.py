"""Kernels: what a pilot notices. Only here is an enemy's body read, and only for what a player would see or hear."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import FIRST_HEALTH, TICK, WEAPON_COUNT, Weapon
from cunning.worlds.shooter.nav_graph import NavGraph
from cunning.worlds.shooter.state import DEFAULT_HIT, GLIMPSES, LONG_AGO, Battle, Body, Pilot, Sighting

HALF_VIEW = math.radians(60.0)
EARSHOT = 400.0  # for footsteps
_FADING = 2.0  # of health and armour together, in a tick: more is a wound
_ARRIVED = 80.0
_LOYALTY = 1.5  # how many times nearer another enemy must be, to become the target


@inline
def length(dx: float, dy: float, dz: float) -> float:
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inline
def distance_to(body: Body, seen: Sighting) -> float:
    return length(seen.x - body.x, seen.y - body.y, seen.z - body.z)


@inline
def feel(battle: Battle, pilot: Pilot, body: Body) -> None:
    """Its wounds and gains, the sound of its hits, and the news of deaths. `totals` are in the order of MEASURES."""
    stock = max(body.health, 0.0) + body.armour
    if pilot.was_alive and stock < pilot.stock - _FADING:
        pilot.totals[1] += pilot.stock - stock
        pilot.hurt_at = battle.now
    elif pilot.was_alive and body.alive:
        pilot.totals[4] += max(stock - pilot.stock, 0.0)
        for weapon in range(WEAPON_COUNT if body.owns != pilot.owned else 0):
            pilot.totals[5] += (body.owns & ~pilot.owned) >> weapon & 1
    if body.hits > pilot.hits:
        damage, who = (body.hits - pilot.hits) * DEFAULT_HIT[pilot.last_fired], pilot.contact.who
        pilot.totals[0] += damage
        pilot.guessed_health[who] = max(pilot.guessed_health[who] - damage, 1.0)
    pilot.last_fired = body.weapon if body.firing else pilot.last_fired
    pilot.totals[2], pilot.totals[3] = body.frags, body.deaths
    pilot.stock, pilot.owned, pilot.hits, pilot.was_alive = stock, body.owns, body.hits, body.alive
    for other in range(battle.count):
        if battle.bodies[other].deaths != pilot.known_deaths[other]:
            pilot.known_deaths[other], pilot.guessed_health[other] = battle.bodies[other].deaths, FIRST_HEALTH
            if other == pilot.contact.who:
                pilot.contact.spot, pilot.contact.weapon, pilot.seen_at = NONE, Weapon.MACHINEGUN, LONG_AGO
            for slot in range(GLIMPSES):
                pilot.glimpses[slot].who = NONE if pilot.glimpses[slot].who == other else pilot.glimpses[slot].who


@inline
def _notices(battle: Battle, pilot: Pilot, body: Body, other: Body, away: float) -> bool:
    """Of one in a clear line: it is ahead, or can be heard, or has just hurt it."""
    if away < EARSHOT or other.firing or battle.now - pilot.hurt_at < 4 * TICK:
        return True
    dx, dy, yaw = other.x - body.x, other.y - body.y, pilot.controls.yaw
    return dx * math.cos(yaw) + dy * math.sin(yaw) > math.cos(HALF_VIEW) * length(dx, dy, 0.0)


@inline
def watch(battle: Battle, index: int) -> None:
    """Take a glimpse of the nearest enemy, and become aware of the one taken a reaction ago."""
    pilot, body, tick = battle.pilots[index], battle.bodies[index], battle.now // TICK
    glimpse, nearest = pilot.glimpses[tick % GLIMPSES], math.inf
    glimpse.who = NONE
    for who in range(battle.count):
        other = battle.bodies[who]
        if other.side != body.side and other.alive and body.alive and battle.in_sight[index, who]:
            away = length(other.x - body.x, other.y - body.y, other.z - body.z)
            felt = away / _LOYALTY if who == pilot.contact.who else away
            if felt < nearest and _notices(battle, pilot, body, other, away):
                glimpse.who, glimpse.spot, glimpse.weapon, nearest = who, other.spot, other.weapon, felt
                glimpse.x, glimpse.y, glimpse.z = other.x, other.y, other.z
                glimpse.vx, glimpse.vy, glimpse.vz = other.vx, other.vy, other.vz
    due, contact = pilot.glimpses[(tick + 1) % GLIMPSES], pilot.contact
    pilot.visible = due.who != NONE
    if pilot.visible:
        contact.who, contact.spot, contact.weapon, pilot.seen_at = due.who, due.spot, due.weapon, battle.now
        contact.x, contact.y, contact.z, contact.vx, contact.vy, contact.vz = (
            due.x,
            due.y,
            due.z,
            due.vx,
            due.vy,
            due.vz,
        )


@part
def reckon(battle: Battle, nav_graph: NavGraph, pilot: Pilot, body: Body) -> None:
    """Before a decision: note the items in sight, and guess anew if the target is not where it was thought to be."""
    for index in range(len(nav_graph.items)):
        item = nav_graph.items[index]
        if not nav_graph.sees[body.spot, item.spot]:
            continue
        if battle.stocked_at[index] <= battle.now:
            pilot.back_at[index] = battle.now
        elif pilot.back_at[index] <= battle.now:
            took_it = length(item.x - body.x, item.y - body.y, item.z - body.z) < 1.5 * _ARRIVED
            pilot.back_at[index] = battle.now + (item.returns if took_it else item.returns // 2)
    contact = pilot.contact
    if contact.spot == NONE or (not pilot.visible and distance_to(body, contact) < _ARRIVED):
        for _ in range(8):
            contact.spot = nav_graph.haunts[int(uniform(pilot.chance) * len(nav_graph.haunts))]
            if not nav_graph.sees[body.spot, contact.spot]:
                break
        contact.x, contact.y, contact.z = (
            nav_graph.spots[contact.spot, 0],
            nav_graph.spots[contact.spot, 1],
            nav_graph.spots[contact.spot, 2],
        )
        contact.vx = contact.vy = contact.vz = 0.0
