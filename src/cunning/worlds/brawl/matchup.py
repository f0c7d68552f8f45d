"""Two teams in the brawl: their brains wired to its senses, and fights between them."""

from typing import ClassVar

from cunning.agent.team import Team
from cunning.kernel.records import as_numpy, assign, new_array
from cunning.language.checker import classes_named
from cunning.learning.reward_models import Scale
from cunning.mind.layout import Layout
from cunning.mind.tables import NONE
from cunning.names import fold
from cunning.worlds.brawl.fight import BrawlFight
from cunning.worlds.brawl.manifest import HEALTH, MEASURES, ROUND, Rules
from cunning.worlds.brawl.state import Book, BrawlState, Pairing, Wiring
from cunning.worlds.lineup import CompiledMatchup
from cunning.worlds.tape import NO_TAP, Tap


class BrawlMatchup(CompiledMatchup):
    reward_measures: ClassVar = dict.fromkeys(MEASURES, Scale.PEAK)
    fights_a_task = 128

    def __init__(self, rules: Rules, first: Team, second: Team) -> None:
        self.rules, self.vocabulary = rules, rules.vocabulary
        super().__init__(first, second, self.vocabulary)
        self.books, self.blank = new_array(Book, 1), new_array(BrawlState, 1)
        self._bind(self.books[0])
        self._seat(self.blank[0])
        self.wirings = new_array(Wiring, len(self.lineup.compiled.layouts))
        for wiring, layout in zip(self.wirings, self.lineup.compiled.layouts, strict=True):
            self._wire(wiring, layout)

    def fight(self, tap: Tap = NO_TAP) -> BrawlFight:
        return BrawlFight(self, tap)

    def rematch(self, first: Team, second: Team) -> "BrawlMatchup":
        return BrawlMatchup(self.rules, first, second)

    def _bind(self, book: Book) -> None:
        rules, stalemate, moves = self.rules, self.rules.stalemate, list(self.rules.actions.values())
        assign(book, defeat_at=rules.defeat_at, least_start=rules.start.least, most_start=rules.start.most)
        assign(book, pairing=Pairing[rules.pairing.upper()], spread=rules.spread)
        assign(book, quiet_rounds=stalemate.quiet_rounds, most_rounds=stalemate.most_rounds)
        book.stalemate_is_a_draw = stalemate.ends == "draw"
        as_numpy(book.damage)[: len(moves)] = [move.damage for move in moves]
        as_numpy(book.exposure)[: len(moves)] = [move.exposure for move in moves]

    def _seat(self, blank: BrawlState) -> None:
        blank.first_count = len(self.lineup.teams[0].members)
        for side, team in enumerate(self.lineup.teams):
            self.lineup.fill_post(blank.posts[side], side)
            for member in team.members:
                assign(blank.fighters[blank.count], side=side, brain=self.lineup.number_of(side, member.brain))
                blank.count += 1

    def _wire(self, wiring: Wiring, layout: Layout) -> None:
        senses, actions = list(layout.model.senses), list(self.vocabulary.actions)
        columns = (senses.index(fold(name)) if fold(name) in senses else NONE for name in (HEALTH, ROUND))
        wiring.health_column, wiring.round_column = columns
        wiring.sees_teams = any(name.key in ("friend", "enemy") for name in classes_named(layout.model))
        for index, action in enumerate(() if self.lineup.coordinates(layout) else layout.actions):
            wiring.actions[index] = actions.index(action.key)
