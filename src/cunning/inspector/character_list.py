"""The list of characters, with how each is doing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, bar, button, h, select
from cunning.inspector.widgets.panel import Panel
from cunning.worlds.compiled.frame_writer import COLOURS

_RATE_OVER = 2.0  # seconds


class CharacterList:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw, "roster")

    def refresh(self) -> None:
        session = self._session
        if not session.playback:
            self._panel.show()
            return
        recording, frame = session.recording, session.frame
        poses, characters = (
            {int(pose["character"]): pose for pose in recording.poses_at(frame)},
            recording.header.characters,
        )
        now, last = recording.time_of(frame), frame - (frame > 0)
        first = min(recording.frame_at(now - _RATE_OVER), last)
        decisions = recording.decisions.within(first, last)
        seconds = now - recording.time_of(first) or np.inf
        rates = np.bincount(decisions["member"][~decisions["as_coordinator"]], minlength=len(characters)) / seconds
        sides = {side: [at for at, character in enumerate(characters) if character.side == side] for side in (0, 1)}
        self._panel.show(
            h("section", self._heading(side, own[0]), (self._card(at, poses.get(at), rates[at]) for at in own))
            for side, own in sides.items()
            if own
        )

    def on_look(self, character: int, as_coordinator: bool = False) -> None:
        self._session.look_at(character, as_coordinator)

    def on_swap(self, character: int, name: str) -> None:
        self._session.swap(character, name)

    def on_take_over(self, character: int) -> None:
        self._session.take_over(character)

    def on_hand_back(self) -> None:
        self._session.hand_back()

    def _heading(self, side: int, first: int) -> Node:
        session, header = self._session, self._session.recording.header
        is_own = header.characters[session.character].side == side
        character, is_on = session.character if is_own else first, is_own and session.as_coordinator
        is_led = session.recording.leader_of(character, session.frame) is not None
        coordinator = button("Coordinator", "look", character, not is_on, look="quiet", aria_pressed=is_on)
        return h(".spread", h(f"h3.side-{side}", header.teams[side] or COLOURS[side]), is_led and coordinator)

    def _card(self, character: int, pose: Any, rate: float) -> Node:
        session, recording = self._session, self._session.recording
        own, is_looked_at = (
            recording.header.characters[character],
            character == session.character and not session.as_coordinator,
        )
        is_person = bool(session.person and session.person.character == character)
        is_down = pose is not None and pose["max_health"] > 0 >= pose["health"]
        pace = "you" if is_person else "down" if is_down else f"{rate:.1f}/s" * own.has_brain
        head = h(
            "button.card-head",
            h(f"span.badge.side-{own.side}", h("span", own.badge)),
            h("b", own.name),
            h("small", pace, title="Decisions a second"),
            click=("look", character),
            aria_pressed=is_looked_at,
        )
        return h(
            f".card.of-{own.side}" + ".looked-at" * is_looked_at + ".down" * int(is_down),
            head,
            pose is not None and self._condition(pose),
            is_looked_at and [self._controls(character, is_person), self._effects(character)],
            click=("look", character),
        )

    def _condition(self, pose: Any) -> Node:
        recording = self._session.recording
        words = recording.header.words
        for look, name in (("health", words[pose["stance"]]), ("power", words[pose["power_name"]])):
            if most := float(pose[f"max_{look}"]):
                told = f"{pose[look]:,.0f} / {most:,.0f}" + f" · {name}" * bool(name)
                yield bar(float(pose[look]) / most, look, told)
        aim = int(pose["cast_target" if pose["cast"] else "target"])
        target = "itself" if aim == pose["character"] else recording.name_of(aim)
        yield h("small.fact", f"{words[pose['cast']] or 'Target'} → ", h("b", target or "none"))
        yield bool(pose["objective"]) and h("small.fact", "Objective: ", h("b", words[pose["objective"]]))

    def _effects(self, character: int) -> Node:
        recording, frame = self._session.recording, self._session.frame
        held, chips = recording.effects.at(frame), []
        for name, is_harmful, stacks, ends in held[held["character"] == character][
            ["name", "harmful", "stacks", "ends"]
        ].tolist():
            left = f" {max(ends - recording.time_of(frame), 0):.0f} s" * bool(ends)
            told = "▾ " * is_harmful + recording.header.words[name] + f" ×{stacks}" * (stacks > 1) + left
            chips.append(h("span.chip" + ".harmful" * is_harmful, told))
        return len(recording.effects) and h(".chips.effects", chips)

    def _controls(self, character: int, is_person: bool) -> Node:
        session = self._session
        if is_person:
            return button("Hand back", "hand_back", title="Esc")
        offers = {name: name for name in session.brains_for(character)}
        return h(
            ".spread",
            offers
            and select(
                "Swap its brain", {"": "Its own brain"} | offers, session.swaps.get(character, ""), "swap", character
            ),
            session.fight_recorder
            and session.recording.header.world == "arena"
            and button("Take over", "take_over", character),
        )
