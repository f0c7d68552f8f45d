"""One team of priests on a hunting ground, or two that share it: their brains wired to its senses."""

from typing import ClassVar

from cunning.agent.team import Team
from cunning.errors import Place, Problem
from cunning.formats.openkore.skills import SKILLS
from cunning.formats.openkore.translation import ScriptModel
from cunning.kernel.records import as_numpy, assign, new_array, new_grid
from cunning.language.checker import classes_named
from cunning.learning.reward_models import Scale
from cunning.mind.tables import NONE
from cunning.worlds.contract import Draw
from cunning.worlds.hunt.fight import HuntFight
from cunning.worlds.hunt.ground import Ground
from cunning.worlds.hunt.manifest import OFFERS, PROBES, REWARD_MEASURES, vocabulary_of
from cunning.worlds.hunt.state import TICK, Book, Deed, HuntState, Wiring
from cunning.worlds.lineup import CompiledMatchup, Lineup
from cunning.worlds.tape import NO_TAP, Tap

_MOST_NAMED = 4  # of the ignored keys


class HuntMatchup(CompiledMatchup):
    reward_measures: ClassVar = dict.fromkeys(REWARD_MEASURES, Scale.PEAK)
    fights_a_task = 1

    def __init__(self, ground: Ground, first: Team, second: Team) -> None:
        self.ground, self.vocabulary = ground, vocabulary_of(ground)
        super().__init__(first, second, self.vocabulary)
        self.books, self.blank = new_array(Book, 1), new_array(HuntState, 1)
        self._bind(self.books[0])
        self._seat(self.blank[0])
        self.wiring = _wiring(self.lineup)

    def fight(self, tap: Tap = NO_TAP) -> HuntFight:
        return HuntFight(self, tap)

    def rematch(self, first: Team, second: Team) -> "HuntMatchup":
        return HuntMatchup(self.ground, first, second)

    def warm_up(self, threads: int, needs_rewards: bool = False, probing: bool = True) -> list[Problem]:
        self.fight().reset(Draw(0, False))
        return [warning for team in self.lineup.teams for warning in unplayed_parts(team)]

    def _bind(self, book: Book) -> None:
        ground, monster = self.ground, self.ground.monster
        assign(book, period=_ms(60 * ground.minutes), style_ms=_ms(60 * ground.style_minutes), told=ground.told)
        assign(
            book, side=ground.side, road=ground.road, gemstones=ground.gemstones, respawn=_ms(ground.respawn_seconds)
        )
        assign(book, monster_hp=monster.hp, least_attack=monster.attack[0], most_attack=monster.attack[1])
        assign(book, **monster.model_dump(exclude={"hp", "attack"}), style_count=len(ground.knights))
        for manner, name in zip(book.styles, ground.knights, strict=False):
            style = ground.styles[name]
            assign(
                manner, **style.model_dump() | {"pauses": _ms(style.pauses)}, label=1 + list(ground.styles).index(name)
            )
        for act, skill in enumerate(SKILLS):
            as_numpy(book.costs)[act, 1 : 1 + skill.highest] = skill.costs

    def _seat(self, blank: HuntState) -> None:
        """Two teams take the pairs in turn, and each fills its share with its members in turn."""
        teams = [team for team in self.lineup.teams if team.members]
        share = max(self.ground.pairs // len(teams), *(len(team.members) for team in teams))
        assign(blank, pair_count=share * len(teams), monster_count=self.ground.monsters)
        for index in range(blank.pair_count):
            (turn, side), pair = divmod(index, len(teams)), blank.pairs[index]
            members = teams[side].members
            assign(pair, side=side, brain=self.lineup.number_of(side, members[turn % len(members)].brain))
            pair.pupil = turn if side == 0 else NONE
            self.lineup.fill_post(pair.post, side)


def _wiring(lineup: Lineup) -> Wiring:
    layouts = lineup.compiled.layouts
    probes, deeds = new_grid(int, len(layouts), lineup.most_senses), new_grid(Deed, len(layouts), lineup.most_actions)
    sees_monsters = new_array(int, len(layouts))
    as_numpy(probes)[:] = as_numpy(deeds)["act"] = NONE
    for brain, layout in enumerate(layouts):
        sees_monsters[brain] = any(name.key == "enemy" for name in classes_named(layout.model))
        for _, column in layout.needs:
            probes[brain, column] = PROBES.get(layout.senses[column].name.key, NONE)
        for index, action in enumerate(() if lineup.coordinates(layout) else layout.actions):
            offer = OFFERS[action.key]
            assign(deeds[brain, index], act=offer.act, level=offer.level, on_self=offer.on_self)
    return Wiring(probes, deeds, sees_monsters)


def unplayed_parts(team: Team) -> list[Problem]:
    """Of its OpenKore scripts."""
    warnings = []
    for brain in (brain for brain in team.brains if isinstance(brain, ScriptModel)):
        script, remarks = brain.script, []
        if script.ignored:
            named = ", ".join(script.ignored[:_MOST_NAMED]) + ", ..." * (len(script.ignored) > _MOST_NAMED)
            remarks.append(
                f"the hunt ignores {len(script.ignored)} of its keys ({named}); `cunning openkore translate` lists them"
            )
        if not script.settings["follow"]:
            remarks.append("`follow` is off, so this priest stays behind while its knight hunts")
        warnings += [*(Problem(remark, Place(str(brain.path)), "warning") for remark in remarks), *script.left_out]
    return warnings


def _ms(seconds: float) -> int:
    return round(1000 * seconds / TICK) * TICK
