"""Kernels: how hard one of a brain's fields pulls toward one object."""

from cunning.base.kernel.jit import inline
from cunning.mind.conditions import truth_of
from cunning.mind.motion.fields import attraction, repulsion
from cunning.mind.tables import NONE, TARGET, FieldRecord, Frame, Scratch, Tables

_MAX_STRENGTH = 1e6


@inline
def force_of(tables: Tables, field: FieldRecord, row: int, distance: float, frame: Frame, scratch: Scratch) -> float:
    """Negative for a push. Self must be bound already, and the outputs worked out."""
    if field.attracts:
        force = attraction(distance, field.radius, field.spread, field.strength)
    else:
        force = -repulsion(distance, field.radius, field.spread, field.strength)
    if field.output != NONE:
        factor = scratch.registers.outputs[field.output]
        force *= min(factor, _MAX_STRENGTH) if factor > 0.0 else 0.0  # NaN too: nothing fired
    if force != 0.0 and field.stop > field.start:
        scratch.registers.binding[TARGET] = row
        force *= truth_of(tables, field.start, field.stop, frame, scratch)
    return force
