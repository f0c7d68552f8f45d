"""Deciding for a batch: in the lanes of vectors where that can be done, and otherwise one character at a time."""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from cunning.base.kernel.records import Array, Grid, as_numpy, new_array, new_record
from cunning.base.kernel.tiered import tiered
from cunning.mind.batch.choice import BatchChoice
from cunning.mind.batch.input import Batch
from cunning.mind.batch.layout import choose_in_lanes
from cunning.mind.compiler import Compiled
from cunning.mind.outputs import OutputBuffers, OutputTables, set_outputs
from cunning.mind.tables import FIRST_BRAIN, NONE, Frame, Memory, Scratch, Tables
from cunning.mind.think import think


class _Scenes(NamedTuple):
    """The frames of several characters, who share the numbering of rows."""

    values: Array[Grid[float]]
    members: Grid[int]
    counts: Array[Array[int]]
    barred: Array[Grid[int]]


@tiered
def _think_each(
    tables: Tables,
    weights: Array[float],
    values: Array[float],
    scenes: _Scenes,
    memory: Memory,
    scratch: Scratch,
    picks: Array[BatchChoice],
) -> int:
    """Returns the first character that needed a missing sense, or NONE."""
    for agent in range(len(picks)):
        frame = Frame(scenes.values[agent], scenes.members, scenes.counts[agent], scenes.barred[agent])
        think(tables, FIRST_BRAIN, weights, values, frame, memory, scratch)
        if scratch.registers.missing_row != NONE:
            return agent
        pick, choice = picks[agent], scratch.registers.choice
        pick.rule, pick.row, pick.step = choice.rule, choice.row, choice.step
        pick.score = np.nan if choice.rule == NONE else choice.score
    return NONE


@tiered
def _infer_each(
    tables: Tables,
    fuzzy: OutputTables,
    weights: Array[float],
    scenes: _Scenes,
    scratch: Scratch,
    output_buffers: OutputBuffers,
    values: Grid[float],
) -> int:
    """As `_think_each`, for the outputs. It is a kernel apart, so that a brain with none need not compile it."""
    scratch.registers.missing_row = NONE
    for agent in range(len(scenes.counts)):
        frame = Frame(scenes.values[agent], scenes.members, scenes.counts[agent], scenes.barred[agent])
        set_outputs(tables, fuzzy, FIRST_BRAIN, weights, frame, scratch, output_buffers)
        if scratch.registers.missing_row != NONE:
            return agent
        for index in range(len(fuzzy.outputs)):
            values[agent, index] = scratch.registers.outputs[index]
    return NONE


def decide_batch(
    batch: Batch, compiled: Compiled, weights: Array[float], table: Array[float]
) -> tuple[NDArray[np.void], NDArray[np.float64]]:
    """Each character's choice, and its outputs."""
    layout, rows = compiled.layouts[0], len(batch.spots)
    choices, outputs = (
        as_numpy(new_array(BatchChoice, batch.length)),
        np.empty((batch.length, len(layout.model.outputs))),
    )
    singly = choose_in_lanes(batch, compiled, weights, choices)
    if layout.model.q:
        singly |= choices["rule"] == NONE
    if not (singly.any() or layout.model.outputs):
        return choices, outputs
    scratch, memory, output_buffers = (
        compiled.scratch(rows, max(batch.widths)),
        new_record(Memory),
        compiled.output_buffers(),
    )
    left, at_once = np.flatnonzero(singly | bool(layout.model.outputs)), batch.at_once
    for start in range(0, len(left), at_once):
        some = left[start : start + at_once]
        scenes, chosen, values = _scenes(batch, compiled, some), cast(Any, choices[some]), cast(Any, outputs[some])
        faulty = NONE
        if singly[some].any():
            faulty = _think_each(compiled.tables, weights, table, scenes, memory, scratch, chosen)
        if faulty == NONE and layout.model.outputs:
            faulty = _infer_each(
                compiled.tables, compiled.output_tables, weights, scenes, scratch, output_buffers, values
            )
        if faulty != NONE:
            raise batch.error(some[faulty], scratch.registers.missing_row, scratch.registers.missing_sense)
        choices[some], outputs[some] = chosen, values
    return choices, outputs


def _scenes(batch: Batch, compiled: Compiled, some: NDArray[np.intp]) -> _Scenes:
    layout, rows, starts = compiled.layouts[0], len(batch.spots), batch.starts
    values = np.full((len(some), rows, len(layout.senses)), np.nan)
    for group, column, numbers in batch.readings(some):
        values[:, starts[group] : starts[group + 1], column] = numbers
    barred = np.zeros((len(some), 1 + rows, len(layout.actions)), np.int64)
    for (row, action), mask in batch.bars(some).items():
        barred[:, row : row + mask.shape[1], action] = mask
    return _Scenes(*cast(Any, (values, starts[:-1, None] + np.arange(max(batch.widths)), batch.counts[some], barred)))
