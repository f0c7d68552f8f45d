"""Writes the shooter's state into a recording."""

from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from cunning.agent.recording.header import Patch, Scenery
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.mind.tables import NONE
from cunning.worlds.compiled.frame_writer import FrameWriter, quantise
from cunning.worlds.shooter.arsenal import FULL_HEALTH, MAX_AMOUNT, PickupEffect, Weapon
from cunning.worlds.shooter.level import CELL, CRATE, STAIR, WALL
from cunning.worlds.shooter.state import DECISION

_MAX_LINKS = 64
_WEAPONS = [weapon.name.title() for weapon in Weapon]


class ShooterFrameWriter(FrameWriter):
    WORLD, SECONDS, SCORE, REASONS = "shooter", DECISION / 1000, "deaths dealt", ("", "no ammunition")

    def scenery(self) -> Scenery:
        level, patches = self.matchup.level, []
        for y, row in enumerate(level.rows):
            looks = [(s if s in (WALL, CRATE) else "", level.heights.get((x, y), 0)) for x, s in enumerate(row)]
            for (symbol, height), run in groupby(range(len(row)), looks.__getitem__):
                cells = list(run)
                role: Any = "wall" if symbol == WALL else "crate" if symbol == CRATE else "floor"
                centre = {"x": CELL * (cells[0] + len(cells) / 2), "y": CELL * (y + 0.5), "shade": height / STAIR / 9}
                size = {"width": CELL * len(cells), "height": CELL}
                patches.append(Patch.model_validate({"role": role} | size | centre))
        bounds = (0, 0, CELL * len(level.rows[0]), CELL * len(level.rows))
        return Scenery(bounds=bounds, character_size=26, patches=patches)

    def brain_records(self, state: Any) -> list[Rows]:
        return [state["pilots"][: state["count"]], state["coordinators"]]

    def write_frame(self, recording: Recording, frame: int, before: Any) -> None:
        state = self.fight.state
        (pilots, coordinators), now = self.brain_records(state), int(state["now"])
        bodies, earlier = state["bodies"][: len(pilots)], before["bodies"][: len(pilots)]
        weapons = np.array([recording.word(name) for name in _WEAPONS])[bodies["weapon"]]
        has_fired = (bodies["ammo"] < earlier["ammo"]).any(axis=1) & bodies["alive"] & earlier["alive"]
        recording.poses.add(
            frame,
            len(pilots),
            character=np.arange(len(pilots)),
            x=bodies["x"].round(),
            y=bodies["y"].round(),
            facing=quantise(pilots["controls"]["yaw"]),
            health=np.ceil(bodies["health"]) * bodies["alive"],
            max_health=FULL_HEALTH,
            power=np.ceil(bodies["armour"]),
            max_power=MAX_AMOUNT,
            power_name=recording.word("Armour"),
            target=np.where(pilots["visible"] | has_fired, pilots["target"]["who"], NONE),
            stance=weapons,
            objective=np.take(self.objectives(recording, coordinators, np.arange(2)), bodies["side"]),
        )
        fired = np.flatnonzero(has_fired)
        shots = {"name": weapons[fired], "target": pilots["target"]["who"][fired]}
        recording.other_actions.add(frame, len(fired), character=fired, **shots)
        deaths = np.bincount(bodies["side"], bodies["deaths"], 2)
        recording.frames.add(frame, time=now / 1000, first_score=deaths[1], second_score=deaths[0])
        items, missiles = self.matchup.nav_graph.items, state["missiles"][: state["missile_count"]]
        kinds, names = ([recording.word(word) for word in words] for words in self._item_words)
        there = state["stocked_at"][: len(items)] <= now
        recording.props.add(frame, len(items), kind=kinds, name=names, x=items["x"], y=items["y"], level=there)
        fields = {"x": missiles["x"].round(), "y": missiles["y"].round(), "owner": missiles["owner"]}
        recording.props.add(frame, len(missiles), kind=recording.word("missile"), level=1, **fields)
        for character in np.flatnonzero(bodies["alive"] & (pilots["goal"] != NONE)).tolist():
            x, y = np.array(self._path(pilots[character], int(bodies["node"][character]))).T.round()
            recording.paths.add(frame, len(x), character=character, x=x, y=y)

    def _path(self, pilot: Any, node: int) -> list[tuple[float, float]]:
        nav_graph, path = self.matchup.nav_graph, list[tuple[float, float]]()
        while len(path) < _MAX_LINKS and (link := nav_graph.next_link[pilot["goal"], node]) != NONE:
            path.append(end := (nav_graph.links["end_x"][link], nav_graph.links["end_y"][link]))
            node = self.matchup.floor.nodes[int(end[0] / CELL), int(end[1] / CELL)]
        return [*path, (pilot["goal_x"], pilot["goal_y"])]

    @cached_property
    def _item_words(self) -> tuple[list[str], list[str]]:
        items = self.matchup.nav_graph.items
        kinds = [PickupEffect(effect).name.lower() for effect in items["effect"]]
        return kinds, [_WEAPONS[weapon] if weapon else "" for weapon in items["weapon"]]
