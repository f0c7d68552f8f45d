"""Many characters' scenes as arrays, decided in one call."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from cunning.errors import CunningError
from cunning.kernel.jit import jit
from cunning.kernel.records import Array, Grid, as_numpy, new_array, new_grid, new_record
from cunning.mind.compiler import Compiled
from cunning.mind.layout import Layout
from cunning.mind.outputs import Easel, OutputTables, set_outputs
from cunning.mind.scene import ABSENT, SceneError, as_number, look_up, require_known_classes, wrong_value
from cunning.mind.tables import NONE, SELF, Choice, Frame, Memory, Scratch, Tables
from cunning.mind.think import think
from cunning.names import fold

_CELLS_AT_ONCE = 1 << 20  # bounds the memory that a large batch takes


class _Scenes(NamedTuple):
    """The frames of several characters, who share the numbering of rows."""

    values: Array[Grid[float]]
    members: Grid[int]
    counts: Array[Array[int]]
    barred: Array[Grid[int]]


@jit
def _think_each(
    tables: Tables,
    weights: Array[float],
    values: Array[float],
    scenes: _Scenes,
    memory: Memory,
    scratch: Scratch,
    choices: Array[Choice],
) -> int:
    """Returns the first character that needed a missing sense, or NONE."""
    for agent in range(len(choices)):
        frame = Frame(scenes.values[agent], scenes.members, scenes.counts[agent], scenes.barred[agent])
        think(tables, 0, weights, values, frame, memory, scratch)
        if scratch.registers.missing_row != NONE:
            return agent
        choices[agent] = scratch.registers.choice
    return NONE


@jit
def _infer_each(
    tables: Tables,
    fuzzy: OutputTables,
    weights: Array[float],
    scenes: _Scenes,
    scratch: Scratch,
    easel: Easel,
    values: Grid[float],
) -> int:
    """As `_think_each`, for the outputs. It is a kernel apart, so that a brain with none need not compile it."""
    for agent in range(len(scenes.counts)):
        frame = Frame(scenes.values[agent], scenes.members, scenes.counts[agent], scenes.barred[agent])
        set_outputs(tables, fuzzy, 0, weights, frame, scratch, easel)
        if scratch.registers.missing_row != NONE:
            return agent
        for index in range(len(fuzzy.outputs)):
            values[agent, index] = scratch.registers.outputs[index]
    return NONE


def compile_batch(compiled: Compiled, weights: Array[float], with_outputs: bool) -> None:
    """Compile the kernels now, by running them for no characters."""
    arrays: Any = (
        np.zeros((0, 1, 1)),
        np.zeros((1, 1), np.int64),
        np.zeros((0, 1), np.int64),
        np.zeros((0, 1, 1), np.int64),
    )
    tables, scenes, scratch = compiled.tables, _Scenes(*arrays), compiled.scratch(1, 1)
    _think_each(tables, weights, weights, scenes, new_record(Memory), scratch, new_array(Choice, 0))
    if with_outputs:
        _infer_each(tables, compiled.output_tables, weights, scenes, scratch, compiled.easel(), new_grid(float, 1, 1))


class Batch:
    """Checks the arrays' shapes. `spots` gives each row's class and position."""

    def __init__(self, layout: Layout, scenes: Mapping[str, Any], counts: Mapping[str, Any]) -> None:
        self._layout = layout
        self._senses = [self._class_of(scenes, name) for name in layout.classes]
        require_known_classes(layout, (name for name in counts if look_up(scenes, str(name)) is ABSENT))
        require_known_classes(layout, () if layout.model.declared_classes is None else scenes)
        shapes = [self._shape(group) for group in range(len(layout.classes))]
        given = [look_up(counts, name) if group != SELF else ABSENT for group, name in enumerate(layout.classes)]
        lengths = {shape[0] for shape in shapes if shape} | {len(np.atleast_1d(c)) for c in given if c is not ABSENT}
        if len(lengths) != 1:
            sizes = " and ".join(map(str, sorted(lengths))) or "none"
            raise CunningError(f"every array needs one row for each character, but their lengths are {sizes}")
        (self.length,) = lengths
        self._counts = np.stack([self._counts_of(g, shapes[g], given[g]) for g in range(len(shapes))], axis=1)
        self._widths = [shape[1] if shape else int(self._counts[:, g].max(initial=0)) for g, shape in enumerate(shapes)]
        self._widths[SELF] = 1
        layout.require_within_limits(self._widths)
        self._starts = np.cumsum([0, *self._widths])
        self.spots = [(group, position) for group, width in enumerate(self._widths) for position in range(width)]

    def decide(
        self, compiled: Compiled, weights: Array[float], table: Array[float]
    ) -> tuple[NDArray[np.void], NDArray[np.float64]]:
        """Each character's choice, and its outputs."""
        layout, rows = self._layout, len(self.spots)
        scratch, memory = compiled.scratch(rows, max(self._widths)), new_record(Memory)
        members = new_grid(int, len(self._widths), max(self._widths))
        as_numpy(members)[:] = self._starts[:-1, None] + np.arange(max(self._widths))
        choices = as_numpy(new_array(Choice, self.length))
        values, easel = np.empty((self.length, len(layout.model.outputs))), compiled.easel()
        at_once = max(1, _CELLS_AT_ONCE // ((rows + 1) * (len(layout.senses) + len(layout.actions) + 1)))
        for start in range(0, self.length, at_once):
            some = slice(start, min(start + at_once, self.length))
            scenes = _Scenes(self._values(some), members, cast(Any, self._counts[some]), self._barred(some))
            faulty = _think_each(compiled.tables, weights, table, scenes, memory, scratch, cast(Any, choices[some]))
            if faulty == NONE and layout.model.outputs:
                tables = compiled.tables, compiled.output_tables
                faulty = _infer_each(*tables, weights, scenes, scratch, easel, cast(Any, values[some]))
            if faulty != NONE:
                raise self._error(start + faulty, scratch.registers.missing_row, scratch.registers.missing_sense)
        return choices, values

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

    def _values(self, some: slice) -> Any:
        layout = self._layout
        values = np.full((some.stop - some.start, len(self.spots), len(layout.senses)), np.nan)
        for group, column in layout.needs:
            array = self._senses[group].get(layout.senses[column].name.key)
            if isinstance(array, np.ndarray):
                numbers = self._numbers(array[some], column).reshape(len(values), self._widths[group])
                values[:, self._starts[group] : self._starts[group + 1], column] = numbers
        return values

    def _numbers(self, array: NDArray[Any], column: int) -> NDArray[np.float64]:
        sense, labels = self._layout.senses[column], self._layout.labels[column]
        if array.dtype.kind in ("iuf" if sense.kind != "flag" else "biuf"):
            allowed = sense.kind == "number" or np.isin(array, range(2 if sense.kind == "flag" else len(labels)))
            return np.where(allowed, array, np.nan).astype(float)
        if array.dtype.kind == "U":
            spellings, which = np.unique(array, return_inverse=True)
            return np.array([as_number(str(text), sense, labels) for text in spellings], float)[which]
        return np.array([as_number(value, sense, labels) for value in array.flat], float)

    def _barred(self, some: slice) -> Any:
        barred = np.zeros((some.stop - some.start, 1 + len(self.spots), len(self._layout.actions)), np.int64)
        maps = [(self._senses[SELF].get("unusable"), slice(0, 1))]
        maps += [
            (s.get("immune"), slice(1 + self._starts[g], 1 + self._starts[g + 1])) for g, s in enumerate(self._senses)
        ]
        for masks, rows in maps:
            for action, mask in masks.items() if isinstance(masks, dict) else ():
                for index in self._layout.actions_by_name.get(action, ()):
                    barred[:, rows, index] |= mask[some].astype(bool).reshape(len(barred), rows.stop - rows.start)
        return barred

    def _error(self, agent: int, row: int, column: int) -> CunningError:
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
    try:
        return np.asarray(value)
    except ValueError:
        raise CunningError(
            f"the rows of {what} differ in length; pad them, and pass the true sizes as counts"
        ) from None
