"""How one compiled brain numbers its classes, senses and actions, and what it needs of a scene."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from cunning.base.caching import cached_property
from cunning.base.errors import CunningError
from cunning.base.names import fold
from cunning.language.expressions import Exists, Expression, Variable, walk
from cunning.language.limits import MAX_BINDINGS, MAX_OBJECTS
from cunning.language.model import ORDERS, Action, BrainModel, Rule, Sense


@dataclass
class Layout:
    model: BrainModel
    classes: list[str]  # `self` first
    senses: list[Sense]  # by column
    labels: list[list[str]]  # by column, folded
    actions: list[Action] = field(default_factory=list)
    needs: set[tuple[int, int]] = field(default_factory=set)  # (class, column) that a decision may read
    rule_needs: set[tuple[int, int]] = field(default_factory=set)  # those that every decision reads
    steering_needs: set[tuple[int, int]] = field(default_factory=set)
    output_needs: set[tuple[int, int]] = field(default_factory=set)  # among the needs, those of the outputs
    offers: set[tuple[int, int]] = field(default_factory=set)  # (class, action) that may be chosen

    @cached_property
    def groups(self) -> dict[str, int]:
        """Each class's number, by its folded name."""
        return {fold(name): index for index, name in enumerate(self.classes)}

    @cached_property
    def order_columns(self) -> list[int]:
        """The columns of the senses that a coordinator sets; -1 for one that this brain lacks."""
        keys = list(self.model.senses)
        return [keys.index(key) if key in keys else -1 for key in ORDERS]

    def action_name(self, action: Action) -> str:
        """As an `actions:` line spells it, or else as the brain first does."""
        declared = (self.model.declared_actions or {}).get(action.name.key)
        return (declared or self.actions[self.actions_by_name[action.name.key][0]].name).text

    def behavior_name(self, rule: Rule) -> str:
        behavior = self.model.behaviors.get(rule.conclusion.name.key)
        return behavior.name.text if behavior else self.action_name(rule.conclusion)

    @cached_property
    def columns_by_class(self) -> list[list[int]]:
        columns: list[list[int]] = [[] for _ in self.classes]
        for group, column in sorted(self.needs):
            columns[group].append(column)
        return columns

    @cached_property
    def actions_by_name(self) -> dict[str, list[int]]:
        """`heal` stands for the action with any arguments, `heal()` for it with none."""
        found: dict[str, list[int]] = {}
        for index, action in enumerate(self.actions):
            for key in {action.name.key, action.key, fold(str(action)) if action.arguments else f"{action.key}()"}:
                found.setdefault(key, []).append(index)
        return found

    def require_within_limits(self, counts: Sequence[int]) -> None:
        if max(counts) <= self._safe_class_size:
            return
        for name, count in zip(self.classes, counts, strict=True):
            if count > MAX_OBJECTS:
                raise CunningError(
                    f"the scene has {count:,} of {name}, over the limit of {MAX_OBJECTS:,} objects a class"
                )
        if (bindings := self._bindings(counts)) > MAX_BINDINGS:
            raise CunningError(
                f"this scene needs {bindings:,} bindings of variables, over the limit of 10 million a decision; "
                "pass fewer objects, or use fewer variables in a rule"
            )

    def _bindings(self, counts: Sequence[int]) -> int:
        return sum(times * math.prod(max(counts[g], 1) for g in groups) for groups, times in self._loops.items())

    @cached_property
    def _safe_class_size(self) -> int:
        """A class size up to which no scene can be over a limit, so that most decisions skip the count."""
        sizes = (MAX_OBJECTS, 100, 30, 10, 3)
        return next((size for size in sizes if self._bindings([size] * len(self.classes)) <= MAX_BINDINGS), 0)

    @cached_property
    def _loops(self) -> Counter[tuple[int, ...]]:
        """The classes of each nest of loops in a decision, and how many such nests there are."""
        loops: Counter[tuple[int, ...]] = Counter()

        def nests(outer: Sequence[Variable], condition: Expression) -> list[tuple[int, ...]]:
            inner = ([*outer, *bound, part.variable] for part, bound in walk(condition) if isinstance(part, Exists))
            return [tuple(self.groups[variable.group.key] for variable in nest) for nest in (outer, *inner)]

        for rule in self.model.all_rules:
            loops.update(nests(rule.variables, rule.condition))
        for condition in self.model.q.conditions() if self.model.q else ():
            loops.update(nests([], condition)[1:])
        rule_counts = Counter((rule.conclusion.name.key, rule.target) for rule in self.model.rules)
        for (key, target), rules in rule_counts.items():
            for step in self.model.behaviors[key].steps if key in self.model.behaviors else ():
                loops.update(nests([target], step.precondition)[1:] * rules)
        for step in (replacement.step for replacement in self.model.replacements):
            loops.update(nests([], step.precondition)[1:])
        return loops
