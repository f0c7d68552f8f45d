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
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from cunning.files.versions import FORMATS
from cunning.lab.statistics import mean_interval, wilson_interval

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#9a9a9a"  # from Okabe and Ito's palette for colour blindness
_LINES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MOST_NAMED_LINES = len(_LINES)

_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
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
        drawn, figure = Plot(), Figure(figsize=(9, height), dpi=110, layout="constrained")
        drawn.axes = figure.add_subplot(title=title, xlabel=x_label, ylabel=y_label)
        yield drawn
        stream = io.BytesIO()
        figure.savefig(stream, metadata={"Software": f"Cunning, report format {FORMATS['report']}"})
        drawn.png = stream.getvalue()


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def draw_win_rate(axes: Axes, runs: Sequence[str], label: str, points: int = 20) -> None:
    """Each point pools a stretch of fights over the runs, whose outcomes are letters."""
    wins = np.array([[letter == "W" for letter in outcomes] for outcomes in runs])
    stretches = np.array_split(np.arange(wins.shape[1]), max(1, min(points, wins.size // 10, wins.shape[1])))
    middles = [stretch.mean() + 1 for stretch in stretches]
    low, high = zip(*(wilson_interval(int(wins[:, s].sum()), wins[:, s].size) for s in stretches), strict=True)
    (line,) = axes.plot(middles, [wins[:, stretch].mean() for stretch in stretches], marker=".", label=label)
    axes.fill_between(middles, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_ylim(0, 1)
    as_percent(axes.yaxis)


def draw_means(axes: Axes, values: Sequence[float], label: str, points: int = 20) -> None:
    """Each point is the mean of a stretch of fights."""
    stretches = np.array_split(np.arange(len(values)), max(1, min(points, len(values) // 10)))
    middles, parts = [s.mean() + 1 for s in stretches], [values[s[0] : s[-1] + 1] for s in stretches]
    (line,) = axes.plot(middles, [np.mean(part) for part in parts], marker=".", label=label)
    if len(values) > 1:
        low, high = zip(*map(mean_interval, parts), strict=True)
        axes.fill_between(middles, low, high, color=line.get_color(), alpha=0.15, linewidth=0)


def draw_weights(axes: Axes, fights: ArrayLike, weights: ArrayLike, named: Mapping[int, str]) -> None:
    """A line for each column of `weights`: the named ones in colour, with a key below."""
    columns = np.asarray(weights).T
    others = [column for index, column in enumerate(columns[:200]) if index not in named]
    for column in others:
        axes.plot(fights, column, color=GREY, linewidth=0.6, alpha=0.5)
    lines = [axes.plot(fights, columns[index], linewidth=1.6)[0] for index in named]
    labels = [shorten(label, 135, placeholder=" ...") for label in named.values()]
    axes.set_ylim(-0.02, 1.02)
    if lines:
        axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(-0.06, -0.17), fontsize=8)


def draw_values(axes: Axes, course: Sequence[Sequence[float]]) -> None:
    """Of a QLearner's `course`."""
    fights, (_, means, changes) = np.arange(1, len(course) + 1), np.transpose(course)
    axes.plot(fights, means, label="mean value")
    axes.plot(fights, changes, label="mean change in a fight")
    axes.legend()
