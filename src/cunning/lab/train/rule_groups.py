"""Groups of rules that a designer would name: those with one behavior, or with one behavior and one clause."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeGuard

import numpy as np

from cunning.agent.team import Team
from cunning.language.expressions import conjuncts
from cunning.language.rules import Parameter, Rule

Group = frozenset[int]  # places among the weights

_MAX_BEHAVIORS_NAMED = 3


def chooses_action(parameter: Parameter) -> TypeGuard[Rule]:
    """If so, its weight matters only against those of the other such rules."""
    return isinstance(parameter, Rule) and not (parameter.evidence or parameter.settings or parameter.columns)


def place_of(parameter: Parameter, team: Team) -> str:
    return f"{parameter.source.relative_to(team.folder.resolve()).as_posix()}:{parameter.place.line}"


class RuleGroups:
    def __init__(self, team: Team) -> None:
        self._team = team
        self.rules = {at: each for at, each in enumerate(team.parameters) if chooses_action(each)}
        keys = [self.rules[at].conclusion.key if at in self.rules else "" for at in range(len(team.parameters))]
        self.behaviors = np.unique(keys, return_inverse=True)[1]  # a number for each weight
        members, titles = defaultdict[object, set[int]](set), dict[object, str]()
        for at, rule in self.rules.items():
            for clause in (None, *conjuncts(rule.condition)):
                members[key := (rule.conclusion.key, clause)].add(at)
                titles.setdefault(key, f"{rule.conclusion} where {clause}" if clause else f"{rule.conclusion}")
        self._names: dict[Group, str] = {}
        for at, rule in self.rules.items():
            self._names[frozenset([at])] = f"'{rule.title}' ({place_of(rule, team)})"
        for feature, group in members.items():
            self._names.setdefault(frozenset(group), f"{titles[feature]} ({self._size(group)})")

    @property
    def all(self) -> list[Group]:
        """The smallest first. Each rule is also a group by itself."""
        return sorted(self._names, key=len)

    def name(self, group: Group) -> str:
        return self._names[group]

    def name_rivals(self, rivals: Sequence[int], of: Group) -> str:
        """By the smallest group that has them all, or else by the behaviors of the first few."""
        if covering := next((group for group in self.all if group.issuperset(rivals) and not group & of), None):
            return self.name(covering)
        own = self.rules[min(of)].conclusion.key
        conclusions = {self.rules[at].conclusion.key: self.rules[at].conclusion for at in rivals}
        names = [f"other {each}" if key == own else f"{each}" for key, each in conclusions.items()]
        if len(names) > _MAX_BEHAVIORS_NAMED:
            names[_MAX_BEHAVIORS_NAMED - 1 :] = ["other"]
        return f"{', '.join(names[:-1])} and {names[-1]} rules".removeprefix(" and ")

    def _size(self, group: Collection[int]) -> str:
        files = {self.rules[at].source for at in group}
        return f"{len(group)} rules in {f'{len(files)} files' if len(files) > 1 else files.pop().name}"
