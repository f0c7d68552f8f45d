"""Many candidates in the very same fights, so that luck cancels out of their differences."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cunning.agent.team import Team
from cunning.lab.match.executor import seeding_of, start_all
from cunning.lab.match.judge import Judge
from cunning.worlds.contract import FightError, Matchup, Result, Seeding

Fixtures = Sequence[tuple[Team, Sequence[Seeding]]]  # opponents, and the fights against each

_MAX_TASK_LENGTH = 16  # times the world's own length, so that a few candidates still fill the cores


@dataclass
class CandidateResult:
    team: Team
    results: list[Result] = field(default_factory=list)
    fitnesses: list[float] = field(default_factory=list)
    is_by_outcome: bool = False
    failure: FightError | None = None

    @property
    def mean(self) -> float:
        return -math.inf if self.failure else math.fsum(self.fitnesses) / len(self.fitnesses)

    @property
    def rule_uses(self) -> list[int]:
        return [int(sum(uses)) for uses in zip(*(result.rule_uses for result in self.results), strict=True)]


class CandidateError(Exception):
    """A user's game failed while these two teams played it."""

    def __init__(self, cause: FightError, teams: tuple[Team, Team]) -> None:
        super().__init__(cause)
        self.cause, self.teams = cause, teams


class Evaluator:
    def __init__(self, matchup: Matchup, fitness: str | None, seed: int, jobs: int | None) -> None:
        self._matchup, self._seed, self._jobs = matchup, seed, jobs
        self.fitness = fitness
        self.fights = 0  # played here so far

    def for_matchup(self, matchup: Matchup) -> "Evaluator":
        return Evaluator(matchup, self.fitness, self._seed, self._jobs)

    def fixtures(self, purpose: str, opponents: Sequence[Team], fights: int) -> Fixtures:
        """Shared out in pairs, so that each opponent is met from both sides. Any too few go to the first ones."""
        seedings: list[list[Seeding]] = [[] for _ in opponents]
        for index in range(fights):
            seedings[index // 2 % len(opponents)].append(seeding_of(self._seed, purpose, index))
        return [(opponent, own) for opponent, own in zip(opponents, seedings, strict=True) if own]

    def play(self, teams: Iterable[Team], fixtures: Fixtures, may_fail: bool = False) -> list[CandidateResult]:
        """With `may_fail`, a team that the game cannot cope with has lost, and is no error."""
        all_played: list[CandidateResult] = []
        owners: list[tuple[CandidateResult, Team]] = []  # of each task
        judge, max_fights = Judge(self.fitness), _MAX_TASK_LENGTH * self._matchup.fights_per_task

        def tasks() -> Iterator[tuple[Matchup, list[tuple[Seeding, None]]]]:
            for team in teams:
                all_played.append(CandidateResult(team))
                for opponent, seedings in fixtures:
                    matchup = self._matchup.rematch(team, opponent)
                    for first in range(0, len(seedings), max_fights):
                        owners.append((all_played[-1], opponent))
                        yield matchup, [(seeding, None) for seeding in seedings[first : first + max_fights]]

        for index, wait in enumerate(start_all(tasks(), self._jobs)):
            played, opponent = owners[index]
            try:
                results = wait()
            except FightError as error:
                if not may_fail:
                    raise CandidateError(error, (played.team, opponent)) from None
                played.failure = error
                continue
            played.results += results
            played.fitnesses += map(judge.fitness, results)
            played.is_by_outcome = judge.measure is None
            self.fights += len(results)
        return all_played
