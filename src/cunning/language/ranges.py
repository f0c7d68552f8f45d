"""The values of a sense for which a clause can hold. The warnings of gaps and contradictions use them."""

import math
from typing import NamedTuple

from cunning.base.files.text import MAX_BYTES
from cunning.language.arithmetic import constant_value
from cunning.language.declarations import Sense, Term
from cunning.language.expressions import Compare, Expression, Flag, Is, Name, Not, Reading, conjuncts
from cunning.language.model import BrainModel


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


def term_support(sense: Sense, term: Term, may_learn: bool = False) -> Interval:
    """If the brain `may_learn`, a term with a tunable point could come to hold anywhere."""
    a, b, c, d = (-math.inf, -math.inf, math.inf, math.inf) if may_learn and term.tuned else term.corners
    return Interval((a, int(a < b)), (d, -int(c < d))) & closed(sense.low, sense.high)


def support(model: BrainModel, clause: Expression, may_learn: bool = False) -> tuple[Reading, Interval] | None:
    """The one interval outside which a clause is 0, if there is such a one. Labels and flags count as numbers."""
    match clause:
        case Is(reading, hedges, term) if "NOT" not in hedges:
            sense = model.sense(reading.sense.key)
            assert sense
            if sense.kind == "label":
                position = _label_number(sense.labels[term.key])
                return reading, closed(position, position)
            return reading, term_support(sense, sense.terms[term.key], may_learn)
        case Compare(Reading() as reading, comparator, right) if comparator != "!=":
            if (number := constant_value(right)) is None:
                return None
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
        if found := support(model, clause, may_learn=True):
            reading, interval = found
            if interval.empty:
                return f"'{clause}' holds nowhere in the range of {reading.sense}"
            so_far, last = allowed.get(reading, (EVERYTHING, clause))
            if (so_far & interval).empty:
                return f"'{clause}' cannot hold together with '{last}' and what precedes it"
            allowed[reading] = (so_far & interval, clause)
    return None
