"""What every finished run has found: whether its team got better, overall and on each side of the game."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic

from cunning.base.errors import Place, Problem
from cunning.lab.match.statistics import Gain, Performance, Score, gain_of
from cunning.lab.run.folder import H, RunFolder, S


@dataclass
class Findings(Generic[S, H]):
    run: RunFolder[S, H]
    # Files that the user edited during the run, and where the learned ones went instead.
    set_aside: dict[str, str] = field(default_factory=dict, kw_only=True)

    @property
    def settings(self) -> S:
        return self.run.settings

    @property
    def history(self) -> H:
        return self.run.history

    @cached_property
    def gain(self) -> Gain:
        """Over all the opponents, as that is what the team learned for."""
        return gain_of(self.run.before, self.run.after)

    @cached_property
    def worse_sides(self) -> dict[str, Gain]:
        """Where sides are swapped, a gain on one can hide a loss on the other. So each gets the paired test too."""
        before, after = ([_by_side(performance) for performance in own] for own in (self.run.before, self.run.after))
        sides = after[0] if after else ()
        gains = {side: gain_of([own[side] for own in before], [own[side] for own in after]) for side in sides}
        return {side: gain for side, gain in gains.items() if gain.verdict == "worse"}

    @property
    def keeps_start(self) -> bool:
        """Whether the learned team should go beside the starting one, and not in its place."""
        return self.gain.verdict == "worse" or (self.gain.verdict != "better" and bool(self.worse_sides))

    @property
    def learned_folder(self) -> str | None:
        """Inside the run's folder, if the run's own team is still its start."""
        return self.run.learned_folder if self.run.kept_start else None

    @property
    def warnings(self) -> list[Problem]:
        advice = "Sides were swapped, so it learned to play both; --no-swap trains a hero against monsters."
        return [
            Problem(f"It got worse as {side}: {gain}. {advice}", Place(str(self.run.path)), "warning")
            for side, gain in self.worse_sides.items()
        ]

    def as_json(self) -> dict[str, Any]:
        """`before` and `after` are against the first opponent."""
        return {
            "before": self.run.before[0].as_json(),
            "after": self.run.after[0].as_json(),
            "verdict": self.gain.verdict,
            "gain": self.gain.as_json(),
            "learned_folder": self.learned_folder,
        }


def _by_side(performance: Performance) -> dict[str, Performance]:
    """Each side's fights, as far as the paired test needs them. It is empty if the sides were not swapped."""
    if isinstance(performance, Score):
        return dict(performance.by_side)
    sides = performance.score.sides if performance.score else ""
    return {
        side: replace(performance, values=[v for v, own in zip(performance.values, sides, strict=True) if own == side])
        for side in sorted(set(sides))
    }
