"""A character's potential field, at any points on the ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.mind.motion.fields import attraction, repulsion

Point = tuple[float, float]


def has_field(decision: RecordedDecision) -> bool:
    """Whether its brain has fields, and its world followed them."""
    return bool(decision.model.steering) and decision.recording.header.world == "arena"


def force_at(decision: RecordedDecision, points: Any) -> Any:
    """The force on the character if it stood at each of the points, with all that it senses unchanged."""
    positions, forces = _positions(decision), np.zeros((len(points), 2))
    for steering, row, radius, spread, strength in decision.trace.fields():
        if strength and (entity := decision.entities[row]) in positions and entity != decision.character:
            offsets = np.subtract(positions[entity], points)
            distances = np.hypot(*offsets.T)
            law, sign = (attraction, 1) if steering.attracts else (repulsion, -1)
            magnitudes = [law(each, radius, spread, strength) for each in distances.tolist()]
            forces += offsets * (sign * np.array(magnitudes) / np.maximum(distances, 1e-9))[:, None]
    return forces


def _positions(decision: RecordedDecision) -> Mapping[int, Point]:
    poses, props = decision.recording.poses.at(decision.frame), decision.recording.props.at(decision.frame)
    rows = [*poses[["character", "x", "y"]].tolist(), *props[["entity", "x", "y"]].tolist()]
    return {entity: (x, y) for entity, x, y in rows}
