"""Giving a character another brain: which ones it could have, and its team with one of them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from cunning.agent.team import Team, team_of_one
from cunning.base.errors import CunningError, Problems
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.language.model import BrainModel
from cunning.worlds.catalog import find_team, stock_teams

_MAX_BESIDE = 50  # files of a folder


@cache
def stock_teams_of(world: str) -> list[Team]:
    folders = (folder for name, folder in stock_teams().items() if name.startswith(f"{world}/"))
    return [find_team(str(folder), Problems()) for folder in folders]


def available_brains(version: TeamVersion, world: str | None) -> dict[str, BrainModel]:
    """By label: the brains of both teams, and then the world's stock brains, or in a user's game those beside them."""
    named = [(team.name, team) for team in version.teams]
    named += [(f"{world}/{team.folder.name}", team) for team in stock_teams_of(world)] if world else _beside(version)
    brains: dict[object, tuple[str, BrainModel]] = {}
    for name, team in named:
        for brain in filter(None, (member.brain for member in team.members)):
            label = name if Path(name).name == brain.path.name else f"{name}: {brain.path.name}"
            brains.setdefault(brain.path.resolve(), (label, brain))
    return dict(brains.values())


def _beside(version: TeamVersion) -> list[tuple[str, Team]]:
    """Each sound brain in the teams' folders that decides anything, as a team of one."""
    folders, found = dict.fromkeys(team.folder for team in version.teams if team.members), []
    coordinators = {team.coordinator.path.resolve() for team in version.teams if team.coordinator}
    for path in (path for folder in folders for path in sorted(folder.glob("*.brain"))[:_MAX_BESIDE]):
        with suppress(CunningError):
            team = team_of_one(path, problems := Problems())
            if team.brains[0].all_rules and not problems.errors and path.resolve() not in coordinators:
                found.append((str(path), team))
    return found


def fits(version: TeamVersion, brain: BrainModel, side: int, kind: str | None) -> bool:
    team, problems = version.teams[side], Problems()
    version.world.check(replace(team, members=(replace(team.members[0], brain=brain, kind=kind),)), problems)
    return not problems.errors


def with_brains(team: Team, size: int, brains: Mapping[int, BrainModel]) -> Team:
    """`brains` are by member. A team that the world repeats to reach its `size` is first written out in full."""
    members = enumerate(islice(cycle(team.members), size))
    return replace(team, members=tuple(replace(member, brain=brains.get(at, member.brain)) for at, member in members))
