"""What an edit did to one fight, which was played again from its seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from cunning.agent.recording.recording import Recording


@dataclass(frozen=True)
class EditEffect:
    before: Recording
    frame: int | None  # of the first decision that went otherwise, if any did
    character: int = 0  # who made it


def effect_of(before: Recording, after: Recording) -> EditEffect:
    for old, new in zip_longest(_choices(before), _choices(after)):
        if new is None:
            return EditEffect(before, after.last_frame)
        if old is None or old[1:] != new[1:]:
            return EditEffect(before, new[0], new[1])
    return EditEffect(before, None)


def _choices(recording: Recording) -> Iterator[tuple[int, int, str | None, str]]:
    """Each decision's frame, character, action and target. Two versions of a brain number their actions otherwise."""
    columns = ["frame", "member", "brain", "rule", "action", "entity"]
    for frame, character, brain, rule, action, entity in recording.decisions.rows[columns].tolist():
        name = recording.header.snapshots[brain].actions[action] if rule >= 0 else None
        yield frame, character, name, recording.name_of(entity)
