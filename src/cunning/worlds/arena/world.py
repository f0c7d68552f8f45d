"""The arena as a world."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.files.text import read_copy
from cunning.language.model import BrainModel
from cunning.language.vocabulary import Vocabulary
from cunning.worlds.arena.gamedata import map_path, read_game_data, read_map
from cunning.worlds.arena.manifest import Manifest
from cunning.worlds.contract import Matchup


class Arena:
    def __init__(self, teams: Sequence[Team], map_name: str | None) -> None:
        self.manifest = Manifest(read_game_data(path for team in teams for path in team.data))
        map_file = map_path(map_name or "circle")
        self._map = read_map(map_file)
        self.inputs = {"map.toml": read_copy(map_file)}

    def check(self, team: Team, problems: Problems) -> None:
        self.manifest.check(team, problems)

    def vocabulary(self, team: Team, brain: BrainModel) -> Vocabulary:
        member = next((member for member in team.members if member.brain is brain), None)
        return self.manifest.vocabulary(self.manifest.class_of(member) if member else None)

    def matchup(self, first: Team, second: Team) -> Matchup:
        if not second.members:
            raise CunningError("the arena needs an opponent, such as arena/expert")
        from cunning.worlds.arena.matchup import ArenaMatchup  # the first use of Numba

        return ArenaMatchup(self.manifest, self._map, first, second)
