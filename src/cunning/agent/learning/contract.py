"""What learners and worlds share: the team that learns, and the trial that one fight plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cunning.agent.learning.q_tables import QTables
from cunning.agent.learning.reward_models import RewardLearning
from cunning.base.kernel.records import as_numpy
from cunning.language.model import BrainModel
from cunning.language.rules import Parameter

Weights = NDArray[np.float64]


class LearningTeam(Protocol):
    """The team that learns."""

    @property
    def members(self) -> Sequence[object]: ...

    @property
    def brains(self) -> Sequence[BrainModel]: ...

    @property
    def parameters(self) -> Sequence[Parameter]:
        """One for each weight."""

    def weight_index(self, parameter: Parameter) -> int: ...


@dataclass(frozen=True)
class Trial:
    """The weights for one fight. With `reward_learning`, the world changes them in place as the fight goes on."""

    weights: Weights
    reward_learning: RewardLearning | None = None
    tables: QTables | None = None  # in place of those in the brains' files
    rival: Weights | None = None  # the second team's weights, where that is the same team
    samples: bool = False  # whether the result is to have the first team's `candidates`

    @property
    def learns(self) -> bool:
        """Whether it learns during the fight."""
        return bool(self.reward_learning or (self.tables and self.tables.learns))

    def copy_from(self, copy: "Trial") -> None:
        """Take what a copy of this trial has learned in another process."""
        self.weights[:] = copy.weights
        if self.tables and copy.tables:
            self.tables.copy_from(copy.tables)
        if self.reward_learning and copy.reward_learning:
            as_numpy(self.reward_learning.trackers)[:] = copy.reward_learning.trackers
            as_numpy(self.reward_learning.updates)[:] = copy.reward_learning.updates
