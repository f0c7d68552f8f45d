"""Errors that show once the whole brain is read: unknown names, senses of the wrong kind, and stray variables."""

from collections.abc import Iterator
from itertools import pairwise

from cunning.base.errors import Problems
from cunning.base.names import closest
from cunning.language.check_outputs import check_outputs, linear_senses
from cunning.language.expressions import (
    Compare,
    Exists,
    Expression,
    Flag,
    Is,
    Name,
    Or,
    Reading,
    free_variables,
    readings_of,
    walk,
)
from cunning.language.limits import MAX_MEASURES, MAX_VARIABLES
from cunning.language.model import BrainModel, Rule, Sense, SenseKind

_USAGE_ADVICE: dict[SenseKind, str] = {
    "number": "a number; compare it, or use IS and a term",
    "flag": "a flag, true or false; write it alone, or after NOT",
    "label": "a sense with labels; use IS and a label",
}


def check_model(model: BrainModel, problems: Problems) -> None:
    """Report what is wrong, and enter the senses that need no `sense` line into the model."""
    for condition in (*model.conditions(), *linear_senses(model)):
        for part, _ in walk(condition):
            _check_part(model, part, problems)
    names: dict[str, Rule] = {}
    for rule in model.all_rules:
        _check_rule(model, rule, problems)
        if rule.name and (first := names.setdefault(rule.identity, rule)) is not rule:
            problems.error(f"another rule is already named '{rule.name}', at {first.place}", rule.place)
    for condition in model.targeted_conditions():
        _check_targeted(condition, problems)
    check_outputs(model, problems)
    _check_replacements(model, problems)
    _check_declared(model, problems)
    _check_rewards(model, problems)


def classes_named(model: BrainModel) -> Iterator[Name]:
    """Each mention of a class of the scene."""
    for rule in model.all_rules:
        yield rule.target.group
        yield from _classes_in(rule.condition)
    for condition in model.targeted_conditions():
        yield from (group for group in _classes_in(condition) if group.key != "target")
    yield from (steering.group for steering in model.steering)


def _classes_in(condition: Expression) -> Iterator[Name]:
    for part, _ in walk(condition):
        if isinstance(part, Exists):
            yield part.variable.group
        yield from (reading.variable.group for reading in readings_of(part))


def _check_part(model: BrainModel, part: Expression, problems: Problems) -> None:
    match part:
        case Is(reading, _, term):
            _check_term(model, reading.sense, term, problems)
            if (reading.counts and "count" in model.senses) or (
                reading.aggregate and reading.sense.key in model.senses
            ):
                _use_as("number", model, reading, problems)
        case Flag(reading) if reading.is_of_class:
            problems.error(f"{reading} is a number; write {reading} > 0", reading.sense.place)
        case Flag(reading):
            _use_as("flag", model, reading, problems)
        case Compare(reading, "=" | "!=", Reading(bracketed=False) as other) if _is_term_of(model, reading, other):
            _report_bare_term(reading, other, problems)
        case Compare(reading, _, other):
            if _use_as("number", model, reading, problems) and isinstance(other, Reading):
                _use_as("number", model, other, problems)
        case Or(operands):
            for before, after in pairwise(operands):
                match before, after:
                    case Is(reading), Flag(bare) if _is_term_of(model, reading, bare):
                        _report_bare_term(reading, bare, problems)
        case Exists(variable) if variable.group.key in ("self", "target"):
            problems.error(f"ANY and NO range over a class, and {variable} is one object", variable.group.place)


def _is_term_of(model: BrainModel, reading: Reading, bare: Reading) -> bool:
    """Whether a name that stands where a sense should is a term or label of the sense read just before."""
    sense, same_name = model.senses.get(reading.sense.key), model.senses.get(bare.sense.key)
    if sense is None or bare.bracketed or (same_name and same_name.declared):
        return False
    return bare.sense.key in sense.terms or bare.sense.key in sense.labels


def _report_bare_term(reading: Reading, bare: Reading, problems: Problems) -> None:
    name = bare.sense
    problems.error(f"{name} is a term or label; write {reading} IS {name}, or {bare} if you mean a sense", name.place)


