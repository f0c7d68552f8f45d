"""One fight in the arena: played whole, or a step at a time with members driven from outside."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from cunning.errors import CunningError
from cunning.kernel.records import Array, as_numpy, assign, new_array
from cunning.learning.contract import Trial
from cunning.mind.tables import NONE
from cunning.motion.ground import Ground
from cunning.names import fold, suggestion
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.loop import Minds, advance, reset
from cunning.worlds.arena.manifest import CLASSES
from cunning.worlds.arena.state import CENTRE_ROW, FIRST_TRAP_ROW, ROWS, FightState
from cunning.worlds.arena.view import LARGEST_CLASS, View, new_frame
from cunning.worlds.contract import Command, Draw, Result, Seat
from cunning.worlds.tape import Tap

if TYPE_CHECKING:
    from cunning.worlds.arena.matchup import ArenaMatchup


class ArenaFight:
    """The state and scratch space of one fight at a time."""

    def __init__(self, matchup: "ArenaMatchup", tap: Tap) -> None:
        self._practice = tap.practice
        self._matchup = matchup
        self.book = matchup.book
        self.ground: Ground = cast(Any, matchup.ground).copy()  # pathfinding scribbles in it
        self.state: FightState = cast(Any, matchup.blank).copy()
        compiled, weights = matchup.compiled, cast("Array[float]", matchup.weights.copy())
        senses = max(len(layout.senses) for layout in compiled.layouts)
        frame = new_frame(senses, max(len(layout.actions) for layout in compiled.layouts))
        scratch = compiled.scratch(ROWS, LARGEST_CLASS)
        self._views: dict[int, View] = {}
        brains = compiled.tables, compiled.output_tables, matchup.wirings, matchup.lineup.hearings
        self._minds = Minds(
            *brains,
            weights,
            matchup.lineup.recall,
            new_array(int, len(weights)),
            frame,
            scratch,
            compiled.easel(),
            tap.tapes,
        )

    def reset(self, draw: Draw) -> None:
        self.state = cast(Any, self._matchup.blank).copy()
        as_numpy(self._minds.weights)[:] = self._matchup.weights
        as_numpy(self._minds.uses)[:] = 0
        reset(self.state, self.book, self.ground, draw.seed, draw.swapped)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        self.reset(draw)
        own_weights = as_numpy(self._minds.weights)[: len(self._matchup.first.rules)]
        practice = trial.practice if trial and trial.practice else self._practice
        if trial:
            own_weights[:] = trial.weights
        for index in range(len(practice.pupils)):
            schooling = practice.schooling
            assign(self.state.units[index].memory, exploration=schooling.exploration, epsilon=schooling.epsilon)
        minds = self._minds._replace(recall=self._matchup.lineup.recall_in(trial))
        advance(self.state, self.book, self.ground, minds, practice, int(self.book.time_limit))
        if trial and trial.practice:
            trial.weights[:] = own_weights
        return self._result()

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        for index in range(self.state.unit_count):
            unit = self.state.units[index]
            unit.driven = index in orders
            assign(unit, order=orders.get(index, (NONE, NONE, NONE, 0.0, 0.0, False)))
        advance(self.state, self.book, self.ground, self._minds, self._practice, 1)
        return self._result() if self.state.over else None

    @cached_property
    def seats(self) -> list[Seat]:
        manifest, units = self._matchup.manifest, as_numpy(self.state.units)[: self.state.unit_count]
        sides, seats = units["side"].tolist(), []
        for member, kind in enumerate(list(manifest.data.classes)[index] for index in units["kind"]):
            others = [other for other in range(len(sides)) if other != member]
            friends, enemies = ([o for o in others if (sides[o] == sides[member]) == same] for same in (True, False))
            ids = [[member], friends, enemies, range(FIRST_TRAP_ROW, CENTRE_ROW), [CENTRE_ROW]]
            vocabulary = manifest.vocabulary(kind)
            barring = {text: manifest.barring_names[key] for key, text in vocabulary.actions.items()}
            seats.append(Seat(kind, sides[member], vocabulary, dict(zip(CLASSES, ids, strict=True)), barring))
        return seats

    def stands(self, member: int) -> bool:
        return bool(self.state.units[member].alive)

    def observe(self, member: int) -> dict[str, Any]:
        seat = self._seat(member)
        if member not in self._views:
            self._views[member] = View(self._matchup.manifest, seat, self._matchup.lineup.coordinator_of(seat.side))
        return self._views[member].scene(self.state, self.book, self.ground, member)

    def _seat(self, member: int) -> Seat:
        if not 0 <= member < self.state.unit_count:
            raise CunningError(f"there is no member {member}; they count from 0 to {self.state.unit_count - 1}")
        return self.seats[member]

    def _order(self, member: int, command: Command) -> tuple[int, int, int, float, float, bool]:
        actions, ability = self._seat(member).vocabulary.actions, NONE
        target = member if command.target is None else command.target
        if command.action is not None:
            if fold(command.action) not in actions:
                hint = suggestion(command.action, actions.values())
                raise CunningError(f"member {member} has no action '{command.action}'{hint}")
            if target not in range(self.state.unit_count):
                raise CunningError(f"the target of {command.action} must be a character's id, not {target!r}")
            ability = self._matchup.manifest.actions[fold(command.action)][1]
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
        rule_uses = as_numpy(self._minds.uses)[: len(self._matchup.first.rules)].copy()
        return Result(int(state.outcome), round(int(state.now) * TICK, 1), measures, rule_uses, action_uses)
