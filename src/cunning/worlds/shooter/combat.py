"""Kernels: shots, missiles and wounds in the simulation."""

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
from cunning.worlds.shooter.floor import clear_share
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

_SKY = 1000.0  # a missile above this is gone


@inline
def _narrow(enters: float, leaves: float, low: float, high: float, step: float) -> tuple[float, float]:
    """To the part of a ray that lies between two planes."""
    first, last = low / (step or 1e-12), high / (step or 1e-12)
    return max(enters, min(first, last)), min(leaves, max(first, last))


@part
def _first_struck(
    battle: Battle, owner: int, x: float, y: float, z: float, dx: float, dy: float, dz: float
) -> tuple[int, float]:
    """The body, and the share of the ray before it."""
    struck, nearest = NONE, 1.0
    for index in range(battle.count):
        body = battle.bodies[index]
        if body.alive and index != owner:
            enters, leaves = _narrow(0.0, nearest, body.x - HALF_WIDTH - x, body.x + HALF_WIDTH - x, dx)
            enters, leaves = _narrow(enters, leaves, body.y - HALF_WIDTH - y, body.y + HALF_WIDTH - y, dy)
            enters, leaves = _narrow(enters, leaves, body.z + FEET - z, body.z + HEAD - z, dz)
            if enters <= leaves:
                struck, nearest = index, enters
    return struck, nearest


@part
def wound(battle: Battle, attacker: int, victim: int, damage: float, dx: float, dy: float, dz: float) -> None:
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
        dx, dy, dz = (
            reach * math.cos(yaw) * math.cos(pitch),
            reach * math.sin(yaw) * math.cos(pitch),
            reach * math.sin(pitch),
        )
        if not MISSILE_SPEED[weapon]:
            struck, share = _first_struck(battle, index, body.x, body.y, z, dx, dy, dz)
            if struck != NONE and clear_share(heights, body.x, body.y, z, dx * share, dy * share, dz * share) >= 1.0:
                wound(battle, index, struck, DAMAGE[weapon], dx, dy, dz)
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
def fly(battle: Battle, heights: Grid[float], missile: Missile) -> bool:
    """Returns whether it flies on."""
    dx, dy, dz = missile.vx * TICK / 1000, missile.vy * TICK / 1000, missile.vz * TICK / 1000
    clear = clear_share(heights, missile.x, missile.y, missile.z, dx, dy, dz)
    struck, share = _first_struck(
        battle, missile.owner, missile.x, missile.y, missile.z, dx * clear, dy * clear, dz * clear
    )
    flies_on = struck == NONE and clear >= 1.0
    share *= clear * (1.0 if flies_on else 0.99)  # a blast is just short of what it strikes
    missile.x, missile.y, missile.z = missile.x + dx * share, missile.y + dy * share, missile.z + dz * share
    if flies_on:
        return missile.z < _SKY
    for index in range(battle.count):
        body, weapon = battle.bodies[index], missile.weapon
        if index == struck:
            wound(battle, missile.owner, index, DAMAGE[weapon], dx, dy, dz)
        elif body.alive and _gap(body, missile) < RADIUS[weapon]:
            x, y, z = body.x - missile.x, body.y - missile.y, body.z - missile.z
            if clear_share(heights, missile.x, missile.y, missile.z, x, y, z) >= 1.0:
                damage = SPLASH[weapon] * (1.0 - _gap(body, missile) / RADIUS[weapon])
                wound(battle, missile.owner, index, damage, x, y, z - FEET)
    return False
