"""The thresholds and the steering figures that evolve. The brain's literals must be `Literal`s."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from cunning.base.errors import Place
from cunning.lab.evolve.claims import Claims
from cunning.lab.evolve.genes import RELATIVE_STEP, DefaultStrengthLocus, NumberLocus
from cunning.lab.evolve.literals import Literal
from cunning.lab.evolve.reach import held_defines, is_locked, used_lines
from cunning.lab.evolve.revision import Statement
from cunning.language.expressions import (
    Arithmetic,
    Compare,
    Degree,
    Distance,
    Elapsed,
    Node,
    Number,
    Over,
    Reading,
    Since,
    walk,
)
from cunning.language.model import BrainModel
from cunning.language.preparation import used_defines

_MAX_COUNTED = 10  # a whole number up to this, after >= or <=, probably counts something


def threshold_loci(brain: BrainModel, claims: Claims) -> Iterator[NumberLocus]:
    for place, roots in _conditions(brain):
        if not (statement := claims.claim(place, "thresholds")):
            continue
        for literal, measured, is_inclusive in sorted(_thresholds(roots), key=lambda found: found[0].span):
            written, (low, high) = float(literal), _range_of(measured, brain)
            size = abs(written) or (high - low if low < 0 < high else 0.0)
            if 0 < size < math.inf:
                whole = _is_count(measured) or (written.is_integer() and size <= _MAX_COUNTED and is_inclusive)
                step, key = max(RELATIVE_STEP * size, 0.3 * whole), claims.key(statement.file, statement.words)
                yield NumberLocus(statement.file, [key], [literal.span], written, step, low, high, whole)


def field_loci(brain: BrainModel, claims: Claims) -> Iterator[NumberLocus]:
    for steering in brain.steering:
        if not (statement := claims.claim(steering.group.place, "field")):
            continue
        figures = {"radius": steering.radius, "spread": steering.spread, "strength": steering.strength}
        scales = {name: scale for name, number in figures.items() if (scale := _scale_of(number))}
        for name, scale in sorted(scales.items(), key=lambda pair: pair[1].span):
            keys = [claims.key(statement.file, name, "of", statement.words)]
            yield NumberLocus(statement.file, keys, [scale.span], float(scale), None, 0, 1e6)
        if type(steering.strength) is float:  # and so no `Literal`
            keys, end = [claims.key(statement.file, "strength of", statement.words)], _end_of_figures(statement)
            yield DefaultStrengthLocus(statement.file, keys, [(end, end)], 1.0, None)


def _conditions(brain: BrainModel) -> Iterator[tuple[Place, Sequence[Node]]]:
    """By statement."""
    yield from ((rule.place, [rule.condition]) for rule in brain.all_rules if not is_locked(rule))
    for line in used_lines(brain):
        yield line.action.name.place, [line.precondition, *([line.until] if line.until else [])]
    yield from ((steering.group.place, [steering.condition]) for steering in brain.steering)
    yield from ((update.place, [update.condition]) for update in brain.updates)
    held = {define.key for define in held_defines(brain)}
    yield from ((define.name.place, [define.value]) for define in used_defines(brain) if define.key not in held)


def _thresholds(roots: Sequence[Node]) -> Iterator[tuple[Literal, Number, bool]]:
    """Each literal that is one whole side of an inequality, with the other side, and whether equality passes."""
    for part in (part for root in roots for part, _ in walk(root)):
        if isinstance(part, Compare) and part.comparator not in ("=", "!="):
            for one, other in ((part.left, part.right), (part.right, part.left)):
                if isinstance(one, Literal) and not isinstance(other, float):
                    yield one, other, "=" in part.comparator


def _range_of(number: Number, brain: BrainModel) -> tuple[float, float]:
    if isinstance(number, Reading) and (sense := brain.sense(number.sense.key)):
        return sense.low, sense.high
    if isinstance(number, Degree):
        return 0.0, 1.0
    return (0.0 if isinstance(number, Distance | Since | Elapsed) else -math.inf), math.inf


def _is_count(number: Number) -> bool:
    return number.counts if isinstance(number, Reading) else isinstance(number, Over) and number.kind == "count"


def _scale_of(number: Number) -> Literal | None:
    """The 2 of `2` and of `2 * fear`."""
    if isinstance(number, Arithmetic) and number.rest[0][0] in "*/":
        number = number.first
    return number if isinstance(number, Literal) and number > 0 else None


def _end_of_figures(statement: Statement) -> int:
    """An aggregate among them may have an IF of its own."""
    tokens = statement.tokens
    depths = accumulate((token.key == "(") - (token.key == ")") for token in tokens)
    condition = next((at for at, depth in enumerate(depths) if tokens[at].key == "if" and not depth), len(tokens))
    return tokens[condition - 1].end
