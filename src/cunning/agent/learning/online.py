"""Weights learned from one fight's result at a time, for as long as a game runs.

As in `outcomes`, a fight is played with shaken weights, which then pull as hard as the result beat the
usual one. But nothing shrinks with age, as the opponent may change: the shakes grow while it loses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.agent.learning.rule_similarity import RuleFeatures
from cunning.base.kernel.seeds import derive_seed
from cunning.language.model import Rule

SIGMA_WINNING, SIGMA_LOSING = 0.05, 0.4  # its standard deviation, as a share of a weight's range
STEP = 0.2
REMEMBERED_FIGHTS = 20
MAX_SURPRISE = 3.0  # standard deviations


@dataclass
class RecentResults:
    """How the last fights went."""

    fights: int = 0
    mean: float = 0.0
    variance: float = 0.0
    win_rate: float = 0.5  # in a game of scores, it stays there


class OnlineLearner:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._low, self._high = np.array([rule.bounds for rule in rules], float).reshape(-1, 2).T
        self._traits = RuleFeatures(rules)

    def perturbation(self, form: RecentResults, seed: int) -> Weights:
        draws = np.random.default_rng(derive_seed(seed, "shakes", form.fights))
        size = SIGMA_WINNING + (SIGMA_LOSING - SIGMA_WINNING) * (1 - form.win_rate) ** 2
        perturbation: Weights = size * (self._high - self._low) * self._traits.perturbation(draws)
        return perturbation

    def bounded(self, weights: Weights) -> Weights:
        return np.clip(weights, self._low, self._high)

    def learn(
        self,
        weights: Weights,
        form: RecentResults,
        perturbation: Weights,
        fitness: float,
        won: bool | None,
        sample_weight: float,
    ) -> None:
        """Changes `weights` and `form`. `sample_weight` is how much this result counts, up to 1."""
        form.fights += 1
        gap, share = fitness - form.mean, max(1 / form.fights, sample_weight / REMEMBERED_FIGHTS)
        form.mean += share * gap
        form.variance = (1 - share) * (form.variance + share * gap * gap)
        if won is not None:
            form.win_rate += sample_weight * (won - form.win_rate) / REMEMBERED_FIGHTS
        if form.variance > 0.0:
            surprise = min(max(gap / math.sqrt(form.variance), -MAX_SURPRISE), MAX_SURPRISE)
            weights[:] = self.bounded(weights + sample_weight * STEP * surprise * perturbation)
