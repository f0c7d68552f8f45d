"""One brawl: played whole, or a round at a time with members driven from outside."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cunning.errors import CunningError
from cunning.kernel.jit import direct
from cunning.kernel.records import as_numpy, assign
from cunning.learning.contract import Trial
from cunning.mind.tables import NONE
from cunning.worlds.brawl.loop import advance
from cunning.worlds.brawl.manifest import CLASSES, HEALTH, MOST_A_SIDE, ROUND
from cunning.worlds.brawl.state import ROWS, BrawlState
from cunning.worlds.command import orders_in_words
from cunning.worlds.contract import Command, Draw, Result, Seat
from cunning.worlds.minds import KEEP_GOING
from cunning.worlds.seating import action_key, friends_and_enemies, seat_of
from cunning.worlds.tape import Tap
from cunning.worlds.workspace import Workspace

if TYPE_CHECKING:
    from cunning.worlds.brawl.matchup import BrawlMatchup


_TOTALS = ["outcome", "rounds", "damage_done", "damage_taken", "health"]


class BrawlFight:
    """The state and scratch space of one brawl at a time."""

    def __init__(self, matchup: "BrawlMatchup", tap: Tap) -> None:
        self._matchup = matchup
        self._states: Any = as_numpy(matchup.blank).copy()
        self.state: BrawlState = self._states[0]
        self._workspace = Workspace(matchup.lineup, matchup.wirings, tap, len(CLASSES), ROWS, MOST_A_SIDE)
        self._opening = self._states, matchup.books
        self._advance: Any = direct(advance, *self._opening, self._workspace.minds, 0, 0)
        # Views, as reading a record's fields one by one would cost as much as a round.
        self._totals, self._action_uses = self._states[_TOTALS], as_numpy(self.state.action_uses)
        self._driven = as_numpy(self.state.fighters)["driven"]
        self._actions, self._most_rounds = list(matchup.rules.actions), matchup.rules.stalemate.most_rounds

    def reset(self, draw: Draw) -> None:
        self._driven[:] = False
        self._workspace.reset()
        self._advance(*self._opening, self._workspace.minds, draw.seed, 0)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        with self._workspace.trying(trial) as minds:
            self._advance(*self._opening, minds, draw.seed, self._most_rounds)
        return self._result()

    def step(self, commands: Mapping[int, Command]) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        self._driven[:] = False
        for member, (action, target) in orders.items():
            assign(self.state.fighters[member], driven=True, action=action, target=target)
        self._advance(*self._opening, self._workspace.minds, KEEP_GOING, 1)
        return self._result() if self.state.over else None

    @cached_property
    def seats(self) -> list[Seat]:
        sides, seats = as_numpy(self.state.fighters)["side"][: self.state.count].tolist(), []
        for member, side in enumerate(sides):
            friends, enemies = friends_and_enemies(sides, member)
            ids = dict(zip(CLASSES, ([member], enemies, friends, enemies), strict=True))
            names = {name: name for name in self._actions}
            seats.append(Seat("fighter", side, self._matchup.vocabulary, ids, names, walks=False))
        return seats

    def stands(self, member: int) -> bool:
        return bool(self.state.fighters[member].health > 0.0)

    def observe(self, member: int) -> dict[str, Any]:
        seat, state = seat_of(self.seats, member), self.state
        post, coordinator = state.posts[seat.side], self._matchup.lineup.coordinator_of(seat.side)

        def seen(row: int) -> dict[str, Any]:
            senses = {"id": row, HEALTH: float(state.fighters[row].health), ROUND: int(state.rounds)}
            return senses | orders_in_words(post, coordinator, row)

        ids = {**seat.ids, "opponent": [int(state.fighters[member].opponent)]}
        return {group: list(map(seen, rows)) for group, rows in ids.items()} | {"self": seen(member)}

    def _order(self, member: int, command: Command) -> tuple[int, int]:
        key, target = (
            action_key(self.seats, member, command.action),
            member if command.target is None else command.target,
        )
        if target not in range(self.state.count):
            raise CunningError(f"the target of {command.action} must be a fighter's id, not {target!r}")
        return NONE if key is None else list(self._matchup.vocabulary.actions).index(key), target

    def _result(self) -> Result:
        outcome, rounds, done, taken, health = self._totals.item()
        uses = {name: count for name, count in zip(self._actions, self._action_uses.tolist(), strict=False) if count}
        measures = {"damage_done": done, "damage_taken": taken, "health": health}
        return Result(outcome, float(rounds), measures, self._workspace.rule_uses(), uses)
