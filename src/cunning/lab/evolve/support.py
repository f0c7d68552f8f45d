"""How far the fights speak for each change: a model of fitness, fitted over all generations so far."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cunning.lab.evolve.strategy import centred_ranks

_RIDGE = np.diag([2.0, 20.0])  # as if so many candidates had shown no slope, and no curvature


@dataclass
class Support:
    """For each value, a parabola through the candidates' ranks within their generations.

    Candidates vary all values at once and at random, so each can be fitted by itself, and the rest are its noise.
    """

    sums: dict[str, list[float]] = field(default_factory=dict)  # the normal equations: a 2 by 3 matrix, flat
    chosen: list[str] = field(default_factory=list)  # the rules that any candidate has chosen

    def add(self, offsets: Sequence[Mapping[str, float]], fitnesses: Sequence[float], idle: Collection[str]) -> None:
        """One generation. It says nothing of the weights of rules that were idle in it."""
        if not (ranks := centred_ranks(fitnesses)).any():
            return
        keys = [key for key in offsets[0] if key not in idle]
        values = np.array([[own[key] for own in offsets] for key in keys]).reshape(len(keys), len(ranks))
        columns = np.stack([values, values**2, np.broadcast_to(ranks / ranks.std(), values.shape)], axis=1)
        columns -= columns.mean(axis=2, keepdims=True)
        for key, own in zip(keys, (columns[:, :2] @ columns.transpose(0, 2, 1)).reshape(-1, 6), strict=True):
            self.sums[key] = np.round(own + self.sums.get(key, 0.0), 6).tolist()

    def of(self, key: str, offset: float) -> float:
        """The gain of that offset over the value as written, in standard errors."""
        if not offset or key not in self.sums:
            return 0.0
        sums, point = np.reshape(self.sums[key], (2, 3)), np.array([offset, offset**2])
        solved = np.linalg.solve(sums[:, :2] + _RIDGE, point)
        return float(solved @ sums[:, 2] / np.sqrt(solved @ point))
