"""Whom an evolving team meets: the opponents that the user named, and a hall of fame of its earlier selves."""

from collections.abc import Sequence

import numpy as np

from cunning.agent.team import Team
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.evolve.evaluate import Evaluator, Fixtures, Opponent
from cunning.lab.run.racing import survivors

_NOVELTY = 0.7  # what being the least alike is worth, in standard deviations of a fight
_TO_SHOW_A_LOSS = 6  # fights: of fewer, even all going wrong could be chance


class Opposition:
    def __init__(self, evaluator: Evaluator, named: Sequence[Opponent], champions: Sequence[Team]) -> None:
        """`named` has each opponent in each scenario."""
        self._evaluator, self.named, self.champions = evaluator, named, champions
        self._scenarios = list({id(each.scenario): each.scenario for each in named}.values())

    def of_generation(self, number: int, fights: int, champions_are_harder: bool) -> Fixtures:
        """A named opponent and a champion, each in its turn; more would cost more compiling. The harder is met most."""
        purpose, quarters = f"evolve {number}", fights * (3 if champions_are_harder else 1) * bool(self.champions)
        first, rounding = divmod(derive_seed(0, purpose) % 8, 4)  # so that few fights favour no side, and no opponent
        with_champion = min((quarters + rounding) // 4, fights - 1)
        turn, named = number // len(self.named), [self.named[number % len(self.named)]]
        champion = [Opponent(self.champions[turn % len(self.champions)], named[0].scenario)] if with_champion else []
        return [
            *self._evaluator.fixtures(purpose, named, fights - with_champion, first),
            *self._evaluator.fixtures(f"{purpose}, champion", champion, with_champion, first),
        ]

    def of_all(self, purpose: str, fights: int) -> Fixtures:
        """Half of the fights are against champions, if there are any."""
        against_champions = self._against_champions(fights)
        champions = [Opponent(team, scenario) for team in self.champions for scenario in self._scenarios]
        return [
            *self._evaluator.fixtures(purpose, self.named, fights - against_champions),
            *self._evaluator.fixtures(f"{purpose}, champions", champions, against_champions),
        ]

    def meets_all(self, fights: int) -> bool:
        """Whether so many fights are enough to show a loss against each named opponent."""
        return fights - self._against_champions(fights) >= _TO_SHOW_A_LOSS * len(self.named)

    def crown(self, purpose: str, entrants: Sequence[Team], places: int, fights: int) -> list[int]:
        """Keep the champions that the first entrant loses to most, preferring those that play differently from it.

        Returns their numbers, among the entrants followed by the earlier champions.
        """
        teams = [*entrants, *self.champions]
        entries = ([Opponent(team, scenario) for scenario in self._scenarios] for team in teams)
        fixtures = [each for own in entries for each in self._evaluator.fixtures(purpose, own, fights // len(teams))]
        (played,) = self._evaluator.play(teams[:1], fixtures)
        ease = np.reshape(played.signals, (len(teams), -1)).mean(axis=1)
        distances = np.array([_distance(teams[0], team) for team in teams])
        ease -= _NOVELTY * np.std(played.signals) * distances / (distances.max() or 1.0)
        kept = survivors(range(len(teams)), lambda at: -ease[at], places)
        self.champions = [teams[at] for at in kept]
        return kept

    def _against_champions(self, fights: int) -> int:
        return fights // 4 * 2 if self.champions else 0


def _distance(team: Team, other: Team) -> float:
    values = {(each.source, each.identity): each.value for each in other.parameters}
    gaps = ((each.value - values.get((each.source, each.identity), 0.0)) / each.scale for each in team.parameters)
    return sum(gap**2 for gap in gaps)
