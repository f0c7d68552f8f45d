"""Reading a caller's scene, which is most of what a decision costs from Python.

Names match in any letter case. So how each kind of object spells them is worked out once, and kept.
"""

import inspect
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import partial
from itertools import islice
from numbers import Real
from types import GeneratorType
from typing import Any, NamedTuple

from cunning.base.files.key_offsets import KeyPath
from cunning.base.names import name_of
from cunning.language.limits import MAX_OBJECTS
from cunning.mind import key_checks
from cunning.mind.key_checks import IMMUNE, UNUSABLE, is_reason
from cunning.mind.keys import attribute, is_property, meaning, spelling, value_at
from cunning.mind.layout import Layout
from cunning.mind.packing import new_shape
from cunning.mind.scene import Scene, SceneError, as_number, describe, keys_to
from cunning.mind.tables import SELF

_MAX_KEPT = 512  # of each thing learned about a game's scenes, so that memory stays flat whatever they hold
_LARGEST_EXACT = 1 << 53
_LISTS = list, tuple, GeneratorType
# A `filter` or a `map` cannot say whether it is used up or empty, so the latest ones are remembered.
_LATELY_READ: deque[Iterator[Any]] = deque(maxlen=64)

# What a scene's iterators gave, by their ids. One call may read its scene twice, if it takes back an edit.
Consumed = dict[int, tuple[Iterator[Any], list[Any]]]

_Codes = dict[Any, float] | None  # a flag's or label's values, as they have been met; None for a number
# Of one kind of object: its senses with their columns; its `id`, `immune` and `unusable` if it may have them;
# whether one of those three is a property; and its keys that are nearly one of the last two.
_Spellings = tuple[list[tuple[Any, _Codes, int]], Any, Any, Any, bool, list[tuple[Any, str]]]


class _UnreadKeys(NamedTuple):
    """Keys of a scene that the brain does not read, and that may be mistakes."""

    undeclared: list[Any]
    near_classes: list[tuple[Any, int]]
    near_bars: list[tuple[Any, str]]


