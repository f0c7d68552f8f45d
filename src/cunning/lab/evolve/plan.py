"""How the evolution of brains shares out its fights. It depends on the settings alone, and on no result.

The first stage comes off the top. Each generation saves some of its fights for the races and the play-off, which are
held once they can be paid for. Nothing in a generation depends on the budget, so a run that is stopped early equals
one with a smaller budget and the same first stage.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from cunning.base.errors import CunningError
from cunning.lab.evolve.settings import (
    MAX_GENERATIONS,
    MAX_POPULATION,
    MIN_POPULATION,
    EvolutionSettings,
    require_budget,
)
from cunning.lab.run.settings import MAX_FIGHTS

MAX_EXCHANGES = 3  # variants among the champions' entrants
TUNING_SHARE = 0.6  # of the fights, or of the time
_MIN_TUNING, _MAX_TUNING = 30, 1500  # fights

# From so many fights on, the population and the fights for each. The nearer the best, the more fights tell two apart.
_SIZES = {0: (12, 2), 500: (24, 2), 2000: (24, 4), 5000: (48, 4), 12_000: (48, 8)}
_SHARES = {"crowning": 0.06, "discovery": 0.35, "play-off": 0.1}
_AMPLE_PLAY_OFF, _LATE_SHARE = 800, 0.02  # once it has so many fights, the play-off gets only this share


@dataclass(frozen=True)
class Round:
    """One generation, and the most fights that each thing after it may play."""

    population: int
    fights_each: int
    crowning: int
    discovery: int
    last_discovery: int  # if the run ends here
    total: int  # the budget of a run that ends here


def rounds_of(settings: EvolutionSettings, has_exchanges: bool) -> list[Round]:
    """After a first stage there may be none."""
    if settings.tuning_fights > (room := _room_for_tuning(settings)):
        raise CunningError(f"--tuning-fights {settings.tuning_fights} is too many: this run has room for {room:,}")
    require_budget(settings, settings.tuning_fights or next(_rounds(settings, has_exchanges)).total)
    return list(takewhile(lambda each: each.total <= settings.fights, _rounds(settings, has_exchanges)))


def default_tuning_fights(settings: EvolutionSettings) -> int:
    """It leaves enough for a generation at least. The settings have no first stage yet."""
    implied, room = _implied_fights(settings), _room_for_tuning(settings)
    if implied > settings.fights:
        room = min(room, settings.fights - next(_rounds(settings, False)).total)
    fights = min(int(TUNING_SHARE * min(implied, settings.fights)), room, _MAX_TUNING)
    return fights if fights >= _MIN_TUNING else 0


def sizes_for(fights: int, generations: int, population: int, each: int) -> dict[str, int]:
    """Those of the two that are 0, such that so many generations fill the budget."""
    allowance = fights // generations
    if not (population or each):
        each = max([1, *(own for size, own in _SIZES.values() if size * own <= allowance)])
    population = population or min(max(allowance // (each or 1), MIN_POPULATION), MAX_POPULATION)
    return {"population": population, "fights_each": each or max(allowance // population, 1)}


def _implied_fights(settings: EvolutionSettings) -> int:
    """Where the number of generations is fixed, so are their sizes."""
    if settings.generations and settings.population and settings.fights_each:
        return settings.generations * settings.population * settings.fights_each
    return MAX_FIGHTS + 1


def _room_for_tuning(settings: EvolutionSettings) -> int:
    return min(settings.fights, _implied_fights(settings) - MIN_POPULATION * (settings.generations or 0))


def _rounds(settings: EvolutionSettings, has_exchanges: bool) -> Iterator[Round]:
    saved: dict[str, float] = dict.fromkeys(_SHARES, 0.0)
    total, owed = settings.tuning_fights, 0.0
    for number in range(settings.generations or MAX_GENERATIONS):
        population, each = _SIZES[max(start for start in _SIZES if start <= total)]
        population, each = settings.population or population, settings.fights_each or each
        is_wanted = {"crowning": settings.champions > 0 and each > 1, "discovery": settings.discover}
        shares = {purpose: share * is_wanted.get(purpose, True) for purpose, share in _SHARES.items()}
        shares["play-off"] = _LATE_SHARE if saved["play-off"] > _AMPLE_PLAY_OFF else shares["play-off"]
        searching = 1 - sum(shares.values())
        if not settings.generations:
            allowance = math.ceil(population * each / searching)
        else:
            allowance = population * each - (settings.tuning_fights + number) // settings.generations
            if (share_each := allowance / population * searching) >= 1:
                owed = owed % 1 + share_each
                each = min(int(owed), allowance // population)
            else:
                population, each = max(int(allowance * searching), MIN_POPULATION), 1
        total += allowance
        for purpose, share in shares.items():
            saved[purpose] += (allowance - population * each) * share / (1 - searching)
        prices = {
            "crowning": (1 + MAX_EXCHANGES * has_exchanges + settings.champions) * max(8, allowance // 12),
            "discovery": max(200, min(6 * allowance, total // 5)),
        }
        paid = {purpose: price * (saved[purpose] >= price) for purpose, price in prices.items()}
        for purpose, price in paid.items():
            saved[purpose] -= price
        yield Round(population, each, **paid, last_discovery=int(saved["discovery"]), total=total)
