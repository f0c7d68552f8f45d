"""Tests of whether one team did better than another in the same fights."""

import math
from collections.abc import Sequence
from statistics import pstdev

import numpy as np
from numpy.typing import NDArray

from cunning.lab.evolve.evaluate import CandidateResult

_LEVEL = 0.05
_RESAMPLES, _AT_ONCE = 20_000, 500


def is_ahead(new: CandidateResult, old: CandidateResult, errors: float, cost: float = 0.0) -> bool:
    """By so many standard errors and the cost, which is in standard deviations of a fight."""
    gains = np.subtract(new.signals, old.signals)
    error = gains.std() / math.sqrt(len(gains))
    return bool(gains.mean() - errors * error > cost * spread_of(new.signals + old.signals))


def is_proved_better(new: CandidateResult, old: CandidateResult, attempt: int) -> bool:
    """In its fitness, by a one-sided test. The levels of a run's attempts, from 1 on, add up to 5%."""
    return p_value(np.subtract(new.fitnesses, old.fitnesses)) <= _LEVEL / (attempt * (attempt + 1))


def loses_somewhere(new: CandidateResult, old: CandidateResult) -> bool:
    """Whether it is significantly worse against any one opponent in any one scenario."""
    losses, fixtures = np.subtract(old.fitnesses, new.fitnesses), np.array(new.fixtures)
    return any(p_value(losses[fixtures == fixture]) <= _LEVEL for fixture in set(new.fixtures))


def p_value(gains: NDArray[np.float64]) -> float:
    """The chance of so large a sum if each gain were as likely a loss: Fisher's randomisation test, by sampling.

    Unlike Student's, it holds where only a few fights differ.
    """
    gains, chance = gains[gains != 0], np.random.default_rng(0)
    if gains.sum() <= 0:
        return 1.0
    flipped = (chance.integers(0, 2, (_AT_ONCE, len(gains))) @ gains for _ in range(_RESAMPLES // _AT_ONCE))
    return (1 + sum(int(np.sum(sums <= 1e-9 * gains.sum())) for sums in flipped)) / (1 + _RESAMPLES)


def spread_of(values: Sequence[float]) -> float:
    return (pstdev(values) or abs(values[0]) or 1.0) if values else 1.0
