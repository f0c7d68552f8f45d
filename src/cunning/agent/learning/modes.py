"""The ways in which one agent comes by its weights while a game runs."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.learning.contract import Weights
from cunning.agent.learning.reward_driver import RewardDriver
from cunning.agent.learning.reward_models import RewardLearning
from cunning.agent.learning.rewards import PLAIN_MEASURE, RewardSettings, measures_named, new_reward_learning
from cunning.agent.learning.state import OUTCOMES, REWARDS, LearnedState
from cunning.agent.reloader import log
from cunning.agent.results import judged_measure
from cunning.base.errors import CunningError
from cunning.base.kernel.records import Array, assign
from cunning.base.names import fold, suggestion
from cunning.language.model import BrainModel, Rule
from cunning.mind.tables import Memory

_PATIENCE = 1000  # decisions, before a measure that has never been given is thought to be misspelt


class LearningMode:
    """None: the agent keeps the weights that it has."""

    explores = 0.0  # the share of seconds
    follows_targets = False

    def __init__(self, learned: LearnedState) -> None:
        self._learned = learned

    def weights(self) -> Array[float]:
        return cast("Array[float]", self._learned.weights)

    def weights_at(self, now: float) -> Array[float]:
        """For a decision, which keeps them: they must not change afterwards."""
        return self.weights()

    def note(self, rule: int, target: object) -> None:
        """A decision, if it `follows_targets`."""

    def reward(self, measures: Mapping[str, float]) -> None:
        """Amounts earned just now."""

    def finish(self, outcome: int | None, measures: Mapping[str, float], sample_weight: float) -> None:
        """`sample_weight` is how much this result counts, up to 1."""

    def hand_in(self) -> None:
        """Leave all that it knows in the knowledge."""


class FromOutcomes(LearningMode):
    def __init__(self, learned: LearnedState, compiled_brain: CompiledBrain, seed: int) -> None:
        super().__init__(learned)
        self._learner, self._seed = compiled_brain.online_learner, seed
        self._perturbation: Weights | None = None
        self._perturbed: Any = None  # until the fight's first decision

    def weights(self) -> Array[float]:
        if self._perturbed is None:
            learned = self._learned
            # While it holds back to meet a win rate, it need not get better, and its results are mostly chance.
            at_its_best = learned.target is None or learned.dial.skill == 1.0
            self._perturbation = self._learner.perturbation(learned.form, self._seed) if at_its_best else None
            self._perturbed = self._learner.bounded(
                learned.weights + (0.0 if self._perturbation is None else self._perturbation)
            )
        return cast("Array[float]", self._perturbed)

    def finish(self, outcome: int | None, measures: Mapping[str, float], sample_weight: float) -> None:
        if outcome is None and not measures:
            raise CunningError("this agent learns from outcomes, so finish needs the result: 1, -1, 0 or a score")
        name, learned = judged_measure(outcome, measures), self._learned
        fitness, won = (float(outcome or 0), outcome == 1) if name is None else (measures[name], None)
        if self._perturbation is not None:
            self._learner.learn(learned.weights, learned.form, self._perturbation, fitness, won, sample_weight)
        self._perturbation = self._perturbed = None


class FromRewards(LearningMode):
    follows_targets = True

    def __init__(
        self, learned: LearnedState, reward_learning: RewardLearning, measures: Sequence[str], horizon: float
    ) -> None:
        super().__init__(learned)
        self._driver = RewardDriver(reward_learning, measures, cast("Array[float]", learned.weights), horizon)

    def weights_at(self, now: float) -> Array[float]:
        self._driver.pass_time(now)
        return cast("Array[float]", self._learned.weights.copy())

    def note(self, rule: int, target: object) -> None:
        self._driver.note(rule, target)

    def reward(self, measures: Mapping[str, float]) -> None:
        for name, amount in measures.items():
            self._driver.add(fold(name), amount)

    def finish(self, outcome: int | None, measures: Mapping[str, float], sample_weight: float) -> None:
        self._driver.finish()


class _LiveFromRewards(FromRewards):
    """In a running game, where it explores for a second at a time, and nobody reads a report."""

    explores = RewardSettings.epsilon

    def __init__(self, learned: LearnedState, compiled_brain: CompiledBrain, horizon: float) -> None:
        measures = measures_named([compiled_brain.model])
        reward_learning = new_reward_learning(
            _SingleBrain([compiled_brain.model], compiled_brain.rules, compiled_brain.weight_index),
            measures,
            RewardSettings(),
        )
        super().__init__(learned, reward_learning._replace(updates=cast(Any, learned.updates)), list(measures), horizon)
        self._driver.peaks = learned.peaks
        self._watch = _MissingRewardCheck(compiled_brain.model.path, list(measures))

    def note(self, rule: int, target: object) -> None:
        super().note(rule, target)
        self._watch.count_decision()

    def reward(self, measures: Mapping[str, float]) -> None:
        super().reward(measures)
        self._watch.hear(measures)

    def hand_in(self) -> None:
        self._learned.peaks |= self._driver.peaks


class ByTable(LearningMode):
    """A Q-brain's. It learns inside each decision, from the totals that this keeps in its memory."""

    follows_targets = True

    def __init__(self, learned: LearnedState, compiled_brain: CompiledBrain, memory: Array[Memory]) -> None:
        super().__init__(learned)
        self._compiled_brain, self._memory = compiled_brain, memory
        self._measures = {key: index for index, key in enumerate(compiled_brain.model.measures)}
        self._watch = _MissingRewardCheck(
            compiled_brain.model.path, [name.text for name in compiled_brain.model.measures.values()]
        )
        self._given: set[str] = set()  # in this fight, so that its result does not count them again
        assign(memory[0], learns=True, cell=0, totals=0.0, paid=0.0)

    def note(self, rule: int, target: object) -> None:
        self._watch.count_decision()

    def reward(self, measures: Mapping[str, float]) -> None:
        self._watch.hear(measures)
        for name, amount in measures.items():
            if (index := self._measures.get(fold(name))) is not None:
                self._memory[0].totals[index] += amount
                self._given.add(fold(name))

    def finish(self, outcome: int | None, measures: Mapping[str, float], sample_weight: float) -> None:
        assert self._learned.table
        self.reward({name: total for name, total in measures.items() if fold(name) not in self._given})
        self._given.clear()
        self._compiled_brain.conclude(self._learned.table, self._memory, float(outcome or 0))
        assign(self._memory[0], totals=0.0, paid=0.0)


