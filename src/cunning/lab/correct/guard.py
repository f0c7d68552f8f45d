"""Keeping a team's cases while it learns."""

from collections.abc import Sequence

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problem
from cunning.lab.correct.case_record import CaseRecord
from cunning.lab.correct.solver import Solver
from cunning.lab.correct.team_cases import BrainCase, TeamCases
from cunning.language.rules import Parameter

_RETREATS = (1.0, 0.5, 0.25)  # shares of the way from the start


class Guard:
    """It keeps the cases that hold at the start, and those that a change of the start can mend."""

    def __init__(self, cases: TeamCases, parameters: Sequence[Parameter] | None = None) -> None:
        """`parameters` are the team's, with the bounds within which it learns."""
        self.cases, self._solver = cases, Solver(cases, parameters)
        self.kept: list[BrainCase] = []
        self.warnings: list[Problem] = []
        self.start, self._mended, failing = cases.written, list[BrainCase](), list[BrainCase]()
        for each in cases.all:
            try:
                decisions = [decision for _, decision in each.case.decisions(cases.decider(each.brain))]
            except CunningError as error:
                self._give_up(each, f"cannot be decided ({error.problems[0].message})")
                continue
            if any(decision._q_trace for decision in decisions):
                self._give_up(each, "is decided by a Q-table")
            else:
                (self.kept if cases.holds(each) else failing).append(each)
        for each in failing:
            if (start := self._solver.smallest([each, *self.kept], cases.written)) is None:
                self._give_up(each, "fails at the start, and no change of weights or numbers was found to mend it")
            else:
                self.start, self.kept, self._mended = start, [*self.kept, each], [*self._mended, each]
        self._order = list(self.kept)

    def allows(self, weights: Weights) -> bool:
        """As a file would hold them."""
        written = self._solver.as_written(weights)
        for at, each in enumerate(self._order):
            if not self.cases.holds(each, written):
                self._order.insert(0, self._order.pop(at))  # the next weights are likely to break it too
                return False
        return True

    def mended(self, weights: Weights) -> Weights:
        """The nearest that it allows. Where it is a number that breaks a case, all first go back toward the start."""
        for share in _RETREATS:
            nearer = weights if share == 1.0 else self.start + share * (weights - self.start)
            written = self._solver.as_written(nearer)
            if (found := self._solver.by_weights(self.kept, written)) is not None:
                return np.where(found == written, nearer, found)
        return self.start.copy()

    def record(self, team: Team | None = None, weights: Weights | None = None) -> CaseRecord:
        """How the cases fare in what was learned: another version of the team, or other weights."""
        broken = (self.cases.for_team(team) if team else self.cases).broken(weights, self.kept)
        return CaseRecord(
            kept=[each.name for each in self.kept if each not in broken],
            mended=[each.name for each in self._mended if each not in broken],
            broken=[each.name for each in broken if each not in self._mended],
            left_out=[
                each.name
                for each in self.cases.all
                if each not in self.kept or (each in broken and each in self._mended)
            ],
        )

    def _give_up(self, each: BrainCase, why: str) -> None:
        self.warnings.append(
            Problem(f"the case '{each.name}' {why}, so learning will not keep it", each.place, "warning")
        )
