"""What stands on the timeline: the running score, fights and their results, falls, and changes of a brain."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from cunning.agent.recording.header import Finish, Header
from cunning.agent.recording.marks import Mark, timeline_marks
from cunning.agent.recording.recording import Recording
from cunning.inspector.decisions.scene_values import shown
from cunning.inspector.playback import Playback
from cunning.inspector.scoreboard import result_of
from cunning.inspector.sources.source import Source
from cunning.inspector.widgets.line_chart import line, line_chart
from cunning.inspector.widgets.markup import Node, button, h

_SIGNS = {Mark.EDITED: "✎", Mark.SWAPPED: "⇄", Mark.OWN_BRAIN: "⇄", Mark.TAKEN_OVER: "✋︎", Mark.HANDED_BACK: "↩︎"}
_RESULT, _START, _FALL = "⚑", "▸", "†"
_SIGN_WIDTH = 9  # pixels
_MAX_LISTED, _SCORE_POINTS = 8, 300


@dataclass(frozen=True)
class Event:
    position: int  # on the timeline
    sign: str
    text: str
    side: int | None = None
    frame: int | None = None  # if the recording holds it


class Timeline:
    def __init__(self) -> None:
        self._falls = _Falls(None)
        self._shown: tuple[object, Node] = (None, None)
        self._groups: list[list[Event]] = []

    def render(self, source: Source, playback: Playback, width: int) -> Node:
        """`width` is in pixels. Marks that would overlap become one."""
        recording, positions = playback.recording, source.timeline
        sizes = len(recording.frames), len(recording.marks), len(recording.header.finishes)
        starts = source.fight_starts()
        if self._shown[0] != (state := (playback.revision, sizes, positions, starts, source.is_complete, width)):
            if self._falls.revision != playback.revision:
                self._falls = _Falls(playback.revision)

            def share_of(position: int) -> float:
                return (position - positions[0]) / max(len(positions) - 1, 1)

            events = [Event(position, _START, f"Fight {number} begins") for position, number in starts.items()]
            for event in (*self._falls.up_to_now(recording), *events_of(recording, source.is_complete)):
                events.append(replace(event, position=source.position_of(event.position), frame=event.position))
            self._groups, lefts = grouped(
                sorted(events, key=lambda event: event.position), lambda at: share_of(at) * width
            )
            marks = (_mark(recording, at, group, lefts[at] / width) for at, group in enumerate(self._groups))
            self._shown = (
                state,
                [h(".marks", marks), _score_chart(recording, lambda at: share_of(source.position_of(at)))],
            )
        return self._shown[1]

    def go_to(self, mark: int, source: Source) -> None:
        """Each click on a mark goes to the next of its events."""
        if mark >= len(self._groups) or not source.playback:
            return
        positions, now = [event.position for event in self._groups[mark]], source.position_of(source.playback.frame)
        source.scrub(next((each for each in positions if each > now), positions[0]))


def events_of(recording: Recording, is_complete: bool) -> list[Event]:
    """All but the falls that a character's health tells of. Their positions are frames."""
    header = recording.header
    events = [Event(frame, _SIGNS[kind], text) for frame, kind, text in timeline_marks(recording) if frame]
    for each in header.characters:
        if each.gone_from is not None and each.gone_from <= recording.last_frame:
            events.append(Event(each.gone_from, _FALL, f"{each.name} is gone", each.side))
    if is_complete and (header.outcome is not None or header.measures):
        winner = None if not header.outcome else int(header.outcome < 0)
        return [*events, Event(recording.last_frame, _RESULT, result_of(header), winner)]
    for frame, finishes in groupby(header.finishes, lambda finish: finish.frame):
        events.append(_finish_event(header, frame, list(finishes)))
    return events


def grouped(events: list[Event], left_of: Callable[[int], float]) -> tuple[list[list[Event]], list[float]]:
    """Those that share a mark, and where the middle of each mark is."""
    groups: list[list[Event]] = []
    lefts: list[float] = []
    for event in events:
        groups.append([event])
        lefts.append(left_of(event.position))
        while len(groups) > 1 and lefts[-1] - lefts[-2] < (_width_of(groups[-1]) + _width_of(groups[-2])) / 2:
            groups[-2:] = [groups[-2] + groups[-1]]
            lefts.pop()
    return groups, lefts


