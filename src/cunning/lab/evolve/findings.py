"""What a finished run of `evolve` found."""

from dataclasses import asdict
from typing import Any

from cunning.lab.evolve.history import EvolutionHistory
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.match.statistics import Performance, verdict_of
from cunning.lab.run.findings import Findings


class EvolutionFindings(Findings[EvolutionSettings, EvolutionHistory]):
    @property
    def performances(self) -> list[tuple[str | None, Performance, Performance]]:
        """Each opponent's name, and how the team did against it before and after."""
        return list(zip(self.settings.against or [None], self.run.before, self.run.after, strict=True))

    def as_json(self) -> dict[str, Any]:
        settings, history = self.settings, self.history
        opponents = [
            {"team": name, "before": b.as_json(), "after": a.as_json(), "verdict": verdict_of(b, a)}
            for name, b, a in self.performances
        ]
        return {
            "method": settings.method,
            "generations": settings.generations,
            "fights": history.fights,
            "seed": settings.seed,
            **super().as_json(),
            "not_swapped": settings.not_swapped,
            "against": opponents if settings.against else [],
            "curve": [asdict(generation) for generation in history.generations],
            "changes": history.changes,
            "files": sorted(history.winner or ()),
            "set_aside": self.set_aside,
        }
