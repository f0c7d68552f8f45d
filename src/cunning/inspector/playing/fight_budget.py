"""How many fights to offer. In a user's game each number comes with what it costs."""

from cunning.base.durations import format_duration
from cunning.inspector.playing.matchups import Matchups

_SIZES = (10, 20, 50, 100, 200, 400, 1000, 10_000)


class FightBudget:
    def __init__(self, matchups: Matchups, usual: int, patience: float, versions: int = 1) -> None:
        """Until the user chooses, it is `usual`, or as many as `patience` seconds allow. Each version plays each."""
        self._matchups, self._usual, self._patience, self._versions = matchups, usual, patience, versions
        self.chosen: int | None = None

    @property
    def fights(self) -> int:
        affordable = (size for size in _SIZES if size <= self._usual and self.is_affordable(size))
        return self.chosen or max(affordable, default=_SIZES[0])

    def is_affordable(self, fights: int) -> bool:
        """Until a fight of a user's game has been timed, none is."""
        seconds = self._seconds(fights)
        return not self._matchups.processes or (seconds is not None and seconds <= self._patience)

    def options(self) -> dict[int, str]:
        costs = {size: self._seconds(size) for size in _SIZES}
        return {size: f"{size:,} fights" + (f" · {_rounded(cost)}" if cost else "") for size, cost in costs.items()}

    def _seconds(self, fights: int) -> float | None:
        return self._matchups.seconds_for(self._versions * fights)


def _rounded(seconds: float) -> str:
    """To one figure, so that the menu does not flicker."""
    step = next((step for step in (3600, 60) if seconds >= 2 * step), 1)
    return f"about {format_duration(float(f'{max(seconds / step, 1):.1g}') * step)}"
