"""Kernels: weights that follow short-term rewards, as in section 5.3 of the thesis.

A reward model, in the thesis's words, is the time window in which one rule's action is credited with what happens.
A world keeps running totals of its measures. It copies a character's into `RewardTracker.totals` before
`note_action` and `close_model`; what a reward sees is how they grew in between.
"""

import math
from enum import IntEnum
from typing import Annotated, NamedTuple

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.records import Array, Record
from cunning.language.limits import MAX_MEASURES
from cunning.mind.tables import NONE

MAX_OPEN_MODELS, PAYMENTS_KEPT = 96, 32


class Scale(IntEnum):
    """How a measure's growth per second becomes a number in 0..1."""

    SHARE = 0  # it is one already
    PEAK = 1  # against the decaying maximum
    SIGNED_PEAK = 2  # the same, for one that can be negative: no growth is 0.5


class RewardParameters(Record):
    active: bool
    exploration: int
    epsilon: float
    first_rate: float
    last_rate: float
    updates_to_last_rate: int
    longest_effect: float  # seconds
    peak_half_life: float  # seconds
    measure_count: int
    scales: Annotated[Array[int], MAX_MEASURES]


class RuleReward(Record):
    """How one rule of the tables is rewarded."""

    rewarded: bool
    weight: int
    low: float
    high: float
    constant: float
    factors: Annotated[Array[float], MAX_MEASURES]


class RewardModel(Record):
    rule: int
    target: int
    start: float
    end: float
    start_totals: Annotated[Array[float], MAX_MEASURES]


class PaidReward(Record):
    """What a closed model earned, for the recorder."""

    rule: int
    target: int
    start: float
    end: float
    reward: float
    growth: Annotated[Array[float], MAX_MEASURES]
    scaled: Annotated[Array[float], MAX_MEASURES]  # in 0..1, as the `reward` line reads them


class RewardTracker(Record):
    """One character's open reward models, oldest first, and its decaying maxima."""

    model_count: int
    models: Annotated[Array[RewardModel], MAX_OPEN_MODELS]
    extendable: bool  # whether the last model is the one that the last action belonged to
    totals: Annotated[Array[float], MAX_MEASURES]
    peaks: Annotated[Array[float], MAX_MEASURES]
    peaks_at: float
    paid: int
    payments: Annotated[Array[PaidReward], PAYMENTS_KEPT]  # a ring buffer


class RewardLearning(NamedTuple):
    parameters: RewardParameters
    rule_rewards: Array[RuleReward]
    trackers: Array[RewardTracker]
    updates: Array[int]  # by weight


@inline
def lifetime_end(start: float, cast_time: float, global_cooldown: float, duration: float, longest: float) -> float:
    """When the reward model of one action ends (equation 5.6)."""
    return start + max(cast_time, global_cooldown) + min(duration, longest)


@inline
def learning_rate(parameters: RewardParameters, updates: int) -> float:
    """Section 5.3.1: the rate falls in a straight line as the rule is used."""
    left = (parameters.updates_to_last_rate - updates) / parameters.updates_to_last_rate
    return parameters.last_rate + max(0.0, (parameters.first_rate - parameters.last_rate) * left)


@part
def note_action(tracker: RewardTracker, rule: int, target: int, now: float, end: float) -> None:
    """The same rule on the same target extends its model; anything else starts a new one."""
    if tracker.extendable:
        last = tracker.models[tracker.model_count - 1]
        if last.rule == rule and last.target == target:
            last.end = max(last.end, end)
            return
    model = tracker.models[tracker.model_count]
    model.rule, model.target, model.start, model.end = rule, target, now, end
    for measure in range(MAX_MEASURES):
        model.start_totals[measure] = tracker.totals[measure]
    tracker.model_count += 1
    tracker.extendable = True


@inline
def due_model(tracker: RewardTracker, now: float, everything: bool) -> int:
    """A model to close now, or NONE. The oldest also makes way when there is no room for another."""
    for index in range(tracker.model_count):
        if everything or tracker.models[index].end <= now or tracker.model_count == MAX_OPEN_MODELS:
            return index
    return NONE


@part
def close_model(
    reward_learning: RewardLearning, tracker: RewardTracker, index: int, now: float, weights: Array[float]
) -> None:
    """Reward the model's rule (equation 5.5), and forget the model."""
    parameters, model = reward_learning.parameters, tracker.models[index]
    rule_reward = reward_learning.rule_rewards[model.rule]
    # Not `0.5 ** x`, which LLVM turns into this, and Python rounds differently.
    decay = math.exp2(-max(now - tracker.peaks_at, 0.0) / parameters.peak_half_life)
    tracker.peaks_at = now
    reward, payment = rule_reward.constant, tracker.payments[tracker.paid % PAYMENTS_KEPT]
    for measure in range(parameters.measure_count):
        payment.growth[measure] = tracker.totals[measure] - model.start_totals[measure]
        rate = payment.growth[measure] / max(now - model.start, 1.0)
        peak = tracker.peaks[measure] = max(tracker.peaks[measure] * decay, abs(rate))
        if parameters.scales[measure] != Scale.SHARE:
            rate = rate / peak if peak > 0.0 else 0.0
        if parameters.scales[measure] == Scale.SIGNED_PEAK:
            rate = 0.5 + 0.5 * rate
        payment.scaled[measure] = rate
        reward += rule_reward.factors[measure] * rate
    payment.rule, payment.target, payment.start, payment.end = model.rule, model.target, model.start, now
    payment.reward = min(max(reward, 0.0), 1.0)
    tracker.paid += 1
    if rule_reward.rewarded:
        weight = weights[rule_reward.weight]
        weight += learning_rate(parameters, reward_learning.updates[rule_reward.weight]) * (payment.reward - weight)
        weights[rule_reward.weight] = min(max(weight, rule_reward.low), rule_reward.high)
        reward_learning.updates[rule_reward.weight] += 1
    tracker.model_count -= 1
    tracker.extendable = tracker.extendable and index < tracker.model_count
    for later in range(index, tracker.model_count):
        tracker.models[later] = tracker.models[later + 1]
