"""The middle of the page: the field, the timeline under it, and a player's action bar."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from nicegui import ui

from cunning.base.errors import CunningError
from cunning.inspector.keyboard_player import KeyboardPlayer
from cunning.inspector.picture import arrows_of, picture_of, scenery_of
from cunning.inspector.playback import SPEEDS, Playback
from cunning.inspector.session import Session
from cunning.inspector.sources.built_in import BuiltInFights
from cunning.inspector.widgets.field import FieldCanvas
from cunning.inspector.widgets.keys import LOST_FOCUS, Keys
from cunning.inspector.widgets.markup import Node, button, format_time, h, remark, select
from cunning.inspector.widgets.panel import Panel

_STEPS = {"ArrowLeft": -1, "ArrowRight": 1, "Shift+ArrowLeft": -10, "Shift+ArrowRight": 10}
_MAX_MARKS = 60
_HELP = "WASD moves · Tab or a click picks a target · a click on the ground walks there · Space pauses · Esc hands back"


class FieldPanel:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._redraw = session, redraw
        with ui.element().classes("field-panel"):
            self._field = FieldCanvas(self._pick).classes("field")
            self._panel, self._keys = Panel(self, redraw, "controls"), Keys(self._key)
        self._layers = {"Field": True, "Paths": True}
        self._scenery: object = None
        self._drawn: tuple[object, int] = (None, 0)
        self._arrows: list[list[float]] = []
        self._marks: tuple[object, Node] = (None, None)

    def refresh(self) -> None:
        session = self._session
        self._keys.capture(session.source.player is not None)
        if not (playback := session.playback):
            self._panel.show()
            return
        self._arrows, scenery = [], session.recording.header.scenery
        if scenery and self._layers["Field"] and not session.is_played(session.character):
            with suppress(CunningError):  # the views report it
                self._arrows = arrows_of(scenery, session.decision)
        self._panel.show(self._transport(playback), session.source.player and _action_bar(session.source.player))

    def draw(self) -> None:
        """Draw the canvas, if it has changed."""
        session = self._session
        if not (playback := session.playback):
            return
        recording, frame, target = (
            session.recording,
            session.frame,
            session.source.player and session.source.player.target,
        )
        if (scenery := (recording, recording.header.scenery, len(recording.header.characters))) != self._scenery:
            self._scenery = scenery
            self._field.set_scenery(scenery_of(recording))
        state = (playback.revision, session.character, target, self._layers["Paths"], self._arrows)
        if (state, frame) == self._drawn or not recording.header.scenery:
            return
        picture = picture_of(recording, frame, session.character)
        picture |= {"frame": frame, "character": session.character, "player_target": target, "arrows": self._arrows}
        if not self._layers["Paths"]:
            picture["paths"] = []
        step = (recording.time_of(frame) - recording.time_of(max(frame - 1, 0))) / playback.speed
        is_moving_on = playback.is_playing and frame >= self._drawn[1]
        self._field.show(picture, min(step * 1.2, 0.5) if is_moving_on else 0.0)
        self._drawn = state, frame

    def on_play(self) -> None:
        self._session.source.play_or_pause()

    def on_step(self, frames: int) -> None:
        self._session.source.step(frames)

    def on_seek(self, frame: str) -> None:
        self._session.source.seek(int(frame))

    def on_speed(self, speed: str) -> None:
        assert self._session.playback
        self._session.playback.speed = float(speed)

    def on_layer(self, name: str) -> None:
        self._layers[name] = not self._layers[name]

    def on_queue(self, action: str) -> None:
        if self._session.source.player:
            self._session.source.player.queue(action)

    def _pick(self, character: int | None, x: float, y: float) -> None:
        player = self._session.source.player
        if player and character is None:
            player.walk_to(x, y)
        elif player:
            player.target = character
        elif character is not None:
            self._session.select(character)
        self._redraw()

    def _key(self, key: str, is_down: bool) -> None:
        session, player = self._session, self._session.source.player
        if not session.playback:
            return
        if key == "Space" and is_down:
            session.source.play_or_pause()
        elif key == "Escape":
            session.source.player = None
        elif player and key == LOST_FOCUS:
            player.release_keys()
        elif player:
            player.press(key, is_down)
        elif is_down and key in _STEPS:
            session.source.step(_STEPS[key])
        elif is_down and key in ("Home", "End"):
            session.source.seek(session.recording.last_frame if key == "End" else 0)
        self._redraw()

    def _transport(self, playback: Playback) -> Node:
        session, recording, is_live = self._session, playback.recording, self._session.source.player is not None
        now, end = (format_time(recording.time_of(frame)) for frame in (playback.frame, recording.last_frame))
        bounds: dict[str, Any] = {"min": 0, "max": recording.last_frame, "value": playback.frame, "disabled": is_live}
        slider = h("input", type="range", input=("seek",), aria_label="Timeline", aria_valuetext=now, **bounds)
        has_layer = {"Field": recording.header.world == "arena", "Paths": len(recording.paths) > 0}
        layers = [name for name in self._layers if has_layer[name]]
        speeds = {speed: f"{speed:g}×" for speed in SPEEDS}
        return [
            not recording.header.scenery and remark("These agents have no x and y, so there is no field to draw."),
            h(".timeline", h(".marks", not is_live and self._timeline_marks(playback)), slider),
            h(
                ".transport",
                button("Pause" if playback.is_playing else "Play", "play", css="main.play", title="Space"),
                button("‹", "step", -1, aria_label="Step back", title="Step back (←)", disabled=is_live),
                button("›", "step", 1, aria_label="Step on", title="Step on (→)"),
                select("Speed", speeds, playback.speed, "speed"),
                h("span.time", h("b", now), session.source.is_complete and f" / {end}"),
                (button(name, "layer", name, css="quiet", aria_pressed=self._layers[name]) for name in layers),
            ),
        ]

    def _timeline_marks(self, playback: Playback) -> Node:
        """Where characters fall, and where brains were changed."""
        session, recording = self._session, self._session.recording
        if session.source.is_complete and self._marks[0] != playback.revision:
            edits = session.source.edits if isinstance(session.source, BuiltInFights) else []
            marks = [(frame, "✎", "edit", "A brain changed") for frame in edits]
            for character, own in enumerate(recording.header.characters):
                poses = recording.poses.rows[["frame", "health"]][recording.poses.rows["character"] == character]
                falls = poses["frame"][1:][np.diff((poses["health"] > 0).astype(int)) < 0].tolist()
                marks += [(frame, "†", f"side-{own.side}", f"{own.name} falls") for frame in falls]
            length = max(recording.last_frame, 1)
            nodes = [
                button(sign, "seek", frame, css=css, title=title, style=f"left:{frame / length:.2%}")
                for frame, sign, css, title in marks[:_MAX_MARKS]
            ]
            self._marks = playback.revision, nodes
        return self._marks[0] == playback.revision and self._marks[1]


def _action_bar(player: KeyboardPlayer) -> Node:
    slots = (
        h(
            "button.slot",
            h("i", style=f"width:{slot.share:.0%}"),
            h("kbd", slot.key),
            h("span", slot.action),
            slot.cooldown and h("b", f"{math.ceil(slot.cooldown)} s"),
            classes={"blocked": slot.reason, "queued": slot.is_queued},
            press=("queue", slot.action),
            title=slot.reason or None,
            aria_label=slot.action,
        )
        for slot in player.action_bar()
    )
    tally = f"You have won {player.tally[1]}, lost {player.tally[-1]} and drawn {player.tally[0]}."
    return [h(".spread", h("b.tally", tally), h("span.hint", player.hint)), h(".slots", slots), remark(_HELP)]
