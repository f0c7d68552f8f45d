"""Values of a sense, between its terms, at which a character may have nothing to do."""

from collections.abc import Iterable, Iterator

from cunning.language.declarations import Sense
from cunning.language.expressions import ALWAYS, And, Exists, Expression, Not, Or, Reading, all_readings
from cunning.language.model import BrainModel
from cunning.language.ranges import EVERYTHING, Interval, support, term_support


def idle_gaps(model: BrainModel) -> Iterator[tuple[Sense, str]]:
    """Each sense with such a gap, and the gap in words."""
    if any(rule.condition == ALWAYS for rule in model.rules):
        return
    covered: dict[str, list[Interval]] = {}
    readers: dict[str, set[int]] = {}
    for position, rule in enumerate(model.rules):
        for reading, interval in _supports(model, rule.condition):
            covered.setdefault(reading.sense.key, []).append(interval)
            readers.setdefault(reading.sense.key, set()).add(position)
    # A rule may also act on a sense through a derived sense or a memory.
    indirect = [define.value for define in model.defines.values()]
    indirect += [root for update in model.updates for root in update.expressions()]
    for reading in (reading for root in indirect for reading in all_readings(root)):
        covered.pop(reading.sense.key, None)
    for key, intervals in covered.items():
        sense = model.sense(key)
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


def _supports(model: BrainModel, condition: Expression) -> Iterator[tuple[Reading, Interval]]:
    """Each reading, and the values at which it may help the condition to hold. Under NOT or in a formula, any may."""
    if isinstance(condition, And | Or | Exists):
        for part in condition.operands if isinstance(condition, And | Or) else [condition.body]:
            yield from _supports(model, part)
    elif not isinstance(condition, Not) and (found := support(model, condition)):
        yield found
    else:
        yield from ((reading, EVERYTHING) for reading in all_readings(condition))


def _between(intervals: Iterable[Interval]) -> Iterator[Interval]:
    reached: tuple[float, int] | None = None
    for interval in sorted(interval for interval in intervals if not interval.empty):
        if reached is not None:
            gap = Interval((reached[0], reached[1] + 1), (interval.start[0], interval.start[1] - 1))
            if not gap.empty:
                yield gap
        reached = interval.stop if reached is None else max(reached, interval.stop)
