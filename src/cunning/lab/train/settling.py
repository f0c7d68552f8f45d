"""Which weights never settle. The thesis (7.3.2) reads that as a rule that covers unlike situations."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Unsettled = Literal["swings", "still rising", "still falling"]

SETTLED_WITHIN = 0.15  # how far weights wander in a run's last third by chance alone
_ONE_WAY = 0.75  # the share of a weight's range which makes it a drift, not a swing


def unsettled_weights(fights: NDArray[np.int64], weights: NDArray[np.float64]) -> list[Unsettled | None]:
    """For each weight (a column), from its value after each number of fights (a row)."""
    late = weights[min(int(np.searchsorted(fights, fights[-1] * 2 / 3)), max(len(fights) - 2, 0)) :]
    verdicts: list[Unsettled | None] = []
    for span, net in zip(np.ptp(late, axis=0), late[-1] - late[0], strict=True):
        drift: Unsettled = "still rising" if net > 0 else "still falling"
        verdicts.append(None if span <= SETTLED_WITHIN else drift if abs(net) >= _ONE_WAY * span else "swings")
    return verdicts
