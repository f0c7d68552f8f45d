"""What a training run asks of a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from cunning.agent.learning.contract import Trial, Weights
from cunning.agent.learning.q_tables import QTables
from cunning.worlds.contract import Result


@dataclass(frozen=True)
class Learned:
    weights: Weights
    tables: QTables | None = None
    value_curve: list[list[float]] = field(default_factory=list)  # as a QLearner's


class Learner(Protocol):
    weights: Weights  # its best guess so far

    def ask(self, most: int) -> Sequence[Trial]:
        """The next batch: from one to `most` fights, which may be played in any order or all at once."""

    def tell(self, results: Sequence[Result], fitnesses: Sequence[float]) -> None:
        """Each fight's whole result, and what the run makes of it: 1, 0 or -1, or else a score on any scale."""

    def finish(self) -> Learned:
        """End the learning. What it returns is judged, and written into the team's files."""
        return Learned(self.weights)

    def state(self) -> dict[str, Any]:
        """Plain JSON from which `restore` goes on exactly as this learner would."""

    def restore(self, state: dict[str, Any]) -> None: ...
