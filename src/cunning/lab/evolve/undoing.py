"""Whether a change to a team does anything at all: the same seeds are played with it and without it."""

from cunning.agent.team import Team
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures


class Undoing:
    def __init__(self, evaluator: Evaluator, team: Team, fixtures: Fixtures, fights: int) -> None:
        """It plays no more than `fights` in all."""
        self._evaluator, self._team, self._limit = evaluator, team, evaluator.fights + fights
        self._known: list[object] = []
        self._fights: list[Fixtures] = [
            [(opponent, seedings[at : at + 1])]
            for at in range(max(len(seedings) for _, seedings in fixtures))
            for opponent, seedings in fixtures
            if at < len(seedings)
        ]

    def fights_alike(self, other: Team, waiting: int) -> int:
        """How many it played just as the team did, or 0 if any differed. So many teams wait for the fights left.

        They are played one at a time, as the first usually differs.
        """
        limit = self._limit - (self._limit - self._evaluator.fights) * (waiting - 1) // (waiting + 1)
        for at, fight in enumerate(self._fights):
            teams = [other] if at < len(self._known) else [other, self._team]
            if self._evaluator.fights + len(teams) > limit:
                return at
            own, *known = map(_course, self._evaluator.play(teams, fight))
            self._known += known
            if own != self._known[at]:
                return 0
        return len(self._fights)


def _course(played: CandidateResult) -> object:
    return [(each.outcome, each.seconds, dict(each.measures), dict(each.action_uses)) for each in played.results]
