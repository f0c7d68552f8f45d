"""A brain as its files declare it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from cunning.base.caching import cached_property
from cunning.base.errors import Place
from cunning.base.files.text import TextFile, find_beside, named_encoding
from cunning.base.names import fold
from cunning.language.expressions import ALWAYS, Expression, Name, Variable, free_variables, show_number
from cunning.language.q_model import OUTCOME, TABLE_SUFFIX, QModel

SenseKind = Literal["number", "flag", "label"]
Curve = Literal["gaussian", "bell", "sigmoid", "s_curve", "z_curve", "points", "linear"]
Span = tuple[int, int]  # offsets in a file's text

# The senses through which a team's members receive its coordinator's orders.
ORDERS = OBJECTIVE, TEAM_TARGET = "objective", "teamtarget"
NO_OBJECTIVE = "none"


@dataclass(frozen=True)
class Term:
    """Most shapes are trapezoids; `rising` and `falling` have two corners at infinity.

    Any other has a `curve` and its `parameters`, and corners outside which it is 0. An output's `linear` term,
    of which `constant` is a case, is its one parameter plus each of self's senses times its factor.
    """

    name: Name
    corners: tuple[float, float, float, float] = (-math.inf, -math.inf, math.inf, math.inf)
    curve: Curve | None = None
    parameters: tuple[float, ...] = ()
    factors: tuple[tuple[Name, float], ...] = ()


@dataclass
class Sense:
    name: Name
    kind: SenseKind = "number"
    low: float = -math.inf
    high: float = math.inf
    terms: dict[str, Term] = field(default_factory=dict)
    labels: dict[str, Name] = field(default_factory=dict)
    declared: bool = True  # flags and compared numbers need no `sense` line


@dataclass
class Output:
    """A number that rules set. Options that its line leaves out are None until the brain has been checked."""

    name: Name
    low: float = -math.inf
    high: float = math.inf
    terms: dict[str, Term] = field(default_factory=dict)
    default: float = math.nan
    by: str | None = None  # centroid, maximum or average
    aggregation: str | None = None  # maximum, sum or total
    implication: str = "minimum"  # or product
    samples: int = 1000


@dataclass(frozen=True)
class Action:
    name: Name
    arguments: tuple[tuple[Name, float | str], ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for every spelling, and for any order of the arguments."""
        return fold(str(Action(self.name, tuple(sorted(self.arguments, key=lambda pair: pair[0].key)))))

    def __str__(self) -> str:
        listed = ", ".join(f"{name} {_show_argument(value)}" for name, value in self.arguments)
        return f"{self.name}({listed})" if listed else self.name.text


@dataclass(frozen=True)
class Step:
    action: Action
    precondition: Expression = ALWAYS


@dataclass
class Behavior:
    name: Name
    steps: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class Replacement:
    place: Place
    actions: tuple[Action, ...]  # empty for `replace any`
    step: Step  # what is done instead, and when

    def applies_to(self, action: Action) -> bool:
        listed = (own.key in (action.key, action.name.key) for own in self.actions)
        return action.key != self.step.action.key and (not self.actions or any(listed))


@dataclass(frozen=True, eq=False)
class Rule:
    place: Place
    source: Path
    condition: Expression
    conclusion: Action  # names a behavior, or else is an action
    target: Variable
    weight: float
    weight_span: Span  # empty, at the end of the target, where no weight is written
    bounds: tuple[float, float] = (0.0, 1.0)  # a locked weight's are both the weight
    name: str | None = None
    distinct: bool = False
    fallback: bool = False
    settings: tuple[tuple[Name, Name], ...] = ()  # outputs and their terms, in a rule that concludes those
    columns: tuple[int, ...] = ()  # of the Q-table, in a rule that stands for one of a Q-brain's choices

    @cached_property
    def variables(self) -> list[Variable]:
        """The variables that the rule ranges over, its target first."""
        own = [] if self.target.is_self else [self.target]
        return list(dict.fromkeys(own + free_variables(self.condition)))

    @cached_property
    def text(self) -> str:
        """The rule in its normal form, without weight or name."""
        opening = "OTHERWISE" if self.fallback else f"IF {self.condition} THEN"
        if self.condition == ALWAYS and not self.fallback:
            opening = "ALWAYS"
        opening = "choose:" if self.columns else opening
        conclusion = f"{self.conclusion}" if self.settings else f"{self.conclusion}[{self.target}]"
        return f"{opening} {conclusion}{' DISTINCT' if self.distinct else ''}"

    @property
    def identity(self) -> str:
        return fold(self.name or self.text)


