"""What the agents of a user's game are paid. For one that is not learning, it is what its learner would be paid."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.learning.modes import SingleBrain
from cunning.agent.learning.reward_driver import PaymentReader, RewardDriver, RulePayment
from cunning.agent.learning.rewards import RewardSettings, measures_named, new_reward_learning
from cunning.agent.recording.payments import PaymentWriter
from cunning.base.kernel.records import as_numpy
from cunning.base.names import fold
from cunning.mind.tables import NONE

_HORIZON = 1.0  # seconds: the default of `brain.agent` and of `train`


class RulePayments:
    """For an agent whose brain has only rules. The real reward learner runs on its events, and changes no weight."""

    def __init__(self, writer: PaymentWriter, character: int, brain: CompiledBrain) -> None:
        self.brain, self._writer, self._character = brain, writer, character
        measures, settings = measures_named([brain.model]), RewardSettings(first_rate=0, last_rate=0)
        subject = SingleBrain([brain.model], brain.parameters, brain.weight_index)
        weights: Any = np.array(as_numpy(brain.weights))
        self._driver = RewardDriver(new_reward_learning(subject, measures, settings), measures, weights, _HORIZON)
        self._reader = PaymentReader()

    def before_decision(self, frame: int, now: float, paid: Sequence[RulePayment] | None) -> None:
        """`paid` is what its own learner reports, if it has one."""
        self._driver.pass_time(now)
        self._write(frame, paid)

    def after_decision(self, frame: int, position: int, rule: int, target: int, memory: Any) -> None:
        if rule != NONE:
            self._driver.note(rule, target)

    def reward(self, measures: Mapping[str, float]) -> None:
        for name, amount in measures.items():
            self._driver.add(fold(name), amount)

    def finish(
        self, frame: int, outcome: int, measures: Mapping[str, float], paid: Sequence[RulePayment] | None
    ) -> None:
        self._driver.finish()
        self._write(frame, paid)

    def _write(self, frame: int, paid: Sequence[RulePayment] | None) -> None:
        own = self._reader.read(self._driver) or ()
        for payment in own if paid is None else paid:
            self._writer.pay_rule(frame, self._character, payment)


class TablePayments:
    """For an agent with a Q-brain. It keeps the totals as `learning.modes.QLearningMode` does."""

    def __init__(self, writer: PaymentWriter, character: int, brain: CompiledBrain) -> None:
        self.brain, self._writer, self._key = brain, writer, (character, False)
        self._totals, self._given = dict.fromkeys(brain.model.measures, 0.0), set[str]()
        self._now = self._drawn_at = 0.0
        writer.draws.pop(self._key, None)  # after an edit, the choice before it is never paid

    def before_decision(self, frame: int, now: float, paid: Sequence[RulePayment] | None) -> None:
        self._now = now

    def after_decision(self, frame: int, position: int, rule: int, target: int, memory: Any) -> None:
        """`memory` is as it was before the decision."""
        if memory["learns"]:
            self._totals = dict(zip(self._totals, cast(list[float], memory["totals"].tolist()), strict=False))
        has_missed_a_draw = memory["chosen_at"] != self._drawn_at
        if has_missed_a_draw or (memory["learns"] and not memory["cell"]):
            self._writer.draws.pop(self._key, None)
        self._writer.note_decision(frame, position, self.brain.model, self._totals)
        if (draw := self._writer.draws.get(self._key)) and draw.position == position:
            self._drawn_at = self._now

    def reward(self, measures: Mapping[str, float]) -> None:
        for name, amount in measures.items():
            if (key := fold(name)) in self._totals:
                self._totals[key] += amount
                self._given.add(key)

    def finish(
        self, frame: int, outcome: int, measures: Mapping[str, float], paid: Sequence[RulePayment] | None
    ) -> None:
        self.reward({name: total for name, total in measures.items() if fold(name) not in self._given})
        self._writer.end_fight(frame, self._key, self.brain.model, self._totals, outcome)
        self._totals, self._given = dict.fromkeys(self._totals, 0.0), set()
