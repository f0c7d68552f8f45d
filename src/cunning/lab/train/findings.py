"""What a finished run found, rule by rule."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cunning.agent.team import Team
from cunning.lab.match.statistics import Performance
from cunning.lab.run.findings import Findings
from cunning.lab.train.history import History
from cunning.lab.train.learner import Learned
from cunning.lab.train.methods import METHODS, Settings
from cunning.lab.train.policies import Policy, policy_of
from cunning.lab.train.settling import Unsettled, unsettled_weights

_RARE = 0.002  # a rule behind less than this share of its file's actions hardly matters, wherever its weight went


@dataclass(frozen=True)
class RuleFinding:
    file: str
    line: int
    rule: str
    before: float
    after: float
    share: float  # of the actions that its file's rules began in training
    unsettled: Unsettled | None

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass
class TrainingFindings(Findings[Settings, History]):
    team: Team
    learned: Learned

    @property
    def before(self) -> Performance:
        return self.run.before[0]

    @property
    def after(self) -> Performance:
        return self.run.after[0]

    @property
    def settled_within(self) -> float:
        return METHODS[self.settings.method].settled_within

    @cached_property
    def rules(self) -> list[RuleFinding]:
        history, folder = self.history, self.team.folder.resolve()
        verdicts = unsettled_weights(
            np.array(history.curve_fights), np.array(history.curve_weights), self.settled_within
        )
        return [
            RuleFinding(
                rule.source.relative_to(folder).as_posix(),
                rule.place.line,
                rule.name or rule.text,
                rule.weight,
                weight,
                share,
                verdict if share else None,
            )
            for rule, weight, share, verdict in zip(
                self.team.rules,
                self.learned.weights.tolist(),
                history.rule_shares(self.team.rules),
                verdicts,
                strict=True,
            )
            if not rule.columns
        ]

    @cached_property
    def policies(self) -> list[Policy]:
        tables = self.learned.tables.by_brain if self.learned.tables else {}
        return [policy_of(self.team.brains[position], table) for position, table in tables.items()]

    def moved_most(self, count: int) -> list[RuleFinding]:
        moved = [rule for rule in self.rules if rule.after != rule.before]
        return sorted(moved, key=lambda rule: (rule.share < _RARE, -abs(rule.after - rule.before)))[:count]

    @property
    def unsettled(self) -> list[RuleFinding]:
        """The most used first."""
        return sorted((rule for rule in self.rules if rule.unsettled), key=lambda rule: -rule.share)

    def as_json(self) -> dict[str, Any]:
        return {
            "method": self.settings.method,
            "fights": self.settings.fights,
            "seed": self.settings.seed,
            **super().as_json(),
            "not_swapped": self.settings.not_swapped,
            "rules": [asdict(rule) for rule in self.rules],
            "tables": [asdict(policy) for policy in self.policies],
            "set_aside": self.set_aside,
        }
