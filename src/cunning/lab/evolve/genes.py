"""The kinds of thing in a brain's text that evolve. A gene is 0 for the text as written, and 1 is a typical step."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from cunning.language.declarations import Span
from cunning.language.expressions import show_number
from cunning.language.rules import Rule
from cunning.language.writer import Edit, value_edit

Genes = Mapping[str, float]

RELATIVE_STEP = 0.12  # of a threshold's or a coefficient's size
_OWN_STEP, _TRAIT_STEP = 0.12, 0.25  # as shares of a weight's range
_FACTOR_STEP = 0.35  # of a logarithm
_ORDER_STEP = 0.4  # places in a behavior


class Locus(Protocol):
    """A place in a file, and the genes that say what stands there."""

    @property
    def file(self) -> str: ...

    @property
    def keys(self) -> Sequence[str]: ...

    def edits(self, genes: Genes) -> list[Edit]: ...


@dataclass(frozen=True)
class WeightLocus:
    """Beside its own gene it has one for each trait, which it shares with other rules: its behavior, and each clause.

    So "all attack the healer" is one step, and not a dozen lucky ones.
    """

    file: str
    keys: Sequence[str]  # its own first
    rule: Rule
    step: float = 1.0  # a share of the usual one

    def shift(self, genes: Genes) -> float:
        own, *traits = (genes.get(key, 0.0) for key in self.keys)
        return (_OWN_STEP * own + _TRAIT_STEP * sum(traits) / math.sqrt(len(traits))) * self._scale

    def value(self, genes: Genes) -> float:
        low, high = self.rule.bounds
        shift = self.shift(genes)
        return min(max(round(self.rule.weight + shift, 2), low), high) if abs(shift) > 0.005 else self.rule.weight

    def offset(self, genes: Genes) -> float:
        """How far the weight has moved, in typical steps."""
        return (self.value(genes) - self.rule.weight) / (math.hypot(_OWN_STEP, _TRAIT_STEP) * self._scale)

    def own_gene_for(self, weight: float, genes: Genes) -> float:
        missing = weight - self.rule.weight - self.shift(genes)
        return genes.get(self.keys[0], 0.0) + missing / (_OWN_STEP * self._scale)

    def edits(self, genes: Genes) -> list[Edit]:
        return [] if (value := self.value(genes)) == self.rule.weight else [value_edit(self.rule, value)]

    @property
    def _scale(self) -> float:
        return self.step * (self.rule.bounds[1] - self.rule.bounds[0])


@dataclass(frozen=True)
class NumberLocus:
    """A number, written with no more digits than its step calls for."""

    file: str
    keys: Sequence[str]
    spans: Sequence[Span]
    written: float
    step: float | None  # None: it is multiplied, and so keeps its sign
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False

    def value(self, genes: Genes) -> float:
        gene = genes.get(self.keys[0], 0.0) if self.keys else 0.0
        if self.step is None:
            value = float(f"{self.written * math.exp(min(max(_FACTOR_STEP * gene, -7), 7)):.2g}")
        else:
            value = round(self.written + self.step * gene, 0 if self.whole else -math.floor(math.log10(self.step / 2)))
        return min(max(value, self.low), self.high) + 0.0 if gene else self.written  # the sum turns -0 into 0

    def edits(self, genes: Genes) -> list[Edit]:
        return self.edits_to(self.value(genes))

    def edits_to(self, value: float) -> list[Edit]:
        return [] if value == self.written else [(span, show_number(value)) for span in self.spans]


class DefaultStrengthLocus(NumberLocus):
    """A field's strength that its line leaves out."""

    def edits(self, genes: Genes) -> list[Edit]:
        return [(span, f" strength {text}") for span, text in super().edits(genes)]


@dataclass(frozen=True)
class CoefficientLocus(NumberLocus):
    """One that turns negative after a + or a - changes that operator instead."""

    operator: tuple[Span, str] | None = None

    def edits(self, genes: Genes) -> list[Edit]:
        if (value := self.value(genes)) >= 0 or self.written < 0 or not self.operator:
            return self.edits_to(value)
        span, sign = self.operator
        return [(span, "-" if sign == "+" else "+"), *self.edits_to(-value)]


@dataclass(frozen=True)
class TermPointsLocus:
    """Those of one sense's terms. Equal ones move together, and none passes another, so the terms still overlap."""

    file: str
    corners: Sequence[NumberLocus]  # in order

    @property
    def keys(self) -> list[str]:
        return [key for corner in self.corners for key in corner.keys]

    def edits(self, genes: Genes) -> list[Edit]:
        values = sorted(corner.value(genes) for corner in self.corners)
        return [edit for corner, value in zip(self.corners, values, strict=True) for edit in corner.edits_to(value)]


@dataclass(frozen=True)
class ActionOrderLocus:
    """That of one behavior's actions."""

    file: str
    keys: Sequence[str]
    spans: Sequence[Span]

    def of(self, genes: Genes) -> list[int]:
        return sorted(range(len(self.keys)), key=lambda at: at + _ORDER_STEP * genes.get(self.keys[at], 0.0))
