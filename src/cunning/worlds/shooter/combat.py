"""Kernels: shots, missiles and damage in the simulation."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.base.kernel.records import Grid
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import (
    ARMOUR_SHARE,
    EYE,
    FEET,
    HALF_WIDTH,
    HEAD,
    KNOCKBACK,
    LOWERING,
    RAISING,
    TICK,
    Weapon,
)
from cunning.worlds.shooter.floor import trace_level
from cunning.worlds.shooter.perception import length
from cunning.worlds.shooter.state import (
    DAMAGE,
    MAX_MISSILES,
    MISSILE_SPEED,
    PELLETS,
    RADIUS,
    REACH,
    RELOAD,
    SPLASH,
    SPREAD,
    Battle,
    Body,
    Missile,
)

_MAX_HEIGHT = 1000.0  # a missile above this is gone


@inline
def _clip_to_slab(enters: float, leaves: float, low: float, high: float, step: float) -> tuple[float, float]:
    """The slab test of a ray against a box: clip the ray to the part between two parallel planes."""
    first, last = low / (step or 1e-12), high / (step or 1e-12)
    return max(enters, min(first, last)), min(leaves, max(first, last))


@part
def _trace_bodies(
    battle: Battle, owner: int, x: float, y: float, z: float, dx: float, dy: float, dz: float
) -> tuple[int, float]:
    """The first body that the ray hits, or NONE, and the fraction of the ray before it."""
    victim, nearest = NONE, 1.0
    for index in range(battle.count):
        body = battle.bodies[index]
        if body.alive and index != owner:
            enters, leaves = _clip_to_slab(0.0, nearest, body.x - HALF_WIDTH - x, body.x + HALF_WIDTH - x, dx)
            enters, leaves = _clip_to_slab(enters, leaves, body.y - HALF_WIDTH - y, body.y + HALF_WIDTH - y, dy)
            enters, leaves = _clip_to_slab(enters, leaves, body.z + FEET - z, body.z + HEAD - z, dz)
            if enters <= leaves:
                victim, nearest = index, enters
    return victim, nearest


@part
def apply_damage(battle: Battle, attacker: int, victim: int, damage: float, dx: float, dy: float, dz: float) -> None:
    """Friends are pushed but unhurt, and one's own blast does half. What would go below 0 health does not count."""
    own, body = battle.bodies[attacker], battle.bodies[victim]
    push = KNOCKBACK * damage / max(length(dx, dy, dz), 1e-9)
    body.vx, body.vy = body.vx + dx * push, body.vy + dy * push
    if body.health <= 0.0 or (own.side == body.side and attacker != victim):
        return
    damage = max(math.floor(damage / 2.0 if attacker == victim else damage), 1.0)
    saved = min(math.ceil(damage * ARMOUR_SHARE), body.armour)
    lost = min(damage - saved, body.health)
    body.armour, body.health, body.killer = body.armour - saved, body.health - lost, attacker
    body.damage_taken += saved + lost
    if attacker != victim:
        own.hits, own.damage_done = own.hits + 1, own.damage_done + saved + lost


@part
def _fire(battle: Battle, heights: Grid[float], index: int) -> None:
    body, controls = battle.bodies[index], battle.pilots[index].controls
    weapon, z = body.weapon, body.z + EYE
    for _ in range(PELLETS[weapon]):
        across = up = 0.0
        if weapon == Weapon.SHOTGUN:  # over a square
            across, up = 2.0 * uniform(battle.rolls) - 1.0, 2.0 * uniform(battle.rolls) - 1.0
        elif SPREAD[weapon]:
            turn = math.tau * uniform(battle.rolls)
            across, up = math.cos(turn) * uniform(battle.rolls), math.sin(turn) * uniform(battle.rolls)
        yaw, pitch = controls.yaw + across * SPREAD[weapon], controls.pitch + up * SPREAD[weapon]
        reach = MISSILE_SPEED[weapon] or REACH[weapon]
        dx, dy = reach * math.cos(yaw) * math.cos(pitch), reach * math.sin(yaw) * math.cos(pitch)
        dz = reach * math.sin(pitch)
        if not MISSILE_SPEED[weapon]:
            victim, hit_at = _trace_bodies(battle, index, body.x, body.y, z, dx, dy, dz)
            if victim != NONE and trace_level(heights, body.x, body.y, z, dx * hit_at, dy * hit_at, dz * hit_at) >= 1.0:
                apply_damage(battle, index, victim, DAMAGE[weapon], dx, dy, dz)
        elif battle.missile_count < MAX_MISSILES:
            missile = battle.missiles[battle.missile_count]
            missile.owner, missile.weapon, missile.x, missile.y, missile.z = index, weapon, body.x, body.y, z
            missile.vx, missile.vy, missile.vz = dx, dy, dz
            battle.missile_count += 1


@inline
def use_weapon(battle: Battle, heights: Grid[float], index: int) -> None:
    body, controls = battle.bodies[index], battle.pilots[index].controls
    body.busy, body.firing = max(body.busy - TICK, 0), controls.fires
    if body.busy:
        return
    if body.lowering:
        body.lowering, body.busy = False, RAISING
        body.weapon = controls.weapon if body.owns >> controls.weapon & 1 else body.weapon
    elif controls.weapon != body.weapon and body.owns >> controls.weapon & 1:
        body.lowering, body.busy = True, LOWERING
    elif controls.fires and (body.ammo[body.weapon] or body.weapon == Weapon.GAUNTLET):
        body.ammo[body.weapon], body.busy = max(body.ammo[body.weapon] - 1, 0), RELOAD[body.weapon]
        _fire(battle, heights, index)


@inline
def _gap(body: Body, missile: Missile) -> float:
    """From the blast to the nearest part of the body."""
    dz = max(body.z + FEET - missile.z, missile.z - body.z - HEAD, 0.0)
    return length(max(abs(body.x - missile.x) - HALF_WIDTH, 0.0), max(abs(body.y - missile.y) - HALF_WIDTH, 0.0), dz)


@part
def move_missile(battle: Battle, heights: Grid[float], missile: Missile) -> bool:
    """Returns whether it flies on."""
    dx, dy, dz = missile.vx * TICK / 1000, missile.vy * TICK / 1000, missile.vz * TICK / 1000
    clear = trace_level(heights, missile.x, missile.y, missile.z, dx, dy, dz)
    victim, fraction = _trace_bodies(
        battle, missile.owner, missile.x, missile.y, missile.z, dx * clear, dy * clear, dz * clear
    )
    flies_on = victim == NONE and clear >= 1.0
    fraction *= clear * (1.0 if flies_on else 0.99)  # a blast is just short of what it strikes
    missile.x, missile.y, missile.z = missile.x + dx * fraction, missile.y + dy * fraction, missile.z + dz * fraction
    if flies_on:
        return missile.z < _MAX_HEIGHT
    for index in range(battle.count):
        body, weapon = battle.bodies[index], missile.weapon
        if index == victim:
            apply_damage(battle, missile.owner, index, DAMAGE[weapon], dx, dy, dz)
        elif body.alive and _gap(body, missile) < RADIUS[weapon]:
            x, y, z = body.x - missile.x, body.y - missile.y, body.z - missile.z
            if trace_level(heights, missile.x, missile.y, missile.z, x, y, z) >= 1.0:
                damage = SPLASH[weapon] * (1.0 - _gap(body, missile) / RADIUS[weapon])
                apply_damage(battle, missile.owner, index, damage, x, y, z - FEET)
    return False
