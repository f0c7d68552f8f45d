"""CMA-ES (Hansen's `cma`) over named genes, with a state of plain numbers."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.base.kernel.seeds import derive_seed
from cunning.lab.evolve.genes import Genes

_MAX_FOR_FULL_COVARIANCE = 40  # genes. A run is too short to learn a larger matrix, so then only its diagonal is
_WIDEST_STEP = 2.0
_PULL = 0.01  # toward the text as written, each generation; or genes that nothing selects would wander off


@dataclass
class CmaState:
    """All that a strategy has been told since it began. Told the same again, it is where it was."""

    start: dict[str, float] = field(default_factory=dict)
    step: float = 1.0
    seed: int = 0
    told: list[tuple[list[float], float]] = field(default_factory=list)  # fitnesses, and the learning rate
    centre: dict[str, float] = field(default_factory=dict)  # where that has led
    last_step: float = 1.0


def centred_ranks(fitnesses: Sequence[float]) -> NDArray[np.float64]:
    return np.asarray(np.sign(np.subtract.outer(fitnesses, fitnesses)).sum(axis=1))


class CmaStrategy:
    def __init__(self, keys: Sequence[str], population: int, state: CmaState, pull: float = _PULL) -> None:
        """It keeps `state` up to date."""
        self._keys, self.population, self.state, self._pull = keys, population, state, pull
        self._offset: Any  # the centre is the library's mean plus this
        told, centre, step = state.told, state.centre, state.last_step
        self._begin()
        for fitnesses, rate in told:
            self.ask()
            self.tell(fitnesses, rate)
        if told and not np.allclose(self._vector(state.centre), self._vector(centre), atol=1e-6):
            state.start, state.step = centre, step  # another machine's arithmetic has led elsewhere
            self._begin()

    def ask(self) -> list[dict[str, float]]:
        with warnings.catch_warnings(action="ignore"):
            self._asked = self._search.ask()
        return [self._genes(vector) for vector in self._asked]

    def tell(self, fitnesses: Sequence[float], rate: float = 1.0) -> None:
        """More is better. A generation in which all are equal moves nothing.

        The library adapts the step and the covariance. The centre moves away from the worse half as well as toward
        the better (Arnold's negative weights), which under noise learns three times as much from each generation.
        """
        if len(set(fitnesses)) > 1:
            centre, ranks = self._offset + self._search.mean, centred_ranks(fitnesses)
            move = (ranks[:, None] * (np.array(self._asked) - self._search.mean)).sum(axis=0) / np.abs(ranks).sum()
            with warnings.catch_warnings(action="ignore"):
                self._search.tell(self._asked, [-fitness for fitness in fitnesses])
            self._offset = centre + rate * (move - self._pull * centre) - self._search.mean
        self.state.told.append((list(fitnesses), rate))
        self.state.centre, self.state.last_step = self._genes(self._search.mean), float(self._search.sigma)

    def _begin(self) -> None:
        import cma  # slow to import

        state, draws = self.state, np.random.default_rng(derive_seed(self.state.seed, "strategy"))
        options = {
            "popsize": self.population,
            "randn": lambda *shape: draws.standard_normal(shape),
            "seed": math.nan,  # or it seeds NumPy's global generator
            "CMA_diagonal": len(self._keys) > _MAX_FOR_FULL_COVARIANCE,
            "CMA_mirrors": 0,
            "maxstd": _WIDEST_STEP,
            "verbose": -9,
            "signals_filename": "",
        }
        self._offset = self._vector(state.start)
        self._search: Any = cma.CMAEvolutionStrategy(np.zeros(len(self._offset)), state.step, options)
        state.told, state.centre, state.last_step = [], self._genes(self._search.mean), state.step

    def _vector(self, genes: Genes) -> Any:
        """The library needs two dimensions at least."""
        return np.array([genes.get(key, 0.0) for key in self._keys] + [0.0] * (2 - len(self._keys)))

    def _genes(self, vector: Any) -> dict[str, float]:
        return dict(zip(self._keys, (self._offset + vector).tolist(), strict=False))
