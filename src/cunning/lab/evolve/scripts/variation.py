"""The genetic algorithm's operators, on rows of whole numbers. Gene `i` has `sizes[i]` values, which are in order."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

_MUTATED = 2.5  # genes of a child, on average
_BROOD, _KEPT = 24, 4  # of a guessed generation
_CREEP = 0.35  # the deviation of a small mutation, as a share of its gene's range


def at_random(sizes: Rows, count: int, chance: np.random.Generator) -> Rows:
    return chance.integers(0, sizes, (count, len(sizes)))


def better_half(fitnesses: NDArray[np.float64]) -> tuple[Rows, Rows]:
    """The places of those that breed, the fittest first, and of those that make way. An odd one out breeds."""
    ranked = np.argsort(-fitnesses, kind="stable")
    return ranked[: (len(ranked) + 1) // 2], ranked[(len(ranked) + 1) // 2 :]


def refined(
    parents: Rows,
    sizes: Rows,
    blocks: Rows,
    guess: Callable[[Rows], NDArray[np.float64]],
    rounds: int,
    chance: np.random.Generator,
) -> Rows:
    """The best of their descendants, over some generations that are only guessed at, and never played."""
    for number in range(rounds + 1):
        brood = np.vstack([parents[: len(parents) if number else 0], offspring(parents, sizes, _BROOD, chance, blocks)])
        parents = brood[np.argsort(-guess(brood), kind="stable")[:_KEPT]]
    best: Rows = parents[0]
    return best


def offspring(parents: Rows, sizes: Rows, count: int, chance: np.random.Generator, blocks: Rows | None = None) -> Rows:
    """Parents are coupled at random, and each couple has two children, which are then mutated.

    Crossover is at one point; or with `blocks`, which numbers the genes that belong together, uniform over those.
    """
    couples = -(-count // 2)
    turns = np.concatenate([chance.permutation(len(parents)) for _ in range(-(-2 * couples // len(parents)))])
    mothers, fathers = parents[turns[: 2 * couples : 2]], parents[turns[1 : 2 * couples : 2]]
    if blocks is None:
        from_mother = np.arange(len(sizes)) < chance.integers(1, len(sizes), (couples, 1))
    else:
        from_mother = (chance.random((couples, blocks.max() + 1)) < 0.5)[:, blocks]
    children = np.stack([np.where(from_mother, mothers, fathers), np.where(from_mother, fathers, mothers)], axis=1)
    return mutated(children.reshape(-1, len(sizes))[:count], sizes, chance)


def mutated(rows: Rows, sizes: Rows, chance: np.random.Generator) -> Rows:
    """A switch flips, and any other gene moves by at least one value, as far as its range allows."""
    steps = chance.normal(0, _CREEP * sizes, rows.shape)
    moved = np.clip(rows + np.sign(steps) * np.ceil(np.abs(steps)), 0, sizes - 1).astype(np.int64)
    is_hit = chance.random(rows.shape) < min(_MUTATED / len(sizes), 0.5)
    return np.where(is_hit, np.where(sizes == 2, 1 - rows, moved), rows)
