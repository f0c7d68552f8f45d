"""The evaluator as the thesis's algorithms 1 and 2 describe it: slow, recursive, and without tables."""

import itertools
import math
import operator

from cunning.language.expressions import And, Compare, Exists, Flag, Is, Not, Or, Reading

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
HEDGE = {"NOT": lambda x: 1 - x, "very": lambda x: x * x, "somewhat": math.sqrt}


def trapezoid(x, a, b, c, d):
    if b <= x <= c:
        return 1.0
    if a < x < b:
        return (x - a) / (b - a)
    return (d - x) / (d - c) if c < x < d else 0.0


def read(model, scene, binding, reading):
    if not isinstance(reading, Reading):
        return reading
    if reading.counts:
        value = len(scene.get(reading.variable.group.key, []))
    elif (thing := scene["self"] if reading.variable.is_self else binding[str(reading.variable)]) is None:
        return None
    else:
        value = thing[reading.sense.key]
    sense = model.senses.get(reading.sense.key)
    return min(max(value, sense.low), sense.high) if sense and sense.kind == "number" else value


def truth(model, scene, binding, part, taken=None):
    """`taken` holds the objects that a DISTINCT rule has bound already."""
    match part:
        case And(operands):
            return min((truth(model, scene, binding, each, taken) for each in operands), default=1.0)
        case Or(operands):
            return max(truth(model, scene, binding, each, taken) for each in operands)
        case Not(operand):
            return 1 - truth(model, scene, binding, operand, taken)
        case Exists(variable, body):
            things = [t for t in scene.get(variable.group.key, []) if id(t) not in (taken or ())]
            inner = (({**binding, str(variable): t}, None if taken is None else {*taken, id(t)}) for t in things)
            return max((truth(model, scene, bound, body, held) for bound, held in inner), default=0.0)
    value = read(model, scene, binding, part.left if isinstance(part, Compare) else part.reading)
    if value is None:
        return 0.0
    if isinstance(part, Flag):
        return float(value)
    if isinstance(part, Compare):
        other = read(model, scene, binding, part.right)
        return float(other is not None and COMPARE[part.comparator](value, other))
    assert isinstance(part, Is)
    sense = model.senses[part.reading.sense.key]
    grade = float(value == part.term.key) if sense.labels else trapezoid(value, *sense.terms[part.term.key].corners)
    for hedge in reversed(part.hedges):
        grade = HEDGE[hedge](grade)
    return grade


def ranking(model, scene):
    """(rule, target, match, score) for each candidate, best first."""
    found = []
    for rule in model.rules:
        others = [variable for variable in rule.variables if variable != rule.target]
        for target in [scene["self"]] if rule.target.is_self else scene.get(rule.target.group.key, []):
            best = 0.0
            for things in itertools.product(*(scene.get(variable.group.key) or [None] for variable in others)):
                present = [id(thing) for thing in (target, *things) if thing is not None]
                if not (rule.distinct and len(set(present)) < len(present)):
                    binding = {str(rule.target): target, **dict(zip(map(str, others), things, strict=True))}
                    best = max(
                        best, truth(model, scene, binding, rule.condition, set(present) if rule.distinct else None)
                    )
            if (best := round(best, 9)) > 0:
                score = best * (1 - model.contribution) + best * rule.weight * model.contribution
                found.append((rule, target, best, 0.0 if rule.fallback else round(score, 9)))
    return sorted(found, key=lambda candidate: (candidate[0].fallback, -candidate[3]))


def decide(model, scene):
    for rule, target, _, score in ranking(model, scene):
        for step in model.behavior_of(rule).steps:
            action = step.action.name.text
            barred = action in scene["self"].get("unusable", {}) or action in target.get("immune", {})
            if not barred and round(truth(model, scene, {"target": target}, step.precondition), 9) >= 0.5:
                return action, target, score
    return None, None, None
