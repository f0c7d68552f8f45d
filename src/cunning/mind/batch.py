"""Many characters' scenes, as the arrays that a game hands over."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from cunning.errors import CunningError
from cunning.mind.layout import Layout
from cunning.mind.scene import ABSENT, SceneError, as_number, look_up, require_known_classes, wrong_value
from cunning.mind.tables import SELF
from cunning.names import fold

Some = slice | NDArray[np.intp]  # of the characters
_CELLS_AT_ONCE = 1 << 21  # bounds the memory that a large batch takes
_LABELS_TRIED = 12  # one by one, as they are declared; sorting out the spellings costs about as much as that


class Batch:
    """Checks the arrays' shapes. `spots` gives each row's class and position."""

    def __init__(self, layout: Layout, scenes: Mapping[str, Any], counts: Mapping[str, Any]) -> None:
        if not isinstance(counts, Mapping):
            raise CunningError("counts must map a class to a number for each character, as in {'enemy': [3, 1]}")
        self._layout = layout
        self._senses = [self._class_of(scenes, name) for name in layout.classes]
        require_known_classes(layout, (name for name in counts if look_up(scenes, str(name)) is ABSENT))
        require_known_classes(layout, () if layout.model.declared_classes is None else scenes)
        shapes = [self._shape(group) for group in range(len(layout.classes))]
        given = [look_up(counts, name) if group != SELF else ABSENT for group, name in enumerate(layout.classes)]
        lengths = {shape[0] for shape in shapes if shape} | {len(np.atleast_1d(c)) for c in given if c is not ABSENT}
        if len(lengths) != 1:
            sizes = " and ".join(map(str, sorted(lengths))) or "none"
            arrays = "every array, and each of the counts," if counts else "every array"
            raise CunningError(f"{arrays} needs one row for each character, but their lengths are {sizes}")
        (self.length,) = lengths
        self.counts = np.stack([self._counts_of(g, shapes[g], given[g]) for g in range(len(shapes))], axis=1)
        widths = [shape[1] if shape else int(self.counts[:, g].max(initial=0)) for g, shape in enumerate(shapes)]
        layout.require_within_limits(widths)
        self.widths = [max(width, 1) for width in widths]
        self.starts = np.cumsum([0, *self.widths], dtype=np.int64)
        self.spots = [(group, position) for group, width in enumerate(self.widths) for position in range(width)]
        self.at_once = max(
            1, _CELLS_AT_ONCE // ((len(self.spots) + 1) * (len(layout.senses) + len(layout.actions) + 1))
        )

    def readings(self, some: Some) -> Iterator[tuple[int, int, NDArray[Any]]]:
        """Each class and column that may be needed, with its numbers by [character, object]. NaN is missing."""
        for group, column in self._layout.needs:
            array = self._senses[group].get(self._layout.senses[column].name.key)
            if isinstance(array, np.ndarray) and array.size:
                yield group, column, self._numbers(array.reshape(self.length, -1)[some], column)
            else:
                yield group, column, np.full((len(self.counts[some]), self.widths[group]), np.nan)

    def bars(self, some: Some) -> dict[tuple[int, int], NDArray[np.bool_]]:
        """From a first row of a frame's `barred` and an action, to where it is barred by [character, object]."""
        maps = [(self._senses[SELF].get("unusable"), 0)]
        maps += [(senses.get("immune"), 1 + start) for senses, start in zip(self._senses, self.starts, strict=False)]
        bars: dict[tuple[int, int], Any] = {}
        for masks, row in maps:
            for action, mask in masks.items() if isinstance(masks, dict) else ():
                for index in self._layout.actions_by_name.get(action, ()) if mask.size else ():
                    barred = mask.reshape(self.length, -1)[some].astype(bool, copy=False)
                    bars[row, index] = bars[row, index] | barred if (row, index) in bars else barred
        return bars

    def _class_of(self, scenes: Mapping[str, Any], name: str) -> dict[str, Any]:
        senses = look_up(scenes, name) if isinstance(scenes, Mapping) else None
        if senses is ABSENT:
            return {}
        if not isinstance(senses, Mapping):
            raise CunningError(f"in a batch, the scene maps '{name}' to a mapping of each sense to an array")
        return {fold(str(key)): _arrays(value, f"{key} of {name}") for key, value in senses.items()}

    def _shape(self, group: int) -> tuple[int, int] | None:
        name, shapes = self._layout.classes[group], {}
        for key, value in self._senses[group].items():
            for array in value.values() if isinstance(value, dict) else [value]:
                if array.ndim != (1 if group == SELF else 2):
                    wanted = "(characters,)" if group == SELF else "(characters, objects)"
                    raise CunningError(f"'{key}' of {name} has the shape {array.shape}, but must be {wanted}")
                shapes[len(array), 1 if group == SELF else array.shape[1]] = f"'{key}' is {array.shape}"
        if len(shapes) > 1:
            raise CunningError(f"the arrays of {name} differ in shape: {', '.join(shapes.values())}")
        return next(iter(shapes), None)

    def _counts_of(self, group: int, shape: tuple[int, int] | None, given: Any) -> NDArray[np.int64]:
        if given is ABSENT:
            return np.full(self.length, 1 if group == SELF else shape[1] if shape else 0, np.int64)
        counts, most = np.atleast_1d(given), shape[1] if shape else np.inf
        if counts.ndim != 1 or counts.dtype.kind not in "iu" or ((counts < 0) | (counts > most)).any():
            raise CunningError(f"the counts of {self._layout.classes[group]} must be whole numbers from 0 to {most}")
        return counts.astype(np.int64)

    def _numbers(self, array: NDArray[Any], column: int) -> NDArray[Any]:
        sense, labels = self._layout.senses[column], self._layout.labels[column]
        if array.dtype.kind in ("iuf" if sense.kind != "flag" else "biuf"):
            choices = 2 if sense.kind == "flag" else len(labels)
            if sense.kind == "number" or (array.dtype.kind != "f" and array.min() >= 0 and array.max() < choices):
                return array
            return np.where(np.isin(array, range(choices)), array, np.nan)
        if array.dtype.kind != "U":
            return np.array([as_number(value, sense, labels) for value in array.flat], float).reshape(array.shape)
        numbers = np.full(array.shape, np.nan)
        for label in list(sense.labels.values())[:_LABELS_TRIED]:
            np.putmask(numbers, array == label.text, as_number(label.text, sense, labels))
        if (others := np.isnan(numbers)).any():
            spellings, which = np.unique(array[others], return_inverse=True)
            numbers[others] = np.array([as_number(str(text), sense, labels) for text in spellings], float)[which]
        return numbers

    def error(self, agent: int, row: int, column: int) -> CunningError:
        (group, position), sense = self.spots[row], self._layout.senses[column]
        array = self._senses[group].get(sense.name.key)
        name = "self" if group == SELF else f"{self._layout.classes[group]}[{position}]"
        fault = "is missing"
        if isinstance(array, np.ndarray):
            fault = wrong_value(sense, array.reshape(self.length, -1)[agent].tolist()[position])
        return SceneError(f"character {agent} of the batch: the sense '{sense.name}' of {name} {fault}")


def _arrays(value: Any, what: str) -> Any:
    if isinstance(value, Mapping):
        return {fold(str(action)): _arrays(mask, what) for action, mask in value.items()}
    if hasattr(value, "filled") and value.mask.any():  # what a masked array hides is missing
        return np.where(value.mask, np.nan if value.dtype.kind in "iuf" else cast(Any, None), value.data)
    try:
        return np.asarray(value)
    except ValueError:
        raise CunningError(
            f"the rows of {what} differ in length; pad them, and pass the true sizes as counts"
        ) from None
