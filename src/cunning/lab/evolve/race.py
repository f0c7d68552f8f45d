"""Changes raced against the team as it is. Most are out after a few fights, and the last must win on fresh ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from cunning.agent.team import Team
from cunning.lab.evolve.discovery import size_of
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures

_LAST_HEAT = 3  # racers


@dataclass(frozen=True)
class Terms:
    first_heat: int  # fights; each later one is three times as long, with a quarter of the racers
    final: int
    size_cost: float
    doubt: float  # standard errors by which a racer must be ahead


def race(
    ground: Evaluator, holder: Team, racers: Sequence[Team], fixtures: Callable[[str, int], Fixtures], terms: Terms
) -> int | None:
    """The number of the racer that should take the holder's place. `fixtures` takes a heat's name and its length."""
    growth = [size_of(racer) - size_of(holder) for racer in racers]
    fitnesses: dict[int, list[float]] = {number: [] for number in range(len(racers))}
    length = terms.first_heat
    while len(fitnesses) > 1:
        all_played = ground.play((racers[number] for number in fitnesses), fixtures(f"heat {length}", length), True)
        fitnesses = {
            number: fitnesses[number] + played.fitnesses
            for number, played in zip(fitnesses, all_played, strict=True)
            if not played.failure
        }
        cost = terms.size_cost * _spread([value for values in fitnesses.values() for value in values])
        ranked = sorted(fitnesses, key=lambda number: cost * growth[number] - fmean(fitnesses[number]))
        kept = max(len(ranked) // 4, _LAST_HEAT) if len(ranked) > _LAST_HEAT else 1
        fitnesses, length = {number: fitnesses[number] for number in ranked[:kept]}, 3 * length
    for number in fitnesses:
        held, challenger = ground.play([holder, racers[number]], fixtures("final", terms.final), True)
        if is_ahead(challenger, held, terms.size_cost * growth[number], terms.doubt):
            return number
    return None


def is_ahead(challenger: CandidateResult, holder: CandidateResult, cost: float, doubt: float) -> bool:
    """Of two that played the same fights. The cost is in standard deviations of a fight's fitness."""
    if challenger.failure or holder.failure:
        return not challenger.failure
    gains = [new - old for new, old in zip(challenger.fitnesses, holder.fitnesses, strict=True)]
    error = pstdev(gains) / math.sqrt(len(gains))
    return fmean(gains) - doubt * error > cost * _spread(challenger.fitnesses + holder.fitnesses)


def _spread(fitnesses: Sequence[float]) -> float:
    return (pstdev(fitnesses) or abs(fitnesses[0]) or 1.0) if fitnesses else 1.0
