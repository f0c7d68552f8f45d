"""What one character did and what happened to it, in words. Its actions come from its recorded decisions."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge
from typing import Literal

import numpy as np

from cunning.agent.recording.choices import Choice, choices_at, other_actions_within, target_name
from cunning.agent.recording.decision_index import Result
from cunning.agent.recording.marks import marks_within
from cunning.agent.recording.recording import Recording
from cunning.language.expressions import show_number

_CHUNK = 64  # frames, or decisions, read at a time


@dataclass(frozen=True)
class LogEntry:
    frame: int
    kind: Literal["act", "waiting", "other", "dealt", "hurt", "healed", "effect", "death", "mark"]
    text: str
    position: int | None = None  # of its decision, for "act" and "waiting"
    times: int = 1  # that it chose so in a row
    last_position: int | None = None  # of those decisions


def combat_log(recording: Recording, character: int, last: int, as_coordinator: bool = False) -> Iterator[LogEntry]:
    """The entries up to the frame `last`, newest first. A frame's decisions come after what led up to it."""
    decisions = _decisions(recording, character, last, as_coordinator)
    events = (
        _marks(recording, character, 0, last, True)[::-1] if as_coordinator else _events(recording, character, last)
    )
    return merge(decisions, events, key=lambda entry: -entry.frame)


def show_amount(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 else show_number(round(amount, 2) + 0.0)


def _decisions(recording: Recording, character: int, last: int, as_coordinator: bool) -> Iterator[LogEntry]:
    """One entry for each action that began, and for each other choice. A wait that led to its action is left out."""
    own, end = recording.index.of(character, as_coordinator), recording.decisions.start_of(last + 1)
    later: Choice | None = None
    for stop in range(bisect_left(own.new, end), 0, -_CHUNK):
        for choice in reversed(choices_at(recording, own.new[max(stop - _CHUNK, 0) : stop])):
            text, position = _described(recording, choice), choice.position
            after = bisect_left(own.acted, later.position if later else end)
            if choice.result == Result.BEGUN:
                yield LogEntry(choice.frame, "act", text, position)
            elif choice.result == Result.GIVEN:
                times = after - bisect_left(own.acted, position)
                yield LogEntry(choice.frame, "act", text, position, times, own.acted[after - 1])
            elif not (later and later.result == Result.BEGUN and _described(recording, later) == text):
                yield LogEntry(choice.frame, "waiting", text, position, last_position=own.acted[after - 1])
            later = choice


def _described(recording: Recording, choice: Choice) -> str:
    return f"{choice.action} on {target_name(recording, choice.character, choice.target)}"


def _events(recording: Recording, character: int, last: int) -> Iterator[LogEntry]:
    readers = _other_actions, _health, _effects, _marks
    for end in range(last, -1, -_CHUNK):
        first = max(end - _CHUNK + 1, 0)
        entries = [entry for read in readers for entry in read(recording, character, first, end)]
        yield from sorted(entries, key=lambda entry: entry.frame)[::-1]


def _other_actions(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    for action in other_actions_within(recording, first, last):
        if action.character == character:
            yield LogEntry(action.frame, "other", _described(recording, action))


def _marks(recording: Recording, character: int, first: int, last: int, as_coordinator: bool = False) -> list[LogEntry]:
    key_of = recording.index.key_of
    return [
        LogEntry(mark.frame, "mark", mark.text[0].upper() + mark.text[1:])
        for mark in marks_within(recording, first, last)
        if key_of(mark.character, mark.as_coordinator) == key_of(character, as_coordinator)
    ]


def _health(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    """Where the world does not say who dealt damage, the change in health is logged alone."""
    taken: dict[int, float] = {}
    hits = recording.hits.within(first, last)[["frame", "character", "target", "amount", "absorbed"]].tolist()
    for frame, attacker, target, amount, absorbed in hits:
        shielded = f" ({show_amount(absorbed)} absorbed)" if absorbed else ""
        if target == character:
            taken[frame] = taken.get(frame, 0.0) + amount
            if absorbed and not amount:
                yield LogEntry(frame, "dealt", f"Absorbs {show_amount(absorbed)} from {recording.name_of(attacker)}")
            else:
                yield LogEntry(
                    frame, "hurt", f"Takes {show_amount(amount)} from {recording.name_of(attacker)}{shielded}"
                )
        elif attacker == character:
            yield LogEntry(frame, "dealt", f"Deals {show_amount(amount)} to {recording.name_of(target)}{shielded}")
    poses = np.concatenate([recording.poses_at(first - 1), recording.poses.within(first, last)])
    own = poses[poses["character"] == character]
    frames, healths, maxima = own["frame"].tolist(), own["health"].tolist(), own["max_health"].tolist()
    for at in range(1, len(own)):
        change = healths[at] - healths[at - 1] + taken.get(frames[at], 0.0)
        if not (maxima[at] and maxima[at - 1]):
            continue
        if healths[at - 1] <= 0 < healths[at]:
            yield LogEntry(frames[at], "death", "Is back on its feet")
        elif abs(change) > maxima[at] / 100 and maxima[at] == maxima[at - 1] and (healths[at] > 0 or change < 0):
            verb = "Gains" if change > 0 else "Loses"
            yield LogEntry(frames[at], "healed" if change > 0 else "hurt", f"{verb} {show_amount(abs(change))} health")
        if healths[at] <= 0 < healths[at - 1]:
            yield LogEntry(frames[at], "death", "Falls")
    gone_from = recording.header.characters[character].gone_from
    if gone_from is not None and first <= gone_from <= last and not (len(own) and maxima[-1] > 0 >= healths[-1]):
        yield LogEntry(gone_from, "death", "Is gone from the game")


def _effects(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    effects = recording.effects.within(first - 1, last)
    active: dict[int, set[int]] = {frame: set() for frame in range(first - 1, last + 1)}
    for frame, name in effects[np.flatnonzero(effects["character"] == character)][["frame", "name"]].tolist():
        active[frame].add(name)
    for frame in range(first, last + 1):
        before, after = active[frame - 1], active[frame]
        for names, verb in ((before - after, "ends"), (after - before, "takes hold")):
            yield from (LogEntry(frame, "effect", f"{recording.header.words[name]} {verb}") for name in sorted(names))
