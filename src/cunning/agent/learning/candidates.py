"""Which rules were candidates in a fight."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.base.kernel.records import as_numpy, new_array
from cunning.mind.sampling import MAX_TERMS, DecisionSample


@dataclass(frozen=True)
class Candidates:
    decisions: int  # of the whole team
    matches: NDArray[np.int64]  # by weight: the decisions in which its rule matched
    sample: list[NDArray[Any]]  # the `ScoreTerm`s of some decisions, in which there was more than one thing to do

    def shares(self, weights: int) -> NDArray[np.float64]:
        """`matches`, as shares of the decisions."""
        return self.matches[:weights] / max(self.decisions, 1)


class CandidateBuffers:
    """What `sample_decision` writes to."""

    def __init__(self, weights: int) -> None:
        self.samples, self.matches = new_array(DecisionSample, 1), new_array(int, weights)

    def candidates(self) -> Candidates:
        (sample,) = as_numpy(self.samples)
        whole = (terms[:n] for terms, n in zip(sample["terms"], sample["lengths"], strict=True) if 1 < n <= MAX_TERMS)
        contested = [terms.copy() for terms in whole if (terms["option"] != terms["option"][0]).any()]
        return Candidates(int(sample["decisions"]), as_numpy(self.matches).copy(), contested)
