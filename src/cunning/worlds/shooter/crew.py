"""Two teams' brains wired to pilots, for the simulation or the real engine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from cunning.kernel.records import as_numpy, assign, new_array, new_grid
from cunning.learning.contract import Trial
from cunning.learning.reward_models import Scale
from cunning.mind.tables import NONE, Frame, Registers
from cunning.worlds.lineup import Lineup
from cunning.worlds.shooter.manifest import CLASSES, DEEDS, MEASURES, PROBES, Move
from cunning.worlds.shooter.piloting import brief
from cunning.worlds.shooter.state import ROWS, Battle, Deed, Minds
from cunning.worlds.tape import NO_TAP, Tap

SCALES = dict.fromkeys(MEASURES, Scale.PEAK)
NO_PRACTICE = NO_TAP[1:]


class Crew:
    """The state and scratch space of one battle at a time."""

    def __init__(self, lineup: Lineup, strangers: int = 0, tap: Tap = NO_TAP) -> None:
        """`strangers` are bodies of the second side that somebody else plays."""
        self.lineup, self._own = lineup, slice(len(lineup.teams[0].rules))
        self._blank: Any = new_array(Battle, 1)
        self._seat(self._blank[0], strangers)
        self.battles: Any = as_numpy(self._blank).copy()
        self.battle: Battle = self.battles[0]
        self._weights, self._uses = lineup.weights.copy(), np.zeros(len(lineup.weights), np.int64)
        probes, deeds = _wiring(lineup)
        members, counts = new_grid(int, len(CLASSES), ROWS), new_array(int, len(CLASSES))
        frame = Frame(new_grid(float, ROWS, probes.shape[1]), members, counts, new_grid(int, 1 + ROWS, deeds.shape[1]))
        learned = self._weights, lineup.recall, self._uses
        space = frame, new_array(Registers, 1), *lineup.compiled.scratch(ROWS, ROWS)[1:]
        self.minds = Minds._make((lineup.compiled.tables, probes, deeds, lineup.hearings, *learned, *space, tap.tapes))

    def reset(self, seed: int) -> None:
        self.battles[:], self._weights[:] = self._blank, self.lineup.weights
        brief(self.battles, seed)

    @contextmanager
    def trying(self, trial: Trial | None) -> Iterator[tuple[Any, ...]]:
        """The minds and the practice, as the kernels take them, for a stretch of play that starts its counts anew."""
        self._weights[self._own] = trial.weights if trial else self.lineup.weights[self._own]
        self._uses[:] = as_numpy(self.battle.move_uses)[:] = 0
        practice = trial.practice if trial else None
        for pilot in self.battle.pilots[: len(self.lineup.teams[0].members)]:
            schooling = practice.schooling if practice else NO_PRACTICE[0][0]
            assign(pilot.memory, exploration=schooling.exploration, epsilon=schooling.epsilon)
        for pupil in practice.pupils if practice else ():  # play is only broken off, so open rewards are dropped
            assign(pupil, model_count=0, extendable=False, peaks_at=self.battle.now / 1000)
        minds = self.minds._replace(recall=self.lineup.recall_in(trial))
        yield (minds, np.array([practice.schooling]), *practice[1:]) if practice else (minds, *NO_PRACTICE)
        if trial and practice:
            trial.weights[:] = self._weights[self._own]

    def uses(self) -> tuple[Any, dict[str, int]]:
        """Of the first team's rules, and of its moves."""
        counts = zip(Move, as_numpy(self.battle.move_uses).tolist(), strict=True)
        return self._uses[self._own].copy(), {move.name: count for move, count in counts if count}

    def _seat(self, blank: Battle, strangers: int) -> None:
        lineup = self.lineup
        seats = [(side, member.brain) for side, team in enumerate(lineup.teams) for member in team.members]
        for index, (side, brain) in enumerate(seats + [(1, None)] * strangers):
            blank.bodies[index].side = side
            assign(blank.pilots[index], brain=lineup.number_of(side, brain), pupil=NONE if side else index)
        blank.count = len(seats) + strangers
        for side in range(2):
            lineup.fill_post(blank.posts[side], side)


def _wiring(lineup: Lineup) -> Sequence[Any]:
    layouts = lineup.compiled.layouts
    probes = np.full((len(layouts), max(len(layout.senses) for layout in layouts)), NONE, np.int64)
    deeds = as_numpy(new_grid(Deed, len(layouts), max(len(layout.actions) for layout in layouts)))
    for brain, layout in enumerate(layouts):
        probes[brain, : len(layout.senses)] = [PROBES.get(key, NONE) for key in layout.model.senses]
        for index, action in enumerate(() if lineup.coordinates(layout) else layout.actions):
            deeds[brain, index] = DEEDS[action.key]
    return probes, deeds
