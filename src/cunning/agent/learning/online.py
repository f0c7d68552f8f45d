"""Weights learned from one fight's result at a time, for as long as a game runs.

This is an evolution strategy with one sample. Each fight is played with noise added to the weights. They then move
along that noise by how far the result beat the running mean. Nothing shrinks with age, since the opponent may change:
the noise grows while the agent loses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.agent.learning.rule_similarity import RuleFeatures
from cunning.base.kernel.seeds import derive_seed
from cunning.language.rules import Parameter

SIGMA_WINNING, SIGMA_LOSING = 0.05, 0.4  # of the noise, as a share of a weight's or a number's range
STEP = 0.2
REMEMBERED_FIGHTS = 20
MAX_SURPRISE = 3.0  # standard deviations


@dataclass
class RecentResults:
    """Exponential moving averages of the results."""

    fights: int = 0
    mean: float = 0.0
    variance: float = 0.0
    win_rate: float = 0.5  # in a game of scores, it stays there


class OnlineLearner:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._low, self._high = np.array([each.bounds for each in parameters], float).reshape(-1, 2).T
        self._features = RuleFeatures(parameters)

    def perturbation(self, recent: RecentResults, seed: int) -> Weights:
        rng = np.random.default_rng(derive_seed(seed, "shakes", recent.fights))  # another label would change results
        size = SIGMA_WINNING + (SIGMA_LOSING - SIGMA_WINNING) * (1 - recent.win_rate) ** 2
        perturbation: Weights = size * (self._high - self._low) * self._features.perturbation(rng)
        return perturbation

    def bounded(self, weights: Weights) -> Weights:
        return np.clip(weights, self._low, self._high)

    def learn(
        self,
        weights: Weights,
        recent: RecentResults,
        perturbation: Weights,
        fitness: float,
        won: bool | None,
        sample_weight: float,
    ) -> None:
        """Changes `weights` and `recent`. `sample_weight` is how much this result counts, up to 1."""
        recent.fights += 1
        gap, share = fitness - recent.mean, max(1 / recent.fights, sample_weight / REMEMBERED_FIGHTS)
        recent.mean += share * gap
        recent.variance = (1 - share) * (recent.variance + share * gap * gap)
        if won is not None:
            recent.win_rate += sample_weight * (won - recent.win_rate) / REMEMBERED_FIGHTS
        if recent.variance > 0.0:
            surprise = min(max(gap / math.sqrt(recent.variance), -MAX_SURPRISE), MAX_SURPRISE)
            weights[:] = self.bounded(weights + sample_weight * STEP * surprise * perturbation)