@dataclass(frozen=True)
class Reward:
    """`constant` plus each measure times its factor, held within 0..1."""

    behaviors: tuple[Name, ...]
    constant: float
    factors: tuple[tuple[Name, float], ...]


@dataclass(frozen=True)
class Steering:
    """A potential field round each object of a class. The truth of `condition` for the object scales it."""

    group: Name
    attracts: bool
    radius: float
    spread: float
    strength: float
    condition: Expression = ALWAYS
    output: Name | None = None  # an output that multiplies the strength


@dataclass(frozen=True)
class Include:
    source: Path
    span: Span  # of the quoted path
    included: Path


@dataclass
class BrainModel:
    path: Path
    sources: dict[Path, TextFile] = field(default_factory=dict)  # by resolved path, the brain's own file first
    encoding: str | None = field(default_factory=named_encoding)  # as named when it was read; reloads use it too
    includes: list[Include] = field(default_factory=list)
    senses: dict[str, Sense] = field(default_factory=dict)
    behaviors: dict[str, Behavior] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)
    output_rules: list[Rule] = field(default_factory=list)
    replacements: list[Replacement] = field(default_factory=list)
    rewards: list[Reward] = field(default_factory=list)
    steering: list[Steering] = field(default_factory=list)
    declared_actions: dict[str, Name] | None = None
    declared_classes: dict[str, Name] | None = None
    contribution: float = 0.9
    commitment: float = 0.0
    commitment_seconds: float = math.inf
    variety: float = 0.0
    conjunction: str = "minimum"  # or product
    disjunction: str = "maximum"  # or sum
    is_locked: bool = False
    q: QModel | None = None  # its choices are the last of the rules

    @property
    def learns_by_table(self) -> bool:
        return bool(self.q and self.q.reward and not self.is_locked)

    @property
    def table_path(self) -> Path:
        return find_beside(self.path.parent, self.path.stem + TABLE_SUFFIX)

    @property
    def all_rules(self) -> list[Rule]:
        return self.rules + self.output_rules

    def locked(self) -> "BrainModel":
        """As if each rule were LOCKED."""
        kinds = (self.rules, self.output_rules)
        rules, output_rules = ([replace(rule, bounds=(rule.weight, rule.weight)) for rule in kind] for kind in kinds)
        return replace(self, rules=rules, output_rules=output_rules, is_locked=True)

    @property
    def measures(self) -> dict[str, Name]:
        """The measures that its rewards name."""
        factors = [factor for reward in self.rewards for factor in reward.factors]
        factors += self.q.reward.measures if self.q and self.q.reward else ()
        return {name.key: name for name, _ in factors if not (self.q and name.key == OUTCOME)}

    def behavior_of(self, rule: Rule) -> Behavior:
        """The rule's behavior; for a bare action, one made of just that action."""
        name = rule.conclusion.name
        return self.behaviors.get(name.key) or Behavior(name, [Step(rule.conclusion)])

    def actions(self) -> Iterator[Action]:
        for behavior in self.behaviors.values():
            yield from (step.action for step in behavior.steps)
        yield from (rule.conclusion for rule in self.rules if rule.conclusion.name.key not in self.behaviors)
        yield from (replacement.step.action for replacement in self.replacements)

    def targeted_conditions(self) -> Iterator[Expression]:
        """The conditions whose only variable is `[target]`: of steps, replacements, fields and a Q-brain's state."""
        yield from self.q.conditions() if self.q else ()
        for behavior in self.behaviors.values():
            yield from (step.precondition for step in behavior.steps)
        yield from (replacement.step.precondition for replacement in self.replacements)
        yield from (steering.condition for steering in self.steering)

    def conditions(self) -> Iterator[Expression]:
        yield from (rule.condition for rule in self.all_rules)
        yield from self.targeted_conditions()


def _show_argument(value: float | str) -> str:
    if isinstance(value, str):
        return value if value.isidentifier() else f'"{value}"'
    return show_number(value)
