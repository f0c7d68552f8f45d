"""The order in which a decision works out derived senses and runs WHEN lines, before it tries any rule."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cunning.language.declarations import Define
from cunning.language.expressions import Name, all_readings
from cunning.language.model import BrainModel
from cunning.language.own_names import defines_read_by
from cunning.language.rules import Rule
from cunning.language.usage import classes_named, readings_by_class

_Key = tuple[str, str]


def used_defines(model: BrainModel) -> list[Define]:
    """Those that something reads."""
    return list({each.key: each for each in preparation_of(model) if isinstance(each, Define)}.values())


def classes_read(model: BrainModel) -> Iterator[Name]:
    """As `classes_named`, without those that only an unused define names."""
    return classes_named(replace(model, defines={define.key: define for define in used_defines(model)}))


def preparation_of(model: BrainModel) -> list[Define | Rule]:
    """A define that nothing reads is left out. One stands again only after a WHEN line may have changed its memory."""
    if not model.defines:
        return list(model.updates)
    sources: dict[_Key, set[_Key]] = {}  # itself, and all that it reads, however indirectly
    memories: dict[_Key, set[str]] = {}
    for key, define in model.defines.items():
        direct = defines_read_by(model, define)
        sources[key] = {key}.union(*(sources[other] for other in direct))
        own = {reading.sense.key for reading in all_readings(define.value)} & model.memories.keys()
        memories[key] = own.union(*(memories[other] for other in direct))
    order: list[Define | Rule] = []
    fresh: set[_Key] = set()

    def derive(keys: Iterable[_Key]) -> None:
        stale = set[_Key]().union(*(sources.get(key, ()) for key in set(keys))) - fresh
        order.extend(define for key, define in model.defines.items() if key in stale)
        fresh.update(stale)

    for update in model.updates:
        readings = (reading for root in update.expressions() for reading in all_readings(root))
        derive((reading.sense.key, reading.variable.group.key) for reading in readings)
        order.append(update)
        changed = {assignment.memory.key for assignment in update.assignments}
        fresh -= {key for key in fresh if memories[key] & changed}
    derive((reading.sense.key, group) for reading, group in readings_by_class(model, with_preparation=False))
    return order
