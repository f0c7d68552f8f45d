"""Writes the arena's state into a recording."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cunning.agent.recording.header import Patch, Scenery
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.mind.motion.paths import next_corner
from cunning.mind.tables import NONE
from cunning.worlds.arena.limits import MAX_TRAPS, MAX_UNITS, TICK
from cunning.worlds.arena.usability import REASONS
from cunning.worlds.compiled.frame_writer import FrameWriter, quantise

_MAX_CORNERS = 12


class ArenaFrameWriter(FrameWriter):
    WORLD, SECONDS, SCORE, STEERS = "arena", TICK, "standing", True
    REASONS = REASONS

    def scenery(self) -> Scenery:
        ground = self.matchup.ground
        radius = float(ground.radius)
        walls = [("wall", *pillar) for pillar in ground.pillars[: ground.pillar_count]]
        circles: list[Any] = [("floor", 0, 0, radius), *walls]
        patches = [Patch(role=role, x=x, y=y, width=2 * r, height=2 * r, is_round=True) for role, x, y, r in circles]
        return Scenery(bounds=(-radius, -radius, radius, radius), character_size=1.1, patches=patches)

    def other_entities(self) -> list[str]:
        return [*(f"trap {number + 1}" for number in range(MAX_TRAPS)), "the centre"]

    def entities_seen_by(self, member: int) -> Sequence[int]:
        return [*range(MAX_UNITS), *range(count := len(self.fight.specs), count + MAX_TRAPS + 1)]

    def brain_records(self, state: Any) -> list[Rows]:
        return [state["units"][: state["unit_count"]], state["coordinators"]]

    def write_frame(self, recording: Recording, frame: int, before: Any) -> None:
        state, tables, data = self.fight.state, self.matchup.tables, self.matchup.manifest.data
        (units, coordinators), now = self.brain_records(state), int(state["now"])
        everyone, kinds, alive = np.arange(len(units)), units["kind"], units["alive"]
        forms = tables["classes"]["forms"][kinds, units["form"]]
        power, casting = forms["power"], np.where(alive, units["casting"], NONE)
        spells = tables["abilities"][casting]
        pulse_ticks = spells["channel"] / np.maximum(spells["pulses"] - 1, 1)
        cast_ticks = np.where(spells["channel"] > 0, pulse_ticks, spells["cast"])
        left = (units["cast_due"] - now) * units["condition"]["haste"] / np.maximum(cast_ticks, 1)

        def words(names: Sequence[str], numbers: Rows) -> list[int]:
            return [0 if number == NONE else recording.word(names[number]) for number in numbers.tolist()]

        shifts = self._has_forms[kinds]
        recording.poses.add(
            frame,
            len(units),
            character=everyone,
            x=quantise(units["x"]),
            y=quantise(units["y"]),
            facing=quantise(np.arctan2(units["facing_y"], units["facing_x"])),
            health=np.where(alive, np.ceil(units["health"]), 0),
            max_health=np.ceil(units["max_health"]),
            power=np.floor(units["resources"][everyone, power]),
            max_power=np.where(power == NONE, 0, tables["classes"]["pools"]["most"][kinds, power]),
            power_name=words(self._resources, power),
            cast=words(self._abilities, casting),
            cast_target=np.where(casting == NONE, NONE, units["cast_target"]),
            progress=np.where(casting == NONE, 0, quantise(np.clip(1 - left, 0, 1))),
            began=words(self._abilities, units["began"]),
            target=np.where(units["began"] == NONE, units["attack_target"], units["intent"]["target"]),
            stance=words(self._forms, np.where(shifts, forms["label"], NONE)),
            objective=np.take(self.objectives(recording, coordinators, np.arange(2)), units["side"]),
        )
        standing = np.bincount(units["side"], alive, 2)
        recording.frames.add(frame, time=round(now * TICK, 1), first_score=standing[0], second_score=standing[1])
        held = units["auras"]
        in_use = (held["kind"] != NONE) & (self._slots < units["slots_used"][:, None])
        owners, slots = np.nonzero(in_use & alive[:, None])
        held = held[owners, slots]
        recording.effects.add(
            frame,
            len(held),
            character=owners,
            name=words([aura.name for aura in data.auras.values()] if len(held) else [], held["kind"]),
            harmful=units["side"][held["caster"]] != units["side"][owners],
            stacks=held["stacks"],
            ends=np.where(held["ends"] > tables["time_limit"] * 10, 0, held["ends"] * TICK),
        )
        dealt = units["damage_done"] - before["units"]["damage_done"][: len(units)]
        dealers, victims = np.nonzero(dealt)
        amounts = dealt[dealers, victims].round()
        recording.hits.add(frame, len(dealers), character=dealers, target=victims, amount=amounts)
        self._write_props(recording, frame, state["traps"], now, len(units))
        self._write_paths(recording, frame, units)

    def _write_props(self, recording: Recording, frame: int, traps: Rows, now: int, first_trap: int) -> None:
        recording.props.add(frame, entity=first_trap + MAX_TRAPS)
        for slot in np.flatnonzero(traps["ends"] > now).tolist():
            trap = traps[slot]
            name = list(self.matchup.manifest.data.auras.values())[trap["aura"]].name
            looks = {"kind": recording.word("trap"), "name": recording.word(name), "size": trap["radius"]}
            recording.props.add(frame, x=trap["x"], y=trap["y"], entity=first_trap + slot, owner=trap["owner"], **looks)

    def _write_paths(self, recording: Recording, frame: int, units: Rows) -> None:
        """The shortest path to its target, for each unit that is not there yet."""
        positions, intents = np.column_stack([units["x"], units["y"]]).tolist(), units["intent"]
        for character in np.flatnonzero(units["alive"] & (intents["ability"] != NONE) & ~intents["steered"]).tolist():
            path, goal = [tuple(positions[character])], tuple(positions[intents["target"][character]])
            while path[-1] != goal and len(path) < _MAX_CORNERS:
                path.append(next_corner(self.fight.ground, *path[-1], *goal) if self._has_pillars else goal)
            reach = self.matchup.tables["abilities"]["range"][intents["ability"][character]]
            if len(path) > 2 or np.hypot(goal[0] - path[0][0], goal[1] - path[0][1]) > reach > 0:
                x, y = quantise(np.array(path[1:]).T)
                recording.paths.add(frame, len(x), character=character, x=x, y=y)

    @cached_property
    def _abilities(self) -> list[str]:
        return [variant.ability.name for variant in self.matchup.manifest.data.variants]

    @cached_property
    def _resources(self) -> list[str]:
        return list(self.matchup.manifest.data.resources.values())

    @cached_property
    def _forms(self) -> list[str]:
        return list(self.matchup.manifest.data.forms.values())

    @cached_property
    def _has_forms(self) -> Rows:
        return np.array([len(kind.value.forms) > 1 for kind in self.matchup.manifest.data.classes.values()])

    @cached_property
    def _has_pillars(self) -> bool:
        return bool(self.matchup.ground.pillar_count)

    @cached_property
    def _slots(self) -> Rows:
        return np.arange(self.fight.state["units"]["auras"].shape[1])
