"""One brain's conditions as expressions, with the functions that those call."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from cunning.export.team_names import TeamNames
from cunning.language import expressions as tree
from cunning.language.expressions import Expression, Reading, Variable
from cunning.language.model import OBJECTIVE, TEAM_TARGET, BrainModel, Sense, Term

CONTEXT = "agent: Agent, scene: Scene"


class Functions:
    """The text of a team's functions."""

    def __init__(self, names: TeamNames) -> None:
        self._names, self.texts = names, dict[str, str]()

    def add(self, key: object, wanted: str, signature: str, comment: str, body: Iterable[str]) -> str:
        """Returns the function's name. The same key gives the same function."""
        name = "_" + self._names.name("function", key, wanted)
        if name not in self.texts:
            lines = [repr(comment), *body]
            self.texts[name] = "\n".join([f"def {name}{signature}:", *indented(lines)])
        return name


@dataclass(frozen=True)
class CodeScope:
    names: Mapping[Variable, str] = field(default_factory=dict)  # any other is the target
    bound: tuple[tuple[str, str], ...] = ()  # each name, with its class
    may_be_absent: frozenset[str] = frozenset()
    in_rule: bool = False
    distinct: bool = False

    def thing(self, variable: Variable) -> str:
        return "scene.self" if variable.is_self else self.names.get(variable, "target")

    def differs(self, name: str, group: str) -> list[str]:
        return [f"{name} is not {other}" for other, own in self.bound if self.distinct and own == group]


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def where(tests: Iterable[str], lines: list[str]) -> list[str]:
    test = " and ".join(f"({test})" for test in tests if test != "True")
    return [f"if {test}:", *indented(lines)] if test else lines


def clamped(value: str, low: float, high: float) -> str:
    if not (math.isfinite(low) or math.isfinite(high)):
        return value
    return f"_clamp({value}, {max(float(low), -1e308)!r}, {min(float(high), 1e308)!r})"  # fast maths has no infinity


