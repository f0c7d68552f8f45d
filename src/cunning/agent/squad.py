"""A team as a game holds it."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cunning.agent.agent import Agent
from cunning.agent.decision import Decision

if TYPE_CHECKING:
    from cunning.agent.brain import Brain
    from cunning.agent.learning.save_files import SaveSet
    from cunning.agent.team import Team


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
        for agent in self._all_agents():
            agent.finish(result)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """What the team has learned, as a file for each brain. The saves of brains that have left the team stay."""
        for role, agents in self._learners().items():
            names = (Path(folder, _file_name(role, number)) for number in itertools.count(1))
            paths = _saves_in(folder, role).to_write([agent._owner() for agent in agents], names)
            for agent, path in zip(agents, paths, strict=True):
                agent.save(path)

    def load(self, folder: str | os.PathLike[str]) -> bool:
        """As `Agent.load` for each, whatever its place in the team. Returns whether any had a save."""
        found = [
            pair
            for role, agents in self._learners().items()
            for pair in zip(agents, _saves_in(folder, role).to_load([a._owner() for a in agents]), strict=True)
        ]
        loaded = [agent._apply_save(save) for agent, save in found]  # only now, so that an error changes nothing
        return any(loaded)

    def _all_agents(self) -> list[Agent]:
        return [*self, self.coordinator] if self.coordinator else list(self)

    def _learners(self) -> dict[str, list[Agent]]:
        """Members that share what they learn count once."""
        members = list({id(agent._learned): agent for agent in self}.values())
        return {"member": members, "coordinator": [self.coordinator] if self.coordinator else []}


def build_squad(team: "Team", brains: Mapping[int, "Brain"], make: Callable[["Brain", int, Squad], Agent]) -> Squad:
    """An agent for the coordinator, and then one for each member. `brains` are by the `id` of their models.

    `make` is given the brain, the member's index (-1 for the coordinator), and the squad so far.
    """
    squad = Squad()
    if team.coordinator:
        squad.coordinator = make(brains[id(team.coordinator)], -1, squad)
    for index, member in enumerate(team.members):
        squad.append(make(brains[id(member.brain)], index, squad))
    return squad


def _file_name(role: str, number: int) -> str:
    return "coordinator.json" if (role, number) == ("coordinator", 1) else f"{role}-{number}.json"


def _saves_in(folder: str | os.PathLike[str], role: str) -> "SaveSet":
    from cunning.agent.learning.save_files import SaveSet  # pydantic is slow to import

    paths = (path for path in Path(folder).glob(f"{role}*.json") if re.fullmatch(rf"{role}(-\d+)?", path.stem))
    return SaveSet(sorted(paths, key=lambda path: (len(path.name), path.name)))
