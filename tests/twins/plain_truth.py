"""Conditions and numbers as the manual describes them: slow, recursive, and without tables."""

import itertools
import math
import operator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from cunning.language import expressions as tree

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
HEDGE = {
    "NOT": lambda x: 1 - x,
    "very": lambda x: x * x,
    "somewhat": math.sqrt,
    "extremely": lambda x: 2 * x * x if x <= 0.5 else 1 - 2 * (1 - x) * (1 - x),
    "seldom": lambda x: math.sqrt(x / 2) if x <= 0.5 else 1 - math.sqrt((1 - x) / 2),
}
AND = {
    "minimum": min,
    "product": math.prod,
    "mean": lambda parts: math.prod(parts) ** (1 / len(parts)),
}
OR = {"maximum": max, "sum": lambda parts: reduce(lambda a, b: a + b - a * b, parts)}


def divide(a, b):
    return a / b if b else a * math.inf


def power(a, b):
    try:
        return math.pow(a + 0.0, b)  # which makes -0 a 0
    except ValueError:
        return math.inf if a == 0 else math.nan
    except OverflowError:
        return -math.inf if a < 0 and b % 2 else math.inf


OPERATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "^": power}
FUNCTION = {
    "min": min,
    "max": max,
    "abs": abs,
    "sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "clamp": lambda a, low, high: min(max(a, low), high),
}


def total(values):
    return reduce(operator.add, values, 0.0)  # `sum` compensates for rounding


OVER = {
    "count": total,
    "sum": total,
    "mean": lambda values: min(max(total(values) / len(values), min(values)), max(values)),
    "min": min,
    "max": max,
}


def membership(term, x):
    a, b, c, d = term.corners
    if term.curve == "points":
        return float(np.interp(x, term.parameters[::2], term.parameters[1::2]))
    if term.curve == "s_curve":
        return HEDGE["extremely"](min(max((x - a) / (b - a), 0.0), 1.0))
    assert term.curve is None
    if b <= x <= c:
        return 1.0
    if a < x < b:
        return (x - a) / (b - a)
    return (d - x) / (d - c) if c < x < d else 0.0


def is_true(degree):
    return round(degree, 9) >= 0.5