def _joined(function: str, truths: list[str]) -> str:
    """A balanced tree of calls, so that a long rule does not nest deeply."""
    if not (half := len(truths) // 2):
        return truths[0]
    return f"{function}({_joined(function, truths[:half])}, {_joined(function, truths[half:])})"


def _trapezoid(a: float, b: float, c: float, d: float) -> str:
    """A side that is vertical becomes a comparison, and one at infinity is left out."""
    if -math.inf < a < b <= c < d < math.inf:
        return f"_trapezoid(value, {a}, {b}, {c}, {d})"
    sides = []
    if b > -math.inf:
        sides.append(f"_rising(value, {a}, {b})" if -math.inf < a < b else f"crisp(value >= {b})")
    if c < math.inf:
        sides.append(f"_falling(value, {c}, {d})" if c < d < math.inf else f"crisp(value <= {c})")
    return _joined("min", sides or ["1.0"])


class Conditions:
    def __init__(self, brain: BrainModel, names: TeamNames, functions: Functions) -> None:
        self._brain, self._names, self._functions = brain, names, functions

    def bind(self, scope: CodeScope, variable: Variable) -> tuple[CodeScope, str]:
        shadows = len(scope.bound) if variable in scope.names else 0  # an inner variable needs a name of its own
        name = self._names.name("local", (variable, shadows), str(variable))
        bound = (*scope.bound, (name, variable.group.key))
        return replace(scope, names={**scope.names, variable: name}, bound=bound), name

    def each(self, group: str, name: str, lines: list[str]) -> list[str]:
        """A loop over the objects of a class, whose counter is `index`."""
        things = f"scene.{self._names.group(group)}"
        if any(re.search(rf"(?<![.\w]){name}\b", line) for line in lines):
            lines = [f"{name}: Thing = scene.self" if group == "self" else f"{name}: Thing = {things}[index]", *lines]
        return lines if group == "self" else [f"for index in range(len({things})):", *indented(lines)]

    def truth(self, part: Expression, scope: CodeScope) -> str:
        if (crisp := self.crisp(part, scope)) is not None:
            return "1.0" if crisp == "True" else f"crisp({crisp})"
        match part:
            case tree.Not(operand):
                return f"(1.0 - {self.truth(operand, scope)})"
            case tree.And(operands) | tree.Or(operands):
                truths = [self.truth(operand, scope) for operand in operands]
                return _joined(self.operator_for(isinstance(part, tree.And), scope), truths)
            case tree.Exists():
                return self._best(part, scope)
        assert isinstance(part, tree.Is)
        sense = self._brain.senses[part.reading.sense.key]
        truth = f"{self.term(sense, sense.terms[part.term.key])}({self._raw(part.reading, scope)})"
        for hedge in reversed(part.hedges):
            truth = f"(1.0 - {truth})" if hedge == "NOT" else f"_{hedge}({truth})"
        guards = " and ".join(self._guards(part, scope))
        return f"({truth} if {guards} else 0.0)" if guards else truth

    def operator_for(self, needs_all: bool, scope: CodeScope) -> str:
        if needs_all:
            return "product" if scope.in_rule and self._brain.conjunction == "product" else "min"
        return "_algebraic_sum" if scope.in_rule and self._brain.disjunction == "sum" else "max"

    def holds(self, part: Expression, scope: CodeScope, negated: bool = False) -> str:
        """As a precondition. A negation goes down to the leaves, as a truth of one half holds both ways."""
        if (crisp := self.crisp(part, scope)) is not None:
            return f"(not {crisp})" if negated else crisp
        if isinstance(part, tree.Not):
            return self.holds(part.operand, scope, not negated)
        if isinstance(part, tree.And | tree.Or):
            word = " and " if isinstance(part, tree.And) != negated else " or "
            return f"({word.join(self.holds(operand, scope, negated) for operand in part.operands)})"
        truth = self.truth(part, scope)
        return f"_holds(1.0 - {truth})" if negated else f"_holds({truth})"

    def crisp(self, part: Expression, scope: CodeScope) -> str | None:
        """As a Boolean expression, or None if it is fuzzy."""
        if not all(map(self._is_crisp, (each for each, _ in tree.walk(part)))):
            return None
        match part:
            case tree.Not(operand):
                return f"(not {self.crisp(operand, scope)})"
            case tree.And(operands) | tree.Or(operands):
                word = " and " if isinstance(part, tree.And) else " or "
                return f"({word.join(str(self.crisp(operand, scope)) for operand in operands)})" if operands else "True"
            case tree.Compare(reading, sign, other):
                right = self.number(other, scope) if isinstance(other, Reading) else repr(float(other))
                test = f"{self.number(reading, scope)} {'==' if sign == '=' else sign} {right}"
            case tree.Is(reading, hedges, label):
                verb = "!=" if hedges.count("NOT") % 2 else "=="
                test = f"{self._raw(reading, scope)} {verb} {self._names.label(reading.sense.key, label.key)}"
            case tree.Flag(reading):
                test = self._raw(reading, scope)
        return f"({' and '.join([*self._guards(part, scope), test])})"

    def number(self, reading: Reading, scope: CodeScope) -> str:
        sense, raw = self._brain.senses.get(reading.sense.key), self._raw(reading, scope)
        return clamped(raw, sense.low, sense.high) if sense and not reading.aggregate else raw

    def term(self, sense: Sense, term: Term) -> str:
        """The name of its membership function."""
        parameters, clamped_value = list(map(float, term.parameters)), clamped("value", sense.low, sense.high)
        lines = [] if clamped_value == "value" else [f"value = {clamped_value}"]
        if term.curve == "points":
            points = list(zip(parameters[::2], parameters[1::2], strict=True))
            lines += where([f"value < {points[0][0]!r}"], [f"return {points[0][1]!r}"])
            for left, right in (pair for pair in pairwise(points) if pair[0][0] < pair[1][0]):
                lines += where([f"value < {right[0]!r}"], [f"return _interpolate(value, {str([*left, *right])[1:-1]})"])
            lines.append(f"return {points[-1][1]!r}")
        elif term.curve:
            lines.append(f"return _{term.curve}(value, {str(parameters)[1:-1]})")
        else:
            lines.append(f"return {_trapezoid(*map(float, term.corners))}")
        key, comment = (sense.name, sense.low, sense.high, term), f"{sense.name} IS {term.name}"
        return self._functions.add(key, f"{sense.name} is {term.name}", "(value: float) -> float", comment, lines)

    def _is_crisp(self, part: Expression) -> bool:
        if isinstance(part, tree.Is):
            return self._brain.senses[part.reading.sense.key].kind == "label"
        return not isinstance(part, tree.Exists)

    def _guards(self, part: Expression, scope: CodeScope) -> Iterable[str]:
        """A clause on an empty class is 0, hedges and all."""
        guards = {}
        for reading in tree.readings_of(part):
            if reading.aggregate and not reading.variable.is_self:
                guards[f"len(scene.{self._names.group(reading.variable.group.key)}) > 0"] = True
            elif not reading.is_of_class and (thing := scope.thing(reading.variable)) in scope.may_be_absent:
                guards[f"{thing} is not None"] = True
        return guards

    def _raw(self, reading: Reading, scope: CodeScope) -> str:
        names, key, group = self._names, reading.sense.key, reading.variable.group
        if reading.counts:
            return "1.0" if reading.variable.is_self else f"float(len(scene.{names.group(group.key)}))"
        names.readers[key][group.text] = None
        if reading.aggregate:
            return self._aggregate(reading)
        if names.has_orders and key == OBJECTIVE:
            return "agent._objective"
        if names.has_orders and key == TEAM_TARGET:
            return f"_is_team_target(agent, scene, {scope.thing(reading.variable)})"
        return f"{scope.thing(reading.variable)}.{names.sense(key)}"

    def _aggregate(self, reading: Reading) -> str:
        sense, group = self._brain.senses[reading.sense.key], reading.variable.group
        value = clamped(f"other.{self._names.sense(sense.name.key)}", sense.low, sense.high)
        steps = {"total": ("0.0", "total + value"), "lowest": ("1e308", "min(lowest, value)")}
        steps["highest"] = ("-1e308", "max(highest, value)")
        count = "1.0" if group.key == "self" else f"float(len(scene.{self._names.group(group.key)}))"
        mean = f"_clamp(total / {count}, lowest, highest)"
        result = {"min": "lowest", "max": "highest"}.get(str(reading.aggregate), mean)
        steps = {name: step for name, step in steps.items() if name in result}
        lines = [f"{name}: float = {first}" for name, (first, _) in steps.items()]
        updates = [f"{name} = {update}" for name, (_, update) in steps.items()]
        lines += self.each(group.key, "other", [f"value: float = {value}", *updates])
        key, wanted = (reading, sense.low, sense.high), f"{reading.aggregate} {sense.name} of {group}"
        name = self._functions.add(key, wanted, "(scene: Scene) -> float", str(reading), [*lines, f"return {result}"])
        return f"{name}(scene)"

    def _best(self, part: tree.Exists, scope: CodeScope) -> str:
        group, (inner, name) = part.variable.group.key, self.bind(scope, part.variable)
        lines = where(scope.differs(name, group), [f"best = max(best, {self.truth(part.body, inner)})"])
        outer = [scope.thing(variable) for variable in tree.free_variables(part)]
        outer = list(dict.fromkeys(outer + [other for other, _ in scope.bound if scope.distinct]))
        signature = f"({', '.join([CONTEXT, *(f'{other}: Thing' for other in outer)])}) -> float"
        body = ["best: float = 0.0", *self.each(group, name, lines), "return best"]
        function = self._functions.add((signature, *body), f"any {part.variable}", signature, str(part), body)
        return f"{function}({', '.join(['agent', 'scene', *outer])})"
