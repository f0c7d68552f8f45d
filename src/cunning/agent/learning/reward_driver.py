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
from cunning.base.kernel.background_jit import jit_in_background
from cunning.base.kernel.records import Array, as_numpy
from cunning.base.names import fold
from cunning.mind.tables import NONE


class _RewardArrays(NamedTuple):
    """One character's `RewardLearning`. Its record is an array of one, which Numba takes far faster from Python."""

    parameters: Array[RewardParameters]
    rule_rewards: Array[RuleReward]
    trackers: Array[RewardTracker]
    updates: Array[int]


@jit_in_background
def _close_due_models(arrays: _RewardArrays, now: float, close_all: bool, weights: Array[float]) -> None:
    reward_learning = RewardLearning(arrays.parameters[0], arrays.rule_rewards, arrays.trackers, arrays.updates)
    tracker = arrays.trackers[0]
    for _ in range(tracker.model_count):
        index = due_model(tracker, now + 1e-9, close_all)
        if index != NONE:
            close_model(reward_learning, tracker, index, now, weights)


@jit_in_background
def _open_model(arrays: _RewardArrays, rule: int, target: int, now: float, end: float) -> None:
    note_action(arrays.trackers[0], rule, target, now, end)


REWARD_KERNELS = (_close_due_models, _open_model)


class RewardDriver:
    def __init__(
        self, reward_learning: RewardLearning, measures: Iterable[str], weights: Array[float], horizon: float
    ) -> None:
        """`reward_learning` has one tracker, and its brain's rewards. It changes `weights` in place.

        A decision is credited with the rewards of the `horizon` seconds after it.
        """
        self._arrays = _RewardArrays(cast(Any, np.array([reward_learning.parameters])), *reward_learning[1:])
        self._measures = {fold(name): index for index, name in enumerate(measures)}
        self._weights, self._horizon = weights, horizon
        self._now = 0.0
        self._target: object = None
        self._target_number = 0
        self.__setstate__({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Make the views again, since copying or pickling turns a view into a separate array."""
        vars(self).update(state)
        self._totals, self._peaks = (as_numpy(self._arrays.trackers)[field][0] for field in ("totals", "peaks"))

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
        _close_due_models.entry_point(self._arrays, now, False, self._weights)
        self._now = now

    def note(self, rule: int, target: object) -> None:
        if target != self._target:
            self._target_number += 1
        self._target = target
        _open_model.entry_point(self._arrays, rule, self._target_number, self._now, self._now + self._horizon)

    def finish(self) -> None:
        _close_due_models.entry_point(self._arrays, self._now, True, self._weights)
        self._now = self._arrays.trackers[0].peaks_at = 0.0
