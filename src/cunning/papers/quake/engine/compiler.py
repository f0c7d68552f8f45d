"""A level as a compiled map (IBSP 46). All is in one leaf and lit at its vertices, so it needs no other tool."""

import math
import re
import struct
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from cunning.papers.quake.engine import bsp
from cunning.papers.quake.engine.lighting import light
from cunning.papers.quake.engine.map_geometry import Box, Building, Face
from cunning.worlds.shooter.floor import standing_at
from cunning.worlds.shooter.level import START, Cell, Level

_VERTEX = np.dtype([("at", "<f4", 3), ("texture", "<f4", 2), ("", "<f4", 2), ("normal", "<f4", 3), ("rgba", "u1", 4)])
_MESH, _MARGIN = 32.0, 0.5  # between vertices; and from a face's edge to where its light is sampled
_PLANAR, _LIT_BY_VERTEX, _SKY_SURFACE = 1, -3, 0x14
_PLAIN, _SKY = 0, 1  # the brushes' shaders
_LIGHT_CELL, _LIGHT_ON_BODIES = (64, 64, 128), bytes([30, 28, 26, 34, 32, 28, 24, 160])


def plain_text(text: str) -> str:
    """What can stand between the engine's quotes, and is no command, colour or format."""
    return re.sub(r"[^A-Za-z0-9 .,:!?'()-]", "?", text)


def compile_level(level: Level) -> bytes:
    building = Building(level)
    boxes, faces = list(building.boxes()), list(building.faces())
    textures = list(dict.fromkeys([building.theme.wall, building.theme.sky, *(face.texture for face in faces)]))
    shaders = [(f"textures/{name}", _SKY_SURFACE if at == _SKY else 0, bsp.SOLID) for at, name in enumerate(textures)]
    shell = {bsp.SHADERS: np.array(shaders, bsp.SHADER).tobytes(), bsp.ENTITIES: _entities(level)}
    roofless = bsp.read_bsp(level.title, _file(shell | _solids([box for box in boxes if not box.is_sky], 0))).solids
    records, meshes, triangles, first = [], [], list[int](), 0
    for face in faces:
        vertices, _, own = mesh = _mesh(face)
        counts = first, len(vertices), len(triangles), len(own), _LIT_BY_VERTEX, 0, 0, 0, 0
        shader, normal = textures.index(face.texture), vertices["normal"][0]
        records.append(struct.pack("<12i12f2i", shader, -1, _PLANAR, *counts, *[0] * 9, *normal, 0, 0))
        meshes.append(mesh)
        triangles += own
        first += len(vertices)
    vertices, inside = (np.concatenate([mesh[part] for mesh in meshes]) for part in range(2))
    colours = light(building, roofless, inside, vertices["normal"].astype(float))
    vertices["rgba"][:, :3] = np.where(vertices["rgba"][:, :3] > 0, 255, colours)
    drawn = {bsp.FACES: b"".join(records), bsp.VERTICES: vertices.tobytes(), bsp.TRIANGLES: _numbers(triangles)}
    return _file(shell | _solids(boxes, len(records)) | drawn)


def _mesh(face: Face) -> tuple[Any, Any, list[int]]:
    """Its vertices; where each one's light is sampled; and its triangles, clockwise."""
    corner, across, up = (np.array(part, float) for part in face[:3])
    width, height = np.linalg.norm(across), np.linalg.norm(up)
    columns, rows = (1 if face.glows else math.ceil(side / _MESH) for side in (width, height))
    shares = np.array(list(product(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))))
    vertices, ways = np.zeros(len(shares), _VERTEX), np.array([across / width, up / height])
    vertices["at"], vertices["normal"] = corner + shares @ [across, up], np.cross(*ways)
    vertices["texture"] = (vertices["at"] @ ways.T / face.repeat if face.repeat else shares) * (1, -1)
    vertices["rgba"] = (*[face.glows] * 3, 255)
    squares = (column * (rows + 1) + row for column, row in product(range(columns), range(rows)))
    triangles = [first + step for first in squares for step in (0, 1, rows + 2, 0, rows + 2, rows + 1)]
    return vertices, vertices["at"] + (1 - 2 * shares) * _MARGIN @ ways, triangles


