"""One decision as a recording holds it."""

import numpy as np

from cunning.base.kernel.records import Record


class DecisionRecord(Record):
    """One decision. Its scene is a stretch of numbers: each class's count; for each object its row, its entity and
    its senses; from `barred`, threes as in `mind.packing`; and from `options`, a Q-brain's as OPTION lists them."""

    member: int
    as_coordinator: bool  # it decided as its team's coordinator
    brain: int
    start: int
    barred: int  # this and the next two count from `start`
    options: int
    length: int
    rule: int  # within its brain; NONE where no action was found
    row: int
    entity: int
    action: int
    state: int  # this and the next two are a Q-brain's
    temperature: float
    holds: bool
    now: float  # this and the rest are its memory, as it was before
    behavior: int
    held: int
    since: float
    exploration: int
    epsilon: float
    stream: np.uint64
    random_share: float
    noise_seed: int


OPTION = ("rule", "row", "usable", "curiosity", "value", "probability", "visits")
