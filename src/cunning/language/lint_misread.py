"""Warns of text that is legal, but means something other than it seems to."""

from cunning.base.errors import Problems
from cunning.base.names import fold
from cunning.language.expressions import Compare, Exists, Over, Reading, all_readings, children, free_variables, walk
from cunning.language.model import BrainModel


def warn_of_misreadings(model: BrainModel, problems: Problems) -> None:
    _targets_in_rules(model, problems)
    _words_for_numbers(model, problems)
    for part in (part for root in model.expressions() for part, _ in walk(root)):
        if isinstance(part, Over | Exists):
            _unread_variable(part, problems)
    for rule in model.all_rules:
        variables = {fold(str(variable)) for variable in rule.variables}
        for part in (part for part, _ in walk(rule.condition) if isinstance(part, Compare)):
            sides = part.left, part.right
            if any(isinstance(side, Reading) and not side.bracketed and side.sense.key in variables for side in sides):
                message = f"'{part}' compares senses of self, not objects; for different objects, write DISTINCT"
                problems.warn(message, rule.place)


def _targets_in_rules(model: BrainModel, problems: Problems) -> None:
    """A game may really have such a class, and a `classes:` line then says so."""
    for rule in (*model.all_rules, *model.updates) if model.declared_classes is None else ():
        for variable in rule.variables:
            if variable.group.key == "target" != rule.target.group.key and not rule.target.is_self:
                message = f"only a behavior knows [target]; here it is a class of that name, so write [{rule.target}]"
                problems.warn(message, variable.group.place)


def _words_for_numbers(model: BrainModel, problems: Problems) -> None:
    for action in model.actions():
        for name, value in action.arguments:
            sense = model.sense(fold(value)) if isinstance(value, str) else None
            if sense and sense.kind == "number":
                message = (
                    f"this hands the game the word '{value}'; for its value, write {action.name}({name} = {value})"
                )
                problems.warn(message, name.place)


def _unread_variable(loop: Over | Exists, problems: Problems) -> None:
    if loop.variable not in free_variables(*children(loop)) and any(all_readings(loop)):
        message = f"nothing in these brackets reads [{loop.variable}], and a name without brackets means [self]"
        problems.warn(message, loop.variable.group.place)
