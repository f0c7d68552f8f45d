"""The values of a sense for which a clause can hold. The warnings of gaps and contradictions use them."""

import math
from typing import NamedTuple

from cunning.base.files.text import MAX_BYTES
from cunning.language.expressions import Compare, Expression, Flag, Is, Name, Not, Reading, conjuncts
from cunning.language.model import BrainModel, Sense, Term


class Interval(NamedTuple):
    """Each end is (value, side). The side is 0 for a closed end, 1 for an open start and -1 for an open stop."""

    start: tuple[float, int]
    stop: tuple[float, int]

    @property
    def empty(self) -> bool:
        return self.start > self.stop

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.start, other.start), min(self.stop, other.stop))


def closed(low: float, high: float) -> Interval:
    return Interval((low, 0), (high, 0))


EVERYTHING = closed(-math.inf, math.inf)


def term_support(sense: Sense, term: Term) -> Interval:
    a, b, c, d = term.corners
    return Interval((a, int(a < b)), (d, -int(c < d))) & closed(sense.low, sense.high)


def support(model: BrainModel, clause: Expression) -> tuple[Reading, Interval] | None:
    """The one interval outside which a clause is 0, if there is such a one. Labels and flags count as numbers."""
    match clause:
        case Is(reading, hedges, term) if "NOT" not in hedges:
            sense = model.sense(reading.sense.key)
            assert sense
            if sense.kind == "label":
                position = _label_number(sense.labels[term.key])
                return reading, closed(position, position)
            return reading, term_support(sense, sense.terms[term.key])
        case Compare(Reading() as reading, comparator, float(number)) if comparator != "!=":
            start = (-math.inf, 0) if "<" in comparator else (number, int(comparator == ">"))
            stop = (math.inf, 0) if ">" in comparator else (number, -int(comparator == "<"))
            declared = model.sense(reading.sense.key)
            return reading, Interval(start, stop) & (closed(declared.low, declared.high) if declared else EVERYTHING)
        case Flag(reading) if reading.sense.key not in model.own_senses:  # a derived one may be true in part
            return reading, closed(1, 1)
        case Not(Flag(reading)) if reading.sense.key not in model.own_senses:
            return reading, closed(0, 0)
    return None


def _label_number(label: Name) -> int:
    """A distinct number for each label of a sense, made from its place. A sense's labels are all in one file."""
    return label.place.line * MAX_BYTES + label.place.column


def contradiction(model: BrainModel, condition: Expression) -> str | None:
    """Why the condition can never hold, if its clauses show that."""
    allowed: dict[Reading, tuple[Interval, Expression]] = {}
    for clause in conjuncts(condition):
        if found := support(model, clause):
            reading, interval = found
            if interval.empty:
                return f"'{clause}' holds nowhere in the range of {reading.sense}"
            so_far, last = allowed.get(reading, (EVERYTHING, clause))
            if (so_far & interval).empty:
                return f"'{clause}' cannot hold together with '{last}' and what precedes it"
            allowed[reading] = (so_far & interval, clause)
    return None
