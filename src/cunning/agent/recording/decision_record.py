"""One decision as a recording holds it."""

import numpy as np

from cunning.base.kernel.records import Record


class DecisionRecord(Record):
    """One decision. Its scene lies in the recording's `numbers`, in three parts.

    From `start`: for a brain that remembers, the `REMEMBERED_FIELDS` of its memory before the decision, the values of
    its `memory` lines, and its timers. Then, for any brain, the count of each class, and each object's row, entity
    and senses.
    From `barred`: a row, an action and a reason for each barred action, as in `mind.packing`.
    From `options`: a Q-brain's options, each with the fields of `QOption`.
    """

    member: int
    as_coordinator: bool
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
    now: float  # this and the rest are the agent's memory before the decision
    behavior: int
    held: int
    since: float
    exploration: int
    epsilon: float
    stream: np.uint64
    random_share: float
    noise_seed: int


# The fields that `Memory` has under the same names.
MEMORY_FIELDS = ("behavior", "since", "exploration", "epsilon", "random_share", "noise_seed")
REMEMBERED_FIELDS = ("begun", "began_at", "running", "stage", "stage_began", "match", "score", "ending")
