"""Keeping a team's cases through an evolution, in which each candidate is another text."""

from collections.abc import Collection

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.lab.correct.correction import texts_with
from cunning.lab.correct.guard import Guard
from cunning.lab.correct.solver import Solver
from cunning.lab.evolve.revision import name_of
from cunning.lab.evolve.tuning import Tunables


class CaseKeeper:
    def __init__(self, guard: Guard, parts: Collection[str]) -> None:
        """Only the `parts` that evolve are changed to mend a case."""
        self._guard, self._parts = guard, parts
        self.start = _texts(guard.cases.team, guard.start)  # of the files that mend the cases which failed

    def allows(self, team: Team) -> bool:
        return not self._guard.cases.for_team(team).broken(among=self._guard.kept)

    def mends(self, team: Team) -> dict[str, str] | None:
        """The texts with the smallest change of weights that keeps the cases. None if there is none."""
        cases = self._guard.cases.for_team(team)
        weights = Solver(cases, Tunables.of(team, self._parts).parameters).by_weights(self._guard.kept, cases.written)
        return None if weights is None else _texts(team, weights)


def _texts(team: Team, weights: Weights) -> dict[str, str]:
    return {name_of(team, path): text for path, text in texts_with(team, weights).items()}