def _solids(boxes: Sequence[Box], face_count: int) -> dict[int, bytes]:
    """The engine wants a box's sides in the order -x, +x, -y, +y, -z, +z, and each plane next to its opposite."""
    low, high = np.min([box.low for box in boxes], axis=0), np.max([box.high for box in boxes], axis=0)
    bounds, pairs, sides = [*map(int, low), *map(int, high)], {(2, low[2] - 64.0): 0}, []
    for box, axis, is_high in product(boxes, range(3), (False, True)):
        pair = pairs.setdefault((axis, (box.high if is_high else box.low)[axis]), len(pairs))
        sides += [2 * pair + (not is_high), _SKY if box.is_sky else _PLAIN]
    planes = [[*np.eye(3)[axis] * sign + 0.0, distance * sign] for axis, distance in pairs for sign in (1, -1)]
    cells = math.prod(
        int(b // size - math.ceil(a / size)) + 1 for a, b, size in zip(low, high, _LIGHT_CELL, strict=True)
    )
    return {
        bsp.PLANES: np.array(planes, "<f4").tobytes(),
        bsp.NODES: _numbers([0, -1, -2, *bounds]),
        bsp.LEAVES: _numbers([0, 0, *bounds, 0, face_count, 0, len(boxes), -1, -1, *[0] * 10]),
        bsp.LEAF_FACES: _numbers(range(face_count)),
        bsp.LEAF_BRUSHES: _numbers(range(len(boxes))),
        bsp.MODELS: struct.pack("<6f4i", *bounds, 0, face_count, 0, len(boxes)),
        bsp.BRUSHES: _numbers([n for at, box in enumerate(boxes) for n in (6 * at, 6, _SKY if box.is_sky else _PLAIN)]),
        bsp.SIDES: _numbers(sides),
        bsp.LIGHT_GRID: _LIGHT_ON_BODIES * cells,
    }


def _entities(level: Level) -> bytes:
    def placed(kind: str, cell: Cell) -> dict[str, str]:
        return {"classname": kind, "origin": " ".join(f"{at:g}" for at in standing_at(cell, level.heights[cell]))}

    entities = [{"classname": "worldspawn", "message": plain_text(level.title)}]
    entities += [placed(kind, cell) for cell, kind in level.items.items()]
    entities += [
        placed("info_player_deathmatch", c) | {"angle": str(_spawn_angle(level, c))} for c in level.cells(START)
    ]
    blocks = ("".join(f'"{key}" "{value}"\n' for key, value in entity.items()) for entity in entities)
    return "".join(f"{{\n{block}}}\n" for block in blocks).encode() + b"\0"


def _spawn_angle(level: Level, cell: Cell) -> int:
    """The direction with the longest view, in degrees."""
    floor = set(level.floor)

    def view(angle: int) -> int:
        dx, dy = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        return next(n for n in range(99) if (round(cell[0] + n * dx), round(cell[1] + n * dy)) not in floor)

    return max(range(0, 360, 15), key=lambda angle: view(angle - 15) + view(angle) + view(angle + 15))


def _numbers(numbers: Sequence[int]) -> bytes:
    return np.array(numbers, "<i4").tobytes()


def _file(lumps: dict[int, bytes]) -> bytes:
    head, body = bsp.MAGIC, b""
    for lump in (lumps.get(number, b"") for number in range(bsp.LUMP_COUNT)):
        head += struct.pack("<2i", len(bsp.MAGIC) + 8 * bsp.LUMP_COUNT + len(body), len(lump))
        body += lump + bytes(-len(lump) % 4)
    return head + body
