"""The tables of a recording. Each row belongs to a frame, and rows lie in the order of their frames.

To add a column to replays, add it to `COLUMNS`, or to `DecisionRecord` if it is part of a decision. It is then saved
and read. Where nothing fills it, as in older replays, it is blank: 0, or NONE for an entity, snapshot or decision.
"""

from bisect import bisect_left
from typing import Any

import numpy as np

from cunning.agent.recording.column_kinds import CHARACTER, DECISION, ENTITY, FLAG, FLOAT, LONG, SNAPSHOT, WORD
from cunning.agent.recording.decision_record import DecisionRecord
from cunning.agent.recording.field_columns import FIELD_COLUMNS
from cunning.base.kernel.records import dtype_of
from cunning.mind.tables import NONE

Rows = np.ndarray[Any, Any]

_TYPES = {CHARACTER: "<i4", ENTITY: "<i4", WORD: "<i4", SNAPSHOT: "<i4", DECISION: "<i4"}

COLUMNS: dict[str, dict[str, str]] = {
    **FIELD_COLUMNS,
    "effects": {"character": CHARACTER, "name": WORD, "harmful": FLAG, "stacks": "<i2", "ends": FLOAT},
    # The `amount` is what came through. The target's shields `absorbed` the rest.
    "hits": {"character": CHARACTER, "target": CHARACTER, "amount": FLOAT, "absorbed": FLOAT},
    # What a character did with no decision of a brain: a shot, or an action of the person who plays it.
    "other_actions": {"character": CHARACTER, "name": WORD, "target": ENTITY},
    # Its `kind` is a `marks.Mark`, which holds from its frame on.
    "marks": {"character": CHARACTER, "as_coordinator": FLAG, "kind": "|i1", "label": WORD},
    # Its `kind` is a `payments.PaymentKind`, which says what lies in the numbers from `start`.
    "payments": {
        "character": CHARACTER,
        "snapshot": SNAPSHOT,
        "rule": "<i4",
        "target": ENTITY,
        "began": FLOAT,  # only in format 1, which has no `decision`
        "reward": FLOAT,
        "start": LONG,
        "length": LONG,
        "kind": "|i1",
        "as_coordinator": FLAG,
        "decision": DECISION,  # that earned it
        "read_at": DECISION,  # whose scene a Q-brain's reward reads
    },
    "decisions": {name: dtype_of(DecisionRecord)[name].str for name in dtype_of(DecisionRecord).names or ()}
    | {"member": CHARACTER, "brain": SNAPSHOT, "entity": ENTITY}
    | {
        "weights": LONG,  # where they start among the numbers; NONE for those of the brain's text
        "result": "|i1",  # a `decision_index.Result`
        "recipient": ENTITY,  # on whom the world carried it out; NONE for the rule's target
        "move": WORD,  # the legal move that it made, where the brain names the action otherwise
        "move_count": "<i4",  # of the legal moves, each a row and a word, that follow its `length` numbers
    },
}
_BLANKS = {ENTITY: NONE, SNAPSHOT: NONE, DECISION: NONE}

# Where the file has another name for a table, a column or a key of the header.
_STORED_NAMES = {
    "as_coordinator": "leads",
    "barred": "bars",
    "character": "figure",
    "character_size": "figure_size",
    "characters": "figures",
    "decisions": "takes",
    "entities": "things",
    "entity": "thing",
    "has_brain": "thinks",
    "max_health": "most_health",
    "max_power": "most_power",
    "noise_seed": "whim",
    "random_share": "lapses",
    "scenery": "stage",
    "snapshot": "reel",
    "snapshots": "reels",
}


def stored_name(name: str) -> str:
    return _STORED_NAMES.get(name, name)


class GrowableArray:
    """An array that doubles its capacity when it is full, so that appending is cheap."""

    def __init__(self, rows: Rows) -> None:
        self._buffer, self._count = rows, len(rows)
        self.cuts = 0  # how often rows have been dropped

    def __len__(self) -> int:
        return self._count

    @property
    def rows(self) -> Rows:
        return self._buffer[: self._count]

    def grow(self, count: int) -> Rows:
        """Returns the new rows, to be filled in."""
        if self._count + count > len(self._buffer):
            buffer = np.empty(2 * (self._count + count), self._buffer.dtype)
            buffer[: self._count] = self.rows
            self._buffer = buffer
        self._count += count
        return self._buffer[self._count - count : self._count]

    def append(self, values: Any) -> int:
        """Returns where they start."""
        self.grow(len(values))[:] = values
        return self._count - len(values)

    def keep(self, count: int) -> None:
        self.cuts += count < self._count
        self._count = count


class Table(GrowableArray):
    def __init__(self, name: str) -> None:
        columns = {"frame": "<i4"} | COLUMNS[name]
        self._blank = np.zeros(1, [(column, _TYPES.get(kind, kind)) for column, kind in columns.items()])
        for column, kind in columns.items():
            self._blank[column] = _BLANKS.get(kind, 0)
        super().__init__(self._blank[:0].copy())

    def add(self, frame: int, count: int = 1, /, **columns: Any) -> Rows:
        """Each column is one value, or one for each row."""
        rows = self.grow(count)
        if count:
            self._blank["frame"] = frame
            rows.view(np.uint8).reshape(count, -1)[:] = self._blank.view(np.uint8)  # far faster than by fields
            for column, values in columns.items():
                rows[column] = values
        return rows

    def within(self, first: int, last: int) -> Rows:
        """The rows of these two frames and all between."""
        return self.rows[self.start_of(first) : self.start_of(last + 1)]

    def start_of(self, frame: int) -> int:
        """How many rows lie before the frame."""
        return bisect_left(self.rows["frame"], frame)

    def at(self, frame: int) -> Rows:
        return self.within(frame, frame)

    def drop_from(self, frame: int) -> None:
        self.keep(self.start_of(frame))