class SceneReader:
    def __init__(self, layout: Layout, needs: Iterable[tuple[int, int]], also_read: Iterable[str] = ()) -> None:
        """`needs` are the classes and columns to read. The caller itself reads `also_read` of the objects."""
        self._layout, self._also_read = layout, ("id", IMMUNE, UNUSABLE, *also_read)
        self._columns: list[list[int]] = [[] for _ in layout.classes]
        for group, column in sorted(needs):
            self._columns[group].append(column)
        self.shape = new_shape(self._columns, len(layout.senses), len(layout.actions))
        self._codes: list[_Codes] = [None if sense.kind == "number" else {} for sense in layout.senses]
        self._scenes: dict[Any, tuple[list[Any], _UnreadKeys | None]] = {}
        self._objects: list[dict[Any, _Spellings]] = [{} for _ in layout.classes]
        self._actions: dict[Any, tuple[str, list[int]]] = {}

    def read(self, scene: Any, consumed: Consumed) -> Scene:
        """A sense that is missing or of the wrong type becomes NaN: it is an error only if the decision reads it."""
        groups = self._groups(scene, consumed)
        numbers: list[Any] = list(map(len, groups))
        self._layout.require_within_limits(numbers)
        objects: list[Any] = []
        ids: list[Any] = []
        bars: list[tuple[int, str, Any]] = []
        note = numbers.append
        for group, things in enumerate(groups):
            known = self._objects[group]
            for thing in things:
                if type(thing) is dict:
                    get, kind = thing.get, tuple(thing)
                else:
                    get, kind = _opened(thing)
                senses, id_key, immune, unusable, has_properties, strays = known.get(kind) or self._learn_object(
                    group, kind, thing, things
                )
                for key, codes, column in senses:
                    value = get(key, None)
                    if codes is not None:
                        try:
                            note(codes[value])
                        except (KeyError, TypeError):
                            note(self._number(value, column))
                    elif type(value) is float or (type(value) is int and -_LARGEST_EXACT < value < _LARGEST_EXACT):
                        note(value)
                    else:
                        note(self._number(value, column))
                if has_properties:
                    get = partial(attribute, thing)
                if strays:
                    self._check_object(group, thing, things, strays)
                if immune is not None and (reasons := get(immune, None)) is not None:
                    bars.append((len(objects), IMMUNE, reasons))
                if unusable is not None and (reasons := get(unusable, None)) is not None:
                    bars.append((0, UNUSABLE, reasons))
                ids.append(None if id_key is None else get(id_key, None))
                objects.append(thing)
        read = Scene(self.shape, self._columns, array("d", numbers), objects, ids, [""])
        for bar in bars:
            self._bar(read, *bar)
        return read

    def _groups(self, scene: Any, consumed: Consumed) -> list[Any]:
        if type(scene) is dict:
            get, kind = scene.get, tuple(scene)
        else:
            get, kind = _opened(scene)
            get = get if isinstance(scene, Mapping) else partial(attribute, scene)
        keys, strays = self._scenes.get(kind) or self._learn_scene(kind, scene)
        groups: list[Any] = []
        for key in keys:
            found = get(key, None)
            if not groups:
                groups.append([found if type(found) is dict else _one(found)])
            elif type(found) is list:
                groups.append(found)
            else:
                groups.append(listed(found, self._layout.classes[len(groups)], consumed))
        if strays:
            self._check_scene(scene, strays, consumed)
        return groups

    def _learn_scene(self, kind: Any, scene: Any) -> tuple[list[Any], _UnreadKeys | None]:
        layout, key_of_kind = self._layout, _exact(kind, scene)
        if learned := self._scenes.get(key_of_kind):
            return learned
        key_checks.require_once(scene, layout.classes, "the scene", ())
        is_checked = layout.model.declared_classes is not None and isinstance(scene, Mapping)
        undeclared = [key for key in scene if meaning(key, layout.groups) not in layout.groups] if is_checked else []
        near_bars = [pair for pair in key_checks.near_bars(scene, is_scene=True) if isinstance(scene, Mapping)]
        strays = _UnreadKeys(undeclared, key_checks.near_classes(layout, scene), near_bars)
        learned = [spelling(scene, name) for name in layout.classes], strays if any(strays) else None
        _keep(self._scenes, key_of_kind, learned)
        return learned

    def _check_scene(self, scene: Any, strays: _UnreadKeys, consumed: Consumed) -> None:
        layout = self._layout
        key_checks.require_known_classes(layout, (key for key in strays.undeclared if isinstance(scene[key], _LISTS)))
        refuse_near_classes(layout, scene, strays.near_classes, consumed)
        for key, wanted in strays.near_bars:
            key_checks.refuse_if_bars(layout, key, wanted, scene[key], "the scene", ())

    def _learn_object(self, group: int, kind: Any, thing: Any, things: list[Any]) -> _Spellings:
        key_of_kind = _exact(kind, thing)
        if learned := self._objects[group].get(key_of_kind):
            return learned
        names = [self._layout.senses[column].name.text for column in self._columns[group]]
        key_checks.require_once(thing, (*names, *self._also_read), *self._place_of(group, thing, things))
        senses = [(spelling(thing, n), self._codes[c], c) for n, c in zip(names, self._columns[group], strict=True)]
        keys = [spelling(thing, name) for name in ("id", IMMUNE, UNUSABLE)]
        id_key, immune, unusable = (key if type(thing) is not dict or key in thing else None for key in keys)
        has_properties = not isinstance(thing, Mapping) and (
            hasattr(type(thing), "__getattr__") or any(is_property(thing, key) for key in keys)
        )
        strays = [(key, wanted) for key, wanted in key_checks.near_bars(thing) if group == SELF or wanted == IMMUNE]
        learned = senses, id_key, immune, unusable if group == SELF else None, has_properties, strays
        _keep(self._objects[group], key_of_kind, learned)
        return learned

    def _check_object(self, group: int, thing: Any, things: list[Any], strays: list[tuple[Any, str]]) -> None:
        for key, wanted in strays:
            if _is_collection(value := value_at(thing, key)) or isinstance(value, Mapping):
                key_checks.refuse_if_bars(self._layout, key, wanted, value, *self._place_of(group, thing, things))

    def _place_of(self, group: int, thing: Any, things: list[Any]) -> tuple[str, KeyPath]:
        if group == SELF:
            return "self", ("self",)
        name, position = self._layout.classes[group], next(at for at, other in enumerate(things) if other is thing)
        return f"{name}[{position}]", (name, position)

    def _number(self, value: Any, column: int) -> float:
        sense, labels, codes = self._layout.senses[column], self._layout.labels[column], self._codes[column]
        number = as_number(value, sense, labels)
        # A member of an IntEnum or StrEnum equals its value, which by itself may be no label.
        is_mixed = isinstance(value, Enum) and isinstance(value, str | Real)
        is_alike = as_number(value.value if is_mixed else value, sense, labels) == number
        if codes is not None and is_alike and type(value).__hash__ is not None:
            _keep(codes, value, number)
        return number

    def _bar(self, scene: Scene, row: int, key: str, reasons: Any) -> None:
        if type(reasons) is not dict and not isinstance(reasons, Mapping):
            if key in self._layout.model.senses and not _is_collection(reasons):
                return
            where, path = self._place_of_bars(scene, row, key)
            raise SceneError(f'{where} must map actions to reasons, as in {{"stun": "on cooldown"}}', path)
        numbers: Any = scene.numbers
        given: dict[str, Any] = {}
        for action, reason in reasons.items():
            typed = action if type(action) is str else (type(action), action)
            if (found := self._actions.get(typed)) is None:
                name = key_checks.barred_action(self._layout, action, reasons, *self._place_of_bars(scene, row, key))
                _keep(self._actions, typed, found := (name, self._layout.actions_by_name.get(name, [])))
            name, indices = found
            if given.setdefault(name, action) is not action:
                raise key_checks.given_twice(given[name], action, *self._place_of_bars(scene, row, key))
            if indices and is_reason(reason):
                for index in indices:
                    numbers.extend((1 + row if key == IMMUNE else 0, index, len(scene.reasons)))
                scene.reasons.append(reason if type(reason) is str else name_of(reason))

    def _place_of_bars(self, scene: Scene, row: int, key: str) -> tuple[str, KeyPath]:
        return f"'{key}' of {describe(self._layout, scene, row)}", (*keys_to(self._layout, scene, row), key)


