"""From a level's plan to a building: solid boxes, the faces that are drawn, and lamps."""

import math
from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

from cunning.worlds.shooter.level import CELL, CRATE, CRATE_HEIGHT, WALL, Cell, Level, neighbours

Point = tuple[float, float, float]

_CORRIDOR, _ROOM, _YARD = 144, 208, 272  # the headroom in each
_SLAB, _SKIRTING, _CORNICE, _LAMP = 32, 24, 32, 40
_LAMP_SPACING = 4  # cells


class Theme(NamedTuple):
    """Textures are OpenArena's own."""

    wall: str
    trim: str
    beam: str
    floor: str
    yard: str
    terrace: str
    ceiling: str
    crate: str
    lamp: str
    sky: str
    lamplight: Point
    sunlight: Point


THEMES = {
    "castle": Theme(
        wall="gothic_block/blocks9",
        trim="gothic_block/blocks10",
        beam="gothic_trim/wood2",
        floor="gothic_floor/largeblockfloor3",
        yard="gothic_block/blocks19",
        terrace="gothic_floor/q1metal7_97",
        ceiling="gothic_ceiling/woodceiling1a",
        crate="gig01/woodybox2",
        lamp="gothic_light/gothic_light3",
        sky="czest2ctf/sundownsky",
        lamplight=(1.0, 0.8, 0.55),
        sunlight=(1.0, 0.95, 0.85),
    ),
    "foundry": Theme(
        wall="base_wall/concrete_dark",
        trim="base_trim/yellow_rustb",
        beam="gothic_trim/km_arena1tower4",
        floor="base_floor/clang_floor",
        yard="base_wall/patch10",
        terrace="base_floor/clanggrate",
        ceiling="gothic_trim/metalsupport4b",
        crate="evil2_misc/ecrate_drty",
        lamp="base_light/light5",
        sky="skies/toxicskytim_dm8",
        lamplight=(0.85, 0.95, 1.0),
        sunlight=(1.0, 0.7, 0.45),
    ),
    "temple": Theme(
        wall="stone/wall_stone02_c",
        trim="gothic_block/blocks17g",
        beam="gothic_block/blocks17g",
        floor="stone/conc_strange_darker",
        yard="stone/pjrock6",
        terrace="gothic_floor/q1metal7_97",
        ceiling="gothic_floor/largerblock3b",
        crate="stone/pjrock16",
        lamp="gothic_light/gothic_light2",
        sky="skies/moonsky",
        lamplight=(1.0, 0.7, 0.4),
        sunlight=(0.55, 0.68, 0.95),
    ),
}


class Box(NamedTuple):
    low: Point
    high: Point
    is_sky: bool = False


class Face(NamedTuple):
    """A rectangle, seen from the side on which `across` runs to the right and `up` upwards."""

    corner: Point
    across: Point
    up: Point
    texture: str
    repeat: float = 128.0  # the texture's size; 0 to fit it once
    glows: bool = False


