"""One brawl: played whole, or a round at a time with members driven from outside."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from cunning.errors import CunningError
from cunning.kernel.jit import direct
from cunning.kernel.records import as_numpy, assign, new_array, new_grid
from cunning.learning.contract import Trial
from cunning.mind.tables import NONE, Frame, Registers
from cunning.names import fold, suggestion
from cunning.worlds.brawl.loop import KEEP_GOING, advance
from cunning.worlds.brawl.manifest import CLASSES, HEALTH, MOST_A_SIDE, ROUND
from cunning.worlds.brawl.state import ROWS, BrawlState, Minds
from cunning.worlds.command import orders_in_words
from cunning.worlds.contract import Command, Draw, Result, Seat
from cunning.worlds.tape import Tap

if TYPE_CHECKING:
    from cunning.worlds.brawl.matchup import BrawlMatchup


_TOTALS = ["outcome", "rounds", "damage_done", "damage_taken", "health"]


class BrawlFight:
    """The state and scratch space of one brawl at a time."""

    def __init__(self, matchup: "BrawlMatchup", tap: Tap) -> None:
        self._practice = tap[1:]
        self._matchup, lineup = matchup, matchup.lineup
        self._states: Any = as_numpy(matchup.blank).copy()
        self.state: BrawlState = self._states[0]
        self._weights, self._uses = lineup.weights.copy(), np.zeros(len(lineup.weights), np.int64)
        self._own = slice(len(lineup.teams[0].rules))
        senses, actions = (
            max(map(len, parts))
            for parts in zip(*((at.senses, at.actions) for at in lineup.compiled.layouts), strict=True)
        )
        members, counts = new_grid(int, len(CLASSES), MOST_A_SIDE), new_array(int, len(CLASSES))
        frame = Frame(new_grid(float, ROWS, senses), members, counts, new_grid(int, 1 + ROWS, actions))
        brains = (
            lineup.compiled.tables,
            matchup.wirings,
            lineup.hearings,
            cast(Any, self._weights),
            lineup.recall,
            cast(Any, self._uses),
        )
        minds = Minds(
            *brains, frame, new_array(Registers, 1), *lineup.compiled.scratch(ROWS, MOST_A_SIDE)[1:], tap.tapes
        )
        self._opening = self._states, matchup.books, minds
        self._advance: Any = direct(advance, *self._opening, *self._practice, 0, 0)
        # Views, as reading a record's fields one by one would cost as much as a round.
        self._totals, self._action_uses = self._states[_TOTALS], as_numpy(self.state.action_uses)
        self._driven = as_numpy(self.state.fighters)["driven"]
        self._actions, self._most_rounds = list(matchup.rules.actions), matchup.rules.stalemate.most_rounds

    def reset(self, draw: Draw) -> None:
        self._weights[:], self._driven[:] = self._matchup.lineup.weights, False
        self._advance(*self._opening, *self._practice, draw.seed, 0)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        self._weights[self._own] = trial.weights if trial else self._matchup.lineup.weights[self._own]
        practice = (np.array([trial.practice.schooling]), *trial.practice[1:]) if trial and trial.practice else None
        states, books, minds = self._opening
        minds = minds._replace(recall=self._matchup.lineup.recall_in(trial)) if trial and trial.tables else minds
        self._advance(states, books, minds, *(practice or self._practice), draw.seed, self._most_rounds)
        if trial and practice:
            trial.weights[:] = self._weights[self._own]
        return self._result()

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        self._driven[:] = False
        for member, (action, target) in orders.items():
            assign(self.state.fighters[member], driven=True, action=action, target=target)
        self._advance(*self._opening, *self._practice, KEEP_GOING, 1)
        return self._result() if self.state.over else None

    @cached_property
    def seats(self) -> list[Seat]:
        sides, seats = as_numpy(self.state.fighters)["side"][: self.state.count].tolist(), []
        for member, side in enumerate(sides):
            friends = [other for other in range(len(sides)) if sides[other] == side and other != member]
            enemies = [other for other in range(len(sides)) if sides[other] != side]
            ids = dict(zip(CLASSES, ([member], enemies, friends, enemies), strict=True))
            seats.append(
                Seat(
                    "fighter", side, self._matchup.vocabulary, ids, {name: name for name in self._actions}, walks=False
                )
            )
        return seats

    def stands(self, member: int) -> bool:
        return bool(self.state.fighters[member].health > 0.0)

    def observe(self, member: int) -> dict[str, Any]:
        seat, state = self._seat(member), self.state
        post, coordinator = state.posts[seat.side], self._matchup.lineup.coordinator_of(seat.side)

        def seen(row: int) -> dict[str, Any]:
            senses = {"id": row, HEALTH: float(state.fighters[row].health), ROUND: int(state.rounds)}
            return senses | orders_in_words(post, coordinator, row)

        ids = {**seat.ids, "opponent": [int(state.fighters[member].opponent)]}
        return {group: list(map(seen, rows)) for group, rows in ids.items()} | {"self": seen(member)}

    def _seat(self, member: int) -> Seat:
        if not 0 <= member < self.state.count:
            raise CunningError(f"there is no member {member}; they count from 0 to {self.state.count - 1}")
        return self.seats[member]

    def _order(self, member: int, command: Command) -> tuple[int, int]:
        actions, target = (
            list(self._seat(member).vocabulary.actions),
            member if command.target is None else command.target,
        )
        if command.action is not None and fold(command.action) not in actions:
            raise CunningError(f"the brawl has no action '{command.action}'{suggestion(command.action, self._actions)}")
        if target not in range(self.state.count):
            raise CunningError(f"the target of {command.action} must be a fighter's id, not {target!r}")
        return NONE if command.action is None else actions.index(fold(command.action)), target

    def _result(self) -> Result:
        outcome, rounds, done, taken, health = self._totals.item()
        uses = {name: count for name, count in zip(self._actions, self._action_uses.tolist(), strict=False) if count}
        measures = {"damage_done": done, "damage_taken": taken, "health": health}
        return Result(outcome, float(rounds), measures, self._uses[self._own].copy(), uses)
