"""What a finished run found, rule by rule."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cunning.agent.learning.q_tables import QTable
from cunning.agent.team import Team
from cunning.lab.match.statistics import Gain, Standing, gain_of
from cunning.lab.train.history import History
from cunning.lab.train.methods import METHODS, Settings
from cunning.lab.train.policies import Policy, policy_of
from cunning.lab.train.settling import Restlessness, restlessness

_RARE = 0.002  # a rule behind less than this share of its file's actions hardly matters, wherever its weight went


@dataclass(frozen=True)
class RuleFinding:
    file: str
    line: int
    rule: str
    before: float
    after: float
    share: float  # of the actions that its file's rules began in training
    unsettled: Restlessness | None

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass
class Findings:
    settings: Settings
    history: History
    team: Team
    weights: list[float]
    before: Standing
    after: Standing
    set_aside: dict[str, str] = field(default_factory=dict)  # edited files, and where the learned ones went instead
    tables: dict[int, QTable] = field(default_factory=dict)  # by the brain's position, if the run learned those
    course: list[list[float]] = field(default_factory=list)  # as QLearner's
    learned_folder: str | None = None  # inside the run's, if the run's own team is still its start

    @property
    def settled_within(self) -> float:
        return METHODS[self.settings.method].settled_within

    @cached_property
    def rules(self) -> list[RuleFinding]:
        history, folder = self.history, self.team.folder.resolve()
        verdicts = restlessness(np.array(history.curve_fights), np.array(history.curve_weights), self.settled_within)
        totals: dict[object, int] = {}
        for rule, uses in zip(self.team.rules, history.rule_uses, strict=True):
            totals[rule.source] = totals.get(rule.source, 0) + uses
        return [
            RuleFinding(
                rule.source.relative_to(folder).as_posix(),
                rule.place.line,
                rule.name or rule.text,
                rule.weight,
                weight,
                uses / max(totals[rule.source], 1),
                verdict if uses else None,
            )
            for rule, weight, uses, verdict in zip(
                self.team.rules, self.weights, history.rule_uses, verdicts, strict=True
            )
            if not rule.columns
        ]

    @cached_property
    def policies(self) -> list[Policy]:
        return [policy_of(self.team.brains[position], table) for position, table in self.tables.items()]

    def moved_most(self, count: int) -> list[RuleFinding]:
        moved = [rule for rule in self.rules if rule.after != rule.before]
        return sorted(moved, key=lambda rule: (rule.share < _RARE, -abs(rule.after - rule.before)))[:count]

    @property
    def unsettled(self) -> list[RuleFinding]:
        """The most used first."""
        return sorted((rule for rule in self.rules if rule.unsettled), key=lambda rule: -rule.share)

    @cached_property
    def gain(self) -> Gain:
        return gain_of([self.before], [self.after])

    @property
    def verdict(self) -> str:
        return self.gain.verdict

    def as_json(self) -> dict[str, Any]:
        return {
            "method": self.settings.method,
            "fights": self.settings.fights,
            "seed": self.settings.seed,
            "before": self.before.as_json(),
            "after": self.after.as_json(),
            "verdict": self.verdict,
            "gain": self.gain.as_json(),
            "learned_folder": self.learned_folder,
            "not_swapped": self.settings.not_swapped,
            "rules": [asdict(rule) for rule in self.rules],
            "tables": [asdict(policy) for policy in self.policies],
            "set_aside": self.set_aside,
        }
