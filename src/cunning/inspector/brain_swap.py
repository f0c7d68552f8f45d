"""Giving a character another brain: which ones it could have, and its team with one of them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import cycle, islice

from cunning.agent.team import Team
from cunning.base.errors import Problems
from cunning.inspector.team_editor import TeamVersion
from cunning.language.model import BrainModel
from cunning.worlds.catalog import find_team, stock_teams


@cache
def stock_teams_of(world: str) -> list[Team]:
    folders = (folder for name, folder in stock_teams().items() if name.startswith(f"{world}/"))
    return [find_team(str(folder), Problems()) for folder in folders]


def available_brains(version: TeamVersion, world: str) -> dict[str, BrainModel]:
    """By label: the brains of both teams, and then the world's stock brains."""
    named = [(team.name, team) for team in version.teams]
    named += [(f"{world}/{team.folder.name}", team) for team in stock_teams_of(world)]
    brains: dict[object, tuple[str, BrainModel]] = {}
    for name, team in named:
        for brain in filter(None, (member.brain for member in team.members)):
            brains.setdefault(brain.path.resolve(), (f"{name}: {brain.path.name}", brain))
    return dict(brains.values())


def fits(version: TeamVersion, brain: BrainModel, side: int, kind: str | None) -> bool:
    team, problems = version.teams[side], Problems()
    version.world.check(replace(team, members=(replace(team.members[0], brain=brain, kind=kind),)), problems)
    return not problems.errors


def with_brains(team: Team, size: int, brains: Mapping[int, BrainModel]) -> Team:
    """`brains` are by member. A team that the world repeats to reach its `size` is first written out in full."""
    members = enumerate(islice(cycle(team.members), size))
    return replace(team, members=tuple(replace(member, brain=brains.get(at, member.brain)) for at, member in members))
