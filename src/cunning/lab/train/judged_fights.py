"""What is kept of a team's judging fights, to say afterwards what it learned and how it loses."""

from bisect import insort
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cunning.agent.team import Team
from cunning.language.rules import Rule
from cunning.worlds.contract import Result

_DECISIONS = 4000  # about as many are kept, from the first fights


class JudgedFight(NamedTuple):
    fixture: int  # numbers its opponent and scenario
    side: str
    fitness: float
    uses: NDArray[np.float64]  # by weight: its share of the actions of its file's rules
    matches: NDArray[np.float64]  # by weight: the share of decisions in which its rule matched
    decisions: list[NDArray[Any]]  # a sample


class JudgedFights:
    """They are kept in the order of their fixtures, as the rounds in which they are played depend on the cores."""

    def __init__(self, team: Team, fixtures: int = 1) -> None:
        self.team = team
        self.all: list[JudgedFight] = []
        self._room = [_DECISIONS // fixtures] * fixtures  # for more decisions
        files = {source: number for number, source in enumerate(dict.fromkeys(p.source for p in team.parameters))}
        self._files = np.array([files[each.source] for each in team.parameters], np.int64)
        self._counts = np.array([not (isinstance(each, Rule) and each.settings) for each in team.parameters], bool)

    def add(self, fixture: int, result: Result, fitness: float) -> None:
        uses, candidates = result.rule_uses * self._counts, result.candidates
        shares = uses / np.maximum(np.bincount(self._files, uses), 1)[self._files]
        matches = candidates.shares(len(uses)) if candidates else np.zeros(len(uses))
        decisions = candidates.sample if candidates and self._room[fixture] > 0 else []
        self._room[fixture] -= len(decisions)
        fight = JudgedFight(fixture, result.side, fitness, shares, matches, decisions)
        insort(self.all, fight, key=lambda own: own.fixture)

    @property
    def decisions(self) -> list[NDArray[Any]]:
        return [decision for fight in self.all for decision in fight.decisions]
