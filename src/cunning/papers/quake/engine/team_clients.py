"""A team in the real engine: a client for each member, between the server and that member's pilot."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cunning.agent.team import NOBODY, Team
from cunning.base.kernel.jit import direct
from cunning.base.kernel.records import as_numpy
from cunning.mind.motion.brushes import look
from cunning.papers.quake.engine.client import Client, UserCommand
from cunning.papers.quake.engine.maps import QuakeMap
from cunning.papers.quake.engine.scoreboard import Scoreboard
from cunning.papers.quake.engine.snapshots import Entity, Fields, PlayerState, Snapshot
from cunning.worlds.compiled.matchup import Lineup
from cunning.worlds.shooter.arsenal import EYE, TICK, WEAPON_COUNT, Weapon
from cunning.worlds.shooter.manifest import VOCABULARY
from cunning.worlds.shooter.piloting import pilot_tick
from cunning.worlds.shooter.pilots import Pilots
from cunning.worlds.shooter.state import DECISION

HEALTH, WEAPONS, ARMOUR = 0, 3, 4  # among a snapshot's stats
HITS = 1  # among what lasts

_DEAD, _FIRING, _JUST_SPAWNED, _IN_THE_AIR, _PLAYER, _ITEM, _ATTACK = 1, 256, 512, 1023, 1, 2, 1
_NEVER = 1 << 60
_SEEN = ["alive", "x", "y", "z", "vx", "vy", "vz", "grounded", "node", "weapon", "firing"]
_FELT = ["health", "armour", "owns", "ammo", "busy", "hits"]
_OWN_MOTION = [PlayerState.X, PlayerState.Y, PlayerState.Z, PlayerState.VX, PlayerState.VY, PlayerState.VZ]
_OTHERS_MOTION = [Entity.X, Entity.Y, Entity.Z, Entity.VX, Entity.VY, Entity.VZ]


class TeamClients:
    def __init__(self, team: Team, stage: QuakeMap, enemies: int, seed: int) -> None:
        """Its kernels are compiled now, before any server waits for it."""
        self.clients: list[Client] = []
        self.enemies: Sequence[int] = ()  # their clients' numbers, once they have joined
        self.size, self._stage = len(team.members), stage
        self.crew = crew = Pilots(Lineup(team, NOBODY, VOCABULARY), enemies)
        crew.reset(seed)
        self.brain_state = crew.brain_state  # or what `crew.trying` gives
        self._pilot_tick: Any = direct(pilot_tick, crew.battles, stage.nav_graph, self.brain_state)
        battle, bodies = crew.battles[0], as_numpy(crew.battle.bodies)
        self._seen, self._felt, self._news = bodies[_SEEN], bodies[_FELT], bodies[["frags", "deaths"]]
        self._controls, self._now = as_numpy(battle.pilots)["controls"], crew.battles["now"]
        self._in_sight, self._stocked_at = as_numpy(battle.in_sight), as_numpy(battle.stocked_at)
        self._eye, self._eyes, self._is_clear = np.zeros(3), np.zeros((1, 3)), np.zeros(1, bool)
        self._look: Any = direct(look, stage.solids, self._eye, self._eyes, 0, self._is_clear)
        self._items = {(round(item.x), round(item.y)): index for index, item in enumerate(stage.nav_graph.items)}

    def moves(self, score: Scoreboard) -> list[UserCommand]:
        """For the next tick."""
        snapshots = [client.snapshot for client in self.clients]
        for index, number in enumerate([*(client.number for client in self.clients), *self.enemies]):
            self._news[index] = score.frags[number], score.deaths[number]
        for index, snapshot in enumerate(snapshots):
            self._feel(index, snapshot)
        self._watch_enemies(snapshots)
        if self._now[0] % DECISION == 0:
            self._note_items(snapshots)
        self._pilot_tick(self.crew.battles, self._stage.nav_graph, self.brain_state)
        self._now[0] += TICK
        return [_move(snapshot, *self._controls[index].item()) for index, snapshot in enumerate(snapshots)]

    def _feel(self, index: int, own: Snapshot) -> None:
        player, stats = own.player, own.stats
        is_alive = player[PlayerState.MOVE_TYPE] == 0 and stats[HEALTH] > 0
        motion = [player[field] for field in _OWN_MOTION]
        self._see(
            index, is_alive, motion, player[PlayerState.GROUND], player[PlayerState.WEAPON], player[PlayerState.FLAGS]
        )
        ammo = own.ammo[:WEAPON_COUNT]
        self._felt[index] = (
            stats[HEALTH],
            stats[ARMOUR],
            stats[WEAPONS],
            ammo,
            player[PlayerState.WEAPON_TIME],
            own.lasting[HITS],
        )

    def _see(self, index: int, is_alive: bool, motion: Fields, ground: int, weapon: int, flags: int) -> None:
        spot, known = self._stage.locate(*motion[:3]), weapon if weapon < WEAPON_COUNT else Weapon.OTHER
        self._seen[index] = (is_alive, *motion, ground != _IN_THE_AIR, spot, known, flags & _FIRING != 0)

    def _watch_enemies(self, snapshots: list[Snapshot]) -> None:
        """A snapshot holds many who are behind walls, so sight takes a ray."""
        self._in_sight[: self.size] = 0
        for row, number in enumerate(self.enemies, start=self.size):
            for index, own in enumerate(snapshots):
                entity = own.entities.get(number)
                if entity is None or entity[Entity.TYPE] != _PLAYER or entity[Entity.FLAGS] & _DEAD:
                    continue
                motion = [entity[field] for field in _OTHERS_MOTION]
                self._eye[:] = own.player[PlayerState.X], own.player[PlayerState.Y], own.player[PlayerState.Z] + EYE
                self._eyes[0] = motion[0], motion[1], motion[2] + EYE
                self._look(self._stage.solids, self._eye, self._eyes, 1, self._is_clear)
                if self._is_clear[0]:
                    self._in_sight[index, row] = True
                    self._see(row, True, motion, entity[Entity.GROUND], entity[Entity.WEAPON], entity[Entity.FLAGS])

    def _note_items(self, snapshots: list[Snapshot]) -> None:
        """A pilot heeds only those in its sight, and they are in its own snapshot."""
        entities = {number: entity for snapshot in snapshots for number, entity in snapshot.entities.items()}
        places = ((round(e[Entity.X]), round(e[Entity.Y])) for e in entities.values() if e[Entity.TYPE] == _ITEM)
        self._stocked_at[:] = _NEVER
        self._stocked_at[[self._items[place] for place in places if place in self._items]] = 0


def _move(
    own: Snapshot, x: float, y: float, jumps: bool, yaw: float, pitch: float, fires: bool, weapon: int
) -> UserCommand:
    player = own.player
    if own.stats[HEALTH] <= 0:
        return UserCommand(buttons=_ATTACK, weapon=weapon)  # which respawns it
    forward, right = x * math.cos(yaw) + y * math.sin(yaw), x * math.sin(yaw) - y * math.cos(yaw)
    pace = 127 / max(abs(forward), abs(right), 1e-9)
    return UserCommand(
        round(-pitch * 65536 / math.tau) - player[PlayerState.PITCH_OFFSET] & 0xFFFF,
        round(yaw * 65536 / math.tau) - player[PlayerState.YAW_OFFSET] & 0xFFFF,
        0,
        round(forward * pace),
        round(right * pace),
        127 * jumps,
        _ATTACK
        * (fires and not player[PlayerState.MOVE_FLAGS] & _JUST_SPAWNED),  # the gun is silent until it is let go
        weapon,
    )
