"""Changes raced against the team as it is. Most are out after a few fights, and the last must win on fresh ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from cunning.agent.team import Team
from cunning.lab.evolve.discovery import size_of
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures
from cunning.lab.run.racing import survivors

_IN_LAST_ROUND = 3  # racers


@dataclass(frozen=True)
class RaceSettings:
    first_round: int  # fights; each later round is three times as long, with a quarter of the racers
    final: int
    size_cost: float
    margin: float  # standard errors by which a racer must be ahead


def race(
    evaluator: Evaluator,
    incumbent: Team,
    racers: Sequence[Team],
    fixtures: Callable[[str, int], Fixtures],
    settings: RaceSettings,
) -> int | None:
    """The number of the racer that should replace the incumbent. `fixtures` takes a round's seed name and length."""
    growth = [size_of(racer) - size_of(incumbent) for racer in racers]
    fitnesses: dict[int, list[float]] = {number: [] for number in range(len(racers))}
    length = settings.first_round
    while len(fitnesses) > 1:
        all_played = evaluator.play((racers[number] for number in fitnesses), fixtures(f"heat {length}", length), True)
        fitnesses = {
            number: fitnesses[number] + played.fitnesses
            for number, played in zip(fitnesses, all_played, strict=True)
            if not played.failure
        }
        cost = settings.size_cost * _spread([value for values in fitnesses.values() for value in values])
        scores = {number: fmean(own) - cost * growth[number] for number, own in fitnesses.items()}
        places = max(len(scores) // 4, _IN_LAST_ROUND) if len(scores) > _IN_LAST_ROUND else 1
        fitnesses = {number: fitnesses[number] for number in survivors(scores, scores.__getitem__, places)}
        length *= 3
    for number in fitnesses:
        old, new = evaluator.play([incumbent, racers[number]], fixtures("final", settings.final), True)
        if is_ahead(new, old, settings.size_cost * growth[number], settings.margin):
            return number
    return None


def is_ahead(challenger: CandidateResult, incumbent: CandidateResult, cost: float, margin: float) -> bool:
    """Of two that played the same fights. The cost is in standard deviations of a fight's fitness."""
    if challenger.failure or incumbent.failure:
        return not challenger.failure
    gains = [new - old for new, old in zip(challenger.fitnesses, incumbent.fitnesses, strict=True)]
    error = pstdev(gains) / math.sqrt(len(gains))
    return fmean(gains) - margin * error > cost * _spread(challenger.fitnesses + incumbent.fitnesses)


def _spread(fitnesses: Sequence[float]) -> float:
    return (pstdev(fitnesses) or abs(fitnesses[0]) or 1.0) if fitnesses else 1.0
