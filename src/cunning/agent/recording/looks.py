"""What the field shows of an object in a scene: its position, health, facing, side and target."""

import math
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.base.names import fold, name_of, shorten
from cunning.mind.keys import spelling

MAX_NUMBER = 1e30  # a recording's 32-bit floats can hold this

Identity = int | str


class Look(NamedTuple):
    """Each is None where the object does not have it."""

    x: float | None = None
    y: float | None = None
    health: float | None = None
    max_health: float | None = None
    facing: float | None = None  # in radians, from the x axis towards the y axis
    facing_x: float | None = None
    facing_y: float | None = None
    side: Identity | None = None
    team: Identity | None = None
    target: Identity | None = None  # an id
    name: Identity | None = None
    role: Identity | None = None

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    @property
    def angle(self) -> float:
        """Above 0 and up to a full turn, since a recording's 0 means that it has no facing."""
        if self.facing_x is not None and self.facing_y is not None and (self.facing_x or self.facing_y):
            return math.atan2(self.facing_y, self.facing_x) % math.tau or math.tau
        return 0.0 if self.facing is None else self.facing % math.tau or math.tau


_NUMBERS = Look._fields.index("side")  # the fields before it are numbers
_BLANK: list[Any] = [None] * len(Look._fields)
_PLAIN = (str, Real, Enum)
_NUMERIC = (float, int, np.floating, np.integer)
_MAX_KINDS, _MAX_UNREAD = 512, 32
_keys_by_kind: dict[Any, list[tuple[int, Any]]] = {}


def look_of(item: Any) -> Look:
    """The brain may never read these, so their faults must not reach the game."""
    is_mapping = type(item) is dict or isinstance(item, Mapping)
    kind = tuple(item) if is_mapping else (type(item), *getattr(item, "__dict__", ()))
    if (keys := _keys_by_kind.get(kind)) is None:
        if len(_keys_by_kind) >= _MAX_KINDS:
            _keys_by_kind.clear()
        spelled = enumerate(spelling(item, name) for name in Look._fields)
        keys = _keys_by_kind[kind] = [(at, key) for at, key in spelled if not is_mapping or key in item]
    get, values = item.get if is_mapping else partial(getattr, item), _BLANK.copy()
    for at, key in keys:
        try:
            if (value := get(key, None)) is None:
                continue
            if at >= _NUMBERS:
                values[at] = as_identity(value) if isinstance(value, _PLAIN) else None
            elif -MAX_NUMBER < (value := float(value)) < MAX_NUMBER:
                values[at] = value
        except Exception:
            continue
    return Look._make(values)


def unread_numbers(brain: CompiledBrain, own: Any) -> list[tuple[str, float]]:
    """Only of a dict, which was made to be sensed. The game's own objects hold much that is no business of a replay."""
    if type(own) is not dict:
        return []
    values = ((key, own[key]) for key in _unread_keys(brain, tuple(own)))
    return [
        (key, float(value)) for key, value in values if isinstance(value, _NUMERIC) and -MAX_NUMBER < value < MAX_NUMBER
    ]


@lru_cache(maxsize=64)
def _unread_keys(brain: CompiledBrain, keys: tuple[Any, ...]) -> list[str]:
    read = {brain.layout.senses[column].name.key for column in brain.layout.columns_by_class[0]} | {"id"}
    return [key for key in keys if type(key) is str and key.isidentifier() and fold(key) not in read][:_MAX_UNREAD]


def as_identity(value: Any) -> Identity:
    """An id as plain data. 3, 3.0 and NumPy's 3 are one."""
    if type(value) is int:
        return value
    if isinstance(value, Real) and not isinstance(value, Enum) and float(value).is_integer():
        return int(float(value))
    return shorten(name_of(value))


def looks_in(brain: CompiledBrain, numbers: Any) -> list[Look]:
    """From a scene's numbers, and so only as far as the brain reads these senses."""
    looks, at = [], len(brain.layout.classes)
    for (width, offsets), count in zip(_offsets(brain), numbers, strict=False):
        for _ in range(int(count)):
            values = _BLANK.copy()
            for field, offset in offsets:
                if -MAX_NUMBER < (value := numbers[at + offset]) < MAX_NUMBER:
                    values[field] = value
            looks.append(Look._make(values))
            at += width
    return looks


@lru_cache(maxsize=64)
def _offsets(brain: CompiledBrain) -> list[tuple[int, list[tuple[int, int]]]]:
    """For each class: how many numbers an object has, and where among them each field of a look is."""
    layout, fields = brain.layout, {name: at for at, name in enumerate(Look._fields[:_NUMBERS])}
    of_column = [fields.get(sense.name.key) if sense.kind == "number" else None for sense in layout.senses]
    return [
        (len(columns), [(field, at) for at, column in enumerate(columns) if (field := of_column[column]) is not None])
        for columns in layout.columns_by_class
    ]
