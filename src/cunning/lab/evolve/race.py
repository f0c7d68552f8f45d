"""Changes raced against the team as it is. Most are out after a few fights, and the last plays fresh ones."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from cunning.agent.team import Team
from cunning.lab.evolve.comparison import spread_of
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures
from cunning.lab.run.racing import survivors

_IN_LAST_HEAT = 3  # racers
_FOR_HEATS = 0.6  # of a race's fights, at most

Draw = Callable[[str, int], Fixtures]  # from a name for the seeds, and a number of fights


def racers_for(fights: int, first_heat: int) -> int:
    """How many a race of so many fights has room for."""
    racers = 1
    while sum(field * length for field, length in _heats(racers + 1, first_heat)) <= _FOR_HEATS * fights:
        racers += 1
    return racers


def race(
    evaluator: Evaluator,
    incumbent: Team,
    racers: Sequence[tuple[Team, float]],
    draw: Draw,
    fights: int,
    first_heat: int,
) -> tuple[int, CandidateResult, CandidateResult] | None:
    """The number of the last racer left, and how it and the incumbent did in the final.

    Each racer comes with its cost, in standard deviations of a fight. The final has the fights that the heats leave,
    on seeds of its own, so it is not biased by the selection.
    """
    signals: dict[int, list[float]] = {number: [] for number in range(len(racers))}
    for field, length in _heats(len(racers), first_heat):
        all_played = evaluator.play((racers[number][0] for number in signals), draw(f"heat {length}", length), True)
        fights -= field * length
        signals = {
            number: signals[number] + played.signals
            for number, played in zip(signals, all_played, strict=True)
            if not played.failure
        }
        spread = spread_of([value for values in signals.values() for value in values])
        scores = {number: fmean(own) - spread * racers[number][1] for number, own in signals.items()}
        signals = {number: signals[number] for number in survivors(scores, scores.__getitem__, _places(field))}
    for number in signals:
        old, new = evaluator.play([incumbent, racers[number][0]], draw("final", fights // 2), True)
        return None if new.failure or old.failure else (number, new, old)
    return None


def _heats(field: int, length: int) -> Iterator[tuple[int, int]]:
    """The racers in each heat, and its fights for each."""
    while field > 1:
        yield field, length
        field, length = _places(field), 3 * length


def _places(field: int) -> int:
    return max(field // 4, _IN_LAST_HEAT) if field > _IN_LAST_HEAT else 1
