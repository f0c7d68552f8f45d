"""Reading a map's navigation file (EAAS 5): convex areas in which a body's centre can be, and links between them."""

from typing import Any

import numpy as np

from cunning.papers.quake.engine.lumps import Lumps

WALK, JUMP_UP, DROP, TELEPORT, JUMP_PAD = 2, 4, 7, 10, 18

_MAGIC, _HEADER, _LUMP_COUNT = b"EAAS\5\0\0\0", 116, 14
_PLANES, _AREAS, _SETTINGS, _LINKS, _NODES = 2, 7, 8, 9, 10
_HARMFUL, _ON_GROUND = 2 | 4 | 256, 1  # lava, slime, and "keep out"
_LINK = np.dtype([("to", "<i4"), ("", "<i4", 2), ("ends", "<f4", (2, 3)), ("type", "<i4"), ("", "<u2", 2)])


class Aas:
    def __init__(self, name: str, data: bytes) -> None:
        header = bytes(byte ^ index * 119 & 255 for index, byte in enumerate(data[8 : 8 + _HEADER]))
        lumps = Lumps(name, data, header[4:], _LUMP_COUNT)
        lumps.require(data.startswith(_MAGIC), "it is no EAAS file of version 5")
        planes = lumps.floats(lumps.read(_PLANES, "planes", ("<f4", (5,)))[:, :4], "planes")
        nodes = lumps.read(_NODES, "nodes", ("<i4", (3,)))
        areas = lumps.floats(lumps.read(_AREAS, "areas", ("<f4", (12,)))[:, 3:], "areas")
        settings = lumps.read(_SETTINGS, "settings", ("<i4", (7,))).astype(np.int64)
        links = lumps.read(_LINKS, "links", _LINK)
        lumps.require(len(settings) == len(areas), "its areas and their settings differ in number")
        lumps.require_within(nodes[:, 0], 0, len(planes) - 1, "nodes")
        lumps.require_within(nodes[:, 1:], 1 - len(areas), len(nodes) - 1, "nodes")
        lumps.require_a_tree(nodes[:, 1:].tolist(), 1)
        lumps.require_within(ranges := settings[:, [6, 5]].cumsum(axis=1), 0, len(links), "areas")
        lumps.require_within(links["to"], 0, len(areas) - 1, "links")
        lumps.require(settings[:, 5].clip(0).sum() <= len(links), "its areas share links")
        splits = zip(planes[nodes[:, 0]].tolist(), nodes[:, 1:].tolist(), strict=True)
        self._nodes = [(*plane, *children) for plane, children in splits]
        self.lows, self.highs, self.centres = areas[:, :3], areas[:, 3:6], areas[:, 6:]
        self.on_ground = settings[:, 1] & _ON_GROUND != 0
        is_safe, types = settings[:, 0] & _HARMFUL == 0, links["type"] & 0xFFFFFF
        ends = lumps.floats(links["ends"], "links")
        self.links: list[tuple[int, int, int, Any, Any]] = [  # from, to, type, start and end
            (area, int(links["to"][at]), int(types[at]), ends[at, 0], ends[at, 1])
            for area, (first, last) in enumerate(ranges.tolist())
            for at in range(first, last)
            if area and types[at] in (WALK, JUMP_UP, DROP, TELEPORT, JUMP_PAD) and is_safe[links["to"][at]]
        ]

    def area_at(self, x: float, y: float, z: float) -> int:
        """Walks down the BSP tree. The area is 0 inside a solid."""
        node, nodes = 1, self._nodes
        while node > 0:
            nx, ny, nz, distance, front, back = nodes[node]
            node = front if nx * x + ny * y + nz * z > distance else back
        return -node
