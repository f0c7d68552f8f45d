"""The brawl as a world."""

from collections.abc import Sequence
from pathlib import Path

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.files.text import read_copy
from cunning.language.model import BrainModel
from cunning.language.vocabulary import Vocabulary
from cunning.worlds.brawl.manifest import MAX_PER_SIDE, STOCK_RULES, read_rules
from cunning.worlds.compiled.checks import check_plain_team
from cunning.worlds.contract import Matchup


class Brawl:
    def __init__(self, teams: Sequence[Team], map_name: str | None) -> None:
        if map_name and not map_name.lower().endswith(".toml"):
            raise CunningError(f"the brawl has no map '{map_name}'; its --map is a TOML file of rules")
        file = Path(map_name) if map_name else STOCK_RULES
        self.rules = read_rules(file)
        self.inputs = {"map.toml": read_copy(file)}

    def check(self, team: Team, problems: Problems) -> None:
        check_plain_team(team, "brawl", MAX_PER_SIDE, self.rules.vocabulary, problems)

    def vocabulary(self, team: Team, brain: BrainModel) -> Vocabulary:
        return self.rules.vocabulary

    def matchup(self, first: Team, second: Team) -> Matchup:
        if not second.members:
            raise CunningError("the brawl needs an opponent, such as brawl/controller")
        from cunning.worlds.brawl.matchup import BrawlMatchup  # the first use of Numba

        return BrawlMatchup(self.rules, first, second)
