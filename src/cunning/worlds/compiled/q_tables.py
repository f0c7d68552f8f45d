"""Kernels: both teams' Q-tables in a compiled world."""

from typing import NamedTuple

from cunning.base.kernel.jit import inline
from cunning.base.kernel.records import Array
from cunning.mind.q_choice import conclude
from cunning.mind.tables import NONE, Memory, Tables


class QTableRefs(NamedTuple):
    values: tuple[Array[float], Array[float]]  # by side
    learns: bool  # the first side does


@inline
def learns(q_tables: QTableRefs, side: int, memory: Memory) -> bool:
    """If so, the world must write its measures into `memory.totals` before it thinks."""
    memory.learns = q_tables.learns and side == 0
    return memory.learns


@inline
def conclude_for(tables: Tables, brain: int, q_tables: QTableRefs, memory: Memory, outcome: int) -> None:
    """At a fight's end, for a member or the coordinator of the first side. Its totals must be up to date."""
    if brain != NONE:
        conclude(tables.plans[brain], q_tables.values[0], memory, float(outcome))
