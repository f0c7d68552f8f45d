"""The hunt as a world."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.errors import Problems
from cunning.language.model import BrainModel
from cunning.language.vocabulary import Vocabulary, check_vocabulary
from cunning.worlds.contract import Matchup
from cunning.worlds.hunt.ground import MOST_PAIRS, Ground, find_ground
from cunning.worlds.hunt.manifest import vocabulary_of


class Hunt:
    def __init__(self, teams: Sequence[Team], map_name: str | Ground | None) -> None:
        self.ground = map_name if isinstance(map_name, Ground) else find_ground(map_name)
        self.inputs = {"map.toml": self.ground.as_toml()}
        self._most_members = MOST_PAIRS // min(max(len(teams), 1), 2)

    def check(self, team: Team, problems: Problems) -> None:
        if len(team.members) > (most := self._most_members):
            problems.error(f"the hunt takes at most {most} priests in a team", team.members[most].place)
        if team.data:
            problems.error("the hunt takes no data from a team; give another ground with --map", team.world_place)
        for member in (member for member in team.members if member.kind):
            problems.error("the hunt has no classes, as each member is a priest; leave this out", member.place)
        for brain in team.brains:
            check_vocabulary(brain, vocabulary_of(self.ground), problems, coordinates=brain is team.coordinator)

    def vocabulary(self, team: Team, brain: BrainModel) -> Vocabulary:
        return vocabulary_of(self.ground)

    def matchup(self, first: Team, second: Team) -> Matchup:
        from cunning.worlds.hunt.matchup import HuntMatchup  # the first use of Numba

        return HuntMatchup(self.ground, first, second)
