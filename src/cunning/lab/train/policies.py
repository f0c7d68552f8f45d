"""What a Q-table has learned, as a designer would read it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cunning.agent.learning.q_tables import QTable
from cunning.language.model import BrainModel

_MAX_STATES_TOLD = 40


@dataclass(frozen=True)
class StateFinding:
    state: tuple[str, ...]
    share: float  # of the decisions
    best: str
    value: float


@dataclass(frozen=True)
class Policy:
    file: str
    parts: list[str]
    decisions: int
    states: int
    states_met: int
    commonest: list[StateFinding]

    @property
    def summary(self) -> str:
        return f"{self.decisions:,} decisions met {self.states_met:,} of its {self.states:,} states."


def choice_values(brain: BrainModel, table: QTable) -> NDArray[np.float64]:
    """[row, choice]. Minus infinity for a choice that was never tried there, as one that is not usable."""
    columns = [list(rule.columns) for rule in brain.rules if rule.columns]
    tried = np.where(table.visits > 0, table.values, -np.inf)
    return np.stack([tried[:, own].sum(axis=1) for own in columns], axis=1)


def policy_of(brain: BrainModel, table: QTable) -> Policy:
    q, visits, values = table.q, table.decision_counts, choice_values(brain, table)
    choices = [rule.text.removeprefix("choose: ").removesuffix("[self]") for rule in brain.rules if rule.columns]
    commonest = [
        StateFinding(
            q.names_of(int(table.rows[row, 0])),
            float(visits[row] / visits.sum()),
            choices[values[row].argmax()],
            float(values[row].max()),
        )
        for row in np.argsort(-visits, kind="stable")[:_MAX_STATES_TOLD]
        if np.isfinite(values[row].max())
    ]
    return Policy(brain.path.name, [part.text for part in q.parts], table.decisions, q.states, len(visits), commonest)
