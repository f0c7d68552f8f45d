"""Two teams in the arena: their brains wired to its senses, and fights between them."""

from typing import cast

from cunning.agent.team import Team
from cunning.kernel.records import assign, new_array, new_record
from cunning.mind.layout import Layout
from cunning.mind.tables import NONE
from cunning.motion.ground import Ground
from cunning.motion.paths import lay_out
from cunning.worlds.arena import schema
from cunning.worlds.arena.book import Book
from cunning.worlds.arena.bookbinder import bind_book
from cunning.worlds.arena.fight import ArenaFight
from cunning.worlds.arena.manifest import Manifest
from cunning.worlds.arena.measures import SCALES
from cunning.worlds.arena.senses import Wiring
from cunning.worlds.arena.state import FightState
from cunning.worlds.arena.view import fill_wiring
from cunning.worlds.lineup import CompiledMatchup
from cunning.worlds.tape import NO_TAP, Tap


class ArenaMatchup(CompiledMatchup):
    reward_measures = SCALES
    fights_a_task = 1

    def __init__(
        self, manifest: Manifest, layout: schema.Map, first: Team, second: Team, book: Book | None = None
    ) -> None:
        self.manifest, self._map = manifest, layout
        self.book = bind_book(manifest.data, layout.start) if book is None else book
        self.ground = new_record(Ground)
        lay_out(self.ground, layout.radius, [(pillar.x, pillar.y, pillar.radius) for pillar in layout.pillar])
        super().__init__(first, second, manifest.vocabulary())
        self.compiled = self.lineup.compiled
        self.wirings = new_array(Wiring, len(self.compiled.layouts))
        for wiring, brain_layout in zip(self.wirings, self.compiled.layouts, strict=True):
            self._wire(wiring, brain_layout)
        self.blank = self._line_up(first, second)

    def fight(self, tap: Tap = NO_TAP) -> ArenaFight:
        return ArenaFight(self, tap)

    def rematch(self, first: Team, second: Team) -> "ArenaMatchup":
        return ArenaMatchup(self.manifest, self._map, first, second, self.book)

    def _wire(self, wiring: Wiring, layout: Layout) -> None:
        senses, actions = self.manifest.senses, self.manifest.actions
        needs = sorted(need for need in layout.needs | layout.steering_needs if need[1] not in layout.order_columns)
        aimed = [sum(1 << group for group, offer in layout.offers if offer == i) for i in range(len(layout.actions))]
        wiring.leads = self.lineup.coordinates(layout)
        offers = [
            (NONE if wiring.leads else actions[a.key][1], groups)
            for a, groups in zip(layout.actions, aimed, strict=True)
        ]
        fill_wiring(
            wiring, [(group, column, senses[layout.senses[column].name.key]) for group, column in needs], offers
        )

    def _line_up(self, first: Team, second: Team) -> FightState:
        blank = new_record(FightState)
        classes = list(self.manifest.data.classes)
        for side, team in enumerate((first, second)):
            self.lineup.fill_post(blank.posts[side], side)
            for member in team.members:
                kind = classes.index(cast(str, self.manifest.class_of(member)))
                assign(
                    blank.units[blank.unit_count], side=side, kind=kind, brain=self.lineup.number_of(side, member.brain)
                )
                blank.unit_count += 1
        return blank