def refuse_near_classes(layout: Layout, scene: Any, near: list[tuple[Any, int]], consumed: Consumed) -> None:
    for key, group in near:
        found = value_at(scene, key)
        things = listed(found, name_of(key), consumed) if _is_collection(found) else []
        if isinstance(found, Mapping) and layout.columns_by_class[group]:
            things = [found]
        if things and not isinstance(things[0], str | Real):
            key_checks.refuse_if_of_class(layout, key, group, things[0])


def _opened(holder: Any) -> tuple[Any, Any]:
    """How to get at its entries, and a key that is the same for all that spell them alike."""
    if isinstance(holder, Mapping):
        return holder.get, tuple(holder)
    return partial(getattr, holder), (type(holder), *getattr(holder, "__dict__", ()))


def _exact(kind: tuple[Any, ...], holder: Any) -> tuple[Any, ...]:
    """Members of two IntEnums are equal if their numbers are, so keys that are not plain text go with their types."""
    if isinstance(holder, Mapping) and any(type(key) is not str for key in kind):
        return kind, tuple(map(type, kind))
    return kind


def _keep(learned: dict[Any, Any], key: Any, value: Any) -> None:
    if len(learned) >= _MAX_KEPT:
        learned.clear()
    learned[key] = value


def _one(found: Any) -> Any:
    if found is None:
        raise SceneError("the scene has no 'self': the object that decides")
    if isinstance(found, str | Real) or type(found) in (list, tuple):
        raise SceneError("'self' must be one object with senses, not a list or a plain value", ("self",))
    return found


def _is_collection(found: Any) -> bool:
    return isinstance(found, Iterable) and not isinstance(found, Mapping | str | bytes)


def listed(found: Any, name: str, consumed: Consumed) -> list[Any]:
    """The objects of the class of that name."""
    if found is None:
        return []
    if not _is_collection(found):
        raise SceneError(f"'{name}' must be a list of objects, even if there is only one", (name,))
    if not isinstance(found, Iterator):
        return list(found if hasattr(found, "__len__") else islice(found, MAX_OBJECTS + 1))
    if id(found) not in consumed:
        is_closed = isinstance(found, GeneratorType) and inspect.getgeneratorstate(found) == inspect.GEN_CLOSED
        things = list(islice(found, MAX_OBJECTS + 1))
        if is_closed or (not things and any(found is other for other in tuple(_LATELY_READ))):
            raise SceneError(
                f"'{name}' is an iterator that has been used up; to use a scene twice, give a list", (name,)
            )
        if things and type(found).__module__ in ("builtins", "itertools"):  # a game's own may fill up again
            _LATELY_READ.append(found)
        consumed[id(found)] = found, things
    return consumed[id(found)][1]