def _width_of(group: list[Event]) -> float:
    """At most, with room for a count."""
    return _SIGN_WIDTH * (1.6 + (len(str(len(group))) if len(group) > 1 else 0))


def _mark(recording: Recording, number: int, group: list[Event], share: float) -> Node:
    signs, sides = {event.sign for event in group}, {event.side for event in group}
    sign = next(each for each in (_RESULT, _START, *_SIGNS.values(), _FALL) if each in signs)
    if sign == _RESULT:
        sides = {event.side for event in group if event.sign == _RESULT}
    side = sides.pop() if len(sides) == 1 else None
    listed = sorted(group, key=lambda event: event.sign == _FALL)[:_MAX_LISTED]
    lines = [
        each.text if each.frame is None else f"{recording.clock_at(each.frame)} {each.text}"
        for each in sorted(listed, key=group.index)
    ]
    title = "\n".join([*lines, *([f"and {len(group) - len(listed)} more"] if len(group) > len(listed) else [])])
    text: Any = [sign, len(group) > 1 and h("small", str(len(group)))]
    css = "" if side is None else f"side-{side}"
    return button(text, "mark", number, css=css, title=title, aria_label=title, style=f"left:{share:.2%}")


def _score_chart(recording: Recording, share_of: Callable[[int], float]) -> Node:
    header, count = recording.header, len(recording.frames)
    sides = (2 if header.teams[1] else 1) if header.world else header.scores
    if not sides or count < 2:
        return None
    frames = np.unique(np.linspace(0, count - 1, _SCORE_POINTS).round().astype(int))
    scores = np.array([recording.frames.rows[name][frames] for name in ("first_score", "second_score")[:sides]], float)
    low, high, shares = min(scores.min(), 0), scores.max(), np.array([share_of(frame) for frame in frames.tolist()])
    lines = (
        line(shares, each, low, max(high, low + 1e-9), f"side-{at}", in_steps=True) for at, each in enumerate(scores)
    )
    return h(
        ".score-chart", line_chart(lines), title=f"{header.score_name}, from {shown(None, low)} to {shown(None, high)}"
    )


def _finish_event(header: Header, frame: int, finishes: list[Finish]) -> Event:
    first = max(finishes, key=lambda finish: finish.outcome == 1)
    character, more = header.characters[first.character], sum(each.outcome == first.outcome for each in finishes) - 1
    verb = {1: "won", -1: "lost", 0: "drew", None: "finished"}[first.outcome]
    text = f"{character.name}{f' and {more} more' if more else ''} {verb}{_measures_text(first.measures)}"
    return Event(frame, _RESULT, text, character.side if first.outcome == 1 else None)


def _measures_text(measures: dict[str, float]) -> str:
    return "".join(f" · {name} {shown(None, amount)}" for name, amount in measures.items())


class _Falls:
    """It reads only the poses that have been added since it last looked."""

    def __init__(self, revision: int | None) -> None:
        self.revision, self._count = revision, 0
        self._is_standing: dict[int, bool] = {}
        self._events: list[Event] = []

    def up_to_now(self, recording: Recording) -> list[Event]:
        poses, self._count = recording.poses.rows[self._count :], len(recording.poses)
        characters, frames, standing = (
            poses["character"],
            poses["frame"],
            (poses["health"] > 0) | (poses["max_health"] == 0),
        )
        for character in np.unique(characters).tolist():
            own, is_own = recording.header.characters[character], characters == character
            states = np.concatenate([[self._is_standing.get(character, False)], standing[is_own]])
            falls = frames[is_own][states[:-1] & ~states[1:]].tolist()
            self._events += [Event(frame, _FALL, f"{own.name} falls", own.side) for frame in falls]
            self._is_standing[character] = bool(states[-1])
        return self._events
