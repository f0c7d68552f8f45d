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
def stock_of(world: str) -> list[Team]:
    return [
        find_team(str(folder), Problems()) for name, folder in stock_teams().items() if name.startswith(f"{world}/")
    ]


def brains_on_offer(version: TeamVersion, world: str) -> dict[str, BrainModel]:
    """Those of both teams, and then the world's stock ones."""
    named = [(team.name, team) for team in version.teams]
    named += [(f"{world}/{team.folder.name}", team) for team in stock_of(world)]
    offers: dict[object, tuple[str, BrainModel]] = {}
    for name, brain in ((name, member.brain) for name, team in named for member in team.members if member.brain):
        offers.setdefault(brain.path.resolve(), (f"{name}: {brain.path.name}", brain))
    return dict(offers.values())


def fits(version: TeamVersion, brain: BrainModel, side: int, kind: str | None) -> bool:
    team, problems = version.teams[side], Problems()
    version.world.check(replace(team, members=(replace(team.members[0], brain=brain, kind=kind),)), problems)
    return not problems.errors


def recast(team: Team, seats: int, brains: Mapping[int, BrainModel]) -> Team:
    """`brains` are by seat. Where a world repeats a team's members to fill its seats, each gets a member."""
    members = enumerate(islice(cycle(team.members), seats))
    return replace(team, members=tuple(replace(member, brain=brains.get(at, member.brain)) for at, member in members))
