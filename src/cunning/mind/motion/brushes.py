"""Kernels: lines of sight through a BSP tree of brushes (convex solids), as in Quake's maps."""

from typing import NamedTuple

from cunning.base.kernel.jit import inline, jit
from cunning.base.kernel.records import Array, Grid


class Solids(NamedTuple):
    planes: Grid[float]  # a normal and a distance
    nodes: Grid[int]  # plane, front and back; a negative child c is the leaf -c - 1
    leaves: Grid[int]  # its range of `members`
    members: Array[int]  # brushes
    brushes: Grid[int]  # its range of `sides`
    sides: Array[int]  # planes
    stack: Array[int]  # one longer than `nodes`


@inline
def _signed_distance(solids: Solids, plane: int, point: Array[float]) -> float:
    planes = solids.planes
    return planes[plane, 0] * point[0] + planes[plane, 1] * point[1] + planes[plane, 2] * point[2] - planes[plane, 3]


@inline
def _hits_brush(solids: Solids, brush: int, start: Array[float], end: Array[float]) -> bool:
    enters, leaves = 0.0, 1.0
    for side in range(solids.brushes[brush, 0], solids.brushes[brush, 1]):
        plane = solids.sides[side]
        first, last = _signed_distance(solids, plane, start), _signed_distance(solids, plane, end)
        if first >= 0.0 and last >= 0.0:
            return False
        if first >= 0.0:
            enters = max(enters, first / (first - last))
        elif last >= 0.0:
            leaves = min(leaves, first / (first - last))
    return enters <= leaves


@inline
def _is_clear(solids: Solids, start: Array[float], end: Array[float]) -> bool:
    solids.stack[0], top = 0, 1
    while top:
        top -= 1
        node = solids.stack[top]
        if node < 0:
            for member in range(solids.leaves[-node - 1, 0], solids.leaves[-node - 1, 1]):
                if _hits_brush(solids, solids.members[member], start, end):
                    return False
            continue
        plane = solids.nodes[node, 0]
        first, last = _signed_distance(solids, plane, start), _signed_distance(solids, plane, end)
        if max(first, last) >= 0.0:
            solids.stack[top], top = solids.nodes[node, 1], top + 1
        if min(first, last) <= 0.0:
            solids.stack[top], top = solids.nodes[node, 2], top + 1
    return True


@jit
def look(solids: Solids, eye: Array[float], points: Grid[float], count: int, seen: Array[bool]) -> None:
    """Whether each of the first `count` points is in sight."""
    for index in range(count):
        seen[index] = _is_clear(solids, eye, points[index])
