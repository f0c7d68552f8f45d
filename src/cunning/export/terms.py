"""The body of a term's membership function, whose argument is `value`."""

import math
from collections.abc import Sequence
from itertools import pairwise

from cunning.export.snippets import joined, where
from cunning.language.declarations import Term


def membership_lines(term: Term, tuned: Sequence[str]) -> list[str]:
    """`tuned` is the code for each of the term's `tuned` numbers."""
    parameters = list(tuned) or [repr(float(each)) for each in term.parameters]
    if term.curve == "points":
        points = list(zip(parameters[::2], parameters[1::2], strict=True))
        lines = where([f"value < {points[0][0]}"], [f"return {points[0][1]}"])
        for left, right in (pair for pair in pairwise(points) if pair[0][0] != pair[1][0]):
            lines += where([f"value < {right[0]}"], [f"return _interpolate(value, {', '.join([*left, *right])})"])
        return [*lines, f"return {points[-1][1]}"]
    if term.curve or tuned:
        return [f"return _{term.curve or 'tuned_trapezoid'}(value, {', '.join(parameters)})"]
    return [f"return {_trapezoid(*map(float, term.corners))}"]


def _trapezoid(a: float, b: float, c: float, d: float) -> str:
    """A side that is vertical becomes a comparison, and one at infinity is left out."""
    if -math.inf < a < b <= c < d < math.inf:
        return f"_trapezoid(value, {a}, {b}, {c}, {d})"
    sides = []
    if b > -math.inf:
        sides.append(f"_rising(value, {a}, {b})" if -math.inf < a < b else f"crisp(value >= {b})")
    if c < math.inf:
        sides.append(f"_falling(value, {c}, {d})" if c < d < math.inf else f"crisp(value <= {c})")
    return joined("min", sides or ["1.0"])