class _MissingRewardCheck:
    """Warns of a measure that a brain awaits and its game never gives."""

    def __init__(self, path: Path, awaited: Sequence[str]) -> None:
        self._path, self._awaited, self._decisions = path, awaited, 0
        self._given: dict[str, None] = {}

    def count_decision(self) -> None:
        self._decisions += 1
        if self._decisions == _PATIENCE and (advice := never_given(self._awaited, list(self._given))):
            log.warning("%s: in %d decisions, %s", self._path, _PATIENCE, advice)

    def hear(self, measures: Mapping[str, float]) -> None:
        if self._decisions < _PATIENCE:
            self._given |= dict.fromkeys(measures)


class _SingleBrain(NamedTuple):
    brains: Sequence[BrainModel]
    rules: Sequence[Rule]
    weight_index: Callable[[Rule], int]
    members: Sequence[object] = (None,)


def learning_mode_for(
    learned: LearnedState, compiled_brain: CompiledBrain, memory: Array[Memory], seed: int, horizon: float
) -> LearningMode:
    memory[0].learns = False
    if compiled_brain.model.q:
        learns = learned.method and compiled_brain.model.learns_by_table
        return ByTable(learned, compiled_brain, memory) if learns else LearningMode(learned)
    if learned.method == OUTCOMES:
        return FromOutcomes(learned, compiled_brain, seed)
    return _LiveFromRewards(learned, compiled_brain, horizon) if learned.method == REWARDS else LearningMode(learned)


def never_given(awaited: Sequence[str], given: Sequence[str]) -> str | None:
    """What to tell of a measure that a brain learns from and its game does not give. A rare one is no mistake."""
    strays = [name for name in given if fold(name) not in map(fold, awaited)]
    missing = [name for name in awaited if fold(name) not in map(fold, given)]
    if not missing or (given and not strays):
        return None
    if missing[0] == PLAIN_MEASURE:
        return "the game never called agent.reward(amount), and the brain has no 'reward' line that names a measure"
    return f"the game never called agent.reward({missing[0]}=amount){suggestion(missing[0], strays)}"
