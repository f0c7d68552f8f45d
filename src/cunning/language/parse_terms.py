"""The grammar of a term's shape, and of the sums in rewards and linear terms."""

import math
from itertools import pairwise
from typing import cast

from cunning.base.errors import CunningError, Place
from cunning.base.names import shorten, suggestion
from cunning.language.cursor import Cursor
from cunning.language.expressions import Name
from cunning.language.model import Curve, Term

# Shapes whose points must be in order, with how many each takes.
_POINT_COUNTS = {"falling": 2, "rising": 2, "triangle": 3, "trapezoid": 4, "s_curve": 2, "z_curve": 2}
_PARAMETER_NAMES = {
    "gaussian": ("mean", "deviation"),
    "bell": ("centre", "width", "slope"),
    "sigmoid": ("middle", "slope"),
}
_OUTPUT_SHAPES = ("constant", "linear")
SHAPES = (*_POINT_COUNTS, *_PARAMETER_NAMES, "points", *_OUTPUT_SHAPES)


def parse_term_shape(cursor: Cursor, name: Name, of_output: bool) -> Term:
    if cursor.peek().kind == "name" and cursor.peek().key != "linear" and cursor.peek(1).key in SHAPES:
        raise cursor.space_in_name_error(name)
    shape = cursor.name(f"a shape ({', '.join(SHAPES[:4])}, ...)")
    if shape.key not in SHAPES:
        raise CunningError(f"unknown shape '{shorten(shape.text)}'{suggestion(shape.text, SHAPES)}", shape.place)
    if shape.key in _OUTPUT_SHAPES:
        if not of_output:
            raise CunningError(f"only an output's term can be {shape.key}", shape.place)
        constant, factors = parse_sum(cursor, "a sense", "3 + 0.5 * energy", math.inf)
        return Term(name, curve="linear", parameters=(constant,), factors=factors)
    numbers: list[tuple[float, Place]] = []
    while cursor.at_number():
        place = cursor.place()
        numbers.append((cursor.number("a point"), place))
        if shape.key == "points" and len(numbers) % 2 == 0:
            cursor.accept(",")
    if shape.key not in _PARAMETER_NAMES:
        _require_order(numbers[::2] if shape.key == "points" else numbers)
    cursor.finish()
    return (
        _term_from_parameters(name, shape, numbers)
        if shape.key not in _POINT_COUNTS
        else _term_from_points(name, shape, numbers)
    )


def parse_sum(
    cursor: Cursor, what: str, example: str, max_factor: float
) -> tuple[float, tuple[tuple[Name, float], ...]]:
    """Reads a sum up to the end of the line. Returns its constant, and its names with their factors."""
    constant, factors = 0.0, []
    more = True
    while more:
        factor = -1.0 if cursor.peek().key == "-" else 1.0
        cursor.accept("+", "-")
        has_number = cursor.at_number()
        if has_number:
            factor *= cursor.number("a factor", -max_factor, max_factor)
        if has_number and not cursor.accept("*"):
            constant += factor
        elif cursor.accept("not"):
            constant += factor
            factors.append((cursor.name(what), -factor))
        else:
            factors.append((cursor.name(what), factor))
        more = cursor.peek().key in ("+", "-")
    if cursor.peek().kind != "end":
        raise cursor.unexpected(f"'*', '+' or '-', as in {example}")
    return constant, tuple(factors)


def _require_order(points: list[tuple[float, Place]]) -> None:
    for (before, _), (point, place) in pairwise(points):
        if point < before:
            raise CunningError(
                f"a term's points must never decrease, but {point:g} follows {before:g}; put them in order", place
            )


def _term_from_points(name: Name, shape: Name, numbers: list[tuple[float, Place]]) -> Term:
    points = tuple(number for number, _ in numbers)
    if len(points) != _POINT_COUNTS[shape.key]:
        raise CunningError(f"{shape.key} takes {_POINT_COUNTS[shape.key]} points, not {len(points)}", shape.place)
    curve = cast(Curve, shape.key) if shape.key.endswith("_curve") else None
    if shape.key in ("falling", "z_curve"):
        return Term(name, (-math.inf, -math.inf, points[0], points[1]), curve, points)
    if shape.key in ("rising", "s_curve"):
        return Term(name, (points[0], points[1], math.inf, math.inf), curve, points)
    return Term(name, (points[0], points[1], points[-2], points[-1]))


def _term_from_parameters(name: Name, shape: Name, numbers: list[tuple[float, Place]]) -> Term:
    parameters = tuple(number for number, _ in numbers)
    if shape.key == "points":
        if not parameters or len(parameters) % 2:
            raise CunningError(
                "points come in pairs, a value and its truth, as in: points 0 1, 5 0.8, 9 0", shape.place
            )
        for truth, place in numbers[1::2]:
            if not 0 <= truth <= 1:
                raise CunningError(f"a point's truth must lie in 0..1, and {truth:g} does not", place)
    elif len(parameters) != len(wanted := _PARAMETER_NAMES[shape.key]):
        raise CunningError(f"{shape.key} takes {len(wanted)} numbers: its {' and '.join(wanted)}", shape.place)
    elif shape.key != "sigmoid" and parameters[1] == 0:
        raise CunningError(f"a {shape.key}'s {wanted[1]} cannot be 0", numbers[1][1])
    return Term(name, curve=cast(Curve, shape.key), parameters=parameters)
