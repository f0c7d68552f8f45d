"""A brain as `explain` and `test` run it. Any coordinator decides first, on the same scene."""

from dataclasses import dataclass
from typing import Any

from cunning.agent.brain import Brain
from cunning.agent.decision import Decision
from cunning.agent.orders import Orders, gives_orders


@dataclass(frozen=True)
class Decider:
    brain: Brain
    coordinator: Brain | None = None  # the brain itself, if it is one

    def decide(self, scene: Any) -> Decision:
        """With no memory."""
        if self.coordinator is self.brain:
            return self.brain._coordinate(scene)
        if self.coordinator is None or gives_orders(scene):
            return self.brain.decide(scene)
        return self.brain._decide(scene, Orders(self.coordinator._coordinate(scene)))


class FightDecider:
    """One fight of a new agent, and of its coordinator."""

    def __init__(self, decider: Decider) -> None:
        self.agent = decider.brain.agent()
        self._coordinates = decider.coordinator is decider.brain
        self._coordinator = decider.coordinator.agent() if decider.coordinator else None

    def decide(self, scene: Any, now: float) -> Decision:
        if self._coordinates:
            decision = self.agent.coordinate(scene, now)
            assert decision
            return decision
        if self._coordinator is None or gives_orders(scene):
            return self.agent.decide(scene, now)
        return self.agent._decide_with_orders(Orders(self._coordinator.coordinate(scene, now)), scene, now)
