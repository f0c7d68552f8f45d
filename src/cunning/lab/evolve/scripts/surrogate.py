"""A model of fitness from noisy trials: a Gaussian process, with a straight part and a smooth one."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cunning.lab.evolve.scripts.variation import Rows

Numbers = NDArray[np.float64]
Guess = Callable[[Rows], Numbers]

# Variances, on a scale where the worst trial is 0 and the best are 4.
_STRAIGHT, _SMOOTH, _NOISE = 0.025, 0.25, 0.4
_TOP, _BEST_TRIALS = 4.0, 8
_REACH = 5.0  # the squared distance in traits over which the smooth part changes
_POOR = 18.0  # the worst trial counts as this much noisier: why it failed says little about what is best


class Surrogate:
    def __init__(self, tried: Rows, fitnesses: Numbers, traits_of: Guess, prior: Guess) -> None:
        self._traits_of, self._prior, self._traits = traits_of, prior, traits_of(tried)
        heights = np.sqrt(fitnesses - fitnesses.min())  # which evens out the noise of poor and good trials
        surprises = _TOP * heights / (np.sort(heights)[-_BEST_TRIALS:].mean() or 1.0) - prior(tried)
        likeness = self._likeness(self._traits)
        # Poor by a first fit, and not by its own result, or bad luck would count for less than good.
        fitted = prior(tried) + likeness @ np.linalg.solve(
            likeness + _NOISE * np.eye(len(tried)), surprises - surprises.mean()
        )
        self._noise = _NOISE * (1 + _POOR * ((fitted.max() - fitted) / _TOP))
        self._inverse = np.linalg.inv(likeness + np.diag(self._noise))
        self._lessons = self._inverse @ (surprises - surprises.mean())

    def expected(self, rows: Rows) -> Numbers:
        """Fit for ranking, as it is on a scale of its own."""
        return np.asarray(self._prior(rows) + self._likeness(self._traits_of(rows)) @ self._lessons)

    def thompson_sample(self, boldness: float, chance: np.random.Generator) -> Guess:
        """One way that things might be (Thompson sampling), so that the unknown gets tried. A boldness of 1 is fair."""
        slopes = boldness * chance.normal(0, math.sqrt(_STRAIGHT), self._traits.shape[1])
        noise = boldness * chance.normal(0, np.sqrt(self._noise))
        rule_rewards = self._lessons - self._inverse @ (self._traits @ slopes + noise)

        def guess(rows: Rows) -> Numbers:
            traits = self._traits_of(rows)
            return np.asarray(self._prior(rows) + traits @ slopes + self._likeness(traits) @ rule_rewards)

        return guess

    def _likeness(self, traits: Numbers) -> Numbers:
        products = traits @ self._traits.T
        distances = (traits**2).sum(axis=1)[:, None] + (self._traits**2).sum(axis=1) - 2 * products
        likeness: Numbers = 1 + _STRAIGHT * products + _SMOOTH * np.exp(-distances / _REACH)
        return likeness
