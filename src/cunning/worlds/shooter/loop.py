"""Kernels: the simulation, tick after tick. A whole fight and a single step are the same loop."""

import math

from cunning.base.kernel.jit import inline, jit, part
from cunning.base.kernel.random import seed_stream, uniform
from cunning.base.kernel.records import Array, Grid
from cunning.mind.tables import NONE
from cunning.worlds.compiled.turn import KEEP_GOING, BrainState
from cunning.worlds.shooter.arsenal import (
    ACCELERATION,
    EYE,
    FEET,
    FRICTION,
    FULL_HEALTH,
    RESPAWN,
    SPAWN_BULLETS,
    SPAWN_HEALTH,
    SPEED,
    STEP,
    STOP_SPEED,
    TICK,
    WEAPON_COUNT,
    PickupEffect,
    Weapon,
)
from cunning.worlds.shooter.combat import move_missile, use_weapon
from cunning.worlds.shooter.floor import Floor, ground_under, trace_level
from cunning.worlds.shooter.level import CELL
from cunning.worlds.shooter.nav_graph import Item, NavGraph
from cunning.worlds.shooter.perception import length
from cunning.worlds.shooter.piloting import pilot_all
from cunning.worlds.shooter.state import DECISION, Battle, Body, Controls, Wiring

FULL_TIME, SUDDEN_DEATH = 180_000, 120_000

_SECONDS = TICK / 1000
_MAX_SPEED = 1000.0  # so that no blast throws a body through a wall
_SPAWN_CLEARANCE = 300.0


@part
def _spawn(battle: Battle, floor: Floor, nodes: Grid[float], index: int) -> None:
    """At any start that has nobody close by, if one is found."""
    body = battle.bodies[index]
    for _ in range(8):
        body.node = floor.starts[int(uniform(battle.rolls) * len(floor.starts))]
        body.x, body.y, body.z = nodes[body.node, 0], nodes[body.node, 1], nodes[body.node, 2]
        is_free = True
        for other in battle.bodies[: battle.count]:
            is_free &= not other.alive or length(other.x - body.x, other.y - body.y, 0.0) > _SPAWN_CLEARANCE
        if is_free:
            break
    body.alive = body.grounded = True
    body.lowering = body.firing = False
    body.health, body.armour, body.vx, body.vy, body.busy = SPAWN_HEALTH, 0.0, 0.0, 0.0, 0
    body.weapon, body.owns = Weapon.MACHINEGUN, 1 << Weapon.MACHINEGUN.value | 1 << Weapon.GAUNTLET.value
    for weapon in range(WEAPON_COUNT):
        body.ammo[weapon] = SPAWN_BULLETS if weapon == Weapon.MACHINEGUN else 0
    battle.pilots[index].controls.yaw = math.tau * uniform(battle.rolls)


@inline
def _move_body(floor: Floor, body: Body, controls: Controls) -> None:
    """Quake's friction and acceleration. A body slides along what it cannot step onto, and drops at once."""
    speed = length(body.vx, body.vy, 0.0)
    kept = min(max(speed - max(speed, STOP_SPEED) * FRICTION * _SECONDS, 0.0), _MAX_SPEED) / max(speed, 1e-9)
    vx, vy = body.vx * kept, body.vy * kept
    gain = min(max(SPEED - vx * controls.move_x - vy * controls.move_y, 0.0), ACCELERATION * SPEED * _SECONDS)
    vx, vy, highest = vx + gain * controls.move_x, vy + gain * controls.move_y, body.z + FEET + STEP
    body.vx = vx if ground_under(floor.heights, body.x + vx * _SECONDS, body.y) <= highest else 0.0
    body.x += body.vx * _SECONDS
    body.vy = vy if ground_under(floor.heights, body.x, body.y + vy * _SECONDS) <= highest else 0.0
    body.y += body.vy * _SECONDS
    body.z = ground_under(floor.heights, body.x, body.y) - FEET
    body.node = floor.nodes[int(body.x / CELL), int(body.y / CELL)]


