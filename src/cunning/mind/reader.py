"""Reading a caller's scene, which is most of what a decision costs from Python.

Names match in any letter case. So how each kind of object spells them is worked out once, and kept.
"""

from array import array
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from cunning.language.limits import MOST_OBJECTS
from cunning.mind.layout import Layout
from cunning.mind.packing import new_shape
from cunning.mind.scene import Scene, SceneError, as_number, describe, keys_to, require_known_classes, spelling
from cunning.mind.tables import SELF
from cunning.names import fold, shorten, suggestion

_MOST_KEPT = 512  # of each thing learned about a game's scenes, so that memory stays flat whatever they hold
_LARGEST_EXACT = 1 << 53

_Codes = dict[Any, float] | None  # a flag's or label's values, as they have been met; None for a number
# Of one kind of object: its senses with their columns, and its `id`, `immune` and `unusable` if it may have them.
_Spellings = tuple[list[tuple[str, _Codes, int]], str | None, str | None, str | None]


class SceneReader:
    def __init__(self, layout: Layout, needs: Iterable[tuple[int, int]]) -> None:
        """`needs` are the classes and columns to read."""
        self._layout = layout
        self._columns: list[list[int]] = [[] for _ in layout.classes]
        for group, column in sorted(needs):
            self._columns[group].append(column)
        self.shape = new_shape(self._columns, len(layout.senses), len(layout.actions))
        self._codes: list[_Codes] = [None if sense.kind == "number" else {} for sense in layout.senses]
        self._scenes: dict[Any, tuple[list[str], list[Any]]] = {}
        self._objects: list[dict[Any, _Spellings]] = [{} for _ in layout.classes]
        self._actions: dict[Any, list[int]] = {}

    def read(self, scene: Any) -> Scene:
        """A sense that is missing or of the wrong type becomes NaN: it is an error only if the decision reads it."""
        groups = self._groups(scene)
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
                senses, id_key, immune, unusable = known.get(kind) or self._learn_object(group, kind, thing)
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
                if immune and (reasons := get(immune, None)) is not None:
                    bars.append((len(objects), "immune", reasons))
                if unusable and (reasons := get(unusable, None)) is not None:
                    bars.append((0, "unusable", reasons))
                ids.append(id_key and get(id_key, None))
                objects.append(thing)
        read = Scene(self.shape, self._columns, array("d", numbers), objects, ids, [""])
        for bar in bars:
            self._bar(read, *bar)
        return read

    def _groups(self, scene: Any) -> list[Any]:
        get, kind = (scene.get, tuple(scene)) if type(scene) is dict else _opened(scene)
        keys, strays = self._scenes.get(kind) or self._learn_scene(kind, scene)
        groups: list[Any] = []
        for key in keys:
            found = get(key, None)
            if groups:
                groups.append(found if type(found) is list else _listed(found, self._layout.classes[len(groups)]))
            else:
                groups.append([found if type(found) is dict else _one(found)])
        if strays:
            require_known_classes(self._layout, (key for key in strays if isinstance(scene[key], list | tuple)))
        return groups

    def _learn_scene(self, kind: Any, scene: Any) -> tuple[list[str], list[Any]]:
        layout = self._layout
        is_checked = layout.model.declared_classes is not None and isinstance(scene, Mapping)
        strays = [key for key in scene if fold(str(key)) not in layout.groups] if is_checked else []
        learned = [spelling(scene, name) for name in layout.classes], strays
        _keep(self._scenes, kind, learned)
        return learned

    def _learn_object(self, group: int, kind: Any, thing: Any) -> _Spellings:
        senses = [(spelling(thing, self._layout.senses[c].name.text), self._codes[c], c) for c in self._columns[group]]
        keys = (spelling(thing, name) for name in ("id", "immune", "unusable"))
        id_key, immune, unusable = (key if type(thing) is not dict or key in thing else None for key in keys)
        learned = senses, id_key, immune, unusable if group == SELF else None
        _keep(self._objects[group], kind, learned)
        return learned

    def _number(self, value: Any, column: int) -> float:
        number, codes = as_number(value, self._layout.senses[column], self._layout.labels[column]), self._codes[column]
        # Not an enum of numbers as a label: it equals its number, which is no label.
        is_plain = isinstance(value, str) or not (isinstance(value, Real) and self._layout.labels[column])
        if codes is not None and number == number and is_plain and type(value).__hash__ is not None:
            _keep(codes, value, number)
        return number

    def _bar(self, scene: Scene, row: int, key: str, reasons: Any) -> None:
        if type(reasons) is not dict and not isinstance(reasons, Mapping):
            if isinstance(reasons, bool) and key in self._layout.model.senses:
                return
            raise self._error(scene, row, key, 'must map actions to reasons, as in {"stun": "on cooldown"}')
        numbers: Any = scene.numbers
        for action, reason in reasons.items():
            if (indices := self._actions.get(action)) is None:
                indices = self._learn_action(scene, row, key, action)
            if indices and not (reason is None or reason is False or reason is np.False_):
                for index in indices:
                    numbers.extend((1 + row if key == "immune" else 0, index, len(scene.reasons)))
                scene.reasons.append(str(reason))

    def _learn_action(self, scene: Scene, row: int, key: str, action: Any) -> list[int]:
        declared, name = self._layout.model.declared_actions, fold(str(action)).partition("(")[0]
        if declared is not None and name not in declared:
            where = f"in '{key}' of {describe(self._layout, scene, row)}"
            message = f"unknown action '{shorten(str(action))}' {where}{suggestion(name, map(str, declared.values()))}"
            raise SceneError(message, (*keys_to(self._layout, scene, row), key, str(action)))
        indices = self._layout.actions_by_name.get(fold(str(action)), [])
        _keep(self._actions, action, indices)
        return indices

    def _error(self, scene: Scene, row: int, key: str, fault: str) -> SceneError:
        path = (*keys_to(self._layout, scene, row), key)
        return SceneError(f"'{key}' of {describe(self._layout, scene, row)} {fault}", path)


def _opened(holder: Any) -> tuple[Any, Any]:
    """How to get at its entries, and a key that is the same for all that spell them alike."""
    if isinstance(holder, Mapping):
        return holder.get, tuple(holder)
    return partial(getattr, holder), (type(holder), *getattr(holder, "__dict__", ()))


def _keep(learned: dict[Any, Any], key: Any, value: Any) -> None:
    if len(learned) >= _MOST_KEPT:
        learned.clear()
    learned[key] = value


def _one(found: Any) -> Any:
    if found is None:
        raise SceneError("the scene has no 'self': the object that decides")
    if isinstance(found, str | Real) or type(found) in (list, tuple):
        raise SceneError("'self' must be one object with senses, not a list or a plain value", ("self",))
    return found


def _listed(found: Any, name: str) -> list[Any]:
    if found is None:
        return []
    if isinstance(found, Mapping | str | bytes) or not isinstance(found, Iterable):
        raise SceneError(f"'{name}' must be a list of objects, even if there is only one", (name,))
    return list(found if hasattr(found, "__len__") else islice(found, MOST_OBJECTS + 1))
