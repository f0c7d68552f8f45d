"""What a study gives: a paper's claims beside our figures, and its plots."""

from dataclasses import dataclass
from typing import Literal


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
