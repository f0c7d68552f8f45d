"""Kernels: weights that follow short-term rewards, as in section 5.3 of the thesis.

A world keeps running totals of its measures. It copies a character's into `RewardTracker.totals` before
`note_action` and `close_model`; what a reward sees is how they grew in between.
"""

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
    uses_to_last_rate: int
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
    opening: Annotated[Array[float], MAX_MEASURES]


class PaidReward(Record):
    """What a closed model earned, for a watcher."""

    rule: int
    target: int
    start: float
    end: float
    reward: float
    growth: Annotated[Array[float], MAX_MEASURES]


class RewardTracker(Record):
    """One character's open reward models, oldest first, and its decaying maxima."""

    model_count: int
    models: Annotated[Array[RewardModel], MAX_OPEN_MODELS]
    extendable: bool  # whether the last model is the one that the last action belonged to
    totals: Annotated[Array[float], MAX_MEASURES]
    peaks: Annotated[Array[float], MAX_MEASURES]
    peaks_at: float
    paid: int
    payments: Annotated[Array[PaidReward], PAYMENTS_KEPT]  # a ring


class RewardLearning(NamedTuple):
    schooling: RewardParameters
    lessons: Array[RuleReward]
    pupils: Array[RewardTracker]
    updates: Array[int]  # by weight


@inline
def lifetime_end(start: float, cast_time: float, global_cooldown: float, duration: float, longest: float) -> float:
    """Equation 5.6, for one action."""
    return start + max(cast_time, global_cooldown) + min(duration, longest)


@inline
def learning_rate(schooling: RewardParameters, updates: int) -> float:
    """Section 5.3.1: it falls in a straight line as the rule is used."""
    left = (schooling.uses_to_last_rate - updates) / schooling.uses_to_last_rate
    return schooling.last_rate + max(0.0, (schooling.first_rate - schooling.last_rate) * left)


@part
def note_action(pupil: RewardTracker, rule: int, target: int, now: float, end: float) -> None:
    """The same rule on the same target extends its model; anything else starts a new one."""
    if pupil.extendable:
        last = pupil.models[pupil.model_count - 1]
        if last.rule == rule and last.target == target:
            last.end = max(last.end, end)
            return
    model = pupil.models[pupil.model_count]
    model.rule, model.target, model.start, model.end = rule, target, now, end
    for measure in range(MAX_MEASURES):
        model.opening[measure] = pupil.totals[measure]
    pupil.model_count += 1
    pupil.extendable = True


@inline
def due_model(pupil: RewardTracker, now: float, everything: bool) -> int:
    """A model to close now, or NONE. The oldest also makes way when there is no room for another."""
    for index in range(pupil.model_count):
        if everything or pupil.models[index].end <= now or pupil.model_count == MAX_OPEN_MODELS:
            return index
    return NONE


@part
def close_model(practice: RewardLearning, pupil: RewardTracker, index: int, now: float, weights: Array[float]) -> None:
    """Reward the model's rule (equation 5.5), and forget the model."""
    schooling, model = practice.schooling, pupil.models[index]
    lesson = practice.lessons[model.rule]
    fading = 0.5 ** (max(now - pupil.peaks_at, 0.0) / schooling.peak_half_life)
    pupil.peaks_at = now
    reward, payment = lesson.constant, pupil.payments[pupil.paid % PAYMENTS_KEPT]
    for measure in range(schooling.measure_count):
        payment.growth[measure] = pupil.totals[measure] - model.opening[measure]
        rate = payment.growth[measure] / max(now - model.start, 1.0)
        peak = pupil.peaks[measure] = max(pupil.peaks[measure] * fading, abs(rate))
        if schooling.scales[measure] != Scale.SHARE:
            rate = rate / peak if peak > 0.0 else 0.0
        reward += lesson.factors[measure] * (
            0.5 + 0.5 * rate if schooling.scales[measure] == Scale.SIGNED_PEAK else rate
        )
    payment.rule, payment.target, payment.start, payment.end = model.rule, model.target, model.start, now
    payment.reward = min(max(reward, 0.0), 1.0)
    pupil.paid += 1
    if lesson.rewarded:
        weight = weights[lesson.weight]
        weight += learning_rate(schooling, practice.updates[lesson.weight]) * (payment.reward - weight)
        weights[lesson.weight] = min(max(weight, lesson.low), lesson.high)
        practice.updates[lesson.weight] += 1
    pupil.model_count -= 1
    pupil.extendable = pupil.extendable and index < pupil.model_count
    for later in range(index, pupil.model_count):
        pupil.models[later] = pupil.models[later + 1]
