"""The enemies of a campaign: one Q-brain, and one table that all of them fill."""

from dataclasses import replace
from typing import Any

import numpy as np

from cunning.agent.learning.contract import Trial
from cunning.agent.learning.q_tables import QTables
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.lab.train.policies import policy_of
from cunning.language.formats.q_tables import table_file

# All that a difficulty changes. Temperature and curiosity make them explore more; a long memory learns slowly.
DIFFICULTIES: dict[str, dict[str, Any]] = {
    name: {"first_temperature": temperature, "last_temperature": temperature, "curiosity": curiosity, "memory": memory}
    for name, temperature, curiosity, memory in (
        ("easy", 40, 150, 4000),
        ("normal", 5, 150, 800),
        ("hard", 0.5, 60, 800),
    )
}


def require_a_learner(team: Team) -> None:
    if len(team.members) != 1 or not (team.members[0].brain and team.members[0].brain.learns_by_table):
        message = "a campaign's enemy must be a team of one, whose Q-brain has a 'reward:' line"
        raise CunningError(message, Place(team.name))


class Enemies:
    def __init__(self, team: Team, difficulty: str) -> None:
        require_a_learner(team)
        brain = team.brains[0]
        assert brain.q
        self._brain = replace(brain, q=replace(brain.q, **DIFFICULTIES[difficulty]))
        self._team = replace(team, members=(replace(team.members[0], brain=self._brain),))
        tables = QTables(self._team.brains, learns=True)
        self.trial = Trial(np.array([each.value for each in self._team.parameters]), tables=tables)
        self.table = tables.by_brain[0]

    def team_of(self, size: int) -> Team:
        return replace(self._team, members=self._team.members * size)

    def best_choices(self) -> dict[str, str]:
        """The best choice in each of its commonest states."""
        policy = policy_of(self._brain, self.table)
        return {
            ", ".join(f"{part}: {case}" for part, case in zip(policy.parts, state.state, strict=True)): state.best
            for state in policy.commonest
        }

    def save(self) -> None:
        write_file(self._brain.table_path, table_file(self.table.saved()))
