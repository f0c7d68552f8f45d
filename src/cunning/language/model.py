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
from cunning.language.expressions import (
    ALWAYS,
    And,
    Compare,
    Expression,
    IsNumber,
    Name,
    Node,
    Number,
    OutputValue,
    Since,
    Variable,
    conjuncts,
    free_variables,
    show,
    walk,
)
from cunning.language.q_model import OUTCOME, TABLE_SUFFIX, QModel

SenseKind = Literal["number", "flag", "label"]
Curve = Literal["gaussian", "bell", "sigmoid", "s_curve", "z_curve", "points", "linear"]
Span = tuple[int, int]  # offsets in a file's text
Argument = Number | str  # a literal number or text, or else computed

# The senses through which a team's members receive its coordinator's orders.
ORDERS = OBJECTIVE, TEAM_TARGET = "objective", "teamtarget"
NO_OBJECTIVE = "none"
MOVE = "move"  # the class of a scene's legal moves, unless it names others
CHOOSE = "choose"  # the action that makes its target move, whatever that is


@dataclass(frozen=True)
class Term:
    """Most shapes are trapezoids; `rising` and `falling` have two corners at infinity.

    Any other has a `curve` and its `parameters`, and corners outside which it is 0. An output's `linear` term,
    of which `constant` is a case, is its `formula`.
    """

    name: Name
    corners: tuple[float, float, float, float] = (-math.inf, -math.inf, math.inf, math.inf)
    curve: Curve | None = None
    parameters: tuple[float, ...] = ()
    formula: Number = 0.0
    tuned: tuple[Number, ...] = ()  # the corners, or a curve's parameters, if learning may change any of them


@dataclass
class Sense:
    name: Name
    kind: SenseKind = "number"
    low: float = -math.inf
    high: float = math.inf
    terms: dict[str, Term] = field(default_factory=dict)
    labels: dict[str, Name] = field(default_factory=dict)
    declared: bool = True  # flags and compared numbers need no `sense` line
    optional: bool = False  # 0 where an object lacks it: the `z` that only `distance` reads


@dataclass(frozen=True, eq=False)
class NamedNumber:
    """A `number` line."""

    name: Name
    source: Path
    value: float
    span: Span  # of the value
    bounds: tuple[float, float]
    is_tunable: bool  # it has bounds in the file, and so a place among the weights, even if its brain is locked

    @property
    def place(self) -> Place:
        return self.name.place

    @property
    def title(self) -> str:
        return f"number {self.name}"

    @property
    def identity(self) -> str:
        return fold(self.title)

    @property
    def scale(self) -> float:
        """How far it moves to make as much difference as a weight that moves by 1."""
        return self.bounds[1] - self.bounds[0] or 1.0


@dataclass(frozen=True)
class Define:
    """A derived sense, of self or of one class."""

    name: Name
    variable: Variable
    value: Node  # a number or a condition

    @property
    def key(self) -> tuple[str, str]:
        return self.name.key, self.variable.group.key

    def __str__(self) -> str:
        return self.name.text if self.variable.is_self else f"{self.name}[{self.variable}]"


