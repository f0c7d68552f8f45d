"""The shooter as a world."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.files.text import read_copy
from cunning.language.model import BrainModel
from cunning.language.vocabulary import Vocabulary
from cunning.worlds.compiled.checks import check_plain_team
from cunning.worlds.contract import Matchup
from cunning.worlds.shooter.level import level_file, read_level
from cunning.worlds.shooter.manifest import MAX_PER_SIDE, VOCABULARY


def check_soldiers(team: Team, problems: Problems) -> None:
    check_plain_team(team, "shooter", MAX_PER_SIDE, VOCABULARY, problems)
    for brain in team.brains:
        for steering in brain.steering:
            problems.error("the shooter has no fields, as its actions are moves; leave this out", steering.group.place)


class Shooter:
    def __init__(self, teams: Sequence[Team], map_name: str | None) -> None:
        self.level = read_level(file := level_file(map_name))
        self.inputs = {"map.toml": read_copy(file)}

    def check(self, team: Team, problems: Problems) -> None:
        check_soldiers(team, problems)

    def vocabulary(self, team: Team, brain: BrainModel) -> Vocabulary:
        return VOCABULARY

    def matchup(self, first: Team, second: Team) -> Matchup:
        if not second.members:
            raise CunningError("the shooter needs an opponent, such as shooter/fsm")
        from cunning.worlds.shooter.matchup import ShooterMatchup  # the first use of Numba

        return ShooterMatchup(self.level, first, second)
