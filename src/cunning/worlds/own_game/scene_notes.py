"""What a game's scenes held: their classes, senses and barred actions, for a game that has no brain yet."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from numbers import Real
from types import MemberDescriptorType
from typing import Any

import numpy as np

from cunning.base.names import fold, name_of
from cunning.language.model import MOVE
from cunning.mind.key_checks import IMMUNE, UNUSABLE
from cunning.mind.keys import ABSENT, canonical_name, look_up
from cunning.mind.legal_moves import LEGAL
from cunning.mind.scene_reader import as_list

SELF = "self"
MAX_LABELS = 50
MAX_NAMES = 500  # of classes, of one class's senses, and of its actions: a game may make up keys as it goes
_MAX_SAMPLES = 2000
_LARGEST = 1e300  # that a brain can write
_ALWAYS_READ = ("id", UNUSABLE, IMMUNE)
_PROPERTY = object()


@dataclass
class SenseNotes:
    name: str
    kinds: set[str] = field(default_factory=set)  # "number", "flag", "label", "property" or "other"
    count: int = 0  # of the objects that had a value
    labels: dict[str, str] = field(default_factory=dict)  # by their folded forms; one too many if there are more
    least: float = math.inf
    most: float = -math.inf
    samples: list[float] = field(default_factory=list)  # of every `stride`-th finite number
    stride: int = 1

    def add(self, value: Any) -> None:
        if value is None:
            return
        if isinstance(value, bool | np.bool_):
            self.kinds.add("flag")
        elif isinstance(value, str | Enum):
            self.kinds.add("label")
            if len(self.labels) <= MAX_LABELS:
                self.labels.setdefault(fold(label := _text_of(value).strip()), label)
        elif not isinstance(value, float | int | Real | Decimal):
            self.kinds.add("property" if value is _PROPERTY else "other")
        elif value != value:
            return
        else:
            self.kinds.add("number")
            if value < _LARGEST and not value <= -_LARGEST:
                self._add_number(float(value))
        self.count += 1

    def _add_number(self, number: float) -> None:
        self.least, self.most = min(self.least, number), max(self.most, number)
        if self.count % self.stride == 0:
            self.samples.append(number)
            if len(self.samples) > _MAX_SAMPLES:  # by threes, as every second object may be of one sort
                self.samples, self.stride = self.samples[::3], 3 * self.stride


@dataclass
class ClassNotes:
    name: str
    objects: int = 0
    most_at_once: int = 0
    senses: dict[str, SenseNotes] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)  # named in its `unusable` or `immune`, or by legal moves

    def add(self, items: list[Any]) -> None:
        self.objects += len(items)
        self.most_at_once = max(self.most_at_once, len(items))
        for item in items:
            for name, value in _entries(item):
                if (key := fold(name)) in _ALWAYS_READ:
                    self._add_barred(look_up(item, name) if key != "id" else None)
                elif key in self.senses or len(self.senses) < MAX_NAMES:
                    (self.senses.get(key) or self.senses.setdefault(key, SenseNotes(name))).add(value)

    def _add_barred(self, reasons: Any) -> None:
        self.add_actions(reasons if isinstance(reasons, Mapping) else ())

    def add_actions(self, names: Iterable[Any]) -> None:
        for key in names if len(self.actions) < MAX_NAMES else ():
            name = _text_of(key).partition("(")[0].strip()
            self.actions.setdefault(fold(name), name)


@dataclass
class SceneNotes:
    scenes: int = 0
    classes: dict[str, ClassNotes] = field(default_factory=dict)
    other_keys: dict[str, str] = field(default_factory=dict)  # of scenes: "property", or "other" for what is no list

    def add(self, scene: Any, classes_read: Iterable[str]) -> Any:
        """Returns the scene for the brain to read, as this uses up any iterators in it."""
        found = {fold(name): (name, value) for name, value in _entries(scene)}
        for name in classes_read:  # the brain would run these properties anyway
            if (value := look_up(scene, name)) is not ABSENT:
                found[fold(name)] = name, value
        if not _is_object(found.get(SELF, (SELF, None))[1]):
            return scene  # whose reader says what is wrong with it
        self.scenes += 1
        readable: dict[str, Any] = {}
        for key, (name, value) in found.items():
            if key == LEGAL and (isinstance(value, Mapping) or _is_list(value)):
                readable[name] = self._add_moves(value if isinstance(value, Mapping) else {MOVE: value})
                continue
            items = [value] if key == SELF else as_list(value, name, {}) if _is_list(value) else None
            if items is not None and all(map(_is_object, items)):
                if key in self.classes or len(self.classes) < MAX_NAMES:
                    self.classes.setdefault(key, ClassNotes(name)).add(items)
            elif value is not None and len(self.other_keys) < MAX_NAMES:
                self.other_keys[name] = "property" if value is _PROPERTY else "other"
            if value is not _PROPERTY:
                readable[name] = value if key == SELF or items is None else items
        return readable if isinstance(scene, Mapping) else _only(readable, [*classes_read, LEGAL])

    def _add_moves(self, lists: Mapping[Any, Any]) -> dict[Any, Any]:
        """Returns them with any iterators read. The scene's reader says what is wrong with them."""
        readable = {key: as_list(moves, LEGAL, {}) if _is_list(moves) else moves for key, moves in lists.items()}
        for key, moves in readable.items():
            if type(moves) is list and len(self.classes) < MAX_NAMES:
                names = (move for move in moves if isinstance(move, str | Enum))
                self.classes.setdefault(SELF, ClassNotes(SELF)).add_actions(names)
                if objects := list(filter(_is_object, moves)):
                    group = self.classes.setdefault(fold(_text_of(key)), ClassNotes(_text_of(key)))
                    group.add(objects)
                    group.senses.pop("action", None)  # a rule names it after THEN
                    actions = (look_up(move, "action") for move in objects)
                    group.add_actions(action for action in actions if isinstance(action, str | Enum))
        return readable


