"""What every compiled world needs: two teams' brains in one set of tables, and a fight for each thread."""

import threading
from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

import numpy as np

from cunning.agent.learning.contract import Trial
from cunning.agent.learning.q_tables import QTables
from cunning.agent.team import Team
from cunning.base.errors import Problem
from cunning.base.kernel.records import as_numpy, assign, new_array
from cunning.language.model import BrainModel
from cunning.language.rules import Parameter
from cunning.language.vocabulary import Vocabulary
from cunning.mind.compiler import compile_brains
from cunning.mind.layout import Layout
from cunning.mind.tables import NONE
from cunning.worlds.compiled.coordinator import CoordinatorState, OrderWiring, fill_order_wiring
from cunning.worlds.compiled.frame_writer import FrameWriter
from cunning.worlds.compiled.q_tables import QTableRefs
from cunning.worlds.contract import Result, Seeding


class Lineup:
    """The first team's brains and weights come first."""

    def __init__(self, first: Team, second: Team, vocabulary: Vocabulary) -> None:
        self.teams = (first, second)
        sides = [side for side, team in enumerate(self.teams) for _ in team.brains]

        def weight_index(brain: int, parameter: Parameter) -> int:
            return sides[brain] * len(first.parameters) + self.teams[sides[brain]].weight_index(parameter)

        brains = [*first.brains, *second.brains] or [BrainModel(first.folder)]  # dummies on both sides
        self.compiled = compile_brains(brains, weight_index, vocabulary)
        self.max_senses = max(len(layout.senses) for layout in self.compiled.layouts)
        self.max_actions = max(len(layout.actions) for layout in self.compiled.layouts)
        self.weights = np.array([parameter.value for team in self.teams for parameter in team.parameters], float)
        self._tables = QTables(first.brains), QTables(second.brains)
        starts = [*self._tables[0].starts, *self._tables[1].starts]
        as_numpy(self.compiled.tables.brains)["q"]["first_value"][: len(starts)] = starts
        self.q_tables = QTableRefs((self._tables[0].numbers, self._tables[1].numbers), False)
        self.order_wirings = new_array(OrderWiring, len(brains))
        for order_wiring, layout, side in zip(self.order_wirings, self.compiled.layouts, sides, strict=False):
            fill_order_wiring(order_wiring, layout, self.coordinator_of(side))

    def q_tables_in(self, trial: Trial | None) -> QTableRefs:
        if trial is None or trial.tables is None:
            return self.q_tables
        return QTableRefs((trial.tables.numbers, self.q_tables.values[1]), trial.tables.learns)

    def brain_index(self, side: int, brain: BrainModel | None) -> int:
        own = next((index for index, other in enumerate(self.teams[side].brains) if other is brain), None)
        return NONE if own is None else side * len(self.teams[0].brains) + own

    def coordinator_of(self, side: int) -> Layout | None:
        number = self.brain_index(side, self.teams[side].coordinator)
        return None if number == NONE else self.compiled.layouts[number]

    def coordinates(self, layout: Layout) -> bool:
        return layout is self.coordinator_of(0) or layout is self.coordinator_of(1)

    def fill_coordinator(self, coordinator: CoordinatorState, side: int) -> None:
        team = self.teams[side]
        assign(coordinator, brain=self.brain_index(side, team.coordinator), succession=team.succession)


class _WholeFights(Protocol):
    def play(self, seeding: Seeding, trial: Trial | None) -> Result: ...


class CompiledMatchup(ABC):
    frame_writer: ClassVar[type[FrameWriter] | None] = None  # without one, its fights cannot be recorded

    def __init__(self, first: Team, second: Team, vocabulary: Vocabulary) -> None:
        self.lineup = Lineup(first, second, vocabulary)
        self._per_thread = threading.local()

    @abstractmethod
    def fight(self) -> _WholeFights: ...

    def warm_up(self, threads: int, needs_rewards: bool = False, probing: bool = True) -> list[Problem]:
        self.play(Seeding(0, False))  # compiles it
        return []

    def play(self, seeding: Seeding, trial: Trial | None = None) -> Result:
        if not hasattr(self._per_thread, "fight"):
            self._per_thread.fight = self.fight()
        fight: _WholeFights = self._per_thread.fight
        return fight.play(seeding, trial)

    def close(self) -> None:
        self._per_thread = threading.local()