def _check_term(model: BrainModel, name: Name, term: Name, problems: Problems) -> None:
    sense = model.senses.get(name.key)
    if name.key in model.outputs and not (sense and sense.declared):
        problems.error(f"{name} is an output, which rules can set but not read", name.place)
    elif sense is None or not sense.declared:
        declared = (other.name.text for other in model.senses.values() if other.declared)
        if term.key in ("true", "false"):
            problems.error(f"a flag needs no IS; write {name} alone, or after NOT", term.place)
        elif problems.wants_hints and closest(name.text, declared):
            problems.unknown("sense", name.text, (s.name.text for s in model.senses.values() if s.declared), name.place)
        else:
            problems.error(
                f"unknown sense '{name}'; declare it, with its terms or labels, in a 'sense' line", name.place
            )
    elif sense.kind == "label" and term.key not in sense.labels:
        problems.unknown(f"{sense.name} label", term.text, map(str, sense.labels.values()), term.place)
    elif sense.kind != "label" and term.key not in sense.terms:
        problems.unknown(f"{sense.name} term", term.text, (t.name.text for t in sense.terms.values()), term.place)


def _use_as(kind: SenseKind, model: BrainModel, reading: Reading, problems: Problems) -> bool:
    name = reading.sense
    if reading.counts and name.key not in model.senses:
        return True
    if not reading.bracketed and name.key in ("true", "false") and name.key not in model.senses:
        problems.error(f"there is no '{name}': write a flag alone, or ALWAYS for a rule that always holds", name.place)
        return False
    if name.key in model.outputs and name.key not in model.senses:
        problems.error(f"{name} is an output, which rules can set but not read", name.place)
        return False
    sense = model.senses.setdefault(name.key, Sense(name, kind, declared=False))
    if kind == "flag" and sense == Sense(sense.name):  # a bare `sense stunned` line may declare a flag
        sense.kind = kind
    if sense.kind != kind:
        origin = "" if sense.declared else f", as used at {sense.name.place},"
        problems.error(f"{name}{origin} is {_USAGE_ADVICE[sense.kind]}", name.place)
    return sense.kind == kind


def _check_rule(model: BrainModel, rule: Rule, problems: Problems) -> None:
    if len(rule.variables) + _quantifier_depth(rule.condition) > MAX_VARIABLES:
        problems.error(f"the rule is over the limit of {MAX_VARIABLES} variables", rule.place)
    name = rule.conclusion.name
    if rule.conclusion.arguments and name.key in model.behaviors:
        problems.error(f"{name} is a behavior, and only actions take arguments", name.place)


def _check_replacements(model: BrainModel, problems: Problems) -> None:
    for name in (replacement.step.action.name for replacement in model.replacements):
        if name.key in model.behaviors:
            problems.error(f"{name} is a behavior, and only an action can replace another", name.place)


def _check_targeted(condition: Expression, problems: Problems) -> None:
    for variable in free_variables(condition):
        if variable.group.key != "target" or variable.number:
            problems.error(
                f"only [self] and [target] are known here, not [{variable}]; did you mean 'target'?",
                variable.group.place,
            )
    if 1 + _quantifier_depth(condition) > MAX_VARIABLES:
        place = next(part.variable.group.place for part, _ in walk(condition) if isinstance(part, Exists))
        problems.error(f"the condition is over the limit of {MAX_VARIABLES} variables", place)


def _quantifier_depth(condition: Expression) -> int:
    return max(len(bound) for _, bound in walk(condition))


def _check_declared(model: BrainModel, problems: Problems) -> None:
    for group in (*(model.declared_classes or {}).values(), *(steering.group for steering in model.steering)):
        if group.key[-1] in "0123456789":
            problems.error("a class name may not end in a digit, which would number a variable", group.place)
    if (classes := model.declared_classes) is not None:
        for group in classes_named(model):
            if group.key != "self" and group.key not in classes:
                problems.unknown("class", group.text, ["self", *map(str, classes.values())], group.place)
    if (actions := model.declared_actions) is not None:
        known = [*map(str, actions.values()), *(behavior.name.text for behavior in model.behaviors.values())]
        # By place, as a Q-brain's choice comes once for each argument.
        for action in {each.name.place: each.name for each in model.actions() if each.name.key not in actions}.values():
            if action.key in model.behaviors:
                problems.error(
                    f"unknown action '{action}': that is a behavior, and one cannot call another", action.place
                )
            else:
                problems.unknown("action", action.text, known, action.place)


def _check_rewards(model: BrainModel, problems: Problems) -> None:
    known = {rule.conclusion.name.key: rule.conclusion.name for rule in model.rules}
    known |= {key: behavior.name for key, behavior in model.behaviors.items()}
    rewarded: dict[str, Name] = {}
    for name in (name for reward in model.rewards for name in reward.behaviors):
        if name.key not in known:
            problems.unknown("behavior", name.text, map(str, known.values()), name.place)
        elif (first := rewarded.setdefault(name.key, name)) is not name:
            problems.error(f"{name} already has a reward, at {first.place}", name.place)
    if too_many := list(model.measures.values())[MAX_MEASURES:]:
        problems.error(f"the rewards are over the limit of {MAX_MEASURES} measures", too_many[0].place)
