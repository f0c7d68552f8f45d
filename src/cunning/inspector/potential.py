"""A character's potential field, at any spots on the ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.mind.motion.fields import attraction, repulsion

Point = tuple[float, float]


def has_field(moment: RecordedDecision) -> bool:
    """Whether its brain has fields, and its world followed them."""
    return bool(moment.model.steering) and moment.recording.header.world == "arena"


def pull_at(moment: RecordedDecision, spots: Any) -> Any:
    """Which way, and how hard, the character would be drawn from each spot, with all that it senses unchanged."""
    places, pulls = _places(moment), np.zeros((len(spots), 2))
    for steering, row, strength in moment.trace.fields():
        if strength and moment.entities[row] in places and moment.entities[row] != moment.character:
            ways = np.subtract(places[moment.entities[row]], spots)
            distances, law = np.hypot(*ways.T), attraction if steering.attracts else repulsion
            forces = [law(distance, steering.radius, steering.spread, strength) for distance in distances.tolist()]
            pulls += ways * (np.array(forces) / np.maximum(distances, 1e-9) * (1 if steering.attracts else -1))[:, None]
    return pulls


def _places(moment: RecordedDecision) -> Mapping[int, Point]:
    poses, props = moment.recording.poses.at(moment.frame), moment.recording.props.at(moment.frame)
    return {
        entity: (x, y)
        for entity, x, y in (*poses[["character", "x", "y"]].tolist(), *props[["entity", "x", "y"]].tolist())
    }
