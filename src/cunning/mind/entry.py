"""Kernels: the way in from Python, for one scene at a time."""

from typing import NamedTuple

from cunning.base.kernel.records import Array, Grid, PythonFloats, new_array
from cunning.base.kernel.tiered import tiered
from cunning.mind.compiler import Compiled
from cunning.mind.outputs import OutputBuffers, OutputTables, set_outputs
from cunning.mind.packing import SceneShape, new_frame, unpack
from cunning.mind.steering import force_of
from cunning.mind.tables import FIRST_BRAIN, NONE, SELF, Candidate, Frame, Memory, Registers, Scratch, Tables
from cunning.mind.think import think

FAULT = -2  # in place of a rule: a needed sense is missing


class DecisionBuffers(NamedTuple):
    """One thread's room to decide in. Its records are arrays of one, which Numba takes far faster from Python."""

    tables: Tables
    frame: Frame
    registers: Array[Registers]
    grades: Grid[float]
    candidates: Array[Candidate]
    heap: Array[int]


def new_decision_buffers(compiled: Compiled, shape: SceneShape, rows: int) -> DecisionBuffers:
    _, grades, candidates, heap = compiled.scratch(rows, rows)
    return DecisionBuffers(compiled.tables, new_frame(shape, rows), new_array(Registers, 1), grades, candidates, heap)


@tiered
def decide_at(
    buffers: DecisionBuffers,
    shape: SceneShape,
    numbers: PythonFloats,
    weights: Array[float],
    values: Array[float],
    memory: Array[Memory],
    now: float,
    held: int,
) -> tuple[int, int, int, float]:
    """The rule, row, step and score. `held` is the row that the last decision's target has now."""
    scratch, own = Scratch(buffers.registers[0], buffers.grades, buffers.candidates, buffers.heap), memory[0]
    unpack(shape, numbers, buffers.frame)
    own.now, own.row = now, held
    think(buffers.tables, FIRST_BRAIN, weights, values, buffers.frame, own, scratch)
    choice = scratch.registers.choice
    return choice.rule if scratch.registers.missing_row == NONE else FAULT, choice.row, choice.step, choice.score


@tiered
def infer_at(
    buffers: DecisionBuffers,
    shape: SceneShape,
    numbers: PythonFloats,
    weights: Array[float],
    fuzzy: OutputTables,
    output_buffers: OutputBuffers,
) -> bool:
    """Leave the outputs in the registers. False if a sense is missing."""
    scratch = Scratch(buffers.registers[0], buffers.grades, buffers.candidates, buffers.heap)
    unpack(shape, numbers, buffers.frame)
    scratch.registers.missing_row = NONE
    set_outputs(buffers.tables, fuzzy, FIRST_BRAIN, weights, buffers.frame, scratch, output_buffers)
    return scratch.registers.missing_row == NONE


@tiered
def weigh_fields(
    buffers: DecisionBuffers, shape: SceneShape, numbers: PythonFloats, distances: Array[float], forces: Grid[float]
) -> bool:
    """Add up each row's pulls in `forces[row, 0]`, and its pushes in `forces[row, 1]`. False if a sense is missing."""
    scratch, frame = Scratch(buffers.registers[0], buffers.grades, buffers.candidates, buffers.heap), buffers.frame
    unpack(shape, numbers, frame)
    scratch.registers.missing_row, scratch.registers.binding[SELF] = NONE, 0
    for index in range(len(buffers.tables.fields)):
        field = buffers.tables.fields[index]
        for position in range(frame.counts[field.group]):
            row = frame.members[field.group, position]
            forces[row, 0 if field.attracts else 1] += force_of(
                buffers.tables, field, row, distances[row], frame, scratch
            )
    return scratch.registers.missing_row == NONE
