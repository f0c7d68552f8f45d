"""A caller's scene (mappings, or the game's own objects) to the frame that the evaluator reads."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from itertools import islice
from numbers import Real
from typing import Any, cast

import numpy as np

from cunning.errors import MOST_ERRORS, CunningError, Problem
from cunning.files.key_offsets import KeyPath
from cunning.kernel.records import Array, Grid
from cunning.language.limits import MOST_OBJECTS
from cunning.language.model import Sense
from cunning.mind.layout import Layout
from cunning.mind.tables import SELF, Frame
from cunning.names import closest, fold, shorten, suggestion

ABSENT: Any = object()

_fold = lru_cache(maxsize=4096)(fold)


class SceneError(CunningError):
    """Each problem has the keys that lead to it, so that a scene read from a file can name its line."""

    def __init__(self, what: str | Iterable[Problem], *paths: KeyPath) -> None:
        super().__init__(what)
        self.paths = paths or ((),) * len(self.problems)


@dataclass(slots=True)
class Scene:
    frame: Frame
    objects: list[Any]  # by row
    spots: list[tuple[int, int]]  # by row: class and position
    reasons: list[str]  # by the numbers in `frame.barred`


def look_up(holder: Any, name: str) -> Any:
    """A key or an attribute in any letter case, or ABSENT."""
    if isinstance(holder, dict | Mapping):
        if name in holder:
            return holder[name]
        key = _fold(name)
        return next((holder[other] for other in holder if isinstance(other, str) and _fold(other) == key), ABSENT)
    value = getattr(holder, name, ABSENT)
    if value is not ABSENT:
        return value
    key = _fold(name)
    spelt = _attributes_of(cast(Any, type(holder))).get(key)
    spelt = spelt or next((other for other in getattr(holder, "__dict__", ()) if _fold(other) == key), None)
    return getattr(holder, spelt, ABSENT) if spelt else ABSENT


@lru_cache(maxsize=256)
def _attributes_of(kind: type) -> dict[str, str]:
    return {fold(name): name for name in dir(kind)}


def read_scene(layout: Layout, scene: Any) -> Scene:
    """A sense that is missing or of the wrong type becomes NaN: it is an error only if the decision reads it."""
    groups = [_objects(scene, name, group) for group, name in enumerate(layout.classes)]
    counts = [len(objects) for objects in groups]
    if layout.model.declared_classes is not None and isinstance(scene, Mapping):
        require_known_classes(layout, (name for name, objects in scene.items() if isinstance(objects, list | tuple)))
    layout.require_within_limits(counts)
    values = np.empty((sum(counts), len(layout.senses)))
    members = np.zeros((len(groups), max(counts)), np.int64)
    barred = np.zeros((1 + len(values), len(layout.actions)), np.int64)
    frame = Frame(
        cast("Grid[float]", values),
        cast("Grid[int]", members),
        cast("Array[int]", np.array(counts, np.int64)),
        cast("Grid[int]", barred),
    )
    read = Scene(frame, [], [], [""])
    for group, objects in enumerate(groups):
        for position, thing in enumerate(objects):
            row = members[group, position] = len(read.objects)
            read.objects.append(thing)
            read.spots.append((group, position))
            for column in layout.columns_by_class[group]:
                sense = layout.senses[column]
                values[row, column] = as_number(look_up(thing, sense.name.text), sense, layout.labels[column])
            _bar(layout, read, row, "immune", 1 + row)
    _bar(layout, read, 0, "unusable", 0)
    return read


def require_known_classes(layout: Layout, names: Iterable[Any]) -> None:
    for name in map(str, names):
        if _fold(name) not in layout.groups:
            raise SceneError(f"unknown class '{shorten(name)}'{suggestion(name, layout.classes)}", (name,))


def as_number(value: Any, sense: Sense, labels: list[str]) -> float:
    if sense.kind == "label":
        if isinstance(value, Enum):
            value = value.value if isinstance(value.value, str) and _fold(value.value) in labels else value.name
        key = _fold(value).strip() if isinstance(value, str) else None
        return labels.index(key) if key in labels else math.nan
    if isinstance(value, bool | np.bool_):
        return float(value) if sense.kind == "flag" else math.nan
    if not isinstance(value, float | int | Real | Decimal) or (sense.kind == "flag" and value not in (0, 1)):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def describe(layout: Layout, scene: Scene, row: int) -> str:
    """An object as a message names it: `self`, `enemy[2]` or `enemy[2] (id orc)`."""
    group, position = scene.spots[row]
    name = "self" if group == SELF else f"{layout.classes[group]}[{position}]"
    identity = look_up(scene.objects[row], "id")
    return name if identity is ABSENT or identity is None else f"{name} (id {shorten(str(identity))})"


def sense_error(layout: Layout, scene: Scene, row: int, column: int) -> SceneError:
    """For the sense that a decision could not read, and for any other that it would have come to."""
    faulty = {(row, column)} | {
        (other_row, needed)
        for other_row, (group, _) in enumerate(scene.spots)
        for needed in layout.columns_by_class[group]
        if (group, needed) in layout.rule_needs and math.isnan(scene.frame.values[other_row, needed])
    }
    faults = [_sense_fault(layout, scene, *spot) for spot in sorted(faulty)[:MOST_ERRORS]]
    return SceneError([Problem(message) for message, _ in faults], *(path for _, path in faults))


def _sense_fault(layout: Layout, scene: Scene, row: int, column: int) -> tuple[str, KeyPath]:
    sense, thing = layout.senses[column], scene.objects[row]
    value = look_up(thing, sense.name.text)
    subject = f"the sense '{sense.name}' of {describe(layout, scene, row)}"
    if (
        value is ABSENT
        and not isinstance(thing, Mapping)
        and (spelt := _attributes_of(cast(Any, type(thing))).get(sense.name.key))
    ):
        fault = f"cannot be read: {_failure_of(thing, spelt)}"
    elif value is ABSENT:
        present = thing if isinstance(thing, Mapping) else dir(thing)
        strays = (key for key in present if isinstance(key, str) and fold(key) not in layout.model.senses)
        likely = closest(sense.name.text, strays, cutoff=0.7)
        fault = "is missing; " + (f"did you mean it by '{shorten(likely)}'?" if likely else "add it to the object")
    else:
        fault = wrong_value(sense, value)
    return f"{subject} {fault}", (*_keys(layout, scene, row), sense.name.text)


def _failure_of(thing: Any, attribute: str) -> str:
    """A property that raises AttributeError looks absent, which would hide the game's own bug."""
    try:
        getattr(thing, attribute)
    except AttributeError as error:
        return str(error)
    return "it comes and goes"


