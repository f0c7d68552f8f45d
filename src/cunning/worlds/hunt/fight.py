"""One period of the hunt: played whole, or a tick at a time with priests driven from outside."""

import math
from collections.abc import Mapping
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any

from cunning.errors import CunningError
from cunning.kernel.jit import direct
from cunning.kernel.records import as_numpy, assign
from cunning.learning.contract import Trial
from cunning.mind.tables import NONE
from cunning.worlds.contract import Command, Draw, Result, Seat
from cunning.worlds.hunt.loop import advance
from cunning.worlds.hunt.manifest import CLASSES, OFFERS, papers_measures
from cunning.worlds.hunt.scenes import BARRING_NAMES, ids_of, scene_of
from cunning.worlds.hunt.state import MOST_SEEN, ROWS, TICK, HuntState, Pair
from cunning.worlds.minds import KEEP_GOING
from cunning.worlds.seating import action_key, seat_of
from cunning.worlds.tape import Tap
from cunning.worlds.workspace import Workspace

if TYPE_CHECKING:
    from cunning.worlds.hunt.matchup import HuntMatchup


_ACTS = {offer.act: offer.text for offer in OFFERS.values() if "(" not in offer.text}


class HuntFight:
    """The state and scratch space of one period at a time. A member is a pair's priest."""

    def __init__(self, matchup: "HuntMatchup", tap: Tap) -> None:
        self._matchup = matchup
        self._states: Any = as_numpy(matchup.blank).copy()
        self.state: HuntState = self._states[0]
        self._workspace = Workspace(matchup.lineup, matchup.wiring, tap, len(CLASSES), ROWS, MOST_SEEN)
        self._opening = self._states, matchup.books
        self._advance: Any = direct(advance, *self._opening, self._workspace.minds, 0, 0)
        self._pairs = as_numpy(self.state.pairs)[: self.state.pair_count]
        self._period = int(matchup.books[0].period)

    def reset(self, draw: Draw) -> None:
        """Pairs start at random, so there are no sides to swap."""
        self._states[:] = self._matchup.blank
        self._workspace.reset()
        self._advance(*self._opening, self._workspace.minds, draw.seed, 0)

    def play(self, draw: Draw, trial: Trial | None) -> Result:
        self.reset(draw)
        with self._workspace.trying(trial) as minds:
            schooling, as_numpy(minds.pupils)["peaks_at"] = minds.schooling[0], 0.0
            for pair in (pair for pair in self._pairs if 0 <= pair.pupil < len(minds.pupils)):
                assign(pair.memory, exploration=schooling.exploration, epsilon=schooling.epsilon)
            self._advance(*self._opening, minds, KEEP_GOING, self._period // TICK)
        return self._result()

    def step(self, commands: Mapping[int, Command], ticks: int = 1) -> Result | None:
        orders = {member: self._order(member, command) for member, command in commands.items()}
        self._pairs["driven"] = False
        for member, order in orders.items():
            assign(self.state.pairs[member], driven=True, **order)
        self._advance(*self._opening, self._workspace.minds, KEEP_GOING, ticks)
        return self._result() if self.state.now >= self._period else None

    @cached_property
    def seats(self) -> list[Seat]:
        seats = []
        for member, side in enumerate(self._pairs["side"].tolist()):
            ids = ids_of(member)
            targets = {name: name for name in (*ids["friend"], *ids["enemy"])}
            seats.append(
                Seat("priest", side, self._matchup.vocabulary, ids, BARRING_NAMES, targets={"self": member, **targets})
            )
        return seats

    def stands(self, member: int) -> bool:
        """A priest that dies comes back."""
        return True

    def observe(self, member: int) -> dict[str, Any]:
        coordinator = self._matchup.lineup.coordinator_of(seat_of(self.seats, member).side)
        return scene_of(self.state, self._matchup.books[0], member, self._matchup.vocabulary, coordinator)

    def _order(self, member: int, command: Command) -> dict[str, Any]:
        rows = [identity for ids in seat_of(self.seats, member).ids.values() for identity in ids]
        target = member if command.target is None else command.target
        key = action_key(self.seats, member, command.action)
        if target not in rows:
            raise CunningError(f"the target of {command.action} must be an id in the priest's scene, not {target!r}")
        x, y = command.heading or (0.0, 0.0)
        dx, dy = (round(1.3 * part / (math.hypot(x, y) or 1.0)) for part in (x, y))  # the nearest of eight ways
        deed = (NONE, 0, False) if key is None else OFFERS[key][1:]
        return {"command": deed, "command_row": rows.index(target), "command_x": dx, "command_y": dy}

    def _result(self) -> Result:
        hours = self._period / 3_600_000
        own, rivals = ([_measures(pair, hours) for pair in self._pairs if pair.side == side] for side in range(2))
        measures = {name: fmean(pair[name] for pair in own) for name in own[0]}
        lead = measures["score"] - fmean(pair["score"] for pair in rivals) if rivals else None
        uses = {_ACTS[act]: count for act, count in enumerate(as_numpy(self.state.action_uses).tolist()) if count}
        outcome = None if lead is None else (lead > 0) - (lead < 0)
        return Result(outcome, self._period / 1000, measures, self._workspace.rule_uses(), uses, own)


def _measures(pair: Pair, hours: float) -> dict[str, float]:
    return papers_measures(int(pair.priest.exp) / hours, float(pair.priest.deaths)) | {
        "knight_deaths": float(pair.knight.deaths),
        "healing_done": float(pair.healing_done),
        "damage_taken": float(pair.priest.damage_suffered + pair.knight.damage_suffered),
        "sp_spent": float(pair.sp_spent),
    }
