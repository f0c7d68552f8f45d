"""What a run of `evolve` has done so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from cunning.agent.team import Team
from cunning.lab.correct.case_record import CaseRecord
from cunning.lab.evolve.settings import BRAIN_METHOD, SCRIPT_METHODS, EvolutionSettings
from cunning.lab.match.statistics import Performance
from cunning.lab.run.folder import RunFolder
from cunning.lab.train.explanation import Explanation


@dataclass(frozen=True)
class Generation:
    best: float
    mean: float
    series: str = ""  # which population, where a run has several


@dataclass
class EvolutionHistory:
    generations: list[Generation] = field(default_factory=list)
    fights: int = 0  # but for the judging
    changes: list[str] = field(default_factory=list)  # that discovery made
    tuner: dict[str, Any] | None = None  # the first stage's state, while that goes on
    tuned: dict[str, str] | None = None  # the text of each file that it changed, once it has ended
    breeder: dict[str, Any] | None = None  # the evolver's state, under the key that stored runs have
    before: list[Performance] | None = None  # against each opponent
    after: list[Performance] | None = None
    winner: dict[str, str] | None = None  # the text of each file that differs, or is new
    kept_start: bool = False  # as the winner proved worse
    cases: CaseRecord | None = None  # once it is judged, if the team has any
    explanation: Explanation = field(default_factory=Explanation)  # it measures no changes

    @property
    def generation_count(self) -> int:
        """Of each population, where a run has several."""
        return len(self.generations) // max(len({generation.series for generation in self.generations}), 1)


class EvolutionRun(RunFolder[EvolutionSettings, EvolutionHistory]):
    FILE, KIND = "evolution.json", "evolution"
    SETTINGS, HISTORY, METHODS = EvolutionSettings, EvolutionHistory, (BRAIN_METHOD, *SCRIPT_METHODS)


class Evolver(Protocol):
    """Each generation depends on nothing but its number and the state, so a run can go on from any of them."""

    @property
    def budgets(self) -> Sequence[int]:
        """For each generation, the fights of a run that ends with it. A run cannot end between two equal ones."""

    @property
    def fights(self) -> int:
        """Played since it was made."""

    def advance(self, number: int) -> tuple[Generation, list[str]]:
        """Play this generation, and breed the next. Returns how it did, and any changes of structure."""

    def finish(self, history: EvolutionHistory) -> None:
        """Put the winner into the history, which is up to date."""

    def team_of(self, texts: dict[str, str]) -> Team: ...

    def files(self, texts: dict[str, str]) -> dict[str, bytes]: ...

    def state(self) -> dict[str, Any]: ...
