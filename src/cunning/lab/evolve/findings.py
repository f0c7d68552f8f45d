"""What a finished run of `evolve` found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from cunning.lab.evolve.history import EvolutionHistory
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.match.statistics import Gain, Standing, gain_of, verdict_of


@dataclass
class Evolved:
    settings: EvolutionSettings
    history: EvolutionHistory
    standings: list[tuple[str | None, Standing, Standing]]  # each opponent, before and after
    set_aside: dict[str, str] = field(default_factory=dict)  # edited files, and where the evolved ones went instead
    learned_folder: str | None = None  # inside the run's, if the run's own team is still its start

    @property
    def gain(self) -> Gain:
        """Over all the opponents, as that is what it evolved for."""
        return gain_of([before for _, before, _ in self.standings], [after for _, _, after in self.standings])

    @property
    def verdict(self) -> str:
        return self.gain.verdict

    def as_json(self) -> dict[str, Any]:
        settings, history = self.settings, self.history
        opponents = [
            {"team": name, "before": b.as_json(), "after": a.as_json(), "verdict": verdict_of(b, a)}
            for name, b, a in self.standings
        ]
        return {
            "method": settings.method,
            "generations": settings.generations,
            "fights": history.fights,
            "seed": settings.seed,
            "before": opponents[0]["before"],
            "after": opponents[0]["after"],
            "verdict": self.verdict,
            "gain": self.gain.as_json(),
            "learned_folder": self.learned_folder,
            "not_swapped": settings.not_swapped,
            "against": opponents if settings.against else [],
            "curve": [asdict(generation) for generation in history.generations],
            "changes": history.changes,
            "files": sorted(history.winner or ()),
            "set_aside": self.set_aside,
        }
