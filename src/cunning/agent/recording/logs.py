"""What happened to one character, and what its rules were paid for, in words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.recording.recording import Recording
from cunning.language.expressions import show_number

_CHUNK = 64  # frames read at a time


@dataclass(frozen=True)
class LogEntry:
    frame: int
    kind: Literal["act", "dealt", "hurt", "healed", "effect", "death"]
    text: str


@dataclass(frozen=True)
class RewardEntry:
    frame: int
    purpose: str  # the behavior and its target, where a rule earned it
    measures: str
    reward: float | None  # None where the brain has no `reward` line for it


def combat_log(recording: Recording, character: int, last: int) -> Iterator[LogEntry]:
    """The entries up to the frame `last`, newest first."""
    for end in range(last, -1, -_CHUNK):
        first = max(end - _CHUNK + 1, 0)
        entries = [entry for read in (_actions, _health, _effects) for entry in read(recording, character, first, end)]
        yield from sorted(entries, key=lambda entry: entry.frame)[::-1]


def reward_log(recording: Recording, recorded: RecordedDecisions, character: int, last: int) -> Iterator[RewardEntry]:
    """The rewards up to the frame `last`, newest first."""
    payments, words = recording.payments.within(0, last), recording.header.words
    for payment in payments[payments["character"] == character][::-1]:
        numbers = recording.numbers.rows[payment["start"] : payment["start"] + payment["length"]].tolist()
        pairs = zip(numbers[::2], numbers[1::2], strict=False)
        measures = ", ".join(f"{words[int(w)]} {_amount(amount)}" for w, amount in pairs if 0 <= w < len(words))
        rule, reward = recorded.rule(int(payment["snapshot"]), int(payment["rule"])), float(payment["reward"])
        purpose = f"{rule.conclusion} on {_target_name(recording, character, payment['target'])}" if rule else ""
        yield RewardEntry(int(payment["frame"]), purpose, measures, reward if math.isfinite(reward) else None)


def _actions(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    poses = recording.poses.within(first, last)
    own = poses[(poses["character"] == character) & (poses["began"] > 0)]
    for frame, began, target in own[["frame", "began", "target"]].tolist():
        on_target = f" on {_target_name(recording, character, target)}" if target >= 0 else ""
        yield LogEntry(frame, "act", recording.header.words[began] + on_target)


def _health(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    """Where the world does not say who dealt damage, the change in health is logged alone."""
    taken: dict[int, float] = {}
    hits = recording.hits.within(first, last)
    for frame, attacker, target, amount in hits[["frame", "character", "target", "amount"]].tolist():
        if target == character:
            taken[frame] = taken.get(frame, 0.0) + amount
            yield LogEntry(frame, "hurt", f"Takes {_amount(amount)} from {recording.name_of(attacker)}")
        elif attacker == character:
            yield LogEntry(frame, "dealt", f"Deals {_amount(amount)} to {recording.name_of(target)}")
    poses = recording.poses.within(first - 1, last)
    own = poses[poses["character"] == character]
    frames, healths, maxima = own["frame"].tolist(), own["health"].tolist(), own["max_health"].tolist()
    for at in range(1, len(own)):
        change = healths[at] - healths[at - 1] + taken.get(frames[at], 0.0)
        if healths[at - 1] <= 0 < healths[at]:
            yield LogEntry(frames[at], "death", "Is back on its feet")
        elif abs(change) > maxima[at] / 100 and maxima[at] == maxima[at - 1] and (healths[at] > 0 or change < 0):
            verb = "Gains" if change > 0 else "Loses"
            yield LogEntry(frames[at], "healed" if change > 0 else "hurt", f"{verb} {_amount(abs(change))} health")
        if healths[at] <= 0 < healths[at - 1]:
            yield LogEntry(frames[at], "death", "Falls")


def _effects(recording: Recording, character: int, first: int, last: int) -> Iterator[LogEntry]:
    effects = recording.effects.within(first - 1, last)
    active: dict[int, set[int]] = {frame: set() for frame in range(first - 1, last + 1)}
    for frame, name in effects[np.flatnonzero(effects["character"] == character)][["frame", "name"]].tolist():
        active[frame].add(name)
    for frame in range(first, last + 1):
        before, after = active[frame - 1], active[frame]
        for names, verb in ((before - after, "ends"), (after - before, "takes hold")):
            yield from (LogEntry(frame, "effect", f"{recording.header.words[name]} {verb}") for name in sorted(names))


def _target_name(recording: Recording, character: int, entity: int) -> str:
    return "itself" if entity == character else recording.name_of(entity) or "nothing"


def _amount(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 else show_number(round(amount, 2))
