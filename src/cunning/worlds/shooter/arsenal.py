"""Quake III's weapons, items and body, as OpenArena 0.8.8 has them. Lengths are in its units, and times in ms."""

from enum import IntEnum
from typing import NamedTuple

TICK = 50
SPEED, ACCELERATION, FRICTION, STOP_SPEED = 320.0, 10.0, 6.0, 100.0
HALF_WIDTH, FEET, HEAD, EYE, STEP = 15.0, -24.0, 32.0, 26.0, 18.0
FIRST_HEALTH, FULL_HEALTH, MOST, FIRST_BULLETS = 125, 100, 200, 100
ARMOUR_SHARE, KNOCKBACK = 0.66, 5.0
LOWERING, RAISING, RESPAWN = 200, 250, 1750


class Weapon(IntEnum):
    """As the engine numbers them."""

    OTHER = 0
    GAUNTLET = 1
    MACHINEGUN = 2
    SHOTGUN = 3
    GRENADE = 4
    ROCKET = 5
    LIGHTNING = 6
    RAIL = 7
    PLASMA = 8


WEAPON_COUNT = len(Weapon)
WORTH_AT = (0.0, 150.0, 400.0, 800.0, 1500.0)


class WeaponStats(NamedTuple):
    damage: float = 0.0  # of each pellet
    reload: int = 0
    pellets: int = 1
    spread: float = 0.0  # the widest, in radians
    reach: float = 8192.0
    speed: float = 0.0  # of its missile, if it has one
    splash: float = 0.0
    radius: float = 0.0
    usual_hit: float = 0.0  # what one who hears a hit takes it for
    worth: tuple[float, ...] = (0.0,) * len(WORTH_AT)  # our estimate of its damage a second, at those distances


# Pilots leave grenades alone, and the weapons past the plasma gun.
FIGURES = {
    Weapon.GAUNTLET: WeaponStats(50, 400, reach=48, usual_hit=50, worth=(1, 1, 1, 1, 1)),
    Weapon.MACHINEGUN: WeaponStats(7, 100, spread=200 / 8192, usual_hit=7, worth=(70, 65, 45, 22, 10)),
    Weapon.SHOTGUN: WeaponStats(10, 1000, 11, 700 / 8192, usual_hit=10, worth=(110, 100, 35, 10, 3)),
    Weapon.ROCKET: WeaponStats(100, 800, speed=900, splash=100, radius=120, usual_hit=65, worth=(30, 100, 70, 30, 10)),
    Weapon.LIGHTNING: WeaponStats(8, 50, reach=768, usual_hit=8, worth=(160, 150, 105, 0, 0)),
    Weapon.RAIL: WeaponStats(100, 1500, usual_hit=100, worth=(67, 65, 50, 32, 15)),
    Weapon.PLASMA: WeaponStats(20, 100, speed=2000, splash=15, radius=20, usual_hit=19, worth=(190, 170, 90, 35, 10)),
}


class PickupEffect(IntEnum):
    HEALTH = 0
    ARMOUR = 1
    WEAPON = 2
    AMMO = 3


class ItemKind(NamedTuple):
    symbol: str  # in a level's plan
    gift: PickupEffect
    amount: int
    returns: int  # so long after it is taken
    weapon: Weapon = Weapon.OTHER
    most: int = MOST


ITEMS = {  # by the engine's name for each
    "item_health_small": ItemKind("h", PickupEffect.HEALTH, 5, 35_000),
    "item_health": ItemKind("+", PickupEffect.HEALTH, 25, 35_000, most=FULL_HEALTH),
    "item_health_large": ItemKind("H", PickupEffect.HEALTH, 50, 35_000, most=FULL_HEALTH),
    "item_health_mega": ItemKind("M", PickupEffect.HEALTH, 100, 35_000),
    "item_armor_shard": ItemKind("a", PickupEffect.ARMOUR, 5, 25_000),
    "item_armor_combat": ItemKind("A", PickupEffect.ARMOUR, 50, 25_000),
    "item_armor_body": ItemKind("B", PickupEffect.ARMOUR, 100, 25_000),
    "weapon_shotgun": ItemKind("S", PickupEffect.WEAPON, 10, 5000, Weapon.SHOTGUN),
    "weapon_rocketlauncher": ItemKind("R", PickupEffect.WEAPON, 10, 5000, Weapon.ROCKET),
    "weapon_lightning": ItemKind("L", PickupEffect.WEAPON, 100, 5000, Weapon.LIGHTNING),
    "weapon_railgun": ItemKind("G", PickupEffect.WEAPON, 10, 5000, Weapon.RAIL),
    "weapon_plasmagun": ItemKind("P", PickupEffect.WEAPON, 50, 5000, Weapon.PLASMA),
    "ammo_bullets": ItemKind("b", PickupEffect.AMMO, 50, 40_000, Weapon.MACHINEGUN),
    "ammo_shells": ItemKind("s", PickupEffect.AMMO, 10, 40_000, Weapon.SHOTGUN),
    "ammo_rockets": ItemKind("r", PickupEffect.AMMO, 5, 40_000, Weapon.ROCKET),
    "ammo_lightning": ItemKind("l", PickupEffect.AMMO, 60, 40_000, Weapon.LIGHTNING),
    "ammo_slugs": ItemKind("g", PickupEffect.AMMO, 10, 40_000, Weapon.RAIL),
    "ammo_cells": ItemKind("p", PickupEffect.AMMO, 30, 40_000, Weapon.PLASMA),
}
