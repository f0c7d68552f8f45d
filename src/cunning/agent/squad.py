"""A team as a game holds it."""

import os
from collections.abc import Iterable
from pathlib import Path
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
        for agent in self._by_name().values():
            agent.finish(result)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """What each member and the coordinator has learned, as a file for each."""
        for name, agent in self._by_name().items():
            agent.save(Path(folder, f"{name}.json"))

    def load(self, folder: str | os.PathLike[str]) -> bool:
        """As `Agent.load` for each. Returns whether there was any save."""
        found = [agent.load(Path(folder, f"{name}.json")) for name, agent in self._by_name().items()]
        return any(found)

    def _by_name(self) -> dict[str, Agent]:
        members = {f"member-{number}": agent for number, agent in enumerate(self, start=1)}
        return members | ({"coordinator": self.coordinator} if self.coordinator else {})
