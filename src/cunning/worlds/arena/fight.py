"""One fight in the arena: played whole, or a step at a time with members driven from outside."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from cunning.errors import CunningError
from cunning.kernel.records import Array, as_numpy, assign, new_array, new_grid, new_record
from cunning.learning.contract import Trial
from cunning.learning.reward_models import Lesson, Practice, Pupil, Schooling
from cunning.mind.tables import NONE, Frame
from cunning.motion.ground import Ground
from cunning.names import fold, suggestion
from cunning.worlds.arena.limits import MOST_TRAPS, MOST_UNITS, TICK
from cunning.worlds.arena.loop import Minds, advance, reset
from cunning.worlds.arena.manifest import CLASSES, ArenaSense, Group
from cunning.worlds.arena.senses import Wiring, observe, position_of
from cunning.worlds.arena.state import ROWS, FightState
from cunning.worlds.arena.usability import Reason
from cunning.worlds.contract import Command, Draw, Result

if TYPE_CHECKING:
    from cunning.worlds.arena.matchup import ArenaMatchup

_LARGEST_CLASS = max(MOST_UNITS, MOST_TRAPS)
_NO_PRACTICE = Practice(new_record(Schooling), new_array(Lesson, 0), new_array(Pupil, 0), new_array(int, 0))


class ArenaFight:
    """The state and scratch space of one fight at a time."""

    def __init__(self, matchup: "ArenaMatchup") -> None:
        self._matchup = matchup
        self.book = matchup.book
        self.ground: Ground = cast(Any, matchup.ground).copy()  # pathfinding scribbles in it
        self.state: FightState = cast(Any, matchup.blank).copy()
        compiled, weights = matchup.compiled, cast("Array[float]", matchup.weights.copy())
        senses = max(len(layout.senses) for layout in compiled.layouts)
        frame = _new_frame(senses, max(len(layout.actions) for layout in compiled.layouts))
        scratch = compiled.scratch(ROWS, _LARGEST_CLASS)
        self._minds = Minds(compiled.tables, matchup.wirings, weights, new_array(int, len(weights)), frame, scratch)

    def reset(self, draw: Draw) -> None:
        self.state = cast(Any, self._matchup.blank).copy()
        as_numpy(self._minds.weights)[:] = self._matchup.weights
        as_numpy(self._minds.uses)[:] = 0
        reset(self.state, self.book, self.ground, draw.seed, draw.swapped)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        self.reset(draw)
        own_weights = as_numpy(self._minds.weights)[: len(self._matchup.first.rules)]
        practice = trial.practice if trial and trial.practice else _NO_PRACTICE
        if trial:
            own_weights[:] = trial.weights
        for index in range(len(practice.pupils)):
            schooling = practice.schooling
            assign(self.state.units[index].memory, exploration=schooling.exploration, epsilon=schooling.epsilon)
        advance(self.state, self.book, self.ground, self._minds, practice, int(self.book.time_limit))
        if trial and trial.practice:
            trial.weights[:] = own_weights
        return self._result()

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        for index in range(self.state.unit_count):
            unit = self.state.units[index]
            unit.driven = index in orders
            assign(unit, order=orders.get(index, (NONE, NONE, NONE, 0.0, 0.0, False)))
        advance(self.state, self.book, self.ground, self._minds, _NO_PRACTICE, 1)
        return self._result() if self.state.over else None

    def observe(self, member: int) -> dict[str, Any]:
        senses, actions = list(self._matchup.manifest.senses.values()), self._actions_of(member)
        wiring, frame = new_record(Wiring), _new_frame(len(senses), len(actions))
        needs = [(g, column, s) for column, s in enumerate(senses) for g in Group if CLASSES[g] in s.classes]
        fill_wiring(wiring, needs, [(row, (1 << len(Group)) - 1) for _, row in actions.values()])
        observe(self.state, self.book, self.ground, self.state.units[member], wiring, frame)

        spellings = self._matchup.manifest.barring_names

        def reasons(row: int) -> dict[str, str]:
            codes = {spellings[key]: frame.barred[row, index] for index, key in enumerate(actions)}
            return {name: Reason(code).name.lower().replace("_", " ") for name, code in codes.items() if code}

        def seen(row: int, group: Group) -> dict[str, Any]:
            x, y = position_of(self.state, row)
            values = {s.name: _plain(s, frame.values[row, c]) for g, c, s in needs if g == group}
            return {"id": row, "x": float(x), "y": float(y), **values, "immune": reasons(1 + row)}

        scene: dict[str, Any] = {
            CLASSES[group]: [seen(int(frame.members[group, p]), group) for p in range(frame.counts[group])]
            for group in Group
        }
        return scene | {"self": scene["self"][0] | {"unusable": reasons(0)}}

    def _actions_of(self, member: int) -> dict[str, tuple[str, int]]:
        if not 0 <= member < self.state.unit_count:
            raise CunningError(f"there is no member {member}; they count from 0 to {self.state.unit_count - 1}")
        manifest = self._matchup.manifest
        own = manifest.vocabulary(list(manifest.data.classes)[self.state.units[member].kind]).actions
        return {key: manifest.actions[key] for key in own}

    def _order(self, member: int, command: Command) -> tuple[int, int, int, float, float, bool]:
        actions, ability, target = self._actions_of(member), NONE, member if command.target is None else command.target
        if command.action is not None:
            if fold(command.action) not in actions:
                hint = suggestion(command.action, (text for text, _ in actions.values()))
                raise CunningError(f"member {member} has no action '{command.action}'{hint}")
            if target not in range(self.state.unit_count):
                raise CunningError(f"the target of {command.action} must be a character's id, not {target!r}")
            ability = actions[fold(command.action)][1]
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


def fill_wiring(wiring: Wiring, needs: Iterable[tuple[int, int, ArenaSense]], actions: list[tuple[int, int]]) -> None:
    rows = [(group, column, sense.probe, sense.index) for group, column, sense in needs]
    wiring.need_count, wiring.action_count = len(rows), len(actions)
    for table, entries in ((as_numpy(wiring.needs), rows), (as_numpy(wiring.actions), actions)):
        table[: len(entries)] = np.array(entries, table.dtype)


def _new_frame(senses: int, actions: int) -> Frame:
    members = new_grid(int, len(Group), _LARGEST_CLASS)
    return Frame(new_grid(float, ROWS, senses), members, new_array(int, len(Group)), new_grid(int, 1 + ROWS, actions))


def _plain(sense: ArenaSense, value: float) -> object:
    return sense.labels[int(value)] if sense.kind == "label" else bool(value) if sense.kind == "flag" else float(value)
