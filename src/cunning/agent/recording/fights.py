"""Dividing what one recorder heard into fights, and naming the characters of each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from cunning.agent.recording.events import DecisionEvent, Event, FinishEvent
from cunning.agent.recording.header import Character
from cunning.agent.recording.looks import Look

_SIDES = ("Blue", "Orange")


def split_into_fights(events: Sequence[Event], joined: Sequence[int]) -> list[Sequence[Event]]:
    """A fight ends where agents have finished or the clock has run back, and no agent carries on as if it had not.

    So an open world, whose agents each finish skirmishes of their own, stays in one piece.
    `joined` says for each character how many decisions came before it was watched. Agents that were watched together
    may each count their own time, so one's clock is compared with another's only if it joined later.
    """
    last: dict[int, tuple[int, float]] = {}  # by character, until it finishes: where its last decision is, and its time
    starts: list[int] = []
    previous, has_finished = None, False
    for at, event in enumerate(events):
        if isinstance(event, FinishEvent):
            has_finished = True
            last.pop(event.character, None)
        elif isinstance(event, DecisionEvent):
            now, before = event.moment[2], last.get(event.character)
            if previous:
                is_comparable = now < before[1] if before else joined[event.character] > joined[previous.character]
                if has_finished or (is_comparable and now < previous.moment[2]):
                    starts.append(at)
            while before and now >= before[1] and starts and starts[-1] > before[0]:
                starts.pop()
            last[event.character], previous, has_finished = (at, now), event, False
    return [events[first:end] for first, end in pairwise([0, *starts, len(events)])]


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
        given.get(at) or (f"{_SIDES[each.side]} {name}" if (name, 1 - each.side) in sides else name)
        for at, (name, each) in enumerate(zip(names, characters, strict=True))
    ]
    names = _numbered(names, given)
    badges = list(map(badge_of, names))
    if len({badge[0] for badge in badges if not badge.isdigit()}) == 1:  # a letter that all have says nothing
        badges = [badge if badge.isdigit() else badge[1:] or badge for badge in badges]
    return [
        character.model_copy(update={"name": name, "badge": badge})
        for name, badge, character in zip(names, badges, characters, strict=True)
    ]


def badge_of(name: str) -> str:
    """A letter or two: `archer 2` is A2, and `unit 12` is 12."""
    words = name.split()
    word = (words[1:] if words and words[0] in _SIDES and len(words) > 1 else words or ["?"])[0]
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
