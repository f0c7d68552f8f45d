"""All that decides the result of `evolve`, beside its input files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from cunning.base.errors import CunningError
from cunning.base.names import fold, shorten, suggestion
from cunning.lab.run.request import require_known
from cunning.lab.run.settings import MAX_FIGHTS, ContestSettings

PARTS = ("weights", "numbers", "terms", "outputs", "steering", "thresholds", "order")

MIN_POPULATION, MAX_POPULATION, MAX_GENERATIONS = 4, 10_000, 100_000

SIZES = ("generations", "population", "fights_each")

BRAIN_METHOD = "cma"
SCRIPT_METHODS = ("guided", "paper")  # the first is the default

# What a user who names none gets, for brains and for OpenKore scripts.
DEFAULT_FOR_BRAINS: dict[str, Any] = {
    "against": (),
    "method": BRAIN_METHOD,
    "generations": 100,
    "population": 48,
    "fights_each": 8,
    "judge_fights": 400,
    "champions": 3,
}
DEFAULT_FOR_SCRIPTS: dict[str, Any] = {
    "against": (),
    "method": SCRIPT_METHODS[0],
    "generations": 50,
    "population": 16,
    "fights_each": 1,
    "judge_fights": 20,
    "champions": 0,
}


@dataclass(frozen=True)
class EvolutionSettings(ContestSettings):
    FLAGS: ClassVar[dict[str, str]] = ContestSettings.FLAGS | {"tuning_fights": "--tuning-fights"}

    method: str
    champions: int  # how many of its latest are among the opponents
    fights: int = MAX_FIGHTS  # the budget. With one, any of the next three may be left to the run
    generations: int | None = None
    population: int | None = None
    fights_each: int | None = None  # a candidate's, in a generation
    tuning_fights: int = 0  # of the budget, before the first generation
    only: tuple[str, ...] = PARTS
    unread_terms: bool = True  # whether they evolve too; only a run of format 1 or 2 lacks this key
    discover: bool = False
    size_cost: float = 0.005  # of a fight's standard deviation, for each rule, action and clause


def require_method(name: str, methods: Sequence[str]) -> None:
    if name in (BRAIN_METHOD, *SCRIPT_METHODS) and name not in methods:
        purpose = "brains" if name == BRAIN_METHOD else "OpenKore scripts"
        raise CunningError(f"the method '{name}' is for {purpose}; use {' or '.join(methods)}")
    require_known(name, methods)


def require_budget(settings: EvolutionSettings, least: int) -> None:
    if settings.fights < least:
        raise CunningError(f"--fights {settings.fights} is too few: a run of one generation takes {least:,}")


def parts_in(listed: str) -> tuple[str, ...]:
    """Of `--only`."""
    named = [fold(part.strip()) for part in listed.split(",")]
    for part in named:
        if part not in PARTS:
            raise CunningError(f"--only has no part '{shorten(part)}'{suggestion(part, PARTS)}")
    return tuple(part for part in PARTS if part in named)
