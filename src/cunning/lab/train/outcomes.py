"""Weights learned from wins and losses alone: an evolution strategy, with races to leave a second-best plan.

Each fight is played with randomly perturbed weights, which then move toward the perturbations that won.
That finds the nearest optimum, such as "all attack the druid". So twice in a run the weights are
raced against copies with two terms exchanged, which make the same plan for the hunter or the priest.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cunning.agent.learning.contract import Trial, Weights
from cunning.agent.learning.rule_similarity import RuleFeatures, exchanges
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.run.racing import survivors
from cunning.lab.train.learner import Learner, TrainingFight
from cunning.language.rules import Parameter
from cunning.worlds.contract import Result

BATCH = 32
_SIGMA = (0.45, 0.12)  # its standard deviation as a share of a weight's or a number's range, first and last
_STEP = (3.0, 1.5)
_AVERAGED_OVER = 0.08  # of the run. Each step is mostly noise, so the best guess is a running mean of them

_RACES_AT = (0.33, 0.55)  # of the run
_RACERS, _ROUND = 8, 128  # each round of so many fights halves the field
_HEAD_START = 0.08  # points a fight: a challenger that is ahead by less is more likely lucky than better
_MIN_FIGHTS_FOR_RACES = 2000


@dataclass
class _Racer:
    exchange: int | None  # None: the weights as they are
    points: float = 0
    fights: int = 0

    @property
    def score(self) -> float:
        return self.points / max(self.fights, 1) + (_HEAD_START if self.exchange is None else 0.0)


class OutcomeLearner(Learner):
    def __init__(self, parameters: Sequence[Parameter], fights: int, seed: int) -> None:
        self.weights: Weights = np.array([each.value for each in parameters], float)
        self._centre = self.weights.copy()  # of the perturbations
        self._fights, self._seed = fights, seed
        self._low, self._high = np.array([each.bounds for each in parameters], float).T
        self._features = RuleFeatures(parameters)
        self._exchanges = exchanges(parameters)[: _RACERS - 1] if fights >= _MIN_FIGHTS_FOR_RACES else []
        self._played = self._races_run = 0
        self._racers: list[_Racer] = []
        self._perturbations = np.empty((0, len(parameters)))

    def ask(self, most: int) -> list[TrainingFight]:
        if self._racers:
            trials = [Trial(self._exchanged(self.weights, racer.exchange)) for racer in self._racers]
            # Two fights in a row each, so that every racer meets both sides alike.
            return [TrainingFight(trials[fight // 2 % len(trials)]) for fight in range(min(most, _ROUND))]
        draws = np.random.default_rng(derive_seed(self._seed, "shakes", self._played))
        perturbations = [self._perturbation(draws) for _ in range(math.ceil(min(most, BATCH) / 2))]
        self._perturbations = np.concatenate([perturbations, np.negative(perturbations)])[:most]
        return [TrainingFight(Trial(self._bounded(self._centre + each))) for each in self._perturbations]

    def tell(self, results: Sequence[Result], fitnesses: Sequence[float]) -> None:
        if self._racers:
            self._end_round(fitnesses)
        elif len(set(fitnesses)) > 1:
            advantages = (np.array(fitnesses) - np.mean(fitnesses)) / np.std(fitnesses)
            direction = (advantages[:, None] * self._perturbations).sum(axis=0) / BATCH
            self._centre = self._bounded(self._centre + self._scheduled(*_STEP) * direction)
            share = min(1.0, BATCH / (_AVERAGED_OVER * self._fights))
            self.weights = self._bounded(self.weights + share * (self._centre - self.weights))
        self._played += len(fitnesses)
        races_due = sum(self._played >= share * self._fights for share in _RACES_AT)
        if self._exchanges and not self._racers and self._races_run < races_due:
            self._racers = [_Racer(None), *map(_Racer, range(len(self._exchanges)))]
            self._races_run += 1

    def state(self) -> dict[str, Any]:
        return {
            "weights": self.weights.tolist(),
            "centre": self._centre.tolist(),
            "played": self._played,
            "races": self._races_run,
            "racers": [asdict(racer) for racer in self._racers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.weights, self._centre = np.array([state["weights"], state["centre"]], float).reshape(2, len(self.weights))
        self._played, self._races_run = int(state["played"]), int(state["races"])
        self._racers = [_Racer(**racer) for racer in state["racers"]]

    def _perturbation(self, draws: np.random.Generator) -> Weights:
        perturbation: Weights = self._scheduled(*_SIGMA) * (self._high - self._low) * self._features.perturbation(draws)
        return perturbation

    def _end_round(self, fitnesses: Sequence[float]) -> None:
        if not set(fitnesses) <= {-1, 0, 1}:  # scores, put on the scale of wins and losses
            fitnesses = ((np.array(fitnesses) - np.mean(fitnesses)) / (np.std(fitnesses) or 1.0)).tolist()
        for fight, fitness in enumerate(fitnesses):
            racer = self._racers[fight // 2 % len(self._racers)]
            racer.points, racer.fights = racer.points + fitness, racer.fights + 1
        places = math.ceil(len(self._racers) / 2)
        self._racers = survivors(self._racers, lambda racer: racer.score, places, incumbent=self._racers[0])
        if places == 1:
            exchange = self._racers.pop().exchange
            self.weights, self._centre = (
                self._exchanged(self.weights, exchange),
                self._exchanged(self._centre, exchange),
            )

    def _exchanged(self, weights: Weights, exchange: int | None) -> Weights:
        weights = weights.copy()
        for one, other in [] if exchange is None else self._exchanges[exchange]:
            weights[[one, other]] = weights[[other, one]]
        return self._bounded(weights)

    def _bounded(self, weights: Weights) -> Weights:
        return np.clip(weights, self._low, self._high)

    def _scheduled(self, first: float, last: float) -> float:
        return float(first * (last / first) ** (self._played / self._fights))
