"""A team as agents for a user's game to play with, one fight at a time, and counts of what they did."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.agent.agent import Agent
from cunning.agent.brain import Brain
from cunning.agent.decision import Decision
from cunning.agent.learning.contract import Trial
from cunning.agent.learning.modes import RewardMode
from cunning.agent.learning.reward_models import RewardLearning
from cunning.agent.learning.rewards import PLAIN_MEASURE, first_rules, measures_named
from cunning.agent.learning.state import REWARDS, LearnedState
from cunning.agent.orders import Orders
from cunning.agent.squad import Squad, build_squad
from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.base.kernel.records import as_numpy, assign
from cunning.base.kernel.seeds import derive_seed
from cunning.mind.keys import names_in
from cunning.mind.tables import NONE


class CountingAgent(Agent):
    """An agent for one fight, which keeps count."""

    def __init__(
        self, brain: Brain, seed: int, learned: LearnedState, fingerprinted: bool, coordinator: Agent | None
    ) -> None:
        super().__init__(brain, seed, learned, coordinator=coordinator)
        self.chosen: Counter[tuple[int, int]] = Counter()  # by rule and step
        self.output_decisions = 0
        self.times: list[float] = []  # of its first decision, and its last
        self.measures_given: dict[str, None] = {}
        self.classes_seen: set[str] = set()
        self.fingerprint = hashlib.blake2b() if fingerprinted else None  # of all that it saw
        self.is_idle = False  # the game is then told that it found no action
        self.decisions_left = math.inf

    def _decide_with_orders(self, orders: Orders | None, scene: Any, now: float | None) -> Decision:
        self.decisions_left -= 1
        if self.decisions_left < 0:
            raise CunningError("the fight does not end")
        decision = super()._decide_with_orders(orders, scene, now)
        if decision.outputs:
            self.output_decisions += 1
        self.chosen[decision._rule, decision._step] += 1
        self.times[1:] = [self._now]
        if self.fingerprint:
            self.fingerprint.update(b"." + bytes(as_numpy(decision._scene.numbers)))
            self.classes_seen |= names_in(scene, decision._compiled_brain.layout.classes)
        if self.is_idle:
            decision.action = decision.behavior = decision.target = decision.score = None
        return decision

    def reward(self, amount: float | None = None, /, **measures: float) -> None:
        super().reward(amount, **measures)
        if self.fingerprint:
            self.measures_given |= dict.fromkeys(measures if amount is None else [PLAIN_MEASURE, *measures])


class TeamAgents:
    def __init__(self, team: Team, horizon: float) -> None:
        self._team, self._horizon = team, horizon
        self._brains = {id(model): Brain(model, team=team) for model in team.brains}
        self._measures = list(measures_named(team.brains))

    def squad(self, seed: int, trial: Trial | None = None, fingerprinted: bool = False) -> Squad:
        """Of `CountingAgent`s."""

        def make(brain: Brain, index: int, squad: Squad) -> CountingAgent:
            learned, position = LearnedState(brain._reloader.current()), list(self._brains.values()).index(brain)
            learned.weights = trial.weights if trial else learned.weights
            if trial and trial.tables:
                learned.table = trial.tables.by_brain.get(position)
                learned.method = REWARDS if learned.table and trial.tables.learns else None
            agent = CountingAgent(brain, derive_seed(seed, index), learned, fingerprinted, squad.coordinator)
            if trial and trial.reward_learning and index >= 0:
                self._learn_from_rewards(agent, index, position, trial.reward_learning)
            return agent

        return build_squad(self._team, self._brains, make)

    def _learn_from_rewards(self, agent: CountingAgent, index: int, position: int, learning: RewardLearning) -> None:
        """`position` is its brain's. The team's rule rewards are those of each of its brains in turn."""
        mode, rule_rewards, trackers, _ = learning
        first = first_rules(self._team.brains)[position]
        own_part = learning._replace(
            rule_rewards=as_numpy(rule_rewards)[first:], trackers=as_numpy(trackers)[index : index + 1]
        )
        agent._mode = RewardMode(agent._learned, own_part, self._measures, self._horizon)
        assign(agent._memory.record[0], exploration=mode.exploration, epsilon=mode.epsilon)

    def uses(self, agents: Sequence[CountingAgent]) -> tuple[NDArray[np.int64], dict[str, int]]:
        """How many actions each weight's rules gave, a sequence's steps among them; and each action, by name."""
        rules, actions = np.zeros(len(self._team.parameters), np.int64), Counter[str]()
        for agent in agents:
            compiled_brain, model = agent._compiled_brain, agent._compiled_brain.model
            for (rule, step), count in agent.chosen.items():
                if rule != NONE:
                    rules[compiled_brain.weight_index(model.parameter_of(model.rules[rule]))] += count
                    actions[compiled_brain.actions[step][0]] += count
            for output_rule in model.output_rules:  # never chosen, but all count in each decision
                rules[compiled_brain.weight_index(model.parameter_of(output_rule))] += agent.output_decisions
        return rules, actions
