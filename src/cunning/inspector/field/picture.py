"""One frame of a recording, as the canvas takes it."""

from typing import Any

import numpy as np

from cunning.agent.recording.choices import actions_within
from cunning.agent.recording.decision_index import Result
from cunning.agent.recording.header import Scenery
from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.inspector.field.potential import force_at, has_field
from cunning.inspector.field.sightings import class_of, merged, sightings_at
from cunning.inspector.playback import Playback
from cunning.mind.tables import NONE

_LINGER = 0.9  # seconds for which an action or a hit stays in the picture
_ARROWS_ACROSS = 25
_PROP_COLUMNS = ["kind", "name", "x", "y", "size", "level", "entity", "owner", "target"]
_OBJECT_COLUMNS = ["frame", "owner", "entity", "name", "x", "y", "health", "max_health", "facing", "colour", "target"]


def scenery_of(recording: Recording) -> dict[str, Any] | None:
    header = recording.header
    if not header.scenery:
        return None
    characters = [character.model_dump(include={"name", "side", "badge"}) for character in header.characters]
    classes = list(dict.fromkeys(name for snapshot in header.snapshots for name in snapshot.classes[1:]))
    own = {"characters": characters, "classes": classes, "world": header.world, "is_swapped": header.is_swapped}
    return header.scenery.model_dump() | own


def picture_of(playback: Playback) -> dict[str, Any]:
    recording, frame, moment = playback.recording, playback.frame, playback.moment
    header, now, linger = recording.header, recording.time_of(frame), _LINGER * recording.header.speed
    first = max(min(recording.frame_at(now - linger) + 1, frame), frame - 10)
    ages = ((now - recording.frames.rows["time"][first : frame + 1]) / linger).tolist()
    poses = _named(recording.poses_at(frame), header.words, "cast", "stance")
    choices = [choice for choice in moment.choices if choice and choice.action]
    targets = {choice.character: choice.target for choice in choices if choice.target not in (NONE, choice.character)}
    for pose in poses:
        character = pose["character"]
        pose |= {"is_down": moment.is_down(character), "is_idle": moment.has_stopped(character)}
        pose["target"] = targets.get(character, pose["target"] if header.world else NONE)
    if header.world:
        actions = [
            (each.character, each.action, ages[each.frame - first]) for each in actions_within(recording, first, frame)
        ]
        picked = [each for each in choices if each.frame == frame and each.result == Result.BEGUN]
        actions += [(each.character, each.action, 0.0) for each in picked]
        props, objects = _named(recording.props.at(frame)[_PROP_COLUMNS], header.words, "kind", "name"), []
    else:
        actions, props = [(choice.character, choice.action, 0.0) for choice in choices], []
        objects = _objects(playback, poses)
    return {
        "poses": [
            pose for pose in poses if not (pose["is_nowhere"] or header.characters[pose["character"]].is_coordinator)
        ],
        "props": props,
        "objects": objects,
        "effects": recording.effects.at(frame)[["character", "harmful"]].tolist(),
        "paths": recording.paths.at(frame)[["character", "x", "y"]].tolist(),
        "actions": actions,
        "hits": [
            (target, round(amount), ages[at - first])
            for at, target, amount in recording.hits.within(first, frame)[["frame", "target", "amount"]].tolist()
        ],
    }


def _objects(playback: Playback, poses: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of a user's game. A character that was seen since it last decided has its pose brought up to date."""
    recording, by_character = playback.recording, {pose["character"]: pose for pose in poses}
    standing = (pose["character"] for pose in poses if not pose["is_down"])
    positions = [at for each in standing if (at := recording.last_decision(each, playback.frame)) is not None]
    seen = sightings_at(recording, playback.frame, positions, playback.character)
    own = by_character.get(playback.character)
    is_looking = bool(own and own["frame"] == playback.frame) or playback.character in seen["owner"]
    # One agent's `spot 2` need not be another's, so each aims at its own.
    targets = np.full(len(recording.header.characters) + 1, NONE)
    targets[list(by_character)] = [pose["target"] for pose in poses]
    aimed_at = seen[seen["entity"] == targets[np.minimum(seen["owner"], len(targets) - 1)]]
    for owner, entity, x, y in aimed_at[["owner", "entity", "x", "y"]].tolist():
        if owner in by_character and entity not in by_character:
            by_character[owner]["aim"] = {"x": x, "y": y}
    objects = []
    for prop in _named(merged(recording, seen)[_OBJECT_COLUMNS], []):
        if (pose := by_character.get(prop["entity"])) is None:
            names = {"name": recording.name_of(prop["entity"]), "group": class_of(recording, prop["name"])}
            objects.append(prop | names | {"is_seen": prop["owner"] == playback.character or not is_looking})
        elif prop["frame"] > pose["frame"]:
            pose |= {"x": prop["x"], "y": prop["y"], "is_nowhere": False, "is_idle": False, "target": NONE, "aim": None}
            pose["health"] = prop["health"] if prop["max_health"] else pose["health"]
    return objects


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
