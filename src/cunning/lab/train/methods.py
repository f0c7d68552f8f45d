"""The ways to learn weights, by name, and the settings of a training run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from cunning.worlds.own_game.game_version import GameVersion

if TYPE_CHECKING:
    from cunning.agent.team import Team
    from cunning.lab.train.learner import Learner
    from cunning.worlds.contract import Matchup


@dataclass(frozen=True)
class Settings:
    """All that decides a run's result, beside its input files. The last five are for the reward methods."""

    FIGHTS: ClassVar[str] = "fights"  # what it calls them

    team: str
    against: str | None
    fights: int
    method: str = "outcomes"
    map: str | None = None
    seed: int = 0
    judge_fights: int = 400
    world: str | None = None
    world_command: str | None = None
    senses: str | None = None
    actions: str | None = None
    option: tuple[str, ...] = ()  # the game's, each as NAME=VALUE
    swap: bool = False
    not_swapped: str | None = None  # why not, if the user left that open
    game: GameVersion | None = None
    fitness: str | None = None
    # The thesis gives none of these figures.
    epsilon: float = 0.1
    first_rate: float = 0.1
    last_rate: float = 0.01
    rate_updates: int = 200
    horizon: float = 1.0  # in a user's game

    @property
    def in_own_game(self) -> bool:
        return self.world is not None or self.world_command is not None

    @property
    def swaps_sides(self) -> bool:
        return self.swap or not self.in_own_game

    @property
    def title(self) -> str:
        return self.team + (f" against {self.against}" if self.against else "")


@dataclass(frozen=True)
class TrainingMethod:
    default_fights: int
    make: Callable[[Team, Matchup, Settings], Learner]
    settled_within: float  # how far its weights wander late in a run by chance alone
    uses_rewards: bool = False
    by_table: bool = False


# The learners are imported late, as `--help` lists the methods and must not wait for Numba.
def _outcomes(team: Team, matchup: Matchup, settings: Settings) -> Learner:
    from cunning.lab.train.outcomes import OutcomeLearner

    return OutcomeLearner(team.parameters, settings.fights, settings.seed)


def _rewards(team: Team, matchup: Matchup, settings: Settings) -> Learner:
    from cunning.agent.learning.rewards import RewardSettings
    from cunning.lab.train.reward_learner import RewardLearner

    proportional = settings.method == "rewards-proportional"
    rates = (settings.first_rate, settings.last_rate, settings.rate_updates)
    return RewardLearner(team, matchup.reward_measures, RewardSettings(proportional, settings.epsilon, *rates))


def _q(team: Team, matchup: Matchup, settings: Settings) -> Learner:
    from cunning.lab.train.q_learner import QLearner

    return QLearner(team)


BY_TABLE = "q"
METHODS = {
    "outcomes": TrainingMethod(4000, _outcomes, settled_within=0.3),
    "rewards": TrainingMethod(100, _rewards, settled_within=0.15, uses_rewards=True),
    "rewards-proportional": TrainingMethod(100, _rewards, settled_within=0.15, uses_rewards=True),
    BY_TABLE: TrainingMethod(1000, _q, settled_within=1.0, by_table=True),
}


def default_method(team: Team) -> str:
    return BY_TABLE if any(brain.learns_by_table for brain in team.brains) else Settings.method
