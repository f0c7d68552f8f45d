"""A team as a game holds it."""

from collections.abc import Iterable
from typing import Any

from cunning.agent.agent import Agent
from cunning.agent.decision import Decision


class Squad(list[Agent]):
    """The members' agents, in the order of `team.toml`. Made by `cunning.load_team`."""

    def __init__(self, members: Iterable[Agent] = (), coordinator: Agent | None = None) -> None:
        super().__init__(members)
        self.coordinator = coordinator

    def coordinate(self, scene: Any, now: float | None = None) -> Decision | None:
        """As `Agent.coordinate`. A team with no coordinator does nothing, so that one game can play any team."""
        return self.coordinator.coordinate(scene, now) if self.coordinator else None

    def finish(self, result: Any = None) -> None:
        """End the fight for each member and the coordinator."""
        for agent in (*self, *filter(None, [self.coordinator])):
            agent.finish(result)
