"""Kernels: a brain's outputs for a whole table, in which each row is the senses of one `self`."""

from cunning.base.kernel.records import Array, Grid
from cunning.base.kernel.tiered import tiered
from cunning.mind.outputs import OutputBuffers, OutputTables, set_outputs
from cunning.mind.tables import FIRST_BRAIN, NONE, SELF, Frame, Scratch, Tables


@tiered
def infer_rows(
    tables: Tables,
    fuzzy: OutputTables,
    weights: Array[float],
    frame: Frame,
    scratch: Scratch,
    output_buffers: OutputBuffers,
    rows: Array[Array[float]],
    results: Grid[float],
) -> int:
    """A block of rows at a time, as many as the frame holds. Returns a row that lacks a needed sense, or NONE."""
    block = len(frame.members[SELF])
    scratch.registers.missing_row = NONE
    for first in range(0, len(rows), block):
        frame.counts[SELF] = min(block, len(rows) - first)
        for own in range(frame.counts[SELF]):
            frame.members[SELF, own] = own
            for column in range(len(rows[first])):
                frame.values[own, column] = rows[first + own][column]
        set_outputs(tables, fuzzy, FIRST_BRAIN, weights, frame, scratch, output_buffers)
        if scratch.registers.missing_row != NONE:
            return first + scratch.registers.missing_row
        for output in range(len(fuzzy.outputs)):
            for own in range(frame.counts[SELF]):
                results[first + own, output] = output_buffers.values[output, own]
    return NONE
