"""What a training run has done so far, and the loop that takes it further."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.lab.match.executor import play_all, seeding_of
from cunning.lab.match.judge import Judge
from cunning.lab.match.statistics import LETTERS, Performance
from cunning.lab.train.learner import Learner
from cunning.lab.train.methods import Settings
from cunning.language.writer import decimals_of
from cunning.worlds.contract import Matchup

_MAX_POINTS = 250  # on a weight's curve


@dataclass
class History:
    outcomes: str = ""  # a letter a training fight: W, D or L, or - where nobody wins
    fitnesses: list[float] = field(default_factory=list)  # of each, if it learns from a measure
    rule_uses: list[int] = field(default_factory=list)
    curve_fights: list[int] = field(default_factory=list)
    curve_weights: list[list[float]] = field(default_factory=list)
    learner: dict[str, Any] | None = None
    before: Performance | None = None
    after: Performance | None = None
    kept_start: bool = False  # as the learned team proved worse

    def shares(self, team: Team) -> list[float | None]:
        """By weight, its share of the actions that the rules of its file began. None for one that is never chosen."""
        totals = Counter[object]()
        for parameter, uses in zip(team.parameters, self.rule_uses, strict=True):
            totals[parameter.source] += uses
        return [
            self.rule_uses[at] / max(totals[parameter.source], 1) if at in team.counted_weights else None
            for at, parameter in enumerate(team.parameters)
        ]

    def add_point(self, team: Team, weights: Weights) -> None:
        self.curve_fights.append(len(self.outcomes))
        pairs = zip(team.parameters, weights, strict=True)
        self.curve_weights.append([float(round(value, decimals_of(each) + 1)) for each, value in pairs])


def learn(
    team: Team, matchup: Matchup, learner: Learner, settings: Settings, history: History, jobs: int | None
) -> Iterator[int]:
    """Yields the fights played after each batch. Only then is `history` whole, but for the learner's state."""
    if not history.outcomes:
        history.rule_uses = [0] * len(learner.weights)
        history.add_point(team, learner.weights)
    spacing, judge = math.ceil(settings.fights / _MAX_POINTS), Judge(settings.fitness)
    while (played := len(history.outcomes)) < settings.fights:
        fights = [
            (seeding_of(settings.seed, "train", number if fight.seed is None else fight.seed), fight.trial)
            for number, fight in enumerate(learner.ask(settings.fights - played), played)
        ]
        results = list(play_all(matchup, fights, jobs))
        fitnesses = [judge.fitness(result) for result in results]
        learner.tell(results, fitnesses)
        history.fitnesses += fitnesses if judge.measure else []
        history.outcomes += "".join("-" if result.outcome is None else LETTERS[result.outcome] for result in results)
        history.rule_uses = sum((result.rule_uses for result in results), np.array(history.rule_uses)).tolist()
        if len(history.outcomes) >= min(history.curve_fights[-1] + spacing, settings.fights):
            history.add_point(team, learner.weights)
        yield len(history.outcomes)
