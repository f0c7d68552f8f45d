"""The names that a brain declares itself, with `number`, `define` and `memory`. Each hides a sense of that name."""

import math
from collections.abc import Container, Iterable
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from cunning.base.errors import Problems
from cunning.language.declarations import Define, Sense, SenseKind
from cunning.language.expressions import (
    AXES,
    Call,
    Distance,
    Expression,
    Flag,
    Name,
    Node,
    Reading,
    all_readings,
    free_variables,
    walk,
)
from cunning.language.model import BrainModel
from cunning.language.rules import Assignment
from cunning.language.usage import UNKNOWN_CLASS


def separate_own_senses(model: BrainModel, unread_names: Container[str]) -> None:
    """Move the `sense` lines that give terms to defines and memories out of the senses of the scene."""
    for key in [key for key in model.senses if key in model.numbers or key in unread_names]:
        del model.senses[key]
    for key, memory in model.memories.items():
        model.own_senses[key] = _own_sense(model, memory.name, "label" if memory.labels else "number")
        sense = model.own_senses[key]
        sense.labels = {label.key: label for label in memory.labels}
        model.memories[key] = replace(memory, start=min(max(memory.start, sense.low), sense.high))
    conditions = {define.name for define in model.defines.values() if isinstance(define.value, Expression)}
    for define in model.defines.values():
        if define.name.key not in model.own_senses:
            kind: SenseKind = "flag" if define.name in conditions else "number"
            model.own_senses[define.name.key] = _own_sense(model, define.name, kind)


def _own_sense(model: BrainModel, name: Name, kind: SenseKind) -> Sense:
    line = model.senses.pop(name.key, None)
    return replace(line, kind=kind) if line and "label" not in (kind, line.kind) else Sense(name, kind)


def check_defines(model: BrainModel, problems: Problems) -> None:
    """Report stray variables and cycles, and put each define after those that it reads."""
    for define in model.defines.values():
        for variable in free_variables(define.value):
            if variable != define.variable:
                is_self = define.variable.is_self
                advice = f"'define {define.name}[{variable}]'" if is_self else f"[{define.variable}]"
                problems.error(
                    f"{define} does not know [{variable}]; write {advice}, "
                    f"or go over the class with ANY, count, sum, mean, min or max",
                    variable.group.place,
                )
        if define.name.key == "count" and not define.variable.is_self:
            problems.error(f"{define} is always the number of objects; choose another name", define.name.place)
    sources = {key: defines_read_by(model, define) for key, define in model.defines.items()}
    while True:
        try:
            order = list(TopologicalSorter(sources).static_order())
            break
        except CycleError as error:
            cycle = error.args[1][::-1]
            _report_cycle([model.defines[key] for key in cycle], problems)
            sources[cycle[0]] = []
    model.defines = {key: model.defines[key] for key in order}
    if aliases := [define for define in model.defines.values() if isinstance(define.value, Reading)]:
        _settle_aliases(model, aliases)
    for define in model.defines.values():
        if model.own_senses[define.name.key].kind == "flag" and not isinstance(define.value, Expression):
            message = f"{define} is a number, but for another class {define.name} is a condition; use two names"
            problems.error(message, define.name.place)


def defines_read_by(model: BrainModel, define: Define) -> list[tuple[str, str]]:
    keys = ((reading.sense.key, reading.variable.group.key) for reading in all_readings(define.value))
    return [key for key in dict.fromkeys(keys) if key in model.defines]


def _report_cycle(cycle: list[Define], problems: Problems) -> None:
    start = min(range(len(cycle) - 1), key=lambda at: cycle[at].name.place)
    first, *others = cycle[start:-1] + cycle[:start]
    through = f", through {' and '.join(map(str, others))}" if others else "; its name hides any sense of that name"
    problems.error(f"a cycle: {first} is defined in terms of itself{through}", first.name.place)


def _settle_aliases(model: BrainModel, aliases: list[Define]) -> None:
    """`define a = b` is a condition if either name is used as one."""
    parts = (part for root in model.expressions() for part, _ in walk(root))
    flags = {part.reading.sense.key for part in parts if isinstance(part, Flag)}
    flags |= {key for key, sense in model.own_senses.items() if sense.kind == "flag"}
    for define in (*aliases[::-1], *aliases):  # from a use down to the sense, and then back up to its other names
        assert isinstance(define.value, Reading)
        names, source = {define.name.key, define.value.sense.key}, define.value.sense.key
        if names & flags and not define.value.is_of_class and source not in model.memories:
            flags |= names
            model.defines[define.key] = replace(define, value=Flag(define.value))
            model.own_senses[define.name.key].kind = "flag"


def check_own_reading(model: BrainModel, reading: Reading, group_key: str, problems: Problems) -> None:
    """Whether objects of that class have the define or memory."""
    name = reading.sense
    is_derived = name.key in model.own_senses and name.key not in model.memories
    if name.key in model.numbers:
        problems.error(f"{name} is a named number, which hides any sense of that name; write it alone", name.place)
    elif name.key in model.memories and not reading.variable.is_self:
        problems.error(f"{name} is a memory of the character itself; write it without [{reading.variable}]", name.place)
    elif is_derived and group_key != UNKNOWN_CLASS and (name.key, group_key) not in model.defines:
        classes = " and ".join(str(each.variable.group) for each in model.defines.values() if each.name == name)
        problems.error(f"{name} is defined for {classes}, and is read here of {group_key}", name.place)


def hidden_axes(model: BrainModel, parts: Iterable[Node], problems: Problems) -> set[str]:
    """Report each number or memory that takes a name which `distance` needs."""
    own = [each.name for key in AXES if (each := model.numbers.get(key) or model.memories.get(key))]
    if not (own and any(isinstance(part, Distance) for part in parts)):
        return set()
    for name in own:
        problems.error(f"this hides the sense {name}, which 'distance' reads; choose another name", name.place)
    return {name.key for name in own}


def resolve_assignments(model: BrainModel, unread_names: Container[str], problems: Problems) -> None:
    """Turn each label that a WHEN line sets into its position."""
    for position, update in enumerate(model.updates):
        assignments = (_resolved(model, each, unread_names, problems) for each in update.assignments)
        model.updates[position] = replace(update, assignments=tuple(assignments))


def _resolved(model: BrainModel, assignment: Assignment, unread: Container[str], problems: Problems) -> Assignment:
    name, word = assignment.memory, assignment.label
    memory = model.memories.get(name.key)
    if memory and not memory.labels and word and word.key in ("true", "false") and not model.sense(word.key):
        problems.error(f"{name} holds a number; write 1 or 0, or declare it as 'memory {name}: no, yes'", word.place)
        return replace(assignment, value=0.0)
    if memory and not memory.labels:
        sense = model.own_senses[name.key]
        held = Call("clamp", (assignment.value, sense.low, sense.high))
        return replace(assignment, value=held if math.isfinite(sense.low) else assignment.value, label=None)
    if memory and word and word in memory.labels:
        return replace(assignment, value=float(memory.labels.index(word)))
    if memory and word:
        problems.unknown(f"{memory.name} label", word.text, map(str, memory.labels), word.place)
    elif memory:
        problems.error(f"{name} takes one of its labels: {', '.join(map(str, memory.labels))}", name.place)
    elif model.memories and name.key not in unread:
        problems.unknown("memory", name.text, (each.name.text for each in model.memories.values()), name.place)
    elif name.key not in unread:
        problems.error(
            f"unknown memory '{name}'; declare it, as in 'memory {name} 0' or 'memory {name}: a, b'", name.place
        )
    return replace(assignment, value=0.0)
