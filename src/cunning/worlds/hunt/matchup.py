"""One or two teams of priests on a hunting ground, and one period there: played whole, or a tick at a time."""

import math
from collections.abc import Mapping
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar

from cunning.agent.learning.contract import Trial
from cunning.agent.learning.reward_models import Scale
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place, Problem
from cunning.base.kernel.jit import entry_point
from cunning.base.kernel.records import as_numpy, assign, new_array, new_grid
from cunning.language.formats.openkore.skills import SKILLS
from cunning.language.formats.openkore.translation import ScriptModel
from cunning.language.usage import classes_named
from cunning.mind.tables import NONE
from cunning.worlds.compiled.checks import action_key, spec_of
from cunning.worlds.compiled.decision_log import NO_OBSERVER, Observer
from cunning.worlds.compiled.matchup import CompiledMatchup, Lineup
from cunning.worlds.compiled.turn import KEEP_GOING
from cunning.worlds.compiled.workspace import Workspace
from cunning.worlds.contract import Command, MemberSpec, Result, Seeding
from cunning.worlds.hunt.frames import HuntFrameWriter
from cunning.worlds.hunt.ground import HuntingGround
from cunning.worlds.hunt.loop import advance
from cunning.worlds.hunt.manifest import ACTIONS, CLASSES, REWARD_MEASURES, SENSE_CODES, paper_measures, vocabulary_of
from cunning.worlds.hunt.scenes import BLOCKING_NAMES, ids_of, scene_of
from cunning.worlds.hunt.state import MAX_SEEN, ROWS, TICK, ActionWiring, HuntState, HuntTables, Pair, Wiring

_ACTION_NAMES = {action.code: action.text for action in ACTIONS.values() if "(" not in action.text}
_MAX_NAMED = 4  # ignored keys that a warning lists


