"""Reading a compiled map (IBSP 46) for its solids and its entities. Curved patches and doors block no sight."""

import re
from typing import Any, NamedTuple

import numpy as np

from cunning.mind.motion.brushes import Solids
from cunning.papers.quake.engine.lumps import Lumps

MAGIC, LUMP_COUNT, SOLID = b"IBSP\x2e\0\0\0", 17, 1
ENTITIES, SHADERS, PLANES, NODES, LEAVES, LEAF_FACES, LEAF_BRUSHES, MODELS, BRUSHES, SIDES = range(10)
VERTICES, TRIANGLES, FACES, LIGHT_GRID = 10, 11, 13, 15
SHADER = np.dtype([("name", "S64"), ("surface", "<i4"), ("contents", "<i4")])


class Bsp(NamedTuple):
    solids: Solids
    entities: list[dict[str, str]]


def read_bsp(name: str, data: bytes) -> Bsp:
    lumps = Lumps(name, data, data[8:], LUMP_COUNT)
    lumps.require(data.startswith(MAGIC), "it is no IBSP file of version 46")

    def table(number: int, what: str, columns: int) -> Any:
        return lumps.read(number, what, ("<i4", (columns,))).astype(np.int64)

    shaders = lumps.read(SHADERS, "shaders", SHADER)
    planes = lumps.floats(lumps.read(PLANES, "planes", ("<f4", (4,))), "planes")
    nodes, leaves = table(NODES, "nodes", 9)[:, :3], table(LEAVES, "leaves", 12)[:, 10:].cumsum(axis=1)
    members, sides = table(LEAF_BRUSHES, "leaves' brushes", 1)[:, 0], table(SIDES, "sides", 2)[:, 0]
    brushes = table(BRUSHES, "brushes", 3)
    lumps.require_within(np.append(nodes[:, 0], sides), 0, len(planes) - 1, "nodes or sides")
    lumps.require_within(nodes[:, 1:], -len(leaves), len(nodes) - 1, "nodes")
    lumps.require_a_tree(nodes[:, 1:].tolist(), 0)
    lumps.require_within(leaves, 0, len(members), "leaves")
    lumps.require_within(members, 0, len(brushes) - 1, "leaves")
    lumps.require_within(ranges := brushes[:, :2].cumsum(axis=1), 0, len(sides), "brushes")
    lumps.require_within(brushes[:, 2], 0, len(shaders) - 1, "brushes")
    is_solid = (shaders["contents"][brushes[:, 2]] & SOLID != 0)[members]
    solid_before = np.append(0, is_solid.cumsum())
    stack = np.zeros(len(nodes) + 2, np.int64)
    parts = planes, nodes, solid_before[leaves], members[is_solid], ranges, sides, stack
    text = lumps.read(ENTITIES, "entities", "u1").tobytes().decode("latin-1")
    blocks = re.findall(r'\{((?:\s*"[^"]*"\s*"[^"]*")*)\s*\}', text)
    entities = [{key.lower(): value for key, value in re.findall(r'"([^"]*)"\s*"([^"]*)"', block)} for block in blocks]
    return Bsp(Solids._make(map(np.ascontiguousarray, parts)), entities)
