"""The list of characters, with how each is doing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cunning.inspector.session import Session
from cunning.inspector.sources.built_in import BuiltInFights
from cunning.inspector.widgets.markup import Node, bar, button, h, select
from cunning.inspector.widgets.panel import Panel
from cunning.worlds.compiled.frame_writer import COLOURS

_RATE_WINDOW = 2.0  # seconds over which decisions are counted


class CharacterList:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw, "character-list")

    def refresh(self) -> None:
        session = self._session
        if not session.playback:
            self._panel.show()
            return
        recording, frame = session.recording, session.frame
        characters = recording.header.characters
        poses = {int(pose["character"]): pose for pose in recording.poses_at(frame)}
        now, last = recording.time_of(frame), max(frame - 1, 0)
        first = min(recording.frame_at(now - _RATE_WINDOW), last)
        decisions = recording.decisions.within(first, last)
        seconds = now - recording.time_of(first) or np.inf
        rates = np.bincount(decisions["member"][~decisions["as_coordinator"]], minlength=len(characters)) / seconds
        sides = {side: [at for at, character in enumerate(characters) if character.side == side] for side in (0, 1)}
        self._panel.show(
            h("section", self._heading(side, own[0]), (self._card(at, poses.get(at), rates[at]) for at in own))
            for side, own in sides.items()
            if own
        )

    def on_select(self, character: int, as_coordinator: bool = False) -> None:
        self._session.select(character, as_coordinator)

    def on_swap(self, character: int, name: str) -> None:
        assert self._session.fights
        self._session.selection_count += 1
        self._session.fights.swap(character, name)

    def on_take_over(self, character: int) -> None:
        assert isinstance(self._session.source, BuiltInFights)
        self._session.source.take_over(character)

    def on_hand_back(self) -> None:
        self._session.source.player = None

    @property
    def _as_coordinator(self) -> bool:
        return bool(self._session.playback and self._session.playback.as_coordinator)

    def _heading(self, side: int, first: int) -> Node:
        session, header = self._session, self._session.recording.header
        is_own = header.characters[session.character].side == side
        character = session.character if is_own else first
        is_on = is_own and self._as_coordinator
        has_coordinator = session.recording.coordinator_of(character, session.frame) is not None
        coordinator = button("Coordinator", "select", character, not is_on, css="quiet", aria_pressed=is_on)
        return h(".spread", h(f"h3.side-{side}", header.teams[side] or COLOURS[side]), has_coordinator and coordinator)

    def _card(self, character: int, pose: Any, rate: float) -> Node:
        session, recording = self._session, self._session.recording
        own = recording.header.characters[character]
        is_selected = character == session.character and not self._as_coordinator
        is_player = session.is_played(character)
        is_down = pose is not None and pose["max_health"] > 0 >= pose["health"]
        status = "you" if is_player else "down" if is_down else own.has_brain and f"{rate:.1f}/s"
        head = h(
            "button.card-head",
            h(f"span.badge.side-{own.side}", h("span", own.badge)),
            h("b", own.name),
            h("small", status, title="Decisions a second"),
            click=("select", character),
            aria_pressed=is_selected,
        )
        return h(
            f".card.of-{own.side}",
            head,
            pose is not None and self._vitals(pose),
            is_selected and [self._controls(character, is_player), self._effects(character)],
            classes={"selected": is_selected, "down": is_down},
            click=("select", character),
        )

    def _vitals(self, pose: Any) -> Node:
        recording = self._session.recording
        words = recording.header.words
        for gauge, name in (("health", words[pose["stance"]]), ("power", words[pose["power_name"]])):
            if maximum := float(pose[f"max_{gauge}"]):
                amount = f"{pose[gauge]:,.0f} / {maximum:,.0f}"
                yield bar(float(pose[gauge]) / maximum, gauge, f"{amount} · {name}" if name else amount)
        entity = int(pose["cast_target" if pose["cast"] else "target"])
        target = "itself" if entity == pose["character"] else recording.name_of(entity)
        yield h("small.fact", f"{words[pose['cast']] or 'Target'} → ", h("b", target or "none"))
        yield bool(pose["objective"]) and h("small.fact", "Objective: ", h("b", words[pose["objective"]]))

    def _effects(self, character: int) -> Node:
        recording, frame = self._session.recording, self._session.frame
        effects, chips = recording.effects.at(frame), []
        own = effects[effects["character"] == character]
        for name, is_harmful, stacks, ends in own[["name", "harmful", "stacks", "ends"]].tolist():
            left = max(ends - recording.time_of(frame), 0)
            text = [recording.header.words[name], stacks > 1 and f" ×{stacks}", ends and f" {left:.0f} s"]
            chips.append(h("span.chip", is_harmful and "▾ ", text, classes={"harmful": is_harmful}))
        return len(recording.effects) and h(".chips.effects", chips)

    def _controls(self, character: int, is_player: bool) -> Node:
        session = self._session
        if is_player:
            return button("Hand back", "hand_back", title="Esc")
        if not (fights := session.fights):
            return None
        brains = {name: name for name in fights.brains_for(character)}
        swapped = fights.swaps.get(character, "")
        can_take_over = session.recording.header.world == "arena"
        return h(
            ".spread",
            brains and select("Swap its brain", {"": "Its own brain"} | brains, swapped, "swap", character),
            can_take_over and button("Take over", "take_over", character),
        )
