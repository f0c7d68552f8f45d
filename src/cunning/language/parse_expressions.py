"""The one grammar of rules' conditions, preconditions and fields' conditions."""

from typing import get_args

from cunning.base.errors import CunningError
from cunning.base.names import closest
from cunning.language.cursor import Cursor
from cunning.language.expressions import (
    Aggregate,
    And,
    Comparator,
    Compare,
    Exists,
    Expression,
    Flag,
    Hedge,
    Is,
    Name,
    Not,
    Or,
    Reading,
    Variable,
)
from cunning.language.limits import MAX_NESTING

_HEDGES: dict[str, Hedge] = {hedge.lower(): hedge for hedge in get_args(Hedge)}
_AGGREGATES: dict[str, Aggregate] = {"average": "mean", "minimum": "min", "maximum": "max"}
_AGGREGATES |= {aggregate: aggregate for aggregate in get_args(Aggregate)}
_COMPARATORS: dict[str, Comparator] = {
    "<": "<",
    "<=": "<=",
    "=": "=",
    "!=": "!=",
    ">=": ">=",
    ">": ">",
    "==": "=",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
}
_MIRRORED: dict[Comparator, Comparator] = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}


def parse_expression(cursor: Cursor, depth: int = 0) -> Expression:
    operands: list[Expression] = []
    while not operands or cursor.accept("or"):
        operand = _conjunction(cursor, depth)
        operands += operand.operands if isinstance(operand, Or) else [operand]
    return operands[0] if len(operands) == 1 else Or(tuple(operands))


def parse_variable(cursor: Cursor) -> Variable:
    name = cursor.name("a class, such as enemy or self")
    stem = name.key.rstrip("0123456789")
    digits = name.key[len(stem) :]
    if not digits:
        return Variable(name)
    if stem == "self":
        raise CunningError("there is only one self; drop the number", name.place)
    if len(digits) > 3:
        raise CunningError("a class name may not end in a digit, and a variable's number has at most 3", name.place)
    return Variable(Name(stem, name.text[: -len(digits)], name.place), int(digits))


def parse_bracketed_variable(cursor: Cursor) -> Variable | None:
    if not cursor.accept("["):
        return None
    variable = parse_variable(cursor)
    cursor.expect("]", "to close the bracket")
    return variable


def implied_self(beside: Name) -> Variable:
    return Variable(Name("self", "self", beside.place))


def _conjunction(cursor: Cursor, depth: int) -> Expression:
    operands: list[Expression] = []
    while not operands or cursor.accept("and"):
        operand = _operand(cursor, depth)
        operands += operand.operands if isinstance(operand, And) else [operand]
    return operands[0] if len(operands) == 1 else And(tuple(operands))


def _operand(cursor: Cursor, depth: int) -> Expression:
    if cursor.accept("not"):  # `NOT (` counts as one level of nesting
        return Not(_operand(cursor, depth if cursor.peek().key == "(" else _deeper(cursor, depth)))
    if cursor.peek().key in ("any", "no") and cursor.peek(1).kind == "name":
        negated = cursor.take().key == "no"
        variable = parse_variable(cursor)
        if cursor.peek().key != "(":
            raise cursor.unexpected(f"a condition in brackets, as in NO {variable} (distance[{variable}] IS near)")
        exists = Exists(variable, _operand(cursor, depth))
        return Not(exists) if negated else exists
    if cursor.accept("("):
        opened = cursor.previous
        inner = parse_expression(cursor, _deeper(cursor, depth))
        if not cursor.accept(")"):
            raise cursor.unexpected(f"')' to close the bracket at {opened.line}:{opened.column}", ["AND", "OR"])
        return inner
    return _clause(cursor)


def _deeper(cursor: Cursor, depth: int) -> int:
    _check_nesting(cursor, depth + 1)
    return depth + 1


def _check_nesting(cursor: Cursor, depth: int) -> None:
    if depth > MAX_NESTING:
        raise CunningError(f"nesting is over the limit of {MAX_NESTING} levels", cursor.place(cursor.previous))


def _clause(cursor: Cursor) -> Expression:
    if cursor.at_number():
        number = cursor.number("a number")
        if cursor.peek().key not in _COMPARATORS:
            raise cursor.unexpected("a comparison, such as <")
        comparator = _MIRRORED[_COMPARATORS[cursor.take().key]]
        return Compare(parse_reading(cursor), comparator, number)
    reading = parse_reading(cursor)
    if cursor.accept("is"):
        hedges: list[Hedge] = []
        while cursor.peek().key == "not" or (cursor.peek().key in _HEDGES and _term_follows(cursor)):
            hedges.append(_HEDGES[cursor.take().key])
            _check_nesting(cursor, len(hedges))
        return Is(reading, tuple(hedges), cursor.name(f"a term of {reading.sense}"))
    if cursor.peek().key in _COMPARATORS:
        comparator = _COMPARATORS[cursor.take().key]
        return Compare(reading, comparator, cursor.number("a number") if cursor.at_number() else parse_reading(cursor))
    if cursor.peek().kind == "name" and not reading.bracketed and not closest(cursor.peek().text, ["THEN", "AND"]):
        over_a_class = "; over a class there are mean, min and max" if cursor.peek(1).key == "[" else ""
        raise cursor.space_in_name_error(reading.sense, f", or put IS before a term{over_a_class}")
    return Flag(reading)


def _term_follows(cursor: Cursor) -> bool:
    return cursor.peek(1).kind == "name" or cursor.peek(1).key == "not"


def parse_reading(cursor: Cursor) -> Reading:
    is_aggregate = cursor.peek().key in _AGGREGATES and cursor.peek(1).kind == "name" and cursor.peek(2).key == "["
    aggregate = _AGGREGATES[cursor.take().key] if is_aggregate else None
    if cursor.peek().key in _AGGREGATES and cursor.peek(1).key == "(":
        raise CunningError(
            f"write it without round brackets: {cursor.peek().text} {cursor.peek(2).text}[...]", cursor.place()
        )
    sense = cursor.name("a sense")
    variable = parse_bracketed_variable(cursor)
    if aggregate and variable:
        if variable.group.key in ("self", "target"):
            raise CunningError(f"the {aggregate} is over a class, and {variable} is one object", variable.group.place)
        return Reading(sense, Variable(variable.group), aggregate=aggregate)
    if variable is None:
        return Reading(sense, implied_self(sense), bracketed=False)
    return Reading(sense, variable, counts=sense.key == "count" and variable.group.key not in ("self", "target"))
