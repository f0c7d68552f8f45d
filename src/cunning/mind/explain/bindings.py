"""A rule's condition, clause by clause, for the objects that its variables stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from cunning.base.caching import cached_property
from cunning.language import expressions as tree
from cunning.language.rules import Rule
from cunning.mind.explain.parts import Part, PartReader
from cunning.mind.explain.probe import Context
from cunning.mind.tables import NONE

_FALSE = 5e-10  # a truth below it is rounded to 0


@dataclass(frozen=True)
class Binding:
    """One way to give a rule's variables objects."""

    rule: Rule
    match: float
    context: Context
    reader: PartReader

    @property
    def rows(self) -> dict[str, int]:
        """By variable; NONE where the class is empty."""
        return dict(zip(map(str, self.rule.variables), self.context.rows[1:], strict=True))

    @property
    def others(self) -> str:
        """What stands for each variable but the target, as `friend as friend[2]`."""
        rows = list(self.rows.items())[0 if self.rule.target.is_self else 1 :]
        return ", ".join(f"{variable} as {self.reader.name_of(row)}" for variable, row in rows)

    @property
    def repeats(self) -> bool:
        """Whether DISTINCT forbids it."""
        present = [row for row in self.context.rows[1:] if row != NONE]
        return self.rule.distinct and len(set(present)) < len(present)

    @cached_property
    def clauses(self) -> list[Part]:
        return [self.reader.part(clause, self.context) for clause in _clauses_of(self.rule.condition)]

    def truths(self) -> list[float]:
        """Those of its `clauses`, at far less cost."""
        return [self.reader.probe.value(clause, self.context) for clause in _clauses_of(self.rule.condition)]

    def culprits(self, threshold: float = _FALSE) -> list[Part]:
        """The first side of an AND that falls short by itself; or all of them, if they do only together."""
        conjuncts, probe = tree.conjuncts(self.rule.condition), self.reader.probe
        short = next(([each] for each in conjuncts if probe.value(each, self.context) < threshold), conjuncts)
        return [self.reader.part(each, self.context) for each in short]


def best_binding(reader: PartReader, rule_index: int, row: int) -> Binding:
    return Binding(reader.probe.compiled.rules[rule_index], *reader.probe.best_binding(rule_index, row), reader)


def all_bindings(reader: PartReader, rule_index: int) -> Iterator[Binding]:
    """In the order of the scene."""
    probe, rule = reader.probe, reader.probe.compiled.rules[rule_index]
    for rows in product(*(probe.rows_of(variable) or [NONE] for variable in rule.variables)):
        context, has_target = probe.in_rule(rule, list(rows)), rule.target.is_self or rows[0] != NONE
        binding = Binding(rule, probe.value(rule.condition, context) if has_target else 0.0, context, reader)
        if not binding.repeats:
            yield binding


def _clauses_of(condition: tree.Expression) -> Iterator[tree.Expression]:
    """ANY and NO count as one clause each."""
    if isinstance(condition, tree.And | tree.Or):
        yield from (clause for operand in condition.operands for clause in _clauses_of(operand))
    elif isinstance(condition, tree.Not) and not isinstance(condition.operand, tree.Exists):
        yield from _clauses_of(condition.operand)
    else:
        yield condition
