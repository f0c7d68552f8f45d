"""What a finished run of `evolve` found."""

from dataclasses import asdict
from typing import Any

from cunning.lab.evolve.history import EvolutionHistory
from cunning.lab.evolve.settings import BRAIN_METHOD, SIZES, EvolutionSettings
from cunning.lab.run.findings import Findings
from cunning.lab.run.resuming import flag


class EvolutionFindings(Findings[EvolutionSettings, EvolutionHistory]):
    @property
    def repeat_flags(self) -> str | None:
        """With the sizes, as another --fights could choose others."""
        settings, counts = self.settings, super().repeat_flags
        names = [name for name in SIZES if getattr(settings, name)]
        if settings.method == BRAIN_METHOD and "tuning_fights" not in self.run.spending.asked:
            names.insert(0, "tuning_fights")
        return counts and " ".join([counts, *(f"{flag(name)} {getattr(settings, name)}" for name in names)])

    def as_json(self) -> dict[str, Any]:
        settings, history = self.settings, self.history
        opponents = [standing.as_json() for standing in self.trained[: len(settings.against)]]
        return {
            "method": settings.method,
            "generations": history.generation_count,
            "fights": history.fights,
            "tuning_fights": settings.tuning_fights,
            "seed": settings.seed,
            **super().as_json(),
            "not_swapped": settings.not_swapped,
            "against": opponents,
            "curve": [asdict(generation) for generation in history.generations],
            "changes": history.changes,
            **{key: history.explanation.as_json()[key] for key in ("summary", "contrast")},
            "files": sorted(history.winner or ()),
            "set_aside": self.set_aside,
        }
