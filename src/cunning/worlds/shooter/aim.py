"""Kernels: a pilot's hands. Every brain has the same, since perfect aim would win whatever a brain chose."""

import math

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.worlds.shooter.arsenal import EYE, FEET, TICK, WEAPON_COUNT, Weapon
from cunning.worlds.shooter.manifest import WeaponAction
from cunning.worlds.shooter.perception import distance_to, length
from cunning.worlds.shooter.senses import best_weapon, rounds
from cunning.worlds.shooter.state import MISSILE_SPEED, REACH, REACTION, Body, Pilot

TURN_RATE = math.radians(720.0)  # a second
AIM_ERROR = math.radians(2.0)  # its deviation each way
_ON_TARGET = math.radians(10.0)  # it holds its fire while it has further to turn
_WATCHFUL = 2000  # ms for which it faces where its target vanished


@part
def take_up(pilot: Pilot, body: Body) -> None:
    """At each decision: a new error of aim, and any change of weapon."""
    size, turn = AIM_ERROR * math.sqrt(-2.0 * math.log(1.0 - uniform(pilot.chance))), math.tau * uniform(pilot.chance)
    pilot.yaw_error, pilot.pitch_error = size * math.cos(turn), size * math.sin(turn)
    hands, controls = pilot.deed.hands, pilot.controls
    if hands == WeaponAction.BEST:
        controls.weapon = pilot.best_weapon
    elif hands == WeaponAction.NEXT:
        for step in range(1, WEAPON_COUNT):
            weapon = (controls.weapon + step) % WEAPON_COUNT
            if weapon != Weapon.GAUNTLET and rounds(body, weapon):
                controls.weapon = weapon
                break
    elif WeaponAction.IDLE < hands < WEAPON_COUNT and rounds(body, hands):
        controls.weapon = hands


@inline
def _turned(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@inline
def aim(pilot: Pilot, body: Body, now: int) -> None:
    """At the sighting, carried forward by its velocity for the reaction and for a missile's flight."""
    controls, contact, weapon = pilot.controls, pilot.contact, body.weapon
    if not rounds(body, controls.weapon):  # as the game does for a player
        controls.weapon = best_weapon(body, distance_to(body, contact))
    yaw, pitch, away = controls.yaw, 0.0, math.inf
    if now - pilot.seen_at < _WATCHFUL:
        away, ahead = distance_to(body, contact), REACTION / 1000
        ahead += away / MISSILE_SPEED[weapon] if pilot.visible and MISSILE_SPEED[weapon] else 0.0
        dx, dy = contact.x + contact.vx * ahead - body.x, contact.y + contact.vy * ahead - body.y
        at_the_feet = weapon == Weapon.ROCKET and contact.z < body.z + EYE
        dz = contact.z + contact.vz * REACTION / 1000 + (0.8 * FEET if at_the_feet else 4.0) - body.z - EYE
        yaw, pitch = math.atan2(dy, dx) + pilot.yaw_error, math.atan2(dz, length(dx, dy, 0.0)) + pilot.pitch_error
    elif controls.way_x != 0.0 or controls.way_y != 0.0:
        yaw = math.atan2(controls.way_y, controls.way_x)
    across, up = _turned(yaw - controls.yaw), min(max(pitch, -1.5), 1.5) - controls.pitch
    left, most = length(across, up, 0.0), TURN_RATE * TICK / 1000
    share = 1.0 if left <= most else most / left
    controls.yaw, controls.pitch = _turned(controls.yaw + across * share), controls.pitch + up * share
    is_lined_up = left - most < _ON_TARGET and away < REACH[weapon] + 30.0
    controls.fires = pilot.deed.hands == WeaponAction.SHOOT and pilot.visible and is_lined_up
