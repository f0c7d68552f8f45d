"""Who or what controls a character, as that changes in a fight: a person, or a swapped or edited brain."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cunning.agent.recording.recording import Recording


class Mark(IntEnum):
    EDITED = 0
    SWAPPED = 1  # the mark's label names the brain
    OWN_BRAIN = 2
    TAKEN_OVER = 3
    HANDED_BACK = 4


_EVENTS = {
    Mark.EDITED: "brain edited",
    Mark.SWAPPED: "brain swapped",
    Mark.OWN_BRAIN: "own brain again",
    Mark.TAKEN_OVER: "taken over by a person",
    Mark.HANDED_BACK: "handed back to its brain",
}


class MarkEntry(NamedTuple):
    frame: int
    character: int
    as_coordinator: bool
    kind: Mark
    label: str

    @property
    def text(self) -> str:
        return _EVENTS[self.kind] + (f" for {self.label}" if self.label else "")


@dataclass
class Control:
    """What the marks up to some frame come to, for one character or coordinator. The numbers are frames."""

    played_since: int | None = None
    edited_at: int | None = None
    swapped_for: str = ""


def add_mark(
    recording: Recording, frame: int, character: int, kind: Mark, label: str = "", as_coordinator: bool = False
) -> None:
    """The frame may lie before those of other marks."""
    marks = recording.marks
    marks.add(frame, character=character, kind=kind, label=recording.word(label), as_coordinator=as_coordinator)
    marks.rows[:] = marks.rows[np.argsort(marks.rows["frame"], kind="stable")]


def marks_within(recording: Recording, first: int, last: int) -> list[MarkEntry]:
    rows = recording.marks.within(first, last)[["frame", "character", "as_coordinator", "kind", "label"]].tolist()
    words = recording.header.words
    return [
        MarkEntry(frame, character, as_coordinator, Mark(kind), words[label])
        for frame, character, as_coordinator, kind, label in rows
        if kind in _EVENTS
    ]


def controls_at(recording: Recording, frame: int) -> defaultdict[tuple[int, bool], Control]:
    """By the keys of `recording.index.key_of`. For a character that is `(character, False)`."""
    controls = defaultdict[tuple[int, bool], Control](Control)
    for mark in marks_within(recording, 0, frame):
        control = controls[recording.index.key_of(mark.character, mark.as_coordinator)]
        if mark.kind == Mark.EDITED:
            control.edited_at = mark.frame
        elif mark.kind in (Mark.SWAPPED, Mark.OWN_BRAIN):
            control.swapped_for, control.edited_at = mark.label, None
        else:
            control.played_since = mark.frame if mark.kind == Mark.TAKEN_OVER else None
    return controls


def timeline_marks(recording: Recording) -> list[tuple[int, Mark, str]]:
    """Each with its frame and a title. Those that came together, as from one edit, are one."""
    names = defaultdict[tuple[int, Mark, str], list[str]](list)
    for mark in marks_within(recording, 0, recording.last_frame):
        name = recording.name_of(mark.character) + ("'s coordinator" if mark.as_coordinator else "")
        if name not in (together := names[mark.frame, mark.kind, mark.text]):
            together.append(name)
    return [
        (frame, kind, f"{who[0]}{f' and {len(who) - 1} more' if who[1:] else ''}: {text}")
        for (frame, kind, text), who in names.items()
    ]
