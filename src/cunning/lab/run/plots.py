"""Plots, as PNG files. Users' text in them is never read as Matplotlib's mathematics."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import shorten
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

from cunning.base.files.versions import FORMATS
from cunning.lab.train.curves import Point, mean_curve, win_rate_curve

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#9a9a9a"  # from Okabe and Ito's palette for colour blindness
_LINES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MAX_NAMED_LINES = len(_LINES)

_WIDTH, _DPI = 9, 110  # inches, and pixels to one
_EDGE, _LINE, _TICK = 6, 18, 11  # pixels: round the picture; for a line of text; from an axis to its numbers

_STYLE: Any = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # it is slow, and makes little difference
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.prop_cycle": cycler(color=_LINES),
    "legend.frameon": False,
}


class Plot:
    axes: Axes
    png: bytes  # once its block has ended


@contextmanager
def plot(title: str, x_label: str, y_label: str = "", height: float = 3.6) -> Iterator[Plot]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the report's tables show such names in full
        drawn, figure = Plot(), Figure(figsize=(_WIDTH, height), dpi=_DPI)
        canvas = FigureCanvasAgg(figure)
        drawn.axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        yield drawn
        _lay_out(figure, drawn.axes, title)
        stream, software = io.BytesIO(), f"Cunning, report format {FORMATS['report']}"
        canvas.print_png(stream, metadata={"Software": software}, pil_kwargs={"compress_level": 3})  # type: ignore[no-untyped-call]
        drawn.png = stream.getvalue()


def _lay_out(figure: Figure, axes: Axes, title: str) -> None:
    """Only what varies is measured. Matplotlib's own layout would take twice as long as the drawing."""
    width, height = figure.bbox.size
    numbers = max((label.get_window_extent().width for label in axes.get_yticklabels()), default=0)
    exponent = _LINE * bool(axes.yaxis.get_major_formatter().get_offset())  # as "1e6", above the axis
    key = sum(legend.get_window_extent().y1 for legend in figure.legends)
    left = _EDGE + (_LINE + _EDGE) * bool(axes.get_ylabel()) + numbers + _TICK
    bottom = key + _EDGE + _LINE * bool(axes.get_xlabel()) + _LINE + _TICK
    top = _LINE + _TICK + exponent
    figure.subplots_adjust(left / width, bottom / height, 1 - (_EDGE + _LINE) / width, 1 - top / height)
    axes.set_title(title, pad=(_TICK + exponent) * 72 / _DPI)
    middle = axes.transAxes.transform((0.5, 0.5))
    axes.xaxis.set_label_coords(middle[0], bottom - _TICK - _LINE, IdentityTransform())
    axes.yaxis.set_label_coords(_EDGE + _LINE, middle[1], IdentityTransform())


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def draw_win_rate(axes: Axes, runs: Sequence[str], label: str, points: int = 20) -> None:
    _draw_curve(axes, win_rate_curve(runs, points), label)
    axes.set_ylim(0, 1)
    as_percent(axes.yaxis)


def draw_means(axes: Axes, values: Sequence[float], label: str, points: int = 20, outcomes: str = "") -> None:
    _draw_curve(axes, mean_curve(values, points, outcomes), label)


def _draw_curve(axes: Axes, curve: Sequence[Point], label: str) -> None:
    if not curve:
        return
    middles, values, low, high = zip(*curve, strict=True)
    (line,) = axes.plot(middles, values, marker=".", label=label)
    axes.fill_between(middles, low, high, color=line.get_color(), alpha=0.15, linewidth=0)


def draw_weights(axes: Axes, fights: ArrayLike, weights: ArrayLike, named: Mapping[int, str]) -> None:
    """A line for each column of `weights`: the named ones in colour, with a key below."""
    columns = np.asarray(weights).T
    others = [np.column_stack([fights, column]) for index, column in enumerate(columns[:200]) if index not in named]
    axes.add_collection(LineCollection(others, colors=GREY, linewidths=0.6, alpha=0.5))
    lines = [axes.plot(fights, columns[index], linewidth=1.6)[0] for index in named]
    labels = [shorten(label, 135, placeholder=" ...") for label in named.values()]
    axes.set_ylim(-0.02, 1.02)
    if lines:
        axes.figure.legend(lines, labels, loc="lower left", fontsize=8)


def draw_values(axes: Axes, value_curve: Sequence[Sequence[float]]) -> None:
    """Of a QLearner's `value_curve`."""
    fights, (_, means, changes) = np.arange(1, len(value_curve) + 1), np.transpose(value_curve)
    axes.plot(fights, means, label="mean value")
    axes.plot(fights, changes, label="mean change in a fight")
    axes.legend()
