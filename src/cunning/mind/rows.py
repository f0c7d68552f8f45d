"""The tables of compiled brains while they grow, and the scope in which an expression is compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cunning.language import expressions as tree
from cunning.language.behaviors import Stage, Step
from cunning.mind.tables import SELF, TARGET

Row = dict[str, Any]
Needs = set[tuple[int, int]]  # classes and columns


@dataclass
class Rows:
    brains: list[Row] = field(default_factory=list)
    rules: list[Row] = field(default_factory=list)
    operations: list[Row] = field(default_factory=list)
    clauses: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    stages: list[Row] = field(default_factory=list)
    tests: list[Row] = field(default_factory=list)
    fields: list[Row] = field(default_factory=list)
    q_terms: list[Row] = field(default_factory=list)
    preparations: list[Row] = field(default_factory=list)
    points: list[float] = field(default_factory=list)
    outputs: list[Row] = field(default_factory=list)
    conclusions: list[Row] = field(default_factory=list)
    factors: list[Row] = field(default_factory=list)
    samples: list[Any] = field(default_factory=list)  # arrays
    tuned_samples: int = 0
    step_texts: list[Step] = field(default_factory=list)
    stage_texts: list[Stage] = field(default_factory=list)
    test_texts: list[tree.Expression] = field(default_factory=list)


@dataclass(frozen=True)
class Scope:
    """The slot of each variable, and the classes that each slot can hold."""

    needs: tuple[Needs, ...]  # the sets in which to note the senses that are read
    groups: tuple[frozenset[int], ...] = (frozenset([SELF]),)
    slots: Mapping[tree.Variable, int] = field(default_factory=dict)
    optional: frozenset[tree.Variable] = frozenset()  # the variables that stand for nothing if their class is empty
    has_own_logic: bool = False  # AND and OR are as the brain's `conjunction` and `disjunction` say
    is_graded: bool = False  # its plain clauses are worked out beforehand, for every object

    def slot(self, reading: tree.Reading) -> int:
        if reading.is_of_class or reading.variable.is_self:
            return SELF
        return self.slots.get(reading.variable, TARGET)  # a precondition's only free variable is its target

    def group(self, reading: tree.Reading) -> int:
        """For a slot that holds one class, as each does in a brain with derived senses."""
        (group,) = self.groups[self.slot(reading)]
        return group

    def with_variable(self, variable: tree.Variable, group: int, optional: bool = False) -> "Scope":
        return replace(
            self,
            slots={**self.slots, variable: len(self.groups)},
            groups=(*self.groups, frozenset([group])),
            optional=self.optional | {variable} if optional else self.optional - {variable},
        )

    def with_targets(self, groups: frozenset[int]) -> "Scope":
        return replace(self, groups=(*self.groups, groups))
