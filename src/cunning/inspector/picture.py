"""One frame of a recording, as the canvas takes it."""

from typing import Any

import numpy as np

from cunning.agent.recording.header import Scenery
from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.inspector.potential import force_at, has_field

_LINGER = 0.9  # seconds for which an action or a hit stays in the picture
_ARROWS_ACROSS = 25


def scenery_of(recording: Recording) -> dict[str, Any] | None:
    header = recording.header
    characters = [character.model_dump() for character in header.characters]
    return header.scenery.model_dump() | {"characters": characters} if header.scenery else None


def picture_of(recording: Recording, frame: int, character: int) -> dict[str, Any]:
    """`character` is the selected one. In a user's game, the objects are those that it last saw."""
    words, now, poses = recording.header.words, recording.time_of(frame), recording.poses_at(frame)
    props = recording.props.at(frame)
    if recording.header.world is None:
        props = recording.props.at(next(iter(poses["frame"][poses["character"] == character]), -1))
        props = props[(props["owner"] == character) & (props["entity"] >= len(recording.header.characters))]
    first = max(min(recording.frame_at(now - _LINGER) + 1, frame), frame - 10)
    ages = (now - recording.frames.rows["time"][first : frame + 1]) / _LINGER
    recent = recording.poses.within(first, frame)
    begun = recent[recent["began"] > 0]
    return {
        "poses": _named(poses[~poses["is_nowhere"]], words, "cast", "stance"),
        "props": _named(props, words, "kind", "name"),
        "effects": recording.effects.at(frame)[["character", "harmful"]].tolist(),
        "paths": recording.paths.at(frame)[["character", "x", "y"]].tolist(),
        "actions": [
            (who, target, words[what], float(ages[at - first]))
            for at, who, target, what in begun[["frame", "character", "target", "began"]].tolist()
        ],
        "hits": [
            (target, round(amount), float(ages[at - first]))
            for at, target, amount in recording.hits.within(first, frame)[["frame", "target", "amount"]].tolist()
        ],
    }


def arrows_of(scenery: Scenery, decision: RecordedDecision | None) -> list[list[float]]:
    """The potential field on a grid. Each arrow is x, y, an angle, and a strength up to 1."""
    if not (decision and has_field(decision)):
        return []
    west, south, east, north = scenery.bounds
    points = np.stack(np.meshgrid(*np.linspace((west, south), (east, north), _ARROWS_ACROSS).T), -1).reshape(-1, 2)
    for patch in scenery.patches:
        if patch.is_round:  # keep the points that are on the floor and outside the pillars
            is_inside = np.hypot(*(points - (patch.x, patch.y)).T) < patch.width / 2 - 0.5
            points = points[is_inside == (patch.role == "floor")]
    forces = force_at(decision, points)
    strengths = np.hypot(*forces.T)
    if not (has_force := strengths > 1e-6).any():
        return []
    shares = np.minimum(strengths / np.percentile(strengths[has_force], 85), 1)
    angles = np.arctan2(forces[:, 1], forces[:, 0])
    arrows: list[list[float]] = np.column_stack([points, angles, shares])[has_force].round(2).tolist()
    return arrows


def _named(rows: Rows, words: list[str], *columns: str) -> list[dict[str, Any]]:
    named = [dict(zip(rows.dtype.names, row, strict=True)) for row in rows.tolist()]
    return [row | {column: words[row[column]] for column in columns} for row in named]