def wrong_value(sense: Sense, value: Any) -> str:
    labels = [label.text for label in sense.labels.values()]
    if sense.kind == "label" and isinstance(value, str):
        return f"is '{shorten(value)}', which is none of its labels{suggestion(value, labels)}"
    wanted = {"number": "a number", "flag": "true or false", "label": f"one of {', '.join(labels)}"}[sense.kind]
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return f"is {'null' if value is None else 'NaN'}, but must be {wanted}"
    shown = f"the text '{shorten(value)}'" if isinstance(value, str) else shorten(repr(value))
    return f"is {shown}, but must be {wanted}"


def _objects(scene: Any, name: str, group: int) -> list[Any]:
    found = look_up(scene, name)
    if group == SELF:
        if found is ABSENT or found is None:
            raise SceneError("the scene has no 'self': the object that decides")
        if isinstance(found, str | Real) or type(found) in (list, tuple):
            raise SceneError("'self' must be one object with senses, not a list or a plain value", (name,))
        return [found]
    if found is ABSENT or found is None:
        return []
    if isinstance(found, Mapping | str | bytes) or not isinstance(found, Iterable):
        raise SceneError(f"'{name}' must be a list of objects, even if there is only one", (name,))
    return list(found if hasattr(found, "__len__") else islice(found, MOST_OBJECTS + 1))


def _bar(layout: Layout, scene: Scene, row: int, key: str, barred_row: int) -> None:
    reasons = look_up(scene.objects[row], key)
    if reasons is ABSENT or reasons is None or (isinstance(reasons, bool) and key in layout.model.senses):
        return
    if not isinstance(reasons, Mapping):
        raise SceneError(
            f'\'{key}\' of {describe(layout, scene, row)} must map actions to reasons, as in {{"stun": "on cooldown"}}',
            (*_keys(layout, scene, row), key),
        )
    declared = layout.model.declared_actions
    for action, reason in reasons.items():
        name = _fold(str(action)).partition("(")[0]
        if declared is not None and name not in declared:
            hint = suggestion(name, map(str, declared.values()))
            message = f"unknown action '{shorten(str(action))}' in '{key}' of {describe(layout, scene, row)}{hint}"
            raise SceneError(message, (*_keys(layout, scene, row), key, str(action)))
        if reason is None or reason is False or reason is np.False_:
            continue
        for index in layout.actions_by_name.get(_fold(str(action)), ()):
            scene.frame.barred[barred_row, index] = len(scene.reasons)
        scene.reasons.append(str(reason))


def _keys(layout: Layout, scene: Scene, row: int) -> KeyPath:
    group, position = scene.spots[row]
    return ("self",) if group == SELF else (layout.classes[group], position)