@dataclass(frozen=True)
class View:
    """A scene, as an expression sees it. A variable whose class is empty is bound to None."""

    mind: object  # gives the model, the memory and the times
    scene: dict
    binding: dict
    follows_settings: bool = False  # `conjunction` and `disjunction`, as in rules and defines
    distinct: bool = False

    def with_variable(self, variable, thing):
        return replace(self, binding={**self.binding, variable: thing})

    def things(self, variable):
        return self.scene.get(variable.group.key, [])

    def each(self, variable):
        """A view for each object that a loop's variable can stand for."""
        taken = {id(thing) for thing in self.binding.values()} if self.distinct else ()
        return [self.with_variable(str(variable), thing) for thing in self.things(variable) if id(thing) not in taken]

    def best_binding(self, rule):
        """The highest degree of a rule's condition over its other variables, and the first view that gives it."""
        others, found = [variable for variable in rule.variables if variable != rule.target], []
        for things in itertools.product(*(self.things(variable) or [None] for variable in others)):
            view = replace(self, binding=self.binding | dict(zip(map(str, others), things, strict=True)))
            present = [id(thing) for thing in view.binding.values() if thing is not None]
            if not (self.distinct and len(set(present)) < len(present)):
                found.append((view.truth(rule.condition), view))
        return max(found, key=operator.itemgetter(0), default=(0.0, self))

    def truth(self, part):
        model = self.mind.model
        self.mind.seen.add(type(part).__name__)
        match part:
            case tree.And(operands):
                kind = model.conjunction if self.follows_settings else "minimum"
                self.mind.seen.add(f"AND by {kind}" if operands else "ALWAYS")
                return AND[kind]([self.truth(each) for each in operands] or [1.0])
            case tree.Or(operands):
                return OR[model.disjunction if self.follows_settings else "maximum"](map(self.truth, operands))
            case tree.Not(operand):
                return 1 - self.truth(operand)
            case tree.Exists(variable, body):
                return max((view.truth(body) for view in self.each(variable)), default=0.0)
            case tree.Compare(left, comparator, right):
                if any(self._thing(variable) is None for variable in tree.free_variables(part)):
                    return 0.0
                sides = self.number(left), self.number(right)
                return float(not self._lacks_number(*sides) and COMPARE[comparator](*sides))
        value = self._read(part.reading)
        if not isinstance(value, str) and self._lacks_number(value):
            return 0.0
        if isinstance(part, tree.Flag):
            return value
        sense = model.sense(part.reading.sense.key)
        grade = float(value == part.term.key) if sense.labels else membership(sense.terms[part.term.key], value)
        return reduce(lambda so_far, hedge: HEDGE[hedge](so_far), reversed(part.hedges), grade)

    def number(self, part):
        self.mind.seen.add(type(part).__name__)
        match part:
            case float() | int():
                return float(part)
            case tree.Reading():
                return self._read(part)
            case tree.Named():
                return part.value
            case tree.Negative(operand):
                return -self.number(operand)
            case tree.Arithmetic(first, rest):
                value = self.number(first)
                for sign, operand in rest:
                    value = self._apply(sign, OPERATE[sign], value, self.number(operand))
                return value
            case tree.Call(function, operands):
                return self._apply(function, FUNCTION[function], *map(self.number, operands))
            case tree.Distance(one, other):
                a, b = self._thing(one), self._thing(other)
                if a is None or b is None:
                    return math.nan
                return math.sqrt(total(d * d for d in (a.get(axis, 0) - b.get(axis, 0) for axis in "xyz")))
            case tree.Over(kind, variable, value, condition):
                kept = [view for view in self.each(variable) if is_true(view.truth(condition))]
                return self._over(kind, [view.number(value) for view in kept])
            case tree.Degree(condition):
                return self.truth(condition)
            case tree.Since(name):
                return self.mind.since(name.key)
            case tree.Elapsed():
                return self.mind.since("the first decision")
        raise AssertionError(part)

    def _lacks_number(self, *values):
        if lacks := any(map(math.isnan, values)):
            self.mind.seen.add("no number")
        return lacks

    def _apply(self, name, function, *values):
        result = math.nan if self._lacks_number(*values) else function(*values)
        self.mind.seen.add(f"{name} gave {'a number' if math.isfinite(result) else abs(result)}")
        return result

    def _over(self, kind, values):
        self.mind.seen.add(f"{kind} over {'some' if values else 'none'}")
        is_undefined = self._lacks_number(*values) or not (values or kind in ("count", "sum"))
        return math.nan if is_undefined else OVER[kind](values)

    def _thing(self, variable):
        return self.scene["self"] if variable.is_self else self.binding[str(variable)]

    def _read(self, reading):
        key = reading.sense.key
        if reading.aggregate:
            return self._over(reading.aggregate, [self._sense(key, thing) for thing in self.things(reading.variable)])
        if reading.counts:
            return float(len(self.things(reading.variable)))
        return math.nan if (thing := self._thing(reading.variable)) is None else self._sense(key, thing)

    def _sense(self, key, thing):
        """A derived one is worked out anew each time, so that it cannot be stale."""
        model = self.mind.model
        if key in model.memories:
            value = self.mind.memory[key]
        elif key in model.own_senses:
            value = self._derive(model.defines[key, class_of(self.scene, thing)], thing)
        else:
            value = thing[key]
        if isinstance(value, str) or math.isnan(value):
            return value
        return float(min(max(value, model.sense(key).low), model.sense(key).high))

    def _derive(self, define, thing):
        view = View(self.mind, self.scene, {str(define.variable): thing}, follows_settings=True)
        is_condition = isinstance(define.value, tree.Expression)
        self.mind.seen.add("derived condition" if is_condition else "derived number")
        return view.truth(define.value) if is_condition else view.number(define.value)


def class_of(scene, thing):
    listed = (name for name, things in scene.items() if name != "self" and any(each is thing for each in things))
    return next(listed, "self")
