"""Values of a sense, between its terms, at which a character may have nothing to do."""

from collections.abc import Iterable, Iterator

from cunning.language.expressions import ALWAYS, And, Clause, Exists, Expression, Not, Or, readings_of, walk
from cunning.language.model import BrainModel, Sense
from cunning.language.ranges import EVERYTHING, Interval, support, term_support


def idle_gaps(model: BrainModel) -> Iterator[tuple[Sense, str]]:
    """Each sense with such a gap, and the gap in words."""
    if any(rule.condition == ALWAYS for rule in model.rules):
        return
    covered: dict[str, list[Interval]] = {}
    readers: dict[str, set[int]] = {}
    for position, rule in enumerate(model.rules):
        negated = set(_negated_clauses(rule.condition))
        for part in _clauses(rule.condition):
            found = None if part in negated else support(model, part)
            for reading in readings_of(part):
                covered.setdefault(reading.sense.key, []).append(found[1] if found else EVERYTHING)
                readers.setdefault(reading.sense.key, set()).add(position)
    for key, intervals in covered.items():
        sense = model.senses.get(key)
        if sense is None or not sense.terms:
            continue
        used = [interval for interval in intervals if not interval.empty]
        # Where some rule does not read the sense, it may act in the gap: only a hole in the terms themselves counts.
        unused = [term_support(sense, term) for term in sense.terms.values() if len(readers[key]) < len(model.rules)]
        first, last = min((i.start for i in used), default=(0, 0)), max((i.stop for i in used), default=(0, 0))
        holes = [hole for hole in _between(used + unused) if first < hole.start and hole.stop < last]
        if holes:
            low, high = holes[0].start[0], holes[0].stop[0]
            yield sense, f"at {low:g}" if low == high else f"from {low:g} to {high:g}"


def _clauses(condition: Expression) -> Iterator[Clause]:
    return (part for part, _ in walk(condition) if isinstance(part, Clause))


def _negated_clauses(condition: Expression) -> Iterator[Clause]:
    match condition:
        case Not(operand):
            yield from _clauses(operand)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from _negated_clauses(operand)
        case Exists(_, body):
            yield from _negated_clauses(body)


def _between(intervals: Iterable[Interval]) -> Iterator[Interval]:
    reached: tuple[float, int] | None = None
    for interval in sorted(interval for interval in intervals if not interval.empty):
        if reached is not None:
            gap = Interval((reached[0], reached[1] + 1), (interval.start[0], interval.start[1] - 1))
            if not gap.empty:
                yield gap
        reached = interval.stop if reached is None else max(reached, interval.stop)
