"""Dividing what one recorder heard into fights, and naming the characters of each."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from cunning.agent.recording.events import DecisionEvent, Event, FinishEvent
from cunning.agent.recording.header import Character, Header
from cunning.agent.recording.looks import Look

SIDES = ("Blue", "Orange")


class FightFinder:
    """A fight ends where agents have finished or the clock has run back, and no agent carries on as if it had not.

    So an open world, whose agents each finish skirmishes of their own, stays in one piece.
    """

    def __init__(self) -> None:
        self.starts: list[int] = []  # of all fights but the first. One that carries on takes the last ones back
        self._last: dict[int, tuple[int, float]] = {}  # by character, until it finishes: its last decision and time
        self._previous: tuple[int, float] | None = None  # of the last decision: when its agent joined, and its time
        self._has_finished = False

    def decided(self, at: int, character: int, now: float, joined: int) -> None:
        """Agents that `joined` together may each count their own time.

        So one's clock is compared with another's only if it joined later.
        """
        before, starts = self._last.get(character), self.starts
        if self._previous:
            is_comparable = now < before[1] if before else joined > self._previous[0]
            if self._has_finished or (is_comparable and now < self._previous[1]):
                starts.append(at)
        while before and now >= before[1] and starts and starts[-1] > before[0]:
            starts.pop()
        self._last[character], self._previous, self._has_finished = (at, now), (joined, now), False

    def finished(self, character: int) -> None:
        self._has_finished = True
        self.forget(character)

    def forget(self, character: int) -> None:
        self._last.pop(character, None)

    def earliest_unfinished(self) -> float:
        """The starts up to there can no longer be taken back."""
        return min((at for at, _ in self._last.values()), default=math.inf)


def split_into_fights(events: Sequence[Event], joined: Sequence[int]) -> list[Sequence[Event]]:
    """`joined` says for each character how many decisions came before it was watched."""
    finder = FightFinder()
    for at, event in enumerate(events):
        if isinstance(event, FinishEvent):
            finder.finished(event.character)
        elif isinstance(event, DecisionEvent):
            finder.decided(at, event.character, event.moment[2], joined[event.character])
    return [events[first:end] for first, end in pairwise([0, *finder.starts, len(events)])]


def note_result(header: Header) -> None:
    """The fight has one if all that finished agree on it."""
    lasts = {finish.character: finish for finish in header.finishes}.values()
    sides = [(header.characters[finish.character].side, finish) for finish in lasts]
    outcomes = {-each.outcome if side else each.outcome for side, each in sides if each.outcome is not None}
    measures = [each.measures for side, each in sides if side == 0]
    if len(lasts) == len(header.finishes):
        header.outcome = cast(Any, outcomes.pop()) if len(outcomes) == 1 else None
        header.measures = measures[0] if measures and all(each == measures[0] for each in measures) else {}


def those_who_decide(events: Sequence[Event]) -> tuple[list[int], Sequence[Event]]:
    """Their numbers; and their events, with them numbered from 0."""
    present = sorted({event.character for event in events if isinstance(event, DecisionEvent)})
    numbers = {character: number for number, character in enumerate(present)}
    own = [event for event in events if event.character in numbers]
    if present == list(range(len(present))):
        return present, own
    return present, [replace(event, character=numbers[event.character]) for event in own]


def named(characters: Sequence[Character], given: Mapping[int, str], events: Sequence[Event]) -> list[Character]:
    """Each comes with the name of its brain. It gets the one `given`, or else one from its `name`, `role` or `id`."""
    names = [character.name for character in characters]
    firsts = {event.character: event for event in reversed(events) if isinstance(event, DecisionEvent)}
    for at, event in firsts.items():
        look, identity = event.looks[0] if event.looks else Look(), event.ids[0]
        if not characters[at].is_coordinator:
            kind = look.role if isinstance(look.role, str) else names[at]
            own = identity if isinstance(identity, str) else kind if identity is None else f"{kind} {identity}"
            names[at] = look.name if isinstance(look.name, str) and look.name else own
    sides = {(name, character.side) for name, character in zip(names, characters, strict=True)}
    names = [
        given.get(at) or (f"{SIDES[each.side]} {name}" if (name, 1 - each.side) in sides else name)
        for at, (name, each) in enumerate(zip(names, characters, strict=True))
    ]
    names = _numbered(names, given)
    return [
        character.model_copy(update={"name": name, "badge": badge})
        for name, badge, character in zip(names, badges_of(names), characters, strict=True)
    ]


def badges_of(names: Sequence[str]) -> list[str]:
    badges = list(map(_badge_of, names))
    if len({badge[0] for badge in badges if not badge.isdigit()}) == 1:  # a letter that all have says nothing
        return [badge if badge.isdigit() else badge[1:] or badge for badge in badges]
    return badges


def _badge_of(name: str) -> str:
    """A letter or two: `archer 2` is A2, and `unit 12` is 12."""
    words = name.split()
    word = (words[1:] if words and words[0] in SIDES and len(words) > 1 else words or ["?"])[0]
    digits = name[len(name.rstrip("0123456789")) :][-2:]
    return digits if len(digits) == 2 or word.isdigit() else word[0].upper() + digits


def _numbered(names: Sequence[str], given: Mapping[int, str]) -> list[str]:
    """Those that share a name are numbered. The first that the user gave it to keeps it as it is."""
    counts, numbers, taken, unique = Counter(names), Counter[str](), set(names), []
    for at, name in enumerate(names):
        numbers[name] += 1
        if counts[name] == 1 or (at in given and numbers[name] == 1):
            unique.append(name)
            continue
        while f"{name} {numbers[name]}" in taken:
            numbers[name] += 1
        unique.append(f"{name} {numbers[name]}")
    return unique
