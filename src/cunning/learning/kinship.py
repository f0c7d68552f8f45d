"""Which rules belong together, going by their text. A learner that knows this needs far fewer fights."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cunning.language.expressions import Is, conjuncts
from cunning.language.model import Rule

_MOST_CLAUSES = 12  # of one rule, and terms of one sense, that are looked at: the work grows with their square


class Traits:
    """A rule's traits are its behavior and its clauses. Rules in any of a team's brains may share them."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        numbers: dict[object, int] = {}
        held = [
            (index, numbers.setdefault(trait, len(numbers)))
            for index, rule in enumerate(rules)
            for trait in (rule.conclusion.key, *conjuncts(rule.condition))
        ]
        self.count = len(numbers)
        self._rules, self._traits = np.array(held, np.int64).T

    def spread(self, by_trait: NDArray[np.float64]) -> NDArray[np.float64]:
        """From a value for each trait to one for each rule, keeping the variance."""
        return np.bincount(self._rules, by_trait[self._traits]) / np.sqrt(np.bincount(self._rules))


def exchanges(rules: Sequence[Rule]) -> list[list[tuple[int, int]]]:
    """For each two terms of a sense, the pairs of rules that differ in nothing else. The most pairs come first."""
    families: dict[object, dict[str, int]] = {}
    senses: dict[object, str] = {}
    for index, rule in enumerate(rules):
        clauses = conjuncts(rule.condition)
        for clause in clauses if len(clauses) <= _MOST_CLAUSES else ():
            if isinstance(clause, Is):
                others = frozenset(clauses) - {clause}
                family = (rule.source, rule.conclusion.key, rule.target, others, clause.reading, clause.hedges)
                families.setdefault(family, {}).setdefault(clause.term.key, index)
                senses[family] = clause.reading.sense.key
    pairs: dict[tuple[str, str, str], list[tuple[int, int]]] = {}
    for key, by_term in families.items():
        for one, other in combinations(sorted(by_term)[:_MOST_CLAUSES], 2):
            pairs.setdefault((senses[key], one, other), []).append((by_term[one], by_term[other]))
    return [pairs[terms] for terms in sorted(pairs, key=lambda terms: (-len(pairs[terms]), terms))]
