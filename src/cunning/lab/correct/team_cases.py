"""The cases of a team's brains, decided under any weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from cunning.agent.case_files import cases_path
from cunning.agent.cases import Case, CaseResult, read_cases
from cunning.agent.decider import Decider
from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place


@dataclass(frozen=True, eq=False)
class BrainCase:
    case: Case
    brain: int  # its position among the team's brains

    @property
    def name(self) -> str:
        return self.case.name

    @property
    def place(self) -> Place:
        return self.case.place


class TeamCases:
    """Weights are numbered as the team's are, so a line that two brains include answers to the cases of both."""

    def __init__(self, team: Team, cases: Iterable[BrainCase] = ()) -> None:
        self.team, self.all = team, list(cases)
        self.written: Weights = np.array([each.value for each in team.parameters], float)
        self._deciders: dict[int, Decider] = {}

    @classmethod
    def of(cls, team: Team, brains: Iterable[int] | None = None) -> "TeamCases":
        """With the cases file beside each brain, or beside those at these positions."""
        paths = {at: cases_path(team.brains[at]) for at in (range(len(team.brains)) if brains is None else brains)}
        return cls(team, (BrainCase(case, at) for at in paths if paths[at].exists() for case in read_cases(paths[at])))

    def for_team(self, other: Team) -> "TeamCases":
        """The same cases, for another version of the team."""
        return TeamCases(other, self.all)

    def decider(self, brain: int, weights: Weights | None = None) -> Decider:
        if brain not in self._deciders:
            self._deciders[brain] = Decider.of(self.team.brains[brain], self.team.coordinator, self.team)
        return replace(self._deciders[brain], weights=cast(Any, self.written if weights is None else weights))

    def result(self, each: BrainCase, weights: Weights | None = None) -> CaseResult:
        """Raises a `CunningError` if the case's scene lacks what the brain reads."""
        return each.case.run(self.decider(each.brain, weights))

    def holds(self, each: BrainCase, weights: Weights | None = None) -> bool:
        try:
            return not self.result(each, weights).differences
        except CunningError:
            return False

    def broken(self, weights: Weights | None = None, among: Sequence[BrainCase] | None = None) -> list[BrainCase]:
        return [each for each in (self.all if among is None else among) if not self.holds(each, weights)]
