"""Which parts of a brain its rules lead to, and which of those a locked rule holds still."""

from collections.abc import Iterator

from cunning.language.behaviors import Behavior, Step
from cunning.language.declarations import Define
from cunning.language.expressions import all_readings
from cunning.language.model import BrainModel
from cunning.language.own_names import defines_read_by
from cunning.language.rules import Parameter


def is_locked(parameter: Parameter) -> bool:
    return parameter.bounds[0] == parameter.bounds[1]


def used_behaviors(brain: BrainModel) -> list[Behavior]:
    """Those that rules name, in the order of the rules, each followed by those that it calls."""
    named = (brain.behaviors.get(rule.conclusion.name.key) for rule in brain.rules)
    keys = (name.key for behavior in named if behavior for name in (behavior.name, *behavior.called))
    return [brain.behaviors[key] for key in dict.fromkeys(keys)]


def used_lines(brain: BrainModel) -> Iterator[Step]:
    yield from (line for behavior in used_behaviors(brain) for line in behavior.lines)
    yield from (replacement.step for replacement in brain.replacements)


def held_defines(brain: BrainModel) -> list[Define]:
    """Those that a locked rule reads, however indirectly."""
    roots = (root for rule in brain.all_rules if is_locked(rule) for root in rule.expressions())
    keys = {(reading.sense.key, reading.variable.group.key) for root in roots for reading in all_readings(root)}
    for key, define in reversed(brain.defines.items()):
        keys.update(defines_read_by(brain, define) if key in keys else ())
    return [define for key, define in brain.defines.items() if key in keys]
