"""The hunt as a world."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.base.errors import Problems
from cunning.language.model import BrainModel
from cunning.language.vocabulary import Vocabulary
from cunning.worlds.compiled.checks import check_plain_team
from cunning.worlds.contract import Matchup
from cunning.worlds.hunt.ground import MAX_PAIRS, HuntingGround, find_ground
from cunning.worlds.hunt.manifest import vocabulary_of


class Hunt:
    def __init__(self, teams: Sequence[Team], map_name: str | HuntingGround | None) -> None:
        self.ground = map_name if isinstance(map_name, HuntingGround) else find_ground(map_name)
        self.inputs = {"map.toml": self.ground.as_toml()}
        self._most_members = MAX_PAIRS // min(max(len(teams), 1), 2)

    def check(self, team: Team, problems: Problems) -> None:
        check_plain_team(team, "hunt", self._most_members, vocabulary_of(self.ground), problems)

    def vocabulary(self, team: Team, brain: BrainModel) -> Vocabulary:
        return vocabulary_of(self.ground)

    def matchup(self, first: Team, second: Team) -> Matchup:
        from cunning.worlds.hunt.matchup import HuntMatchup  # the first use of Numba

        return HuntMatchup(self.ground, first, second)
