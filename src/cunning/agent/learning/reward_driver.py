"""The reward learner, driven from Python by one character's decisions and its game's rewards."""

from collections.abc import Iterable, Mapping
from functools import cache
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
from cunning.base.kernel.jit import direct, jit
from cunning.base.kernel.records import Array, as_numpy, new_array
from cunning.base.names import fold
from cunning.mind.tables import NONE


class _RewardArrays(NamedTuple):
    """A practice for one pupil, with its record as an array of one, which Numba takes far faster from Python."""

    parameters: Array[RewardParameters]
    rule_rewards: Array[RuleReward]
    trackers: Array[RewardTracker]
    updates: Array[int]


@jit
def _close_due(room: _RewardArrays, now: float, everything: bool, weights: Array[float]) -> None:
    reward_learning, tracker = (
        RewardLearning(room.parameters[0], room.rule_rewards, room.trackers, room.updates),
        room.trackers[0],
    )
    for _ in range(tracker.model_count):
        index = due_model(tracker, now + 1e-9, everything)
        if index != NONE:
            close_model(reward_learning, tracker, index, now, weights)


@jit
def _open(room: _RewardArrays, rule: int, target: int, now: float, end: float) -> None:
    note_action(room.trackers[0], rule, target, now, end)


@cache
def compile_reward_driver() -> tuple[Any, Any]:
    room = _RewardArrays(
        new_array(RewardParameters, 0), new_array(RuleReward, 0), new_array(RewardTracker, 0), new_array(int, 0)
    )
    return direct(_close_due, room, 0.0, False, new_array(float, 0)), direct(_open, room, 0, 0, 0.0, 0.0)


class RewardDriver:
    def __init__(
        self, reward_learning: RewardLearning, measures: Iterable[str], weights: Array[float], horizon: float
    ) -> None:
        """`reward_learning` has one pupil, and its brain's lessons. It changes `weights` in place.

        A decision is credited with the rewards of the `horizon` seconds after it.
        """
        self._room = _RewardArrays(cast(Any, np.array([reward_learning.parameters])), *reward_learning[1:])
        self._measures = {fold(name): index for index, name in enumerate(measures)}
        self._weights, self._horizon = weights, horizon
        self._now = 0.0
        self._target: object = None
        self._targets_met = 0
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name not in ("_close_due", "_open")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Kernels cannot be copied, and the copy of a view is a view no longer."""
        vars(self).update(state)
        self._totals, self._peaks = (as_numpy(self._room.trackers)[field][0] for field in ("totals", "peaks"))
        self._close_due, self._open = compile_reward_driver()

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
        self._close_due(self._room, now, False, self._weights)
        self._now = now

    def note(self, rule: int, target: object) -> None:
        self._targets_met += target != self._target
        self._target = target
        self._open(self._room, rule, self._targets_met, self._now, self._now + self._horizon)

    def finish(self) -> None:
        self._close_due(self._room, self._now, True, self._weights)
        self._now = self._room.trackers[0].peaks_at = 0.0
