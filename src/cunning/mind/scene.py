"""A caller's scene (mappings, or the game's own objects): finding names in it, and saying what is wrong with it."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from functools import cached_property, lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np

from cunning.errors import MOST_ERRORS, CunningError, Problem
from cunning.files.key_offsets import KeyPath
from cunning.kernel.records import Array
from cunning.language.model import NO_OBJECTIVE, OBJECTIVE, ORDERS, Sense
from cunning.mind.layout import Layout
from cunning.mind.packing import Shape, new_frame, unpack
from cunning.mind.tables import NO_LABEL, SELF, Frame
from cunning.names import closest, fold, shorten, suggestion

ABSENT: Any = object()

_fold = lru_cache(maxsize=4096)(fold)


class SceneError(CunningError):
    """Each problem has the keys that lead to it, so that a scene read from a file can name its line."""

    def __init__(self, what: str | Iterable[Problem], *paths: KeyPath) -> None:
        super().__init__(what)
        self.paths = paths or ((),) * len(self.problems)


class Scene:
    """A scene as it was read. A row is an object's place in `objects`."""

    def __init__(
        self,
        shape: Shape,
        columns: list[list[int]],
        numbers: Array[float],
        objects: list[Any],
        ids: list[Any],
        reasons: list[str],
    ) -> None:
        self.shape = shape
        self.columns = columns  # by class, those that each of its objects has among the numbers
        self.numbers = numbers  # as `packing.unpack` takes them
        self.objects = objects
        self.ids = ids  # None for an object that has none
        self.reasons = reasons  # by the numbers in `frame.barred`

    @cached_property
    def spots(self) -> list[tuple[int, int]]:
        """Each row's class and position."""
        counts = (int(self.numbers[group]) for group in range(len(self.shape.widths)))
        return [(group, position) for group, count in enumerate(counts) for position in range(count)]

    @cached_property
    def frame(self) -> Frame:
        frame = new_frame(self.shape, len(self.objects))
        unpack(self.shape, self.numbers, frame)
        return frame


def look_up(holder: Any, name: str) -> Any:
    """A key or an attribute in any letter case, or ABSENT."""
    if isinstance(holder, dict | Mapping):
        return holder.get(spelling(holder, name), ABSENT)
    return getattr(holder, spelling(holder, name), ABSENT)


def spelling(holder: Any, name: str) -> str:
    """How a mapping or an object writes the name. If it has no such thing, the name as it is."""
    if isinstance(holder, dict | Mapping):
        return name if name in holder else _spelt_among(holder, name) or name
    own, inherited = getattr(holder, "__dict__", ()), _attributes_of(cast(Any, type(holder)))
    if name in own or hasattr(type(holder), name):
        return name
    return inherited.get(_fold(name)) or _spelt_among(own, name) or name


def names_in(scene: Any, wanted: Iterable[str]) -> set[str]:
    """A mapping's keys; of any other object, those of the wanted names that it has."""
    return (
        set(map(str, scene)) if isinstance(scene, Mapping) else {n for n in wanted if look_up(scene, n) is not ABSENT}
    )


def _spelt_among(keys: Iterable[Any], name: str) -> str | None:
    folded = _fold(name)
    return next((key for key in keys if isinstance(key, str) and _fold(key) == folded), None)


@lru_cache(maxsize=256)
def _attributes_of(kind: type) -> dict[str, str]:
    return {fold(name): name for name in dir(kind)}


def require_known_classes(layout: Layout, names: Iterable[Any]) -> None:
    for name in map(str, names):
        if _fold(name) not in layout.groups:
            raise SceneError(f"unknown class '{shorten(name)}'{suggestion(name, layout.classes)}", (name,))


def as_number(value: Any, sense: Sense, labels: list[str]) -> float:
    if sense.kind == "label":
        if isinstance(value, Enum):
            value = value.value if isinstance(value.value, str) and _fold(value.value) in labels else value.name
        key = _fold(value).strip() if isinstance(value, str) else None
        if key not in labels and key == NO_OBJECTIVE and sense.name.key == OBJECTIVE:
            return NO_LABEL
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
    identity = scene.ids[row]
    return name if identity is None else f"{name} (id {shorten(str(identity))})"


def sense_error(layout: Layout, scene: Scene, row: int, column: int, *, steering: bool = False) -> SceneError:
    """For the sense that a decision could not read, and for any other that it would have come to."""
    faulty = {(row, column)} | {
        (other_row, needed)
        for other_row, (group, _) in enumerate(() if steering else scene.spots)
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
        strays = (
            key
            for key in present
            if isinstance(key, str) and (fold(key) not in layout.model.senses or not sense.declared)
        )
        likely = closest(sense.name.text, (key for key in strays if not key.startswith("_")), cutoff=0.65)
        advice = f"the object has '{shorten(likely)}', which may be meant" if likely else "add it to the object"
        advice += ", or give the agent a coordinator, as cunning.load_team does" * (sense.name.key in ORDERS)
        fault = (
            f"is missing; {advice} (the brain names it at {Path(sense.name.place.file).name}:{sense.name.place.line})"
        )
    else:
        fault = wrong_value(sense, value)
    return f"{subject} {fault}", (*keys_to(layout, scene, row), sense.name.text)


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


def keys_to(layout: Layout, scene: Scene, row: int) -> KeyPath:
    group, position = scene.spots[row]
    return ("self",) if group == SELF else (layout.classes[group], position)
