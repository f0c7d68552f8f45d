"""Conditions on the weights: linear inequalities, joined by "all" and "any"."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cunning.agent.learning.contract import Weights


@dataclass(frozen=True)
class Linear:
    constant: float = 0.0
    slopes: Mapping[int, float] = field(default_factory=dict)  # by place among the weights

    def __add__(self, other: "Linear") -> "Linear":
        slopes = {at: self.slopes.get(at, 0.0) + other.slopes.get(at, 0.0) for at in {**self.slopes, **other.slopes}}
        return Linear(self.constant + other.constant, slopes)

    def __neg__(self) -> "Linear":
        return Linear(-self.constant, {at: -slope for at, slope in self.slopes.items()})

    def __sub__(self, other: "Linear") -> "Linear":
        return self + -other

    def at(self, weights: Weights) -> float:
        return self.constant + sum(slope * float(weights[at]) for at, slope in self.slopes.items())


@dataclass(frozen=True)
class Positive:
    value: Linear
    or_zero: bool = False


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Constraint", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Constraint", ...]


Constraint = Positive | AllOf | AnyOf
ALWAYS, NEVER = AllOf(()), AnyOf(())
