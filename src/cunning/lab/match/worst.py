"""The fights of a match that are most worth watching: its worst losses."""

from bisect import insort
from dataclasses import dataclass, field

from cunning.lab.match.statistics import format_amount
from cunning.worlds.contract import Result

MAX_KEPT = 5


@dataclass(frozen=True, order=True)
class Loss:
    margin: float
    index: int  # in its match
    account: str = field(compare=False)


class WorstLosses(list[Loss]):
    """The worst first. Where nobody wins, or a fitness was asked for, they are the fights of the lowest fitness."""

    def note(self, index: int, result: Result, measure: str | None, fitness: float) -> None:
        if measure:
            insort(self, Loss(fitness, index, f"{measure} {format_amount(fitness)}"))
        elif result.outcome == -1:
            margin, account = _margin(result)
            insort(self, Loss(margin, index, account))
        del self[MAX_KEPT:]


def _margin(result: Result) -> tuple[float, str]:
    # With no unit, as a game's clock may count turns.
    amounts, lasted = result.measures, f"lost at time {format_amount(result.seconds)}" if result.seconds else "lost"
    if result.side:  # only half of such fights have the other measures, which would rank them apart
        amounts, lasted = {}, f"{lasted} as {result.side}"
    for gained, lost, words in (
        ("frags", "deaths", "{} frags to {}"),
        ("damage_done", "damage_taken", "{} damage to {}"),
    ):
        if gained in amounts and amounts.get(lost, 0) > 0:
            text = words.format(format_amount(amounts[gained]), format_amount(amounts[lost]))
            return amounts[gained] / amounts[lost], f"{lasted}, {text}"
    if result.margin is not None:
        return result.margin, f"{lasted}, margin {format_amount(result.margin)}"
    if "score" in amounts:
        return amounts["score"], f"{lasted}, score {format_amount(amounts['score'])}"
    if any(result.rewards):
        own, other = result.rewards
        return own - other, f"{lasted}, rewards {format_amount(own)} to {format_amount(other)}"
    return result.seconds, lasted
