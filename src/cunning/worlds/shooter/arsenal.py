"""Quake III's weapons, items and body, as OpenArena 0.8.8 has them. Lengths are in its units, and times in ms."""

from enum import IntEnum
from typing import NamedTuple

TICK = 50
SPEED, ACCELERATION, FRICTION, STOP_SPEED = 320.0, 10.0, 6.0, 100.0
HALF_WIDTH, FEET, HEAD, EYE, STEP = 15.0, -24.0, 32.0, 26.0, 18.0
SPAWN_HEALTH, FULL_HEALTH, MAX_AMOUNT, SPAWN_BULLETS = 125, 100, 200, 100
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
DPS_RANGES = (0.0, 150.0, 400.0, 800.0, 1500.0)


class WeaponStats(NamedTuple):
    damage: float = 0.0  # of each pellet
    reload: int = 0
    pellets: int = 1
    spread: float = 0.0  # the widest, in radians
    reach: float = 8192.0
    speed: float = 0.0  # of its missile, if it has one
    splash: float = 0.0
    radius: float = 0.0
    hit_guess: float = 0.0  # the damage that a pilot assumes when it hears a hit
    dps: tuple[float, ...] = (0.0,) * len(DPS_RANGES)  # our estimate of its damage a second, at those distances


# Pilots leave grenades alone, and the weapons past the plasma gun.
WEAPON_STATS = {
    Weapon.GAUNTLET: WeaponStats(50, 400, reach=48, hit_guess=50, dps=(1, 1, 1, 1, 1)),
    Weapon.MACHINEGUN: WeaponStats(7, 100, spread=200 / 8192, hit_guess=7, dps=(70, 65, 45, 22, 10)),
    Weapon.SHOTGUN: WeaponStats(10, 1000, 11, 700 / 8192, hit_guess=10, dps=(110, 100, 35, 10, 3)),
    Weapon.ROCKET: WeaponStats(100, 800, speed=900, splash=100, radius=120, hit_guess=65, dps=(30, 100, 70, 30, 10)),
    Weapon.LIGHTNING: WeaponStats(8, 50, reach=768, hit_guess=8, dps=(160, 150, 105, 0, 0)),
    Weapon.RAIL: WeaponStats(100, 1500, hit_guess=100, dps=(67, 65, 50, 32, 15)),
    Weapon.PLASMA: WeaponStats(20, 100, speed=2000, splash=15, radius=20, hit_guess=19, dps=(190, 170, 90, 35, 10)),
}


class PickupEffect(IntEnum):
    HEALTH = 0
    ARMOUR = 1
    WEAPON = 2
    AMMO = 3


class ItemKind(NamedTuple):
    symbol: str  # in a level's plan
    effect: PickupEffect
    amount: int
    respawn_ms: int
    weapon: Weapon = Weapon.OTHER
    max_amount: int = MAX_AMOUNT


ITEMS = {  # by the engine's name for each
    "item_health_small": ItemKind("h", PickupEffect.HEALTH, 5, 35_000),
    "item_health": ItemKind("+", PickupEffect.HEALTH, 25, 35_000, max_amount=FULL_HEALTH),
    "item_health_large": ItemKind("H", PickupEffect.HEALTH, 50, 35_000, max_amount=FULL_HEALTH),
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
