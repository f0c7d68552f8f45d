"""Learning from rewards as a method of training. The update itself is in `agent.learning.reward_models`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cunning.agent.learning.contract import LearningTeam, Trial, Weights
from cunning.agent.learning.reward_models import Scale
from cunning.agent.learning.rewards import PLAIN_MEASURE, RewardSettings, new_reward_learning
from cunning.base.errors import CunningError
from cunning.base.kernel.records import as_numpy
from cunning.lab.correct.guard import Guard
from cunning.lab.train.learner import Learner, TrainingFight
from cunning.worlds.contract import Result


class RewardLearner(Learner):
    """It changes weights in the middle of a fight, and so learns one fight at a time."""

    def __init__(self, subject: LearningTeam, measures: Mapping[str, Scale], settings: RewardSettings) -> None:
        if PLAIN_MEASURE not in measures and not any(brain.rewards for brain in subject.brains):
            raise CunningError(
                "this method needs rewards, and no brain of the team has a line such as "
                f"'reward Attack: {next(iter(measures))}'; add some, or learn with --method outcomes"
            )
        self.weights: Weights = np.array([each.value for each in subject.parameters], float)
        self._reward_learning = new_reward_learning(subject, measures, settings)
        self._guard: Guard | None = None

    def keep(self, guard: Guard) -> None:
        self._guard, self.weights[:] = guard, guard.start

    def ask(self, most: int) -> list[TrainingFight]:
        return [TrainingFight(Trial(self.weights, self._reward_learning))]

    def tell(self, results: Sequence[Result], fitnesses: Sequence[float]) -> None:
        """It has learned during the fight, and takes no note of who won."""
        if self._guard:
            self.weights[:] = self._guard.mended(self.weights)

    def state(self) -> dict[str, Any]:
        return {name: array.tolist() for name, array in self._arrays().items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, array in self._arrays().items():
            array[:] = np.reshape(state[name], array.shape)

    def _arrays(self) -> dict[str, Any]:
        peaks = as_numpy(self._reward_learning.trackers)["peaks"]
        return {"weights": self.weights, "updates": as_numpy(self._reward_learning.updates), "peaks": peaks}
