"""A battle as records. A `Body` is the game's; a `Pilot` holds all that its character knows and intends."""

from typing import Annotated, NamedTuple

import numpy as np

from cunning.base.kernel.random import Stream
from cunning.base.kernel.records import Array, Grid, Record
from cunning.mind.tables import Memory
from cunning.worlds.compiled.coordinator import CoordinatorState
from cunning.worlds.shooter.arsenal import FIGURES, TICK, WEAPON_COUNT, Weapon, WeaponStats
from cunning.worlds.shooter.manifest import MAX_ITEMS, MAX_PER_SIDE, MEASURES, MOVE_COUNT, PROBE_COUNT

ROWS, MAX_MISSILES = 2 * MAX_PER_SIDE, 256
ENEMY, FRIEND = 1, 2  # the classes
DECISION, REACTION = 250, 150
GLIMPSES = REACTION // TICK + 1
LONG_AGO = -1_000_000

_FIGURES = [FIGURES.get(weapon, WeaponStats()) for weapon in Weapon]
DAMAGE, RELOAD, PELLETS, SPREAD, REACH, MISSILE_SPEED, SPLASH, RADIUS, DEFAULT_HIT, WORTH = (
    np.array(column) for column in zip(*_FIGURES, strict=True)
)


class Body(Record):
    side: int
    alive: bool
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    grounded: bool
    spot: int
    health: float
    armour: float
    weapon: int
    owns: int  # a bit for each weapon
    ammo: Annotated[Array[int], WEAPON_COUNT]
    busy: int  # until its weapon is ready
    firing: bool
    hits: int
    frags: int
    deaths: int
    lowering: bool  # this and the rest are the simulation's alone
    returns_at: int
    killer: int
    damage_done: float
    damage_taken: float


class Sighting(Record):
    who: int  # NONE if nobody was noticed
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    spot: int
    weapon: int


class ActionWiring(Record):
    move: int
    hands: int


class Controls(Record):
    """What a player's hands give the game."""

    way_x: float  # a unit vector, or none
    way_y: float
    jumps: bool
    yaw: float  # radians
    pitch: float  # upwards
    fires: bool
    weapon: int


class Pilot(Record):
    brain: int  # NONE for one that somebody else plays
    tracker: int
    driven: bool  # its deed comes from outside
    deed: ActionWiring
    controls: Controls
    memory: Memory
    chance: Stream
    glimpses: Annotated[Array[Sighting], GLIMPSES]  # on their way from the eye to the mind
    contact: Sighting  # its target, as last seen or else guessed
    visible: bool
    seen_at: int
    guessed_health: Annotated[Array[float], ROWS]
    known_deaths: Annotated[Array[int], ROWS]
    back_at: Annotated[Array[int], MAX_ITEMS]  # when it thinks that each item is there
    shunned_until: Annotated[Array[int], MAX_ITEMS]  # as it failed to get there
    was_alive: bool
    stock: float  # health and armour, a tick ago; as are the next two
    owned: int
    hits: int
    last_fired: int
    hurt_at: int
    totals: Annotated[Array[float], len(MEASURES)]
    cover: int  # these three as of the last decision
    wanted: int  # an item
    best_weapon: int
    goal: int  # a spot, or NONE
    goal_x: float
    goal_y: float
    closest: float  # the shortest that its walk there has been
    stalled: int  # decisions since then
    link: int  # whose start it has passed
    circling: float
    slow_ticks: int
    free_at: int  # until then it sidesteps, as it was stuck
    yaw_error: float
    pitch_error: float


class Missile(Record):
    owner: int
    weapon: int
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float


class Battle(Record):
    now: int
    count: int
    bodies: Annotated[Array[Body], ROWS]
    in_sight: Annotated[Grid[int], ROWS, ROWS]
    stocked_at: Annotated[Array[int], MAX_ITEMS]  # from when each item is there
    pilots: Annotated[Array[Pilot], ROWS]
    posts: Annotated[Array[CoordinatorState], 2]
    readings: Annotated[Grid[float], ROWS, PROBE_COUNT]  # scratch
    move_uses: Annotated[Array[int], MOVE_COUNT]
    missile_count: int  # this and the rest are the simulation's alone
    missiles: Annotated[Array[Missile], MAX_MISSILES]
    rolls: Stream
    over: bool
    outcome: int


class Wiring(NamedTuple):
    probes: Grid[int]  # [brain, column]; NONE for one that the shooter does not fill
    deeds: Grid[ActionWiring]  # [brain, action]
