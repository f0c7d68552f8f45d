"""Any sense, derived sense or memory of the selected character, over the whole fight."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from nicegui import ui

from cunning.inspector.decisions.scene_values import Quantity, SceneValues, shown
from cunning.inspector.decisions.series import Plotted, Series, value_of
from cunning.inspector.playback import Playback
from cunning.inspector.session import Session
from cunning.inspector.view import View
from cunning.inspector.widgets.line_chart import line, line_chart
from cunning.inspector.widgets.markup import Node, button, h, remark, select
from cunning.language.declarations import Sense
from cunning.mind.tables import SELF

_MAX_PLOTS, _FIRST_PLOTS, _SAMPLES = 12, 4, 8
_SLICE, _SLICE_EVERY = 0.006, 0.015  # seconds
_HIDDEN_AFTER = 0.5  # seconds without being rendered

_Line = tuple[Node, float, float]  # with its lowest and highest value


class PlotsView(View):
    TITLE, ORDER = "Plots", 27

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        super().__init__(session, redraw)
        self._has_picked = False  # until then it plots a few of the character's own
        self._plotted: list[Plotted] = []
        self._of: str | None = None
        self._offered: dict[str | None, list[Quantity]] = {}  # as each object last was in the scene
        self._series: tuple[tuple[object, ...], Series] | None = None
        self._lines: tuple[object, list[_Line]] = (None, [])
        self._rendered_at = -math.inf
        ui.timer(_SLICE_EVERY, self._work)

    def render(self) -> Node:
        playback, self._rendered_at = self.session.playback, time.monotonic()
        assert playback
        recording, positions = (
            playback.recording,
            playback.recording.index.of(playback.character, playback.as_coordinator).all,
        )
        who = "The coordinator" if playback.as_coordinator else recording.name_of(playback.character)
        if not positions:
            return remark(f"{who} has made no decision, so there is nothing to plot.")
        decision = playback.decision or playback.decisions.at_position(positions[0])
        values = SceneValues(decision)
        if not self._has_picked and (not self._series or self._series[0][:2] != (playback.revision, who)):
            self._plotted = _first_plots(playback, positions)
        if not self._series or self._series[0] != (playback.revision, who, self._plotted):
            self._series = (playback.revision, who, self._plotted), Series(playback, self._plotted)
            self._work()
        series, side = self._series[1], recording.header.characters[playback.character].side
        lines = self._lines_of(playback, series, [values.sense(each.key) for each in self._plotted])
        is_current = playback.decision and not playback.moment.is_down(playback.character)
        ends = (h("small", recording.clock_at(frame)) for frame in (0, recording.last_frame))
        return [
            h(
                ".spread",
                h("h2", h(f"span.side-{side}", who), " over time"),
                series.share < 1 and h("small", f"{series.share:.0%}"),
            ),
            self._picker(values, [name for name in decision.names.values() if name not in ("itself", "nothing")]),
            (
                self._plot(
                    playback, at, values.sense(each.key), value_of(values, each) if is_current else math.nan, lines[at]
                )
                for at, each in enumerate(self._plotted)
            ),
            h(".spread", ends) if self._plotted else remark("Pick a value to see it over the whole fight."),
        ]

    def on_object(self, name: str) -> None:
        self._of = name or None

    def on_toggle(self, of: str | None, key: str, name: str) -> None:
        others = [each for each in self._plotted if each[:2] != (of, key)]
        is_new = len(others) == len(self._plotted)
        self._has_picked = True
        self._plotted = [*others, Plotted(of, key, name)][-_MAX_PLOTS:] if is_new else others

    def on_seek(self, frame: str) -> None:
        self.session.source.seek(int(frame))

    def _work(self) -> None:
        playback = self.session.playback
        is_on_show = time.monotonic() < self._rendered_at + _HIDDEN_AFTER
        if self._series and playback and is_on_show and self._series[1].is_of(playback):
            self._series[1].work(_SLICE)

    def _picker(self, values: SceneValues, names: list[str]) -> Node:
        if places := values.places_of(self._of):
            self._offered[self._of] = list(
                dict.fromkeys(each for group, _ in places for each in values.quantities(group))
            )
        objects = {"": "itself"} | {
            name: name for name in sorted({*names, *filter(None, self._offered)}, key=_naturally)
        }
        chosen = {each.key for each in self._plotted if each.of == self._of}
        chips = (
            button(
                each.name,
                "toggle",
                self._of,
                each.key,
                each.name,
                css="quiet",
                aria_pressed=each.key in chosen,
                classes={f"is-{each.kind}": True},
            )
            for each in self._offered.get(self._of, ())
        )
        return h(".question.quantities", "Of", select("Whose values", objects, self._of or "", "object"), chips)

    def _lines_of(self, playback: Playback, series: Series, senses: list[Sense | None]) -> list[_Line]:
        if self._lines[0] != (state := (series, series.known_count, playback.recording.last_frame)):
            frames, columns = series.points()
            shares = frames / max(playback.recording.last_frame, 1)
            self._lines = (
                state,
                [_line_of(shares, column, sense) for column, sense in zip(columns.T, senses, strict=True)],
            )
        return self._lines[1]

    def _plot(self, playback: Playback, at: int, sense: Sense | None, now: float, drawn: _Line) -> Node:
        plotted, (path, low, high), last = self._plotted[at], drawn, playback.recording.last_frame
        title = plotted.name + (f" of {plotted.of}" if plotted.of else "")
        close = button("×", "toggle", *plotted, css="quiet", aria_label=f"Remove the plot of {title}")
        slider = h(
            "input", type="range", min=0, max=last, value=playback.frame, input=("seek",), aria_label=f"Seek in {title}"
        )
        cursor = h("i.cursor", style=f"left:{playback.frame / max(last, 1):.2%}")
        limits = h("small.high", shown(sense, high)), low < high and h("small.low", shown(sense, low))
        head = h(".spread", h("span.plot-title", title), h("b", shown(sense, now)), close)
        return h(".plot", head, h(".plot-area", line_chart(path), limits, cursor, slider))


def _first_plots(playback: Playback, positions: Sequence[int]) -> list[Plotted]:
    """Of the values that are seen to change: health, then what the brain works out itself, and its position last."""
    samples = [SceneValues(playback.decisions.at_position(at)) for at in positions[:: len(positions) // _SAMPLES + 1]]
    own = samples[0].quantities(SELF)
    ranked = sorted(
        own,
        key=lambda each: (each.key != "health", each.kind == "unread", each.key in ("x", "y"), each.kind == "sense"),
    )
    plots = [Plotted(None, each.key, each.name) for each in ranked]
    changing = [plot for plot in plots if len({repr(value_of(values, plot)) for values in samples}) > 1]
    return (changing or plots)[:_FIRST_PLOTS]


def _line_of(shares: Any, values: Any, sense: Sense | None) -> _Line:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (math.nan, math.nan)
    if sense and sense.kind == "flag":
        low, high = 0.0, 1.0
    in_steps = bool((finite == finite.round()).all())
    return line(shares, values, low, high, "value", in_steps=in_steps), low, high


def _naturally(name: str) -> tuple[str, int, str]:
    """`nut 2` before `nut 10`."""
    return name.rstrip("0123456789[]"), len(name), name
