"""The list of characters, with how each is doing. Many are shown as rows, and only the selected one as a card."""

from collections.abc import Callable, Mapping

import numpy as np

from cunning.agent.recording.choices import Choice, target_name
from cunning.agent.recording.decision_index import Result
from cunning.base.names import fold
from cunning.inspector.moment import Moment
from cunning.inspector.session import Session
from cunning.inspector.sources.built_in import BuiltInFights
from cunning.inspector.widgets.markup import Node, bar, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.worlds.compiled.frame_writer import COLOURS

_RATE_WINDOW = 2.0  # seconds over which decisions are counted
_MAX_CARDS = 8  # with more characters, each is a row
_SEARCH_FROM = 24  # characters
_MAX_ROWS = 200  # of a side
_FIND = "Find a character"
_CHANGE_TITLES = {"⇄": "Its brain is swapped", "✎": "Its brain has been edited"}
_ACTS_WITHOUT_DECIDING = ("arena", "hunt", "shooter")  # worlds in which casts and weapons go on between decisions


class CharacterList:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel, self._search = session, Panel(self, redraw, "character-list"), ""

    def refresh(self) -> None:
        if not (playback := self._session.playback):
            self._panel.show()
            return
        characters, moment, rates = playback.recording.header.characters, playback.moment, self._rates()
        can_search = len(characters) >= _SEARCH_FROM
        search = h(
            "input.search", type="search", value=self._search, input=("search",), placeholder=_FIND, aria_label=_FIND
        )
        nodes: list[Node] = [can_search and search]
        for side in (0, 1):
            if not (own := [at for at, character in enumerate(characters) if character.side == side]):
                continue
            wanted = fold(self._search.strip()) if can_search else ""
            found = [at for at in own if wanted in fold(characters[at].name)] if wanted else own
            listed = sorted({*found[:_MAX_ROWS], playback.character}.intersection(own))
            nodes.append(self._heading(moment, side, own))
            for at in listed:
                is_card = len(characters) <= _MAX_CARDS or self._is_selected(at)
                nodes.append(self._card(moment, at, rates.get(at, 0.0)) if is_card else self._row(moment, at))
            nodes.append(len(found) > _MAX_ROWS and remark(f"And {len(found) - _MAX_ROWS:,} more. Search by name."))
        self._panel.show(nodes)

    def on_search(self, text: str) -> None:
        self._search = text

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

    def _is_selected(self, character: int) -> bool:
        return character == self._session.character and not self._as_coordinator

    def _rates(self) -> Mapping[int, float]:
        """Decisions a second, by character."""
        if (rates := self._session.source.decision_rates()) is not None:
            return rates
        recording, frame = self._session.recording, self._session.frame
        now, last = recording.time_of(frame), max(frame - 1, 0)
        first = min(recording.frame_at(now - _RATE_WINDOW), last)
        decisions, seconds = recording.decisions.within(first, last), now - recording.time_of(first) or np.inf
        return dict(enumerate((np.bincount(decisions["member"][~decisions["as_coordinator"]]) / seconds).tolist()))

    def _heading(self, moment: Moment, side: int, own: list[int]) -> Node:
        session, header = self._session, self._session.recording.header
        is_own = header.characters[session.character].side == side
        character = session.character if is_own else own[0]
        is_on = is_own and self._as_coordinator
        has_coordinator = session.recording.last_decision(character, session.frame, True) is not None
        text = "Coordinator" + (" ✎" if moment.control_of(character, True).edited_at is not None else "")
        coordinator = button(text, "select", character, not is_on, css="quiet", aria_pressed=is_on)
        fighters = [at for at in own if not (header.characters[at].is_coordinator or self._is_to_come(moment, at))]
        standing = len(fighters) - sum(map(moment.is_down, fighters))
        count = len(header.characters) > _MAX_CARDS and h("small", f"{standing} of {len(fighters)}", title="Standing")
        title = h(f"h3.side-{side}", header.teams[side] or COLOURS[side])
        return h(".spread.team", title, coordinator if has_coordinator else count, key=f"side {side}")

    def _is_to_come(self, moment: Moment, character: int) -> bool:
        """A recording of a user's game also lists those that join later."""
        return not self._session.recording.header.world and moment.pose_of(character) is None

    def _status(self, moment: Moment, character: int) -> str:
        """Why its brain is not deciding, if it is not."""
        if moment.is_down(character):
            return "down" if moment.has_fallen(character) else "gone"
        if self._session.is_played(character):
            return "you"
        if moment.control_of(character).played_since is not None:
            return "a person"
        if self._is_to_come(moment, character):
            return "not asked yet"
        return "not asked" if moment.has_stopped(character) else ""

    def _target(self, choice: Choice, is_brief: bool = False) -> str:
        """In brief, a character is named by its badge on the field."""
        if not choice.action or choice.target == choice.character:
            return ""
        recording = self._session.recording
        has_badge = is_brief and 0 <= choice.target < len(recording.header.characters)
        return (
            f" → {recording.header.characters[choice.target].badge if has_badge else recording.name_of(choice.target)}"
        )

    def _row(self, moment: Moment, character: int) -> Node:
        own, pose = self._session.recording.header.characters[character], moment.pose_of(character)
        status, choice, control = (
            self._status(moment, character),
            moment.choices[character],
            moment.control_of(character),
        )
        is_down = status in ("down", "gone")
        sign = " ⇄" if control.swapped_for else " ✎" if control.edited_at is not None else ""
        has_health = pose is not None and pose["max_health"] > 0 and not is_down
        return h(
            f"button.card-row.of-{own.side}",
            h("span", own.name + sign),
            h("small", status or (choice and (choice.action + self._target(choice, is_brief=True) or "no action"))),
            style=f"--health:{max(pose['health'] / pose['max_health'], 0):.0%}" if has_health else None,
            classes={"down": is_down},
            aria_label=own.name,
            click=("select", character),
            key=character,
        )

    def _card(self, moment: Moment, character: int, rate: float) -> Node:
        header = self._session.recording.header
        own, is_selected = header.characters[character], self._is_selected(character)
        has_rate = header.counts_seconds and own.has_brain
        status, control = self._status(moment, character), moment.control_of(character)
        is_down = status in ("down", "gone")
        head = h(
            "button.card-head",
            h(f"span.badge.side-{own.side}", h("span", own.badge)),
            h("b", own.name, title=own.name),
            h("small.status", status)
            if status
            else has_rate and h("small", f"{rate:.1f}/s", title="Decisions a second"),
            click=("select", character),
            aria_pressed=is_selected,
        )
        changes = [control.swapped_for and f"⇄ {control.swapped_for}", control.edited_at is not None and "✎ edited"]
        return h(
            f".card.of-{own.side}",
            head,
            self._gauges(moment, character),
            (moment.choices[character] or not is_down) and self._facts(moment, character),
            (h("small.fact.changed", text, title=_CHANGE_TITLES[text[0]]) for text in changes if text),
            is_selected and [self._controls(character), not is_down and self._effects(character)],
            classes={"selected": is_selected, "down": is_down},
            click=("select", character),
            key=character,
        )

    def _gauges(self, moment: Moment, character: int) -> Node:
        if (pose := moment.pose_of(character)) is None:
            return
        words = self._session.recording.header.words
        for gauge, name in (("health", words[pose["stance"]]), ("power", words[pose["power_name"]])):
            if maximum := float(pose[f"max_{gauge}"]):
                if gauge == "health" and pose[gauge] > 0 and moment.is_down(character):
                    continue  # its last known health, from before it left the game
                amount = f"{_amount(pose[gauge], maximum)} / {_amount(maximum, maximum)}"
                yield bar(float(pose[gauge]) / maximum, gauge, f"{amount} · {name}" if name else amount)

    def _facts(self, moment: Moment, character: int) -> Node:
        """Each keeps its line while it is empty, so that the cards stay where they are in play."""
        recording, pose, choice = self._session.recording, moment.pose_of(character), moment.choices[character]
        words, header = recording.header.words, recording.header
        if choice and choice.action:
            target = self._target(choice)
            is_waiting = choice.result == Result.WAITING
            title = f"{choice.action}{target}" + (", not begun yet" if is_waiting else "")
            yield h("small.fact.choice", is_waiting and "Wants ", h("b", choice.action), target, title=title)
        elif header.characters[character].has_brain:
            yield h("small.fact.choice", choice and "No action")
        if pose is None:
            return
        is_selected = self._is_selected(character)
        if is_selected and header.world in _ACTS_WITHOUT_DECIDING and header.characters[character].has_brain:
            verb, entity = (
                ("Casts " + words[pose["cast"]], pose["cast_target"]) if pose["cast"] else ("Target", pose["target"])
            )
            yield h("small.fact", entity >= 0 and f"{verb} → {target_name(recording, character, entity)}")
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

    def _controls(self, character: int) -> Node:
        session = self._session
        if session.is_played(character):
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


def _amount(amount: float, maximum: float) -> str:
    """A game may give health as a share of 1."""
    return f"{amount:,.0f}" if maximum >= 10 else f"{amount:.2g}"
