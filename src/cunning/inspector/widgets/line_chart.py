"""A line as SVG, stretched over whatever box its style gives it."""

import math
from typing import Any

import numpy as np

from cunning.inspector.widgets.markup import Node, h

_COLUMNS, _HEIGHT = 400, 100


def line_chart(*lines: Node) -> Node:
    return h("svg", lines, viewBox=f"0 0 {_COLUMNS} {_HEIGHT}", preserveAspectRatio="none", aria_hidden="true")


def line(shares: Any, values: Any, low: float, high: float, css: str, *, in_steps: bool = False) -> Node:
    """`shares` say how far along each value lies. It breaks where one is missing, and keeps each column's extremes."""
    if not len(values):
        return None
    xs = np.round(shares * _COLUMNS, 1)
    ys = np.where(np.isfinite(values), (high - values) / (high - low) if high > low else 0.5, np.nan) * _HEIGHT
    if len(xs) > 2 * _COLUMNS:
        firsts = np.flatnonzero(np.diff(xs.astype(int), prepend=-1))
        extremes = np.column_stack([np.fmin.reduceat(ys, firsts), np.fmax.reduceat(ys, firsts)])
        xs, ys = np.repeat(xs[firsts], 2), extremes.ravel()
    parts, is_drawing = [], False
    for x, y in zip(xs.tolist(), ys.round(1).tolist(), strict=True):
        if not math.isnan(y):
            parts.append(f"M{x:g} {y:g}h0" if not is_drawing else f"H{x:g}V{y:g}" if in_steps else f"L{x:g} {y:g}")
        is_drawing = not math.isnan(y)
    return h(f"path.{css}", d="".join(parts))
