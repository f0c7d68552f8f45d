"""The buddy paper's bot manager: the better half of the bots breeds, and its children replace the worse half."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cunning.base.kernel.seeds import derive_seed
from cunning.lab.evolve.scripts import chromosome
from cunning.lab.evolve.scripts.script_traits import BLOCKS, SIZES, plainness, traits_of
from cunning.lab.evolve.scripts.surrogate import Surrogate
from cunning.lab.evolve.scripts.variation import Rows, at_random, better_half, offspring, refined
from cunning.language.formats.openkore.script import Script

_REMEMBERED = 800  # periods: the guide's work grows with the cube of this
_TRUSTING = 240  # periods, after which its liking for plain scripts fades, or it would never try what goes against that
_BOLDNESS = (0.8, 2.4)  # of the first child, and of the last
_ROUNDS, _LAST_ROUNDS = 6, 15  # of breeding in the guide's mind: for a child, and for the best script


@dataclass
class Population:
    bots: list[list[int]]  # each one's chromosome
    generation: int = 0
    parents: list[list[int]] = field(default_factory=list)  # of the last generation, the fittest first
    tried: list[list[int]] = field(default_factory=list)  # for the guide: each period's chromosome, and its fitness
    fitnesses: list[float] = field(default_factory=list)


class BotManager:
    """`paper` goes by the last period alone, as printed. That is mostly luck, so `guided` goes by a model of all
    periods so far, which also picks each child from many."""

    def __init__(self, method: str, seed: int, population: Population | int, own: Script | None = None) -> None:
        """Given a number of bots, their scripts are random; but for the first, if the user's `own` has any skill."""
        self._is_guided, self._seed = method == "guided", seed
        if isinstance(population, int):
            population = Population(at_random(SIZES, population, self._random("first")).tolist())
            population.bots[0] = chromosome.chromosome_of(own) if own and own.casts else population.bots[0]
        for rows in filter(None, (population.bots, population.parents, population.tried)):
            if not np.all((np.array(rows) >= 0) & (np.array(rows) < SIZES)):
                raise ValueError("a gene is out of its range")
        self.population = population

    def ask(self) -> list[Script]:
        return [chromosome.script_from(bot) for bot in self.population.bots]

    def tell(self, fitnesses: Sequence[float | None]) -> None:
        """A bot with None has lost its period: it keeps its script, and does not breed."""
        population, random = self.population, self._random(self.population.generation)
        scored = {at: fitness for at, fitness in enumerate(fitnesses) if fitness is not None}
        places, bots = np.array(list(scored)), np.array([population.bots[at] for at in scored])
        guide = None
        if self._is_guided:
            population.tried = [*population.tried, *bots.tolist()][-_REMEMBERED:]
            population.fitnesses = [*population.fitnesses, *scored.values()][-_REMEMBERED:]
            guide = self._guide()
        better, worse = better_half(guide.expected(bots) if guide else np.array(list(scored.values())))
        parents: Rows = bots[better]
        if guide:
            children = [
                refined(parents, SIZES, BLOCKS, guide.thompson_sample(bold, random), _ROUNDS, random)
                for bold in np.linspace(*_BOLDNESS, len(worse))
            ]
        else:
            children = list(offspring(parents, SIZES, len(worse), random))
        for at, child in zip(places[worse].tolist(), children, strict=True):
            population.bots[at] = child.tolist()
        population.parents, population.generation = parents.tolist(), population.generation + 1

    def best(self) -> Script:
        parents = np.array(self.population.parents)
        if self._is_guided:
            expected, random = self._guide().expected, self._random("best")
            parents = refined(parents, SIZES, BLOCKS, expected, _LAST_ROUNDS, random)[None]
        return chromosome.script_from(parents[0].tolist())

    def _guide(self) -> Surrogate:
        tried, trust = np.array(self.population.tried), min(1.0, _TRUSTING / len(self.population.tried)) ** 2
        return Surrogate(tried, np.array(self.population.fitnesses), traits_of, lambda rows: trust * plainness(rows))

    def _random(self, purpose: str | int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._seed, "breeding", purpose))
