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

_SHAKE_WINNING, _SHAKE_LOSING = 0.05, 0.4  # its standard deviation, as a share of a weight's range
_STEP = 0.2
_REMEMBERED_FIGHTS = 20
_MAX_SURPRISE = 3.0  # standard deviations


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

    def shake(self, form: RecentResults, seed: int) -> Weights:
        draws = np.random.default_rng(derive_seed(seed, "shakes", form.fights))
        size = _SHAKE_WINNING + (_SHAKE_LOSING - _SHAKE_WINNING) * (1 - form.win_rate) ** 2
        shake: Weights = size * (self._high - self._low) * self._traits.shake(draws)
        return shake

    def bounded(self, weights: Weights) -> Weights:
        return np.clip(weights, self._low, self._high)

    def learn(
        self, weights: Weights, form: RecentResults, shake: Weights, fitness: float, won: bool | None, say: float
    ) -> None:
        """Changes `weights` and `form`. `say` is how much this result counts, up to 1."""
        form.fights += 1
        gap, share = fitness - form.mean, max(1 / form.fights, say / _REMEMBERED_FIGHTS)
        form.mean += share * gap
        form.variance = (1 - share) * (form.variance + share * gap * gap)
        if won is not None:
            form.win_rate += say * (won - form.win_rate) / _REMEMBERED_FIGHTS
        if form.variance > 0.0:
            surprise = min(max(gap / math.sqrt(form.variance), -_MAX_SURPRISE), _MAX_SURPRISE)
            weights[:] = self.bounded(weights + say * _STEP * surprise * shake)
