"""Kernels: the way in from Python, for one scene at a time."""

from typing import NamedTuple

from cunning.base.kernel.jit import jit
from cunning.base.kernel.records import Array, Grid, new_array
from cunning.mind.compiler import Compiled
from cunning.mind.outputs import OutputBuffers, OutputTables, set_outputs
from cunning.mind.packing import SceneShape, new_frame, unpack
from cunning.mind.steering import force_of
from cunning.mind.tables import NONE, SELF, Candidate, Frame, Memory, Registers, Scratch, Tables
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


def new_desk(compiled: Compiled, shape: SceneShape, rows: int) -> DecisionBuffers:
    _, grades, candidates, heap = compiled.scratch(rows, rows)
    return DecisionBuffers(compiled.tables, new_frame(shape, rows), new_array(Registers, 1), grades, candidates, heap)


@jit
def decide_at(
    desk: DecisionBuffers,
    shape: SceneShape,
    numbers: Array[float],
    weights: Array[float],
    values: Array[float],
    memory: Array[Memory],
    now: float,
    held: int,
) -> tuple[int, int, int, float]:
    """The rule, row, step and score. `held` is the row that the last decision's target has now."""
    scratch, own = Scratch(desk.registers[0], desk.grades, desk.candidates, desk.heap), memory[0]
    unpack(shape, numbers, desk.frame)
    own.now, own.row = now, held
    think(desk.tables, 0, weights, values, desk.frame, own, scratch)
    choice = scratch.registers.choice
    return choice.rule if scratch.registers.missing_row == NONE else FAULT, choice.row, choice.step, choice.score


@jit
def infer_at(
    desk: DecisionBuffers,
    shape: SceneShape,
    numbers: Array[float],
    weights: Array[float],
    fuzzy: OutputTables,
    easel: OutputBuffers,
) -> bool:
    """Leave the outputs in the registers. False if a sense is missing."""
    scratch = Scratch(desk.registers[0], desk.grades, desk.candidates, desk.heap)
    unpack(shape, numbers, desk.frame)
    scratch.registers.missing_row = NONE
    set_outputs(desk.tables, fuzzy, 0, weights, desk.frame, scratch, easel)
    return scratch.registers.missing_row == NONE


@jit
def weigh_fields(
    desk: DecisionBuffers, shape: SceneShape, numbers: Array[float], distances: Array[float], forces: Grid[float]
) -> bool:
    """Add up each row's pulls in `forces[row, 0]`, and its pushes in `forces[row, 1]`. False if a sense is missing."""
    scratch, frame = Scratch(desk.registers[0], desk.grades, desk.candidates, desk.heap), desk.frame
    unpack(shape, numbers, frame)
    scratch.registers.missing_row, scratch.registers.binding[SELF] = NONE, 0
    for index in range(len(desk.tables.fields)):
        field = desk.tables.fields[index]
        for position in range(frame.counts[field.group]):
            row = frame.members[field.group, position]
            forces[row, 0 if field.attracts else 1] += force_of(desk.tables, field, row, distances[row], frame, scratch)
    return scratch.registers.missing_row == NONE