@part
def pick_up(body: Body, item: Item) -> bool:
    """Returns whether it takes the item."""
    if item.effect == PickupEffect.HEALTH or item.effect == PickupEffect.ARMOUR:
        had = body.health if item.effect == PickupEffect.HEALTH else body.armour
        has = max(had, min(had + item.amount, item.max_amount))
        body.health, body.armour = (has, body.armour) if item.effect == PickupEffect.HEALTH else (body.health, has)
        return has > had
    held = body.ammo[item.weapon]
    if item.effect == PickupEffect.AMMO:
        body.ammo[item.weapon] = min(held + item.amount, item.max_amount)
        return held < item.max_amount
    body.owns |= 1 << item.weapon
    body.ammo[item.weapon] = min(max(held + 1, item.amount), item.max_amount)
    return True


@inline
def _update_line_of_sight(battle: Battle, heights: Grid[float]) -> None:
    for one in range(battle.count):
        body = battle.bodies[one]
        for two in range(one):
            other = battle.bodies[two]
            if body.side != other.side and body.alive and other.alive:
                dx, dy, dz = other.x - body.x, other.y - body.y, other.z - body.z
                fraction = trace_level(heights, body.x, body.y, body.z + EYE, dx, dy, dz)
                battle.in_sight[one, two] = battle.in_sight[two, one] = fraction >= 1.0


@inline
def _play_tick(battle: Battle, floor: Floor, nav_graph: NavGraph) -> None:
    """All move, and then all shoot, so that two can kill each other. A coin toss picks who reaches an item first."""
    backwards = uniform(battle.rolls) < 0.5
    for turn in range(battle.count):
        index = battle.count - 1 - turn if backwards else turn
        body = battle.bodies[index]
        if body.alive:
            _move_body(floor, body, battle.pilots[index].controls)
            item = floor.item_at[body.node]
            if item != NONE and battle.stocked_at[item] <= battle.now and pick_up(body, nav_graph.items[item]):
                battle.stocked_at[item] = battle.now + nav_graph.items[item].respawn_ms
        elif body.respawns_at <= battle.now:
            _spawn(battle, floor, nav_graph.nodes, index)
    for index in range(battle.count):
        if battle.bodies[index].alive:
            use_weapon(battle, floor.heights, index)
    for index in range(battle.missile_count - 1, -1, -1):
        if not move_missile(battle, floor.heights, battle.missiles[index]):
            battle.missile_count -= 1
            battle.missiles[index] = battle.missiles[battle.missile_count]
    battle.now += TICK
    for index in range(battle.count):
        body = battle.bodies[index]
        if body.alive and body.health <= 0.0:
            body.alive, body.deaths, body.respawns_at = False, body.deaths + 1, battle.now + RESPAWN
            battle.bodies[body.killer].frags += body.killer != index
        elif battle.now % 1000 == 0:
            body.health -= body.health > FULL_HEALTH
            body.armour -= body.armour > FULL_HEALTH


@jit
def advance(
    battles: Array[Battle], floor: Floor, nav_graph: NavGraph, brain_state: BrainState[Wiring], seed: int, ticks: int
) -> None:
    """Unless `seed` is KEEP_GOING, all spawn first. Fewer deaths win at full time; a tie goes to sudden death."""
    battle = battles[0]
    if seed != KEEP_GOING:
        seed_stream(battle.rolls, seed, 0)
        for index in range(battle.count):
            _spawn(battle, floor, nav_graph.nodes, index)
    for _ in range(ticks):
        if battle.over:
            return
        _update_line_of_sight(battle, floor.heights)
        pilot_all(battle, nav_graph, brain_state)
        _play_tick(battle, floor, nav_graph)
        if battle.now >= FULL_TIME and battle.now % DECISION == 0:
            lead = 0
            for body in battle.bodies[: battle.count]:
                lead += body.deaths if body.side else -body.deaths
            battle.outcome = (lead > 0) - (lead < 0)
            battle.over = lead != 0 or battle.now >= FULL_TIME + SUDDEN_DEATH
