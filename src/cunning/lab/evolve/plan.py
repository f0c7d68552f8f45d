"""How the evolution of brains shares out its fights. It depends on the settings alone, and on no result.

Each generation saves some of its fights for the races and the play-off, which are held once they can be paid for.
Nothing in a generation depends on the budget, so a run that is stopped early equals one with a smaller budget.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from cunning.lab.evolve.settings import (
    MAX_GENERATIONS,
    MAX_POPULATION,
    MIN_POPULATION,
    EvolutionSettings,
    require_budget,
)

MAX_EXCHANGES = 3  # variants in one race, or among the champions' entrants

# From so many fights on, the population and the fights for each. The nearer the best, the more fights tell two apart.
_SIZES = {0: (12, 2), 500: (24, 2), 2000: (24, 4), 5000: (48, 4), 12_000: (48, 8)}
_SHARES = {"exchange": 0.12, "crowning": 0.06, "discovery": 0.35, "play-off": 0.1}
_AMPLE_PLAY_OFF, _LATE_SHARE = 800, 0.02  # once it has so many fights, the play-off gets only this share
_EXCHANGE_RACES, _EXCHANGES_FROM = 3, 300


@dataclass(frozen=True)
class Round:
    """One generation, and the most fights that each thing after it may play."""

    population: int
    fights_each: int
    exchange: int
    crowning: int
    discovery: int
    last_discovery: int  # if the run ends here
    total: int  # the budget of a run that ends here


def rounds_of(settings: EvolutionSettings, has_exchanges: bool) -> list[Round]:
    require_budget(settings, next(_rounds(settings, has_exchanges)).total)
    return list(takewhile(lambda each: each.total <= settings.fights, _rounds(settings, has_exchanges)))


def sizes_for(fights: int, generations: int, population: int, each: int) -> dict[str, int]:
    """Those of the two that are 0, such that so many generations fill the budget."""
    allowance = fights // generations
    if not (population or each):
        each = max([1, *(own for size, own in _SIZES.values() if size * own <= allowance)])
    population = population or min(max(allowance // (each or 1), MIN_POPULATION), MAX_POPULATION)
    return {"population": population, "fights_each": each or max(allowance // population, 1)}


def _rounds(settings: EvolutionSettings, has_exchanges: bool) -> Iterator[Round]:
    saved: dict[str, float] = dict.fromkeys(_SHARES, 0.0)
    held, total, owed = Counter[str](), 0, 0.0
    for _ in range(settings.generations or MAX_GENERATIONS):
        population, each = _SIZES[max(start for start in _SIZES if start <= total)]
        population, each = settings.population or population, settings.fights_each or each
        is_wanted = {
            "exchange": has_exchanges and held["exchange"] < _EXCHANGE_RACES and total >= _EXCHANGES_FROM,
            "crowning": settings.champions > 0 and each > 1,
            "discovery": settings.discover,
        }
        shares = {purpose: share * is_wanted.get(purpose, True) for purpose, share in _SHARES.items()}
        shares["play-off"] = _LATE_SHARE if saved["play-off"] > _AMPLE_PLAY_OFF else shares["play-off"]
        searching = 1 - sum(shares.values())
        if not settings.generations:
            allowance = math.ceil(population * each / searching)
        elif each * searching >= 1:
            allowance, owed = population * each, owed % 1 + each * searching
            each = int(owed)
        else:
            allowance = population * each
            population, each = max(int(allowance * searching), MIN_POPULATION), 1
        total += allowance
        for purpose, share in shares.items():
            saved[purpose] += (allowance - population * each) * share / (1 - searching)
        prices = {
            "exchange": max(60, 3 * allowance // 2),
            "crowning": (1 + MAX_EXCHANGES * has_exchanges + settings.champions) * max(8, allowance // 12),
            "discovery": max(200, min(6 * allowance, total // 5)),
        }
        paid = {purpose: price * (saved[purpose] >= price) for purpose, price in prices.items()}
        for purpose, price in paid.items():
            saved[purpose] -= price
            held[purpose] += price > 0
        yield Round(population, each, **paid, last_discovery=int(saved["discovery"]), total=total)
