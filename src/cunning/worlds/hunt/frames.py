"""Writes the hunt's state into a recording."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cunning.agent.recording.header import Character, Patch, Scenery
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.language.behaviors import Action
from cunning.language.formats.openkore.skills import SKILLS
from cunning.mind.tables import NONE
from cunning.worlds.compiled.frame_writer import FrameWriter, quantise
from cunning.worlds.contract import Command, Result
from cunning.worlds.hunt.manifest import ACTIONS, SKILL_COUNT, ActionCode
from cunning.worlds.hunt.players import max_hp, max_sp
from cunning.worlds.hunt.skills import REASONS
from cunning.worlds.hunt.state import MAX_SEEN, TICK

_TICKS = 2  # in a frame. After an instant skill, a priest may decide again in the same one


class HuntFrameWriter(FrameWriter):
    """The knights are characters too, after the priests."""

    WORLD, SECONDS, SCORE, REASONS = "hunt", _TICKS * TICK / 1000, "experience a priest", REASONS

    def scenery(self) -> Scenery:
        side, road = self.matchup.ground.side, self.matchup.ground.road
        field = Patch(role="floor", x=side / 2, y=side / 2, width=side + 1, height=side + 1)
        town = Patch(role="town", x=-road / 2 - 0.5, y=side / 2, width=road, height=side + 1)
        return Scenery(bounds=(-road, 0, side, side), character_size=0.55, patches=[field, town], close_up=28)

    def characters(self) -> list[Character]:
        priests = super().characters()
        knights = [
            Character(name=priest.name.replace("priest", "knight"), side=priest.side, badge="K", has_brain=False)
            for priest in priests
        ]
        return [*priests, *knights]

    def other_entities(self) -> list[str]:
        return [f"monster {number + 1}" for number in range(MAX_SEEN)]

    def entities_seen_by(self, member: int) -> Sequence[int]:
        count = len(self.fight.specs)
        return [member, count + member, *range(2 * count, 2 * count + MAX_SEEN)]

    def brain_records(self, state: Any) -> list[Rows]:
        return [pairs := state["pairs"][: state["pair_count"]], pairs["coordinator"]]

    def advance(self, commands: Mapping[int, Command]) -> Result | None:
        result: Result | None = self.fight.step(commands, _TICKS)
        return result

    def is_self_only(self, action: Action) -> bool:
        own = ACTIONS[action.key]
        if own.code < SKILL_COUNT:
            return own.on_self or SKILLS[own.code].is_party_wide
        return own.code in (ActionCode.SIT, ActionCode.REST)

    def begins_anew(self, action: Action) -> bool:
        return ACTIONS[action.key].code < SKILL_COUNT

    def write_frame(self, recording: Recording, frame: int, before: Any) -> None:
        state = self.fight.state
        (pairs, coordinators), now = self.brain_records(state), int(state["now"])
        count, priests, knights = len(pairs), pairs["priest"], pairs["knight"]
        skills = np.array([*(recording.word(skill.action) for skill in SKILLS), 0])
        sitting, members, casting = recording.word("sitting"), np.arange(count), pairs["casting"]["code"]
        for first, players, (hp, sp) in zip((0, count), (priests, knights), self._max_points, strict=True):
            poses = recording.poses.add(
                frame,
                count,
                character=first + members,
                x=players["x"],
                y=players["y"],
                health=players["hp"],
                max_health=hp,
                stance=sitting * players["sitting"],
            )
            if first == 0:
                poses["power"], poses["max_power"], poses["power_name"] = players["sp"], sp, recording.word("SP")
                poses["cast"] = skills[casting]
                poses["objective"] = self.objectives(recording, coordinators, pairs["side"])
                poses["cast_target"] = np.where(casting == NONE, NONE, members + count * pairs["casts_on_knight"])
            owners, held = np.nonzero(players["levels"])
            ends = players["ends"][owners, held] / 1000
            recording.effects.add(frame, len(held), character=first + owners, name=skills[held], stacks=1, ends=ends)
        self._write_monsters(recording, frame, state["monsters"][: state["monster_count"]], count)
        means = np.bincount(pairs["side"], priests["exp"], 2) / np.maximum(np.bincount(pairs["side"], minlength=2), 1)
        recording.frames.add(frame, time=now / 1000, first_score=round(means[0]), second_score=round(means[1]))

    def _write_monsters(self, recording: Recording, frame: int, monsters: Rows, pairs: int) -> None:
        """Dead ones are written too, at level 0, so that each keeps its row from frame to frame."""
        targets = monsters["target_pair"]
        recording.props.add(
            frame,
            len(monsters),
            kind=recording.word("monster"),
            x=monsters["x"],
            y=monsters["y"],
            level=quantise(np.maximum(monsters["hp"], 0) / self.matchup.ground.monster.hp + (monsters["hp"] > 0) / 64),
            target=np.where(targets == NONE, NONE, targets + pairs * monsters["targets_knight"]),
        )

    @cached_property
    def _max_points(self) -> list[tuple[int, int]]:
        pair = self.fight.state.pairs[0]
        return [(max_hp(player), max_sp(player)) for player in (pair.priest, pair.knight)]
