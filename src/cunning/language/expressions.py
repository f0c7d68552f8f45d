"""The conditions of rules, preconditions and fields, as trees. `str` gives their normal text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from cunning.base.errors import Place

Hedge = Literal["NOT", "very", "somewhat", "extremely", "seldom"]
Aggregate = Literal["mean", "min", "max"]
Comparator = Literal["<", "<=", "=", "!=", ">=", ">"]


@dataclass(frozen=True, slots=True)
class Name:
    """A name as written. Two are equal when they fold alike, wherever they stand."""

    key: str
    text: str = field(compare=False)
    place: Place = field(compare=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Variable:
    """`enemy2` is variable number 2 over the class `enemy`."""

    group: Name
    number: int = 0

    @property
    def is_self(self) -> bool:
        return self.group.key == "self"

    def __str__(self) -> str:
        return f"{self.group}{self.number or ''}"


@dataclass(frozen=True, slots=True)
class Reading:
    """One sense of one object, as `health[enemy]`; or of a whole class, as `count[enemy]` and `mean health[enemy]`."""

    sense: Name
    variable: Variable
    counts: bool = False
    bracketed: bool = field(default=True, compare=False)
    aggregate: Aggregate | None = None

    @property
    def is_of_class(self) -> bool:
        return self.counts or self.aggregate is not None

    def __str__(self) -> str:
        return f"{self.aggregate or ''} {self.sense}[{self.variable}]".lstrip()


@dataclass(frozen=True, slots=True)
class Is:
    reading: Reading
    hedges: tuple[Hedge, ...]  # as written, so the last is applied first
    term: Name

    def __str__(self) -> str:
        return " ".join((str(self.reading), "IS", *self.hedges, self.term.text))


@dataclass(frozen=True, slots=True)
class Flag:
    reading: Reading

    def __str__(self) -> str:
        return str(self.reading)


@dataclass(frozen=True, slots=True)
class Compare:
    reading: Reading
    comparator: Comparator
    other: Reading | float

    def __str__(self) -> str:
        other = self.other if isinstance(self.other, Reading) else show_number(self.other)
        return f"{self.reading} {self.comparator} {other}"


@dataclass(frozen=True, slots=True)
class Not:
    operand: Expression

    def __str__(self) -> str:
        if isinstance(self.operand, Exists):
            return "NO" + str(self.operand).removeprefix("ANY")
        return f"NOT ({self.operand})" if isinstance(self.operand, And | Or) else f"NOT {self.operand}"


@dataclass(frozen=True, slots=True)
class And:
    """With no operands, the condition that always holds."""

    operands: tuple[Expression, ...]

    def __str__(self) -> str:
        return " AND ".join(f"({part})" if isinstance(part, Or) else str(part) for part in self.operands)


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Expression, ...]

    def __str__(self) -> str:
        return " OR ".join(map(str, self.operands))


@dataclass(frozen=True, slots=True)
class Exists:
    """`ANY enemy (...)`: the best match over a variable that exists only inside the brackets."""

    variable: Variable
    body: Expression

    def __str__(self) -> str:
        return f"ANY {self.variable} ({self.body})"


Clause = Is | Flag | Compare
Expression = Clause | Not | And | Or | Exists
ALWAYS = And(())


def show_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def walk(expression: Expression) -> Iterator[tuple[Expression, tuple[Variable, ...]]]:
    """Every part from left to right, with the variables that ANY and NO have bound around it."""
    waiting: list[tuple[Expression, tuple[Variable, ...]]] = [(expression, ())]
    while waiting:
        part, bound = visited = waiting.pop()
        yield visited
        if isinstance(part, (And, Or)):
            waiting += [(operand, bound) for operand in reversed(part.operands)]
        elif isinstance(part, Not):
            waiting.append((part.operand, bound))
        elif isinstance(part, Exists):
            waiting.append((part.body, (*bound, part.variable)))


def readings_of(part: Expression) -> tuple[Reading, ...]:
    """What a clause reads; nothing, for the parts that only join clauses."""
    if isinstance(part, Compare) and isinstance(part.other, Reading):
        return (part.reading, part.other)
    return (part.reading,) if isinstance(part, Clause) else ()


def free_variables(expression: Expression) -> list[Variable]:
    found = (
        reading.variable
        for part, bound in walk(expression)
        for reading in readings_of(part)
        if not (reading.is_of_class or reading.variable.is_self or reading.variable in bound)
    )
    return list(dict.fromkeys(found))


def conjuncts(expression: Expression) -> tuple[Expression, ...]:
    return expression.operands if isinstance(expression, And) else (expression,)