class HuntMatchup(CompiledMatchup):
    reward_measures: ClassVar = dict.fromkeys(REWARD_MEASURES, Scale.PEAK)
    frame_writer = HuntFrameWriter
    fights_per_task = 1

    def __init__(self, ground: HuntingGround, first: Team, second: Team) -> None:
        self.ground, self.vocabulary = ground, vocabulary_of(ground)
        super().__init__(first, second, self.vocabulary)
        self.tables_array, self.blank = new_array(HuntTables, 1), new_array(HuntState, 1)
        self._fill_tables(self.tables_array[0])
        self._add_members(self.blank[0])
        self.wiring = _wiring(self.lineup)

    def fight(self, observer: Observer = NO_OBSERVER) -> "HuntFight":
        return HuntFight(self, observer)

    def rematch(self, first: Team, second: Team) -> "HuntMatchup":
        return HuntMatchup(self.ground, first, second)

    def warm_up(self, threads: int, needs_rewards: bool = False, probing: bool = True) -> list[Problem]:
        self.fight().reset(Seeding(0, False))
        return [warning for team in self.lineup.teams for warning in unplayed_parts(team)]

    def _fill_tables(self, tables: HuntTables) -> None:
        ground, monster = self.ground, self.ground.monster
        assign(tables, period=_ms(60 * ground.minutes), style_ms=_ms(60 * ground.style_minutes), told=ground.told)
        assign(tables, side=ground.side, road=ground.road, gemstones=ground.gemstones)
        assign(tables, respawn=_ms(ground.respawn_seconds))
        assign(tables, monster_hp=monster.hp, min_attack=monster.attack[0], max_attack=monster.attack[1])
        assign(tables, **monster.model_dump(exclude={"hp", "attack"}), style_count=len(ground.knights))
        for record, name in zip(tables.styles, ground.knights, strict=False):
            style = ground.styles[name]
            assign(record, **style.model_dump())
            assign(record, pauses=_ms(style.pauses), label=1 + list(ground.styles).index(name))
        for code, skill in enumerate(SKILLS):
            as_numpy(tables.costs)[code, 1 : 1 + skill.highest] = skill.costs

    def _add_members(self, blank: HuntState) -> None:
        """Two teams take the pairs in turn, and each fills its share with its members in turn."""
        teams = [team for team in self.lineup.teams if team.members]
        share = max(self.ground.pairs // len(teams), *(len(team.members) for team in teams))
        assign(blank, pair_count=share * len(teams), monster_count=self.ground.monsters)
        for index in range(blank.pair_count):
            (turn, side), pair = divmod(index, len(teams)), blank.pairs[index]
            members = teams[side].members
            assign(pair, side=side, brain=self.lineup.brain_index(side, members[turn % len(members)].brain))
            pair.tracker = turn if side == 0 else NONE
            self.lineup.fill_coordinator(pair.coordinator, side)


def _wiring(lineup: Lineup) -> Wiring:
    layouts = lineup.compiled.layouts
    sense_codes = new_grid(int, len(layouts), lineup.max_senses)
    actions = new_grid(ActionWiring, len(layouts), lineup.max_actions)
    sees_monsters = new_array(int, len(layouts))
    as_numpy(sense_codes)[:] = as_numpy(actions)["code"] = NONE
    for brain, layout in enumerate(layouts):
        sees_monsters[brain] = any(name.key == "enemy" for name in classes_named(layout.model))
        for _, column in layout.needs:
            sense_codes[brain, column] = SENSE_CODES.get(layout.senses[column].name.key, NONE)
        if not lineup.coordinates(layout):
            for index, action in enumerate(layout.actions):
                as_numpy(actions)[brain, index] = ACTIONS[action.key][1:]
    return Wiring(sense_codes, actions, sees_monsters)


def unplayed_parts(team: Team) -> list[Problem]:
    """Warnings about the parts of the team's OpenKore scripts that the hunt does not simulate."""
    warnings = []
    for brain in (brain for brain in team.brains if isinstance(brain, ScriptModel)):
        script, remarks = brain.script, []
        if script.ignored:
            named = ", ".join(script.ignored[:_MAX_NAMED]) + (", ..." if len(script.ignored) > _MAX_NAMED else "")
            remarks.append(
                f"the hunt ignores {len(script.ignored)} of its keys ({named}); `cunning openkore translate` lists them"
            )
        if not script.settings["follow"]:
            remarks.append("`follow` is off, so this priest stays behind while its knight hunts")
        warnings += [*(Problem(remark, Place(str(brain.path)), "warning") for remark in remarks), *script.left_out]
    return warnings


def _ms(seconds: float) -> int:
    return round(1000 * seconds / TICK) * TICK


class HuntFight:
    """The state and scratch space of one period at a time. A member is a pair's priest."""

    def __init__(self, matchup: HuntMatchup, observer: Observer) -> None:
        self._matchup = matchup
        self._states: Any = as_numpy(matchup.blank).copy()
        self.state: HuntState = self._states[0]
        self._workspace = Workspace(matchup.lineup, matchup.wiring, observer, len(CLASSES), ROWS, MAX_SEEN)
        self._world_arguments = self._states, matchup.tables_array
        self._advance: Any = entry_point(advance, *self._world_arguments, self._workspace.brain_state, 0, 0)
        self._pairs = as_numpy(self.state.pairs)[: self.state.pair_count]
        self._period = int(matchup.tables_array[0].period)

    def reset(self, seeding: Seeding) -> None:
        """Pairs start at random, so there are no sides to swap."""
        self._states[:] = self._matchup.blank
        self._workspace.reset()
        self._advance(*self._world_arguments, self._workspace.brain_state, seeding.seed, 0)

    def play(self, seeding: Seeding, trial: Trial | None) -> Result:
        self.reset(seeding)
        with self._workspace.trying(trial) as brain_state:
            parameters = brain_state.parameters[0]
            as_numpy(brain_state.trackers)["peaks_at"] = 0.0
            for pair in self._pairs:
                if 0 <= pair.tracker < len(brain_state.trackers):
                    assign(pair.memory, exploration=parameters.exploration, epsilon=parameters.epsilon)
            self._advance(*self._world_arguments, brain_state, KEEP_GOING, self._period // TICK)
        return self._result()

    def step(self, commands: Mapping[int, Command], ticks: int = 1) -> Result | None:
        orders = {member: self._read_command(member, command) for member, command in commands.items()}
        self._pairs["driven"] = False
        for member, order in orders.items():
            assign(self.state.pairs[member], driven=True, **order)
        self._advance(*self._world_arguments, self._workspace.brain_state, KEEP_GOING, ticks)
        return self._result() if self.state.now >= self._period else None

    @cached_property
    def specs(self) -> list[MemberSpec]:
        specs = []
        for member, side in enumerate(self._pairs["side"].tolist()):
            ids = ids_of(member)
            targets = {"self": member} | {name: name for name in (*ids["friend"], *ids["enemy"])}
            specs.append(MemberSpec("priest", side, self._matchup.vocabulary, ids, BLOCKING_NAMES, targets=targets))
        return specs

    def in_play(self, member: int) -> bool:
        """A priest that dies comes back."""
        return True

    def observe(self, member: int) -> dict[str, Any]:
        layout = self._matchup.lineup.coordinator_of(spec_of(self.specs, member).side)
        return scene_of(self.state, self._matchup.tables_array[0], member, self._matchup.vocabulary, layout)

    def _read_command(self, member: int, command: Command) -> dict[str, Any]:
        rows = [identity for ids in spec_of(self.specs, member).ids.values() for identity in ids]
        target = member if command.target is None else command.target
        key = action_key(self.specs, member, command.action)
        if target not in rows:
            raise CunningError(f"the target of {command.action} must be an id in the priest's scene, not {target!r}")
        x, y = command.heading or (0.0, 0.0)
        dx, dy = (round(1.3 * part / (math.hypot(x, y) or 1.0)) for part in (x, y))  # one of eight directions
        action = (NONE, 0, False) if key is None else ACTIONS[key][1:]
        return {"command": action, "command_row": rows.index(target), "command_x": dx, "command_y": dy}

    def _result(self) -> Result:
        hours = self._period / 3_600_000
        own, rivals = ([_measures(pair, hours) for pair in self._pairs if pair.side == side] for side in range(2))
        measures = {name: fmean(pair[name] for pair in own) for name in own[0]}
        lead = measures["score"] - fmean(pair["score"] for pair in rivals) if rivals else None
        counts = as_numpy(self.state.action_uses).tolist()
        uses = {_ACTION_NAMES[code]: count for code, count in enumerate(counts) if count}
        outcome = None if lead is None else (lead > 0) - (lead < 0)
        return Result(
            outcome,
            self._period / 1000,
            measures,
            self._workspace.rule_uses(),
            uses,
            own,
            candidates=self._workspace.candidates(),
        )


def _measures(pair: Pair, hours: float) -> dict[str, float]:
    return paper_measures(int(pair.priest.exp) / hours, float(pair.priest.deaths)) | {
        "knight_deaths": float(pair.knight.deaths),
        "healing_done": float(pair.healing_done),
        "damage_taken": float(pair.priest.damage_suffered + pair.knight.damage_suffered),
        "sp_spent": float(pair.sp_spent),
    }
