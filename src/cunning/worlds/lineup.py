"""Two teams' brains in one set of tables, as every compiled world needs them."""

import numpy as np

from cunning.agent.team import Team
from cunning.kernel.records import assign, new_array
from cunning.language.model import BrainModel, Rule
from cunning.language.vocabulary import Vocabulary
from cunning.mind.compiler import compile_brains
from cunning.mind.layout import Layout
from cunning.mind.tables import NONE
from cunning.worlds.command import Hearing, Post, fill_hearing


class Lineup:
    """The first team's brains and weights come first."""

    def __init__(self, first: Team, second: Team, vocabulary: Vocabulary) -> None:
        self.teams = (first, second)
        sides = [side for side, team in enumerate(self.teams) for _ in team.brains]

        def weight_index(brain: int, rule: Rule) -> int:
            return sides[brain] * len(first.rules) + self.teams[sides[brain]].weight_index(rule)

        brains = [*first.brains, *second.brains] or [BrainModel(first.folder)]  # dummies on both sides
        self.compiled = compile_brains(brains, weight_index, vocabulary)
        self.weights = np.array([rule.weight for team in self.teams for rule in team.rules], float)
        self.hearings = new_array(Hearing, len(brains))
        for hearing, layout, side in zip(self.hearings, self.compiled.layouts, sides, strict=False):
            fill_hearing(hearing, layout, self.coordinator_of(side))

    def number_of(self, side: int, brain: BrainModel | None) -> int:
        own = next((index for index, other in enumerate(self.teams[side].brains) if other is brain), None)
        return NONE if own is None else side * len(self.teams[0].brains) + own

    def coordinator_of(self, side: int) -> Layout | None:
        number = self.number_of(side, self.teams[side].coordinator)
        return None if number == NONE else self.compiled.layouts[number]

    def coordinates(self, layout: Layout) -> bool:
        return layout is self.coordinator_of(0) or layout is self.coordinator_of(1)

    def fill_post(self, post: Post, side: int) -> None:
        team = self.teams[side]
        assign(post, brain=self.number_of(side, team.coordinator), succession=team.succession)
