"""Warns of names that need no declaration, and were probably meant to be another name."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from cunning.base.errors import Problems
from cunning.base.names import closest, fold
from cunning.language.expressions import Name, Node, all_readings
from cunning.language.model import BrainModel
from cunning.language.usage import classes_named

_MAX_NAMES_COMPARED = 200
_TYPO_SIMILARITY = 0.82


def warn_of_typos(model: BrainModel, problems: Problems) -> set[Name]:
    """Returns the names that misspelt senses were taken to mean."""
    _behaviors_as_actions(model, problems)
    used = {rule.conclusion.name: None for rule in model.rules}
    behaviors = [name.text for name in used if name.key in model.behaviors]
    for name, likely in _near_misses((name for name in used if name.key not in model.behaviors), behaviors):
        problems.warn(f"'{name}' is no behavior, and so is taken as an action; did you mean '{likely}'?", name.place)
    if model.declared_classes is None:
        commonest_first = [name for name, _ in Counter(classes_named(model)).most_common(_MAX_NAMES_COMPARED)]
        for position, group in enumerate(commonest_first):
            for name, likely in _near_misses([group], [other.text for other in commonest_first[:position]]):
                problems.warn(f"the class '{name}' is nearly another's name; did you mean '{likely}'?", name.place)
    return _misspelt_senses(model, problems)


def _behaviors_as_actions(model: BrainModel, problems: Problems) -> None:
    """An `actions:` line says that the game really has such an action."""
    for key, behavior in model.behaviors.items() if model.declared_actions is None else ():
        for name in (line.action.name for line in behavior.lines if not line.calls):
            if name.key != key and (other := model.behaviors.get(name.key)):
                kind = "sequence" if other.is_sequence else "behavior"
                advice = "start it from a rule" if other.is_sequence else f"write 'do {name}' to try its actions"
                problems.warn(
                    f"'{name}' is a {kind}, but here it is handed to the game as an action; {advice}, "
                    "or list it in an 'actions:' line if the game has it",
                    name.place,
                )


def _misspelt_senses(model: BrainModel, problems: Problems) -> set[Name]:
    undeclared = [sense.name for sense in model.senses.values() if not sense.declared]
    own = [sense.name for sense in model.own_senses.values()] + [number.name for number in model.numbers.values()]
    known = {name.text: name for name in (*own, *(sense.name for sense in model.senses.values() if sense.declared))}
    sources, meant = _sources(model), set()
    for name, likely in _near_misses(undeclared, list(known)):
        if (name, known[likely]) not in sources:
            problems.warn(f"the sense '{name}' is not declared; did you mean '{likely}'?", name.place)
            meant.add(known[likely])
    memory_of = {label: memory.name for memory in model.memories.values() for label in memory.labels}
    for name in undeclared:
        if (memory := memory_of.get(name)) and (name, memory) not in sources and model.senses[name.key].kind == "flag":
            problems.warn(f"the sense '{name}' is not declared; did you mean '{memory} IS {name}'?", name.place)
            meant.add(memory)
    return meant


def _sources(model: BrainModel) -> set[tuple[Name, Name]]:
    """Senses, with the own names made from them. In `define healthy = health > 50`, the likeness is no mistake."""
    made: list[tuple[Node, Name]] = [(define.value, define.name) for define in model.defines.values()]
    made += [(update.condition, each.memory) for update in model.updates for each in update.assignments]
    return {(reading.sense, name) for root, name in made for reading in all_readings(root)}


def _near_misses(names: Iterable[Name], known: list[str]) -> Iterator[tuple[Name, str]]:
    spellings = {fold(text): text for text in known}
    for name in islice(names, _MAX_NAMES_COMPARED):
        likely = closest(name.text, known[:_MAX_NAMES_COMPARED], _TYPO_SIMILARITY)
        likely = likely or next(filter(None, map(spellings.get, _with_two_letters_swapped(name.key))), None)
        if likely and abs(len(likely) - len(name.text)) <= 1:
            yield name, likely


def _with_two_letters_swapped(key: str) -> Iterator[str]:
    """In a short name, that makes too much difference for `closest`."""
    positions = range(len(key) - 1) if 4 <= len(key) <= 5 else ()
    return (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in positions)
