"""What a world offers a brain, and the check that a brain asks for nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass

from cunning.base.errors import Problems
from cunning.base.names import fold, suggestion
from cunning.language.behaviors import Action
from cunning.language.check_coordinator import check_order_senses
from cunning.language.declarations import ORDERS, Sense, SenseKind
from cunning.language.expressions import AXES
from cunning.language.model import BrainModel
from cunning.language.usage import classes_named, readings_by_class


@dataclass(frozen=True)
class OfferedSense:
    name: str
    kind: SenseKind
    classes: tuple[str, ...]  # whose objects have it
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Vocabulary:
    """Mappings are keyed by folded names; an action's key includes its arguments."""

    classes: tuple[str, ...]  # `self` first
    senses: Mapping[str, OfferedSense]
    actions: Mapping[str, str]  # to their spelling
    measures: tuple[str, ...]


def check_vocabulary(model: BrainModel, vocabulary: Vocabulary, problems: Problems, coordinates: bool = False) -> None:
    """A coordinator's actions are objectives that it names itself, so they are not checked."""
    for group in classes_named(model):
        if group.key not in vocabulary.classes:
            problems.unknown("class", group.text, vocabulary.classes, group.place)
    for reading, group_key in readings_by_class(model):
        offered = vocabulary.senses.get(reading.sense.key)
        if reading.counts or reading.sense.key in ORDERS or reading.sense.key not in model.senses:
            continue  # every world has counts and orders, and an undeclared sense is reported already
        if offered is None and reading.sense.key in AXES:
            message = "this world has no positions, so it offers no x, y, z or distance(a, b)"
            problems.error(message, model.senses.get(AXES[0], model.senses[reading.sense.key]).name.place)
        elif offered is None:
            known = [sense.name for sense in vocabulary.senses.values()]
            known += [sense.name.text for sense in model.own_senses.values()]
            known += [number.name.text for number in model.numbers.values()]
            problems.unknown("sense", reading.sense.text, known, reading.sense.place)
        elif group_key in vocabulary.classes and group_key not in offered.classes:
            problems.error(f"a {group_key} has no {offered.name}", reading.sense.place)
    check_order_senses(model, problems)
    for key, sense in model.senses.items():
        if key in vocabulary.senses:
            _check_kind(sense, vocabulary.senses[key], problems)
    for action in () if coordinates else model.actions():
        if action.key not in vocabulary.actions:
            _report_action(model, action, vocabulary, problems)
    measures = {fold(measure) for measure in vocabulary.measures}
    for measure in model.measures.values():
        if measure.key not in measures:
            problems.unknown("measure", measure.text, vocabulary.measures, measure.place)


def _check_kind(sense: Sense, offered: OfferedSense, problems: Problems) -> None:
    if sense.kind != offered.kind:
        advice = {
            "number": "a number; compare it, or give it terms",
            "flag": "a flag; write it alone, or after NOT",
            "label": f"a label; declare it with 'sense {offered.name}: {', '.join(offered.labels)}' and use IS",
        }
        problems.error(f"in this world {offered.name} is {advice[offered.kind]}", sense.name.place)
        return
    for label in sense.labels.values():
        if label.key not in map(fold, offered.labels):
            problems.unknown(f"{offered.name} label", label.text, offered.labels, label.place)


def _report_action(model: BrainModel, action: Action, vocabulary: Vocabulary, problems: Problems) -> None:
    variants = [text for key, text in vocabulary.actions.items() if key.partition("(")[0] == action.name.key]
    if variants and action.computed:
        message = f"this world has only fixed forms of {action.name}, so it takes no computed argument"
        problems.error(f"{message}{suggestion('', variants)}", action.name.place)
        return
    if variants and model.q and action.arguments:  # reported once, not for each action that takes it
        name, value = action.arguments[-1]
        wanted, listed = f"{name} {value}", (text.partition("(")[2].rstrip(")") for text in variants if "(" in text)
        problems.error(f"there is no argument '{wanted}'{suggestion(wanted, listed)}", name.place)
        return
    if variants:
        problems.error(f"there is no {action}{suggestion(str(action), variants)}", action.name.place)
        return
    known = [text for text in vocabulary.actions.values() if "(" not in text]
    known += [behavior.name.text for key, behavior in model.behaviors.items() if key != action.name.key]
    problems.unknown("action", action.name.text, known, action.name.place)
