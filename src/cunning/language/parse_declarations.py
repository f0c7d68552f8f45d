"""The grammar of senses, terms, rewards and fields."""

import math

from cunning.errors import CunningError
from cunning.language.cursor import Cursor
from cunning.language.expressions import ALWAYS, Name
from cunning.language.model import Reward, Sense, Steering, Term
from cunning.language.parse_expressions import parse_expression
from cunning.language.parse_rules import parse_range
from cunning.names import shorten, suggestion

SHAPES = {"falling": 2, "rising": 2, "triangle": 3, "trapezoid": 4}  # and how many points each takes


def parse_sense_body(cursor: Cursor, sense: Sense) -> None:
    """What follows the name: a range, labels, or nothing."""
    if cursor.accept(":"):
        sense.kind = "label"
        for label in cursor.names("a label"):
            if sense.labels.setdefault(label.key, label) is not label:
                raise CunningError(f"the label '{label}' stands twice", label.place)
    elif cursor.at_number():
        sense.low, sense.high = parse_range(cursor, "the end of a range")
    elif cursor.peek().kind == "name":
        raise cursor.two_words(sense.name, ", or put a colon before labels")
    cursor.finish()


def parse_term_shape(cursor: Cursor, name: Name) -> Term:
    if cursor.peek().kind == "name" and cursor.peek(1).key in SHAPES:
        raise cursor.two_words(name)
    shape = cursor.name(f"a shape ({', '.join(SHAPES)})")
    if shape.key not in SHAPES:
        raise CunningError(f"unknown shape '{shorten(shape.text)}'{suggestion(shape.text, SHAPES)}", shape.place)
    points: list[float] = []
    while cursor.at_number():
        place = cursor.place()
        points.append(cursor.number("a point"))
        if len(points) > 1 and points[-1] < points[-2]:
            raise CunningError(
                f"a term's points must never decrease, but {points[-1]:g} follows {points[-2]:g}; put them in order",
                place,
            )
    cursor.finish()
    if len(points) != SHAPES[shape.key]:
        raise CunningError(f"{shape.key} takes {SHAPES[shape.key]} points, not {len(points)}", shape.place)
    if shape.key == "falling":
        return Term(name, (-math.inf, -math.inf, points[0], points[1]))
    if shape.key == "rising":
        return Term(name, (points[0], points[1], math.inf, math.inf))
    return Term(name, (points[0], points[1], points[-2], points[-1]))


def parse_reward(cursor: Cursor) -> Reward:
    behaviors = cursor.names("a behavior")
    cursor.expect(":", "before the reward's sum")
    constant, factors = 0.0, []
    more = True
    while more:
        factor = -1.0 if cursor.peek().key == "-" else 1.0
        cursor.accept("+", "-")
        has_number = cursor.at_number()
        if has_number:
            factor *= cursor.number("a factor", -1e6, 1e6)
        if has_number and not cursor.accept("*"):
            constant += factor
        elif cursor.accept("not"):
            constant += factor
            factors.append((cursor.name("a measure"), -factor))
        else:
            factors.append((cursor.name("a measure"), factor))
        more = cursor.peek().key in ("+", "-")
    if cursor.peek().kind != "end":
        raise cursor.unexpected("'*', '+' or '-', as in 0.9 * damage + 0.1 * NOT danger")
    return Reward(tuple(behaviors), constant, tuple(factors))


def parse_steering(cursor: Cursor) -> Steering:
    attracts = cursor.accept("toward", "towards")
    if not attracts:
        if not cursor.accept("away"):
            raise cursor.unexpected("'toward' or 'away from'", ["toward", "away"])
        cursor.expect("from")
    group = cursor.name("a class, such as enemy")
    figures: dict[str, float] = {}
    while cursor.peek().key in ("radius", "spread", "strength") and cursor.peek().key not in figures:
        figure = cursor.take().key
        figures[figure] = cursor.number(f"a {figure}", 0, 1e6)
    condition = parse_expression(cursor) if cursor.accept("if") else ALWAYS
    cursor.finish(["radius", "spread", "strength", "IF"])
    if "spread" not in figures:
        raise CunningError("a field needs a spread: how far past its radius it changes, as in 'spread 20'", group.place)
    return Steering(
        group, attracts, figures.get("radius", 0.0), figures["spread"], figures.get("strength", 1.0), condition
    )