@dataclass(frozen=True)
class MemoryVariable:
    """A `memory` line. One with labels holds the position of its label."""

    name: Name
    start: float = 0.0
    labels: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Assignment:
    memory: Name
    value: Number  # once the brain is checked, a label's is its position
    label: Name | None = None  # until then, any value of one word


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
    arguments: tuple[tuple[Name, Argument], ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for every spelling, and for any order of the arguments."""
        return fold(str(Action(self.name, tuple(sorted(self.arguments, key=lambda pair: pair[0].key)))))

    @property
    def computed(self) -> dict[Name, Number]:
        if not self.arguments:
            return {}
        return {name: value for name, value in self.arguments if not isinstance(value, (float, int, str))}

    @property
    def timer(self) -> Name:
        """What its cooldown counts from: this action with these arguments, or with any if it computes some."""
        return self.name if self.computed else Name(self.key, str(self), self.name.place)

    def __str__(self) -> str:
        listed = ", ".join(f"{name} {_show_argument(value)}" for name, value in self.arguments)
        return f"{self.name}({listed})" if listed else self.name.text


@dataclass(frozen=True)
class Step:
    """A line of a behavior or a sequence."""

    action: Action  # or, if it `calls`, a behavior
    precondition: Expression = ALWAYS
    cooldown: Number | None = None
    duration: Number | None = None
    until: Expression | None = None
    calls: bool = False
    callers: tuple["Step", ...] = ()  # the `do` lines that led to it, the outermost first

    @property
    def cooldown_test(self) -> Expression:
        return cooldown_test(self.action.timer, self.cooldown)

    @cached_property
    def requirement(self) -> Expression:
        """All that must hold for it to be taken, in the order in which that is tested."""
        if not (self.callers or self.action.computed) and self.cooldown is None:
            return self.precondition
        tests = [test for step in (*self.callers, self) for test in (step.cooldown_test, step.precondition)]
        tests += map(IsNumber, self.action.computed.values())
        return And(tuple(part for test in tests for part in conjuncts(test)))

    def expressions(self) -> list[Node]:
        """Of this line alone."""
        if not self.action.arguments and (self.duration, self.until, self.cooldown) == (None, None, None):
            return [self.precondition]
        options = (self.duration, self.until, None if self.cooldown is None else self.cooldown_test)
        return [self.precondition, *self.action.computed.values(), *(each for each in options if each is not None)]


@dataclass(frozen=True)
class Stage:
    """One line of a sequence, and the steps that it stands for. Its cooldown is tested only as it begins."""

    line: Step
    steps: range


@dataclass
class Behavior:
    name: Name
    lines: list[Step] = field(default_factory=list)  # as written
    is_sequence: bool = False
    steps: list[Step] = field(default_factory=list)  # once the brain is checked: the lines, with each `do` written out
    stages: list[Stage] = field(default_factory=list)  # of a sequence

    @property
    def called(self) -> list[Name]:
        """The behaviors that its `do` lines lead to, however indirectly."""
        return list(dict.fromkeys(caller.action.name for step in self.steps for caller in step.callers))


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
    evidence: int = 0  # 1 for `prefer`, and -1 for `avoid`
    urgent: bool = False
    cooldown: Number | None = None
    number: Name | None = None  # the tunable number that is its weight
    assignments: tuple[Assignment, ...] = ()  # in a rule that stands for a WHEN line

    @cached_property
    def variables(self) -> list[Variable]:
        """The variables that the rule ranges over, its target first."""
        read = free_variables(self.condition, *[each.value for each in self.assignments])
        return read if self.target.is_self else [self.target, *[each for each in read if each != self.target]]

    @cached_property
    def text(self) -> str:
        """The rule in its normal form, without weight or name."""
        if self.assignments:
            return f"{'ALWAYS' if self.condition == ALWAYS else f'WHEN {self.condition}'} SET {self.conclusion}"
        opening = "OTHERWISE" if self.fallback else f"IF {self.condition} THEN"
        if self.condition == ALWAYS and not self.fallback:
            opening = "ALWAYS"
        opening = "choose:" if self.columns else opening
        conclusion = f"{self.conclusion}" if self.settings else f"{self.conclusion}[{self.target}]"
        verb = ("", "prefer ", "avoid ")[self.evidence]
        return f"{opening} {verb}{conclusion}{' DISTINCT' if self.distinct else ''}"

    @property
    def title(self) -> str:
        return self.name or self.text

    @property
    def identity(self) -> str:
        return fold(self.title)

    @property
    def value(self) -> float:
        """With `title`, `span` and `scale`, what a `Parameter` of either kind has."""
        return self.weight

    @property
    def span(self) -> Span:
        return self.weight_span

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def timer(self) -> Name:
        """What its cooldown counts from. No action's name holds a space."""
        return Name(f"rule {self.identity}", "this rule", self.place)

    @property
    def cooldown_test(self) -> Expression:
        return ALWAYS if self.cooldown is None else cooldown_test(self.timer, self.cooldown)

    def is_evidence_for(self, rule: "Rule") -> bool:
        """With no arguments, it speaks of the action with any."""
        is_named = self.conclusion.key in (rule.conclusion.key, rule.conclusion.name.key)
        return is_named and self.target.group == rule.target.group and not (rule.fallback or rule.columns)

    def expressions(self) -> list[Node]:
        found: list[Node] = [self.condition, *self.conclusion.computed.values()]
        found += (assignment.value for assignment in self.assignments)
        return found if self.cooldown is None else [*found, self.cooldown_test]


Parameter = Rule | NamedNumber  # what has a place among the weights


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
    radius: Number
    spread: Number
    strength: Number
    condition: Expression = ALWAYS

    def expressions(self) -> list[Node]:
        return [self.condition, self.radius, self.spread, self.strength]

    @property
    def reads_outputs(self) -> bool:
        return any(isinstance(part, OutputValue) for each in self.expressions() for part, _ in walk(each))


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
    senses: dict[str, Sense] = field(default_factory=dict)  # that a scene gives
    own_senses: dict[str, Sense] = field(default_factory=dict)  # the kinds, terms and labels of defines and memories
    numbers: dict[str, NamedNumber] = field(default_factory=dict)
    used_numbers: set[str] = field(default_factory=set)  # as most uses of a constant leave only its value
    defines: dict[tuple[str, str], Define] = field(default_factory=dict)  # by name and class; each after those it reads
    memories: dict[str, MemoryVariable] = field(default_factory=dict)
    updates: list[Rule] = field(default_factory=list)  # the WHEN lines
    timers: dict[str, Name] = field(default_factory=dict)  # what `since` and the cooldowns name
    behaviors: dict[str, Behavior] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)
    output_rules: list[Rule] = field(default_factory=list)
    evidence: list[Rule] = field(default_factory=list)
    replacements: list[Replacement] = field(default_factory=list)
    rewards: list[Reward] = field(default_factory=list)
    steering: list[Steering] = field(default_factory=list)
    declared_actions: dict[str, Name] | None = None
    declared_classes: dict[str, Name] | None = None
    contribution: float = 0.9
    commitment: float = 0.0
    commitment_seconds: float = math.inf
    variety: float = 0.0
    conjunction: str = "minimum"  # or product, or mean
    disjunction: str = "maximum"  # or sum
    is_locked: bool = False
    reads_elapsed: bool = False
    q: QModel | None = None  # its choices are the last of the rules

    @property
    def learns_by_table(self) -> bool:
        return bool(self.q and self.q.reward and not self.is_locked)

    @property
    def table_path(self) -> Path:
        return find_beside(self.path.parent, self.path.stem + TABLE_SUFFIX)

    @property
    def all_rules(self) -> list[Rule]:
        return self.rules + self.output_rules + self.evidence

    @property
    def parameters(self) -> list[Parameter]:
        """One for each weight: the rules, except those whose weight is a tunable number, and then those numbers."""
        tunable = (number for number in self.numbers.values() if number.is_tunable)
        return [*(rule for rule in self.all_rules if rule.number is None), *tunable]

    @property
    def remembers(self) -> bool:
        """Whether it has memory, timers or sequences, or reads the time."""
        has_sequences = any(behavior.is_sequence for behavior in self.behaviors.values())
        return bool(self.memories or self.timers or self.reads_elapsed or has_sequences)

    def parameter_of(self, rule: Rule) -> Parameter:
        return rule if rule.number is None else self.numbers[rule.number.key]

    def sense(self, key: str) -> Sense | None:
        """Of the scene, or derived, or a memory."""
        return self.own_senses.get(key) or self.senses.get(key)

    def locked(self) -> "BrainModel":
        """As if each rule were LOCKED, and each number a constant."""
        rules, output_rules, evidence = (
            [replace(rule, bounds=(rule.weight, rule.weight)) for rule in kind]
            for kind in (self.rules, self.output_rules, self.evidence)
        )
        numbers = {key: replace(number, bounds=(number.value, number.value)) for key, number in self.numbers.items()}
        return replace(self, rules=rules, output_rules=output_rules, evidence=evidence, numbers=numbers, is_locked=True)

    @property
    def measures(self) -> dict[str, Name]:
        """The measures that its rewards name."""
        factors = [factor for reward in self.rewards for factor in reward.factors]
        factors += self.q.reward.measures if self.q and self.q.reward else ()
        return {name.key: name for name, _ in factors if not (self.q and name.key == OUTCOME)}

    def behavior_of(self, rule: Rule) -> Behavior:
        """The rule's behavior; for a bare action, one made of just that action."""
        name = rule.conclusion.name
        return self.behaviors.get(name.key) or Behavior(name, steps=[Step(rule.conclusion)])

    def actions(self) -> Iterator[Action]:
        for behavior in self.behaviors.values():
            yield from (line.action for line in behavior.lines if not line.calls)
        yield from (rule.conclusion for rule in self.rules if rule.conclusion.name.key not in self.behaviors)
        yield from (replacement.step.action for replacement in self.replacements)

    def lines(self) -> Iterator[Step]:
        """Of behaviors, sequences and replacements, as written."""
        yield from (line for behavior in self.behaviors.values() for line in behavior.lines)
        yield from (replacement.step for replacement in self.replacements)

    def targeted_expressions(self) -> Iterator[Node]:
        """Those whose only variable is `[target]`: of steps, replacements, fields and a Q-brain's state."""
        yield from self.q.expressions() if self.q else ()
        yield from (each for line in self.lines() for each in line.expressions())
        yield from (each for steering in self.steering for each in steering.expressions())

    def formulas(self) -> Iterator[Number]:
        """Of the outputs' linear terms."""
        terms = (term for output in self.outputs.values() for term in output.terms.values())
        return (term.formula for term in terms if term.curve == "linear")

    def expressions(self) -> Iterator[Node]:
        """Every condition and number that is worked out on a scene."""
        yield from (each for rule in (*self.all_rules, *self.updates) for each in rule.expressions())
        yield from self.targeted_expressions()
        yield from self.formulas()
        yield from (define.value for define in self.defines.values())


def cooldown_test(timer: Name, cooldown: Number | None) -> Expression:
    return ALWAYS if cooldown is None else Compare(Since(timer), ">=", cooldown)


def _show_argument(value: Argument) -> str:
    if isinstance(value, str):
        return value if value.isidentifier() else f'"{value}"'
    return show(value) if isinstance(value, float | int) else f"= {show(value)}"
