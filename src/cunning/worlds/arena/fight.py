"""One fight in the arena: played whole, or a step at a time with members driven from outside."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from cunning.errors import CunningError
from cunning.kernel.records import as_numpy, assign
from cunning.learning.contract import Trial
from cunning.mind.tables import NONE
from cunning.motion.ground import Ground
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.loop import Rig, advance, reset
from cunning.worlds.arena.manifest import CLASSES
from cunning.worlds.arena.state import CENTRE_ROW, FIRST_TRAP_ROW, ROWS, FightState
from cunning.worlds.arena.view import LARGEST_CLASS, View
from cunning.worlds.contract import Command, Draw, Result, Seat
from cunning.worlds.seating import action_key, friends_and_enemies, seat_of
from cunning.worlds.tape import Tap
from cunning.worlds.workspace import Workspace

if TYPE_CHECKING:
    from cunning.worlds.arena.matchup import ArenaMatchup


class ArenaFight:
    """The state and scratch space of one fight at a time."""

    def __init__(self, matchup: "ArenaMatchup", tap: Tap) -> None:
        self._matchup = matchup
        self.book = matchup.book
        self.ground: Ground = cast(Any, matchup.ground).copy()  # pathfinding scribbles in it
        self.state: FightState = cast(Any, matchup.blank).copy()
        self._views: dict[int, View] = {}
        rig = Rig(matchup.wirings, matchup.compiled.output_tables, matchup.compiled.easel())
        self._workspace = Workspace(matchup.lineup, rig, tap, len(CLASSES), ROWS, LARGEST_CLASS)

    def reset(self, draw: Draw) -> None:
        self.state = cast(Any, self._matchup.blank).copy()
        self._workspace.reset()
        reset(self.state, self.book, self.ground, draw.seed, draw.swapped)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        self.reset(draw)
        with self._workspace.trying(trial) as minds:
            schooling = minds.schooling[0]
            for unit in self.state.units[: len(minds.pupils)]:
                assign(unit.memory, exploration=schooling.exploration, epsilon=schooling.epsilon)
            advance(self.state, self.book, self.ground, minds, int(self.book.time_limit))
        return self._result()

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        for index in range(self.state.unit_count):
            unit = self.state.units[index]
            unit.driven = index in orders
            assign(unit, order=orders.get(index, (NONE, NONE, NONE, 0.0, 0.0, False)))
        advance(self.state, self.book, self.ground, self._workspace.minds, 1)
        return self._result() if self.state.over else None

    @cached_property
    def seats(self) -> list[Seat]:
        manifest, units = self._matchup.manifest, as_numpy(self.state.units)[: self.state.unit_count]
        sides, seats = units["side"].tolist(), []
        for member, kind in enumerate(list(manifest.data.classes)[index] for index in units["kind"]):
            ids = [[member], *friends_and_enemies(sides, member), range(FIRST_TRAP_ROW, CENTRE_ROW), [CENTRE_ROW]]
            vocabulary = manifest.vocabulary(kind)
            barring = {text: manifest.barring_names[key] for key, text in vocabulary.actions.items()}
            seats.append(Seat(kind, sides[member], vocabulary, dict(zip(CLASSES, ids, strict=True)), barring))
        return seats

    def stands(self, member: int) -> bool:
        return bool(self.state.units[member].alive)

    def observe(self, member: int) -> dict[str, Any]:
        seat = seat_of(self.seats, member)
        if member not in self._views:
            self._views[member] = View(self._matchup.manifest, seat, self._matchup.lineup.coordinator_of(seat.side))
        return self._views[member].scene(self.state, self.book, self.ground, member)

    def _order(self, member: int, command: Command) -> tuple[int, int, int, float, float, bool]:
        key, ability = action_key(self.seats, member, command.action), NONE
        target = member if command.target is None else command.target
        if key is not None:
            if target not in range(self.state.unit_count):
                raise CunningError(f"the target of {command.action} must be a character's id, not {target!r}")
            ability = self._matchup.manifest.actions[key][1]
        x, y = command.heading or (0.0, 0.0)
        if not math.isfinite(x * x + y * y):
            raise CunningError(f"the heading of member {member} must be two finite numbers")
        return ability, target if ability != NONE else NONE, NONE, x, y, command.heading is not None

    def _result(self) -> Result:
        state, variants = self.state, self._matchup.manifest.data.variants
        units = as_numpy(state.units)[: state.unit_count]
        own = units["side"] == 0
        measures = {
            "damage_done": float(units["damage_suffered"][~own].sum()),
            "damage_taken": float(units["damage_suffered"][own].sum()),
            "healing_done": float(units["healing_done"][own].sum()),
        }
        action_uses: dict[str, int] = {}
        for row in np.flatnonzero(as_numpy(state.action_uses)).tolist():
            name = variants[row].ability.name
            action_uses[name] = action_uses.get(name, 0) + int(state.action_uses[row])
        rule_uses = self._workspace.rule_uses()
        return Result(int(state.outcome), round(int(state.now) * TICK, 1), measures, rule_uses, action_uses)
