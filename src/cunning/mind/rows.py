"""Kernels: a brain's outputs for a whole table, in which each row is the senses of one `self`."""

from cunning.kernel.jit import jit
from cunning.kernel.records import Array, Grid
from cunning.mind.outputs import Easel, OutputTables, infer
from cunning.mind.tables import NONE, Frame, Scratch, Tables


@jit
def infer_rows(
    tables: Tables,
    fuzzy: OutputTables,
    weights: Array[float],
    frame: Frame,
    scratch: Scratch,
    easel: Easel,
    rows: Array[Array[float]],
    results: Grid[float],
) -> int:
    """Returns the first row that lacks a needed sense, or NONE."""
    registers = scratch.registers
    registers.missing_row = NONE
    for row in range(len(rows)):
        senses = rows[row]
        for column in range(len(senses)):
            frame.values[0, column] = senses[column]
        infer(tables, fuzzy, 0, weights, frame, scratch, easel)
        if registers.missing_row != NONE:
            return row
        for output in range(len(fuzzy.outputs)):
            results[row, output] = registers.outputs[output]
    return NONE
