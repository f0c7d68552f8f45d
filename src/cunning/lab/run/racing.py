"""Racing: all candidates play a few fights, the worst drop out, and the rest play more (successive halving)."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def survivors(racers: Iterable[T], score: Callable[[T], float], places: int, incumbent: T | None = None) -> list[T]:
    """Those that go on after a round, the best first. Of equals, the earlier one is the better.

    An incumbent keeps the first place until only one is left, so that the winner has had to beat it.
    """
    ranked = sorted(racers, key=score, reverse=True)
    if incumbent is not None and places > 1:
        ranked = [incumbent, *(racer for racer in ranked if racer is not incumbent)]
    return ranked[:places]
