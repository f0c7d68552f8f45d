"""The reward learner, driven from Python by one character's decisions and its game's rewards."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from cunning.agent.learning.reward_models import (
    RewardLearning,
    RewardParameters,
    RewardTracker,
    RuleReward,
    close_model,
    due_model,
    note_action,
)
from cunning.base.kernel.records import Array, as_numpy
from cunning.base.kernel.tiered import tiered
from cunning.base.names import fold
from cunning.mind.tables import NONE


class _RewardArrays(NamedTuple):
    """One character's `RewardLearning`. Its record is an array of one, which Numba takes far faster from Python."""

    parameters: Array[RewardParameters]
    rule_rewards: Array[RuleReward]
    trackers: Array[RewardTracker]
    updates: Array[int]


@tiered
def _close_due(room: _RewardArrays, now: float, everything: bool, weights: Array[float]) -> None:
    reward_learning, tracker = (
        RewardLearning(room.parameters[0], room.rule_rewards, room.trackers, room.updates),
        room.trackers[0],
    )
    for _ in range(tracker.model_count):
        index = due_model(tracker, now + 1e-9, everything)
        if index != NONE:
            close_model(reward_learning, tracker, index, now, weights)


@tiered
def _open(room: _RewardArrays, rule: int, target: int, now: float, end: float) -> None:
    note_action(room.trackers[0], rule, target, now, end)


REWARD_KERNELS = (_close_due, _open)


class RewardDriver:
    def __init__(
        self, reward_learning: RewardLearning, measures: Iterable[str], weights: Array[float], horizon: float
    ) -> None:
        """`reward_learning` has one tracker, and its brain's rewards. It changes `weights` in place.

        A decision is credited with the rewards of the `horizon` seconds after it.
        """
        self._room = _RewardArrays(cast(Any, np.array([reward_learning.parameters])), *reward_learning[1:])
        self._measures = {fold(name): index for index, name in enumerate(measures)}
        self._weights, self._horizon = weights, horizon
        self._now = 0.0
        self._target: object = None
        self._targets_met = 0
        self.__setstate__({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The copy of a view is a view no longer."""
        vars(self).update(state)
        self._totals, self._peaks = (as_numpy(self._room.trackers)[field][0] for field in ("totals", "peaks"))

    @property
    def peaks(self) -> dict[str, float]:
        return {name: float(self._peaks[index]) for name, index in self._measures.items()}

    @peaks.setter
    def peaks(self, peaks: Mapping[str, float]) -> None:
        for name, index in self._measures.items():
            self._peaks[index] = peaks.get(name, 0.0)

    def add(self, measure: str, amount: float) -> None:
        if measure in self._measures:
            self._totals[self._measures[measure]] += amount

    def pass_time(self, now: float) -> None:
        if now < self._now:  # the game's clock has started again
            self.finish()
        _close_due.unchecked(self._room, now, False, self._weights)
        self._now = now

    def note(self, rule: int, target: object) -> None:
        self._targets_met += target != self._target
        self._target = target
        _open.unchecked(self._room, rule, self._targets_met, self._now, self._now + self._horizon)

    def finish(self) -> None:
        _close_due.unchecked(self._room, self._now, True, self._weights)
        self._now = self._room.trackers[0].peaks_at = 0.0
