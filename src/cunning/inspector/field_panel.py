"""The middle of the page: the field, the timeline under it, and a player's action bar."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from nicegui import ui

from cunning.base.errors import CunningError
from cunning.inspector.keyboard_player import KeyboardPlayer
from cunning.inspector.picture import arrows_of, picture_of, scenery_of
from cunning.inspector.playback import SPEEDS, Playback
from cunning.inspector.session import Session
from cunning.inspector.widgets.field import FieldCanvas
from cunning.inspector.widgets.keys import LOST_FOCUS, Keys
from cunning.inspector.widgets.markup import Node, button, clock, h, remark, select
from cunning.inspector.widgets.panel import Panel

_STEPS = {"ArrowLeft": -1, "ArrowRight": 1, "Shift+ArrowLeft": -10, "Shift+ArrowRight": 10}
_MAX_MARKS = 60
_HELP = "WASD moves · Tab or a click picks a target · a click on the ground walks there · Space pauses · Esc hands back"


class FieldPanel:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._redraw = session, redraw
        with ui.element().classes("stage"):
            self._field = FieldCanvas(self._pick).classes("field")
            self._panel, self._keys = Panel(self, redraw, "controls"), Keys(self._key)
        self._layers = {"Field": True, "Paths": True}
        self._staged: object = None
        self._drawn: tuple[object, int] = (None, 0)
        self._arrows: list[list[float]] = []
        self._marks: tuple[object, Node] = (None, None)

    def refresh(self) -> None:
        session = self._session
        self._keys.capture(session.person is not None)
        if not (playback := session.playback):
            self._panel.show()
            return
        self._arrows, is_played = [], session.person and session.person.character == session.character
        if (scenery := session.recording.header.scenery) and self._layers["Field"] and not is_played:
            with suppress(CunningError):  # the views tell of it
                self._arrows = arrows_of(scenery, session.moment)
        self._panel.show(self._transport(playback), session.person and _action_bar(session.person))

    def draw(self) -> None:
        """The canvas, if it has changed."""
        session = self._session
        if not (playback := session.playback):
            return
        recording, frame, aim = session.recording, session.frame, session.person and session.person.target
        if self._staged is not recording.header:
            self._staged = recording.header
            self._field.set_scenery(scenery_of(recording))
        state = (session.revision, session.character, aim, self._layers["Paths"], self._arrows)
        if (state, frame) == self._drawn or not recording.header.scenery:
            return
        picture = picture_of(recording, frame, session.character)
        picture |= {"frame": frame, "character": session.character, "aim": aim, "arrows": self._arrows}
        step = (recording.time_of(frame) - recording.time_of(max(frame - 1, 0))) / playback.speed
        glides = playback.is_playing and frame >= self._drawn[1]
        self._field.show(picture | ({} if self._layers["Paths"] else {"paths": []}), min(step * 1.2, 0.5) * glides)
        self._drawn = state, frame

    def on_play(self) -> None:
        self._session.play_or_pause()

    def on_step(self, frames: int) -> None:
        self._session.step(frames)

    def on_seek(self, frame: str) -> None:
        self._session.seek(int(frame))

    def on_speed(self, speed: str) -> None:
        assert self._session.playback
        self._session.playback.speed = float(speed)

    def on_layer(self, name: str) -> None:
        self._layers[name] = not self._layers[name]

    def on_ask(self, action: str) -> None:
        if self._session.person:
            self._session.person.ask(action)

    def _pick(self, character: int | None, x: float, y: float) -> None:
        person = self._session.person
        if person and character is None:
            person.walk_to(x, y)
        elif person:
            person.target = character
        elif character is not None:
            self._session.look_at(character)
        self._redraw()

    def _key(self, key: str, is_down: bool) -> None:
        session, person = self._session, self._session.person
        if not session.playback:
            return
        if key == "Space" and is_down:
            session.play_or_pause()
        elif key == "Escape":
            session.hand_back()
        elif person and key == LOST_FOCUS:
            person.let_go()
        elif person:
            person.press(key, is_down)
        elif is_down and key in _STEPS:
            session.step(_STEPS[key])
        elif is_down and key in ("Home", "End"):
            session.seek(session.recording.last_frame * (key == "End"))
        self._redraw()

    def _transport(self, playback: Playback) -> Node:
        session, recording, is_live = self._session, playback.recording, self._session.person is not None
        now, end = (clock(recording.time_of(frame)) for frame in (playback.frame, recording.last_frame))
        bounds = {"min": 0, "max": recording.last_frame, "value": playback.frame, "disabled": is_live}
        slider = h("input", type="range", input=("seek",), aria_label="Timeline", aria_valuetext=now, **bounds)
        layers = [
            name for name, has in (("Field", recording.header.world == "arena"), ("Paths", len(recording.paths))) if has
        ]
        speeds = {speed: f"{speed:g}×" for speed in SPEEDS}
        return [
            not recording.header.scenery and remark("These agents have no x and y, so there is no field to draw."),
            h(".timeline", h(".marks", not is_live and self._marked()), slider),
            h(
                ".transport",
                button("Pause" if playback.is_playing else "Play", "play", look="main.play", title="Space"),
                button("‹", "step", -1, aria_label="Step back", title="Step back (←)", disabled=is_live),
                button("›", "step", 1, aria_label="Step on", title="Step on (→)"),
                select("Speed", speeds, playback.speed, "speed"),
                h("span.time", h("b", now), session.is_whole and f" / {end}"),
                (button(name, "layer", name, look="quiet", aria_pressed=self._layers[name]) for name in layers),
            ),
        ]

    def _marked(self) -> Node:
        """Where characters fall, and where brains were changed."""
        session, recording = self._session, self._session.recording
        if session.is_whole and self._marks[0] != session.revision:
            marks = [(frame, "edit", "A brain changed") for frame in session.edits]
            for character, own in enumerate(recording.header.characters):
                poses = recording.poses.rows[["frame", "health"]][recording.poses.rows["character"] == character]
                falls = poses["frame"][1:][np.diff((poses["health"] > 0).astype(int)) < 0].tolist()
                marks += [(frame, f"side-{own.side}", f"{own.name} falls") for frame in falls]
            nodes = [
                button(
                    "✎" if look == "edit" else "†",
                    "seek",
                    frame,
                    look=look,
                    title=told,
                    style=f"left:{frame / max(recording.last_frame, 1):.2%}",
                )
                for frame, look, told in marks[:_MAX_MARKS]
            ]
            self._marks = session.revision, nodes
        return self._marks[0] == session.revision and self._marks[1]


def _action_bar(person: KeyboardPlayer) -> Node:
    slots = (
        h(
            "button.slot" + ".barred" * bool(slot.reason) + ".asked" * slot.is_asked,
            h("i", style=f"width:{slot.share:.0%}"),
            h("kbd", slot.key),
            h("span", slot.action),
            slot.waits and h("b", f"{math.ceil(slot.waits)} s"),
            press=("ask", slot.action),
            title=slot.reason or None,
            aria_label=slot.action,
        )
        for slot in person.bar()
    )
    tally = f"You have won {person.tally[1]}, lost {person.tally[-1]} and drawn {person.tally[0]}."
    return [h(".spread", h("b.tally", tally), h("span.hint", person.remark)), h(".slots", slots), remark(_HELP)]
