"""What a study gives: a paper's claims beside our figures, and its plots."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Claim:
    claim: str
    paper: float
    ours: float
    interval: tuple[float, float]  # 95%
    unit: Literal["share", "fights"] = "share"

    def show(self, figure: float) -> str:
        return f"{figure:.1%}" if self.unit == "share" else f"{figure:.1f}"


@dataclass(frozen=True)
class Study:
    paper: str
    caveat: str
    rows: list[Claim]
    figures: dict[str, bytes]
