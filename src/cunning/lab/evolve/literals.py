"""Where each literal of a brain stands in its file. The parser itself says so, so no formula can mislead."""

import math
from typing import Self

from cunning.language.cursor import Cursor, Tunable
from cunning.language.declarations import Span


class Literal(float):
    """A number that is written in digits. One that the parser implies, or that has a name, is none."""

    span: Span  # with any sign of its own

    @classmethod
    def at(cls, value: float, span: Span) -> Self:
        literal = cls(value)
        literal.span = span
        return literal


class LocatingCursor(Cursor):
    def tunable(self, what: str, low: float = -math.inf, high: float = math.inf) -> Tunable:
        start, number = self.peek().start, super().tunable(what, low, high)
        return Literal.at(number, (start, self.previous.end)) if isinstance(number, float) else number
