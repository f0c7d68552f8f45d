"""What the studies share: a paper's claims beside our figures, and runs played in parallel."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from cunning.lab.match.executor import threads_for

T = TypeVar("T")


@dataclass(frozen=True)
class Claim:
    claim: str
    paper: float | None  # None where it gives only a figure, or nothing
    ours: float
    interval: tuple[float, float]  # 95%
    unit: Literal["share", "fights", "number"] = "share"

    def show(self, figure: float | None) -> str:
        if figure is None:
            return ""
        return f"{figure:.1%}" if self.unit == "share" else f"{figure:.1f}"


@dataclass(frozen=True)
class Study:
    paper: str
    caveat: str
    rows: list[Claim]
    figures: dict[str, bytes]


def error_bars(rows: Sequence[Claim]) -> Any:
    return np.abs([np.subtract(row.interval, row.ours) for row in rows]).T


def in_parallel(job: Callable[[Any], T], runs: Iterable[Any], jobs: int | None) -> Iterator[T]:
    """A run learns fight by fight, so only whole runs can go in parallel."""
    with ThreadPoolExecutor(threads_for(jobs)) as pool:
        yield from pool.map(job, runs)
