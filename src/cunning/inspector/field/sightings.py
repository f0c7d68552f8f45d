"""What the agents of a user's game saw, merged into one picture."""

import re
from typing import Any

import numpy as np

from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows

_CLASS = re.compile(r"[^ \[]*")  # a replay of format 1 has the object's whole name in its place
_MAX_OBJECTS = 1_500


def sightings_at(recording: Recording, frame: int, positions: list[int], selected: int) -> Rows:
    """What each character sees: the selected one's first, and then the newest.

    `positions` are those of the characters' latest decisions. What one saw is dropped when its next decision is due,
    since the others may have seen it change.
    """
    decisions, now = recording.decisions.rows, recording.time_of(frame)
    frames = dict(zip(decisions["member"][positions].tolist(), decisions["frame"][positions].tolist(), strict=True))
    newest = max(frames.values(), default=-1)
    fresh = {who: at for who, at in frames.items() if at == newest or _is_fresh(recording, who, at, now)}
    if not fresh:
        return recording.props.rows[:0]
    props = recording.props.within(min(fresh.values()), newest)
    wanted = np.full(len(recording.header.characters) + 1, -1)
    wanted[list(fresh)] = list(fresh.values())
    props = props[props["frame"] == wanted[np.minimum(props["owner"], len(wanted) - 1)]][::-1]
    ordered: Rows = props[np.argsort(props["owner"] != selected, kind="stable")]
    return ordered


def merged(recording: Recording, sightings: Rows) -> Rows:
    """Each object once, as the first to see it did."""
    kept: Rows = sightings[_firsts(recording, sightings)][:_MAX_OBJECTS]
    return kept


def class_of(recording: Recording, word: int) -> str:
    found = _CLASS.match(recording.header.words[word])
    return found[0] if found else ""


def _is_fresh(recording: Recording, character: int, frame: int, now: float) -> bool:
    time, before = recording.time_of(frame), recording.last_decision(character, frame - 1)
    pause = 0.0 if before is None else time - recording.time_of(recording.decisions.rows["frame"][before])
    return now == time or now - time < pause * 0.999


def _firsts(recording: Recording, props: Rows) -> Any:
    """An object with no id is `zombie[0]` to one and `zombie[2]` to another, so it is known by its position."""
    entities, inverse = np.unique(props["entity"], return_inverse=True)
    has_id = np.array([not recording.name_of(entity).endswith("]") for entity in entities.tolist()], bool)[inverse]
    kept = np.zeros(len(props), bool)
    kept[np.flatnonzero(has_id)[np.unique(props["entity"][has_id], return_index=True)[1]]] = True
    size = max(recording.header.scenery.character_size, 1e-30) if recording.header.scenery else 1.0
    owners: dict[tuple[int, int, int], int] = {}  # by class and cell: who saw something there
    for at, (name, owner, x, y) in zip(
        np.flatnonzero(~has_id), props[~has_id][["name", "owner", "x", "y"]].tolist(), strict=True
    ):
        kept[at] = owners.setdefault((name, round(x / size), round(y / size)), owner) == owner
    return kept
