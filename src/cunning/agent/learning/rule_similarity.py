"""Which rules belong together, going by their text. A learner that knows this needs far fewer fights."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cunning.language.expressions import Is, conjuncts
from cunning.language.rules import Parameter, Rule

SHARED_VARIANCE = 0.8  # the share of a perturbation's variance that comes from a rule's features
_MAX_CLAUSES = 12  # of one rule, and terms of one sense, that are looked at: the work grows with their square


class RuleFeatures:
    """A rule's features are its behavior and its clauses. Rules in any of a team's brains may share them."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        numbers: dict[object, int] = {}
        pairs = [
            (index, numbers.setdefault(feature, len(numbers)))
            for index, parameter in enumerate(parameters)
            for feature in features_of(parameter)
        ]
        self._rule_count, self._feature_count = len(parameters), len(numbers)
        self._rules, self._features = np.array(pairs, np.int64).reshape(-1, 2).T

    def perturbation(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """A standard normal number for each parameter.

        Rules with a feature in common move together: "all attack the healer" is one step, not a dozen lucky ones.
        """
        own, by_feature = rng.standard_normal(self._rule_count), rng.standard_normal(self._feature_count)
        shared = np.bincount(self._rules, by_feature[self._features]) / np.sqrt(np.bincount(self._rules))
        mixed: NDArray[np.float64] = math.sqrt(1 - SHARED_VARIANCE) * own + math.sqrt(SHARED_VARIANCE) * shared
        return mixed


def features_of(parameter: Parameter) -> list[object]:
    """A number moves alone. An `avoid` rule moves only with its own kind, or it would undo the others."""
    if not isinstance(parameter, Rule):
        return [parameter]
    return [(parameter.evidence < 0, each) for each in (parameter.conclusion.key, *conjuncts(parameter.condition))]


def exchanges(parameters: Sequence[Parameter]) -> list[list[tuple[int, int]]]:
    """For each two terms of a sense, the pairs of rules that differ in nothing else. The most pairs come first."""
    families: dict[object, dict[str, int]] = {}
    senses: dict[object, str] = {}
    for index, rule in enumerate(parameters):
        if not isinstance(rule, Rule) or len(clauses := conjuncts(rule.condition)) > _MAX_CLAUSES:
            continue
        for clause in clauses:
            if isinstance(clause, Is):
                others = frozenset(clauses) - {clause}
                conclusion = rule.evidence, rule.conclusion.key, rule.target
                family = (rule.source, conclusion, others, clause.reading, clause.hedges)
                families.setdefault(family, {}).setdefault(clause.term.key, index)
                senses[family] = clause.reading.sense.key
    pairs: dict[tuple[str, str, str], list[tuple[int, int]]] = {}
    for key, by_term in families.items():
        for one, other in combinations(sorted(by_term)[:_MAX_CLAUSES], 2):
            pairs.setdefault((senses[key], one, other), []).append((by_term[one], by_term[other]))
    return [pairs[terms] for terms in sorted(pairs, key=lambda terms: (-len(pairs[terms]), terms))]