class Building:
    def __init__(self, level: Level) -> None:
        self.level, self.theme = level, THEMES[level.theme]
        self.tops = {cell: height + CRATE_HEIGHT * (level[cell] == CRATE) for cell, height in level.heights.items()}
        self.ceilings = self._ceilings()
        self.roof = max(self.ceilings.values()) + _SLAB
        self.lamps: list[Cell] = []
        for cell in sorted(set(level.floor) - level.under_sky, key=self._walls_around):
            if all(abs(cell[0] - x) + abs(cell[1] - y) >= _LAMP_SPACING for x, y in self.lamps):
                self.lamps.append(cell)

    def _walls_around(self, cell: Cell) -> tuple[int, Cell]:
        return sum(other not in self.tops for other in _around(cell, 1)), cell

    def _ceilings(self) -> dict[Cell, int]:
        heights, sky = self.level.heights, self.level.under_sky
        indoors = heights.keys() - sky
        rooms = {c for middle in indoors if indoors.issuperset(_around(middle, 1)) for c in _around(middle, 1)}
        ceilings = dict.fromkeys(heights, max(heights.values()) + _YARD)
        for cell in indoors:
            floor = max(heights.get(near, 0) for near in _around(cell, 1))
            ceilings[cell] = math.ceil(floor / 64) * 64 + (_ROOM if cell in rooms else _CORRIDOR)
        return ceilings

    def boxes(self) -> Iterator[Box]:
        """Neighbours in a row with the same heights share a box."""

        def below(cell: Cell) -> tuple[int, int, bool]:
            return -_SLAB, self.roof if self.level[cell] == WALL else self.tops[cell], False

        def above(cell: Cell) -> tuple[int, int, bool]:
            return self.ceilings.get(cell, self.roof), self.roof, cell in self.level.under_sky

        for y, span in product(range(len(self.level.rows)), (below, above)):
            for (bottom, top, is_sky), run in groupby(((x, y) for x in range(len(self.level.rows[0]))), span):
                xs = [x for x, _ in run]
                if bottom < top:
                    yield Box((xs[0] * CELL, y * CELL, bottom), ((xs[-1] + 1) * CELL, (y + 1) * CELL, top), is_sky)

    def lamp_at(self, cell: Cell) -> Point:
        return (cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL, self.ceilings[cell] - 1.0

    def faces(self) -> Iterator[Face]:
        theme, level = self.theme, self.level
        for cell, top in self.tops.items():
            x, y, is_open = float(cell[0] * CELL), float(cell[1] * CELL), cell in level.under_sky
            ground = theme.terrace if top else theme.yard if is_open else theme.floor
            covering = (theme.crate, 0.0) if level[cell] == CRATE else (ground, 128.0)
            yield Face((x, y, top), (CELL, 0, 0), (0, CELL, 0), *covering)
            overhead = theme.sky if is_open else theme.ceiling
            yield Face((x, y, self.ceilings[cell]), (0, CELL, 0), (CELL, 0, 0), overhead, glows=is_open)
            for other in neighbours(cell):
                yield from self._side(cell, other)
        for x, y, z in map(self.lamp_at, self.lamps):
            yield Face((x - _LAMP / 2, y - _LAMP / 2, z), (0, _LAMP, 0), (_LAMP, 0, 0), theme.lamp, 0.0, glows=True)

    def _side(self, cell: Cell, other: Cell) -> Iterator[Face]:
        """What is seen of the other cell from this one."""
        theme, floor, ceiling = self.theme, self.tops[cell], self.ceilings[cell]
        if other not in self.tops:
            skirting = max(self.level.heights[cell] + _SKIRTING, floor)
            bands = [(floor, skirting, theme.trim), (skirting, ceiling - _CORNICE, theme.wall)]
            bands.append((ceiling - _CORNICE, ceiling, theme.beam))
        else:
            ground, lintel = self.level.heights[other], self.ceilings[other]
            beam, cornice = min(lintel + _SKIRTING, ceiling), min(max(ceiling - _CORNICE, lintel + _SKIRTING), ceiling)
            bands = [(floor, ground, theme.trim), (max(floor, ground), self.tops[other], theme.crate)]
            bands += [(lintel, beam, theme.beam), (beam, cornice, theme.wall), (cornice, ceiling, theme.beam)]
        dx, dy = other[0] - cell[0], other[1] - cell[1]
        x, y = (cell[0] + (1 + dx - dy) / 2) * CELL, (cell[1] + (1 + dy + dx) / 2) * CELL
        for bottom, top, texture in bands:
            if bottom < top:
                repeat = 0.0 if texture == theme.crate else 128.0
                yield Face((x, y, bottom), (dy * CELL, -dx * CELL, 0), (0, 0, top - bottom), texture, repeat)


def _around(cell: Cell, reach: int) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in product(range(-reach, reach + 1), repeat=2)]