def _only(scene: dict[str, Any], classes: Iterable[str]) -> dict[str, Any]:
    """A dict's further keys are checked for mistakes, and an object's further attributes are not."""
    wanted = set(map(fold, classes))
    return {name: value for name, value in scene.items() if canonical_name(name, wanted) in wanted}


def _text_of(key: Any) -> str:
    """An enum member is known by its value or by its name, so take the one that a brain can write."""
    return str(key.name) if isinstance(key, Enum) and not name_of(key).isidentifier() else name_of(key)


def _is_object(value: Any) -> bool:
    is_plain = isinstance(value, str | bytes | Real | Enum | np.ndarray | np.generic) or type(value) in (list, tuple)
    return not (is_plain or value is None or value is _PROPERTY)


def _is_list(value: Any) -> bool:
    """Other iterators, such as an open file, are not ours to use up."""
    if isinstance(value, Iterator):
        return type(value).__module__ in ("builtins", "itertools")
    return isinstance(value, Collection) and not isinstance(value, Mapping | str | bytes | np.ndarray)


def _entries(holder: Any) -> Iterator[tuple[str, Any]]:
    """A mapping's entries, or an object's stored attributes. A property may do anything, so none is run."""
    if isinstance(holder, Mapping):
        yield from ((_text_of(key), value) for key, value in holder.items())
        return
    own = getattr(holder, "__dict__", {}) if type(holder).__dictoffset__ else {}
    found = {name: value for name, value in own.items() if not name.startswith("_") and not callable(value)}
    for name, is_stored in _class_attributes(holder.__class__):
        if name not in own:
            found[name] = getattr(holder, name, None) if is_stored else _PROPERTY
    yield from found.items()


@lru_cache(maxsize=256)
def _class_attributes(kind: type) -> list[tuple[str, bool]]:
    """Its public ones that are no methods, each with whether reading it runs none of the game's code."""
    attributes = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    fields = getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()
    return [
        (name, name in fields or isinstance(value, MemberDescriptorType) or not hasattr(value, "__get__"))
        for name, value in attributes.items()
        if not (name.startswith("_") or callable(value) or isinstance(value, classmethod))
    ]
