"""Two libraries that tune any numbers, as peers of `train`. Each yields its best guess after every fight."""

import math
from collections.abc import Callable, Iterator

import numpy as np

Play = Callable[[np.ndarray], float]  # one fight, with these weights in 0..1. More is better

_AVERAGED = 0.1  # of TPE's trials. Its single best trial is mostly the luckiest


def cma_es(play: Play, size: int, seed: int) -> Iterator[np.ndarray]:
    """Hansen's, with its defaults. It starts in the middle, as a start at the bounds would hold it back."""
    import cma

    search = cma.CMAEvolutionStrategy(np.full(size, 0.5), 0.3, {"bounds": [0, 1], "seed": seed, "verbose": -9})
    while True:
        asked, costs = search.ask(), []
        for weights in asked:
            costs.append(-play(weights))
            if len(costs) == len(asked):
                search.tell(asked, costs)
            yield search.result.xfavorite


def tpe(play: Play, size: int, seed: int) -> Iterator[np.ndarray]:
    """Optuna's, with its defaults."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    ranges = {str(at): optuna.distributions.FloatDistribution(0, 1) for at in range(size)}
    tried, values = [], []
    while True:
        trial = study.ask(ranges)
        tried.append(np.array([trial.params[name] for name in ranges]))
        values.append(play(tried[-1]))
        study.tell(trial, values[-1])
        yield np.mean([tried[at] for at in np.argsort(values)[-math.ceil(_AVERAGED * len(values)) :]], axis=0)
