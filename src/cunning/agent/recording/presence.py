"""Whether a character is still in the fight, and still deciding."""

import itertools
from bisect import bisect_right
from typing import Any

import numpy as np

from cunning.agent.recording.recording import Recording

_USUAL_GAPS = 8  # between its latest decisions, which say how often it decides
_LATE = 2.5  # times its usual gap


def has_no_health(pose: Any) -> bool:
    return pose is not None and bool(pose["max_health"] > 0 >= pose["health"])


def is_down(recording: Recording, character: int, pose: Any, frame: int) -> bool:
    """`pose` is its latest, or None."""
    gone_from = recording.header.characters[character].gone_from
    return has_no_health(pose) or (gone_from is not None and frame >= gone_from)


def fell_at(recording: Recording, character: int, frame: int) -> int:
    """The frame since which a character that is down has been so."""
    poses = recording.poses.within(0, frame)
    own = np.flatnonzero(poses["character"] == character)
    standing = np.flatnonzero((poses["health"][own] > 0) | (poses["max_health"][own] == 0))
    fallen = own[standing[-1] + 1 if len(standing) else 0 :]
    return int(poses["frame"][fallen[0]]) if len(fallen) else recording.header.characters[character].gone_from or 0


def has_stopped(recording: Recording, character: int, position: int, frame: int) -> bool:
    """Whether a user's game has gone on for far longer than usual without asking it, since that decision."""
    frames = recording.decisions.rows["frame"]
    if recording.header.world or frames[position] >= frame - 1:
        return False
    own = recording.index.of(character).all
    end = bisect_right(own, position)
    times = [recording.time_of(frames[at]) for at in own[max(end - _USUAL_GAPS, 0) : end]]
    gaps = sorted(later - earlier for earlier, later in itertools.pairwise(times) if later > earlier)
    if not gaps:  # then by how many turns the others have had since
        return recording.decisions.start_of(frame + 1) - position > _LATE * len(recording.header.characters)
    return recording.time_of(frame) - times[-1] > _LATE * gaps[len(gaps) // 2]
