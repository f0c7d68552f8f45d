"""A map as our players need it: one of the game's own, or a level of ours, compiled."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cunning.errors import CunningError
from cunning.hosts.quake.aas import Aas
from cunning.hosts.quake.bsp import read_bsp
from cunning.hosts.quake.compiler import compile_level
from cunning.hosts.quake.install import Install
from cunning.hosts.quake.navigation import Navigation
from cunning.motion.brushes import Solids
from cunning.names import fold, suggestion
from cunning.worlds.shooter.chart import Chart
from cunning.worlds.shooter.level import CELL, Level
from cunning.worlds.shooter.survey import survey


@dataclass(frozen=True)
class Stage:
    name: str  # as the engine knows it
    chart: Chart
    solids: Solids
    locate: Callable[[float, float, float], int]
    compiled: bytes | None = None  # of a level of ours


def require_map(install: Install, name: str, others: Iterable[str] = ()) -> str:
    """Returns it as the game spells it. `others` are further names that may have been meant."""
    if fold(name) not in install.maps:
        raise CunningError(f"OpenArena has no map '{name}'{suggestion(name, [*others, *install.maps])}")
    if not install.has(f"maps/{fold(name)}.aas"):
        raise CunningError(f"the map {name} has no navigation file, so neither bots nor brains can play on it")
    return fold(name)


def stock_stage(install: Install, name: str, others: Iterable[str] = ()) -> Stage:
    name = require_map(install, name, others)
    bsp = read_bsp(f"maps/{name}.bsp", install.read(f"maps/{name}.bsp"))
    navigation = Navigation(name, bsp, Aas(f"maps/{name}.aas", install.read(f"maps/{name}.aas")))
    return Stage(name, navigation.chart, bsp.solids, navigation.locate)


def level_stage(level: Level) -> Stage:
    """It is named for its content, so that a client never takes an older one for it."""
    compiled, (_, chart) = compile_level(level), survey(level)
    spots = {cell: spot for spot, cell in enumerate(level.floor)}

    def locate(x: float, y: float, z: float) -> int:
        cell = int(x // CELL), int(y // CELL)
        if cell not in spots:  # on a crate
            cell = min(level.floor, key=lambda near: (near[0] + 0.5 - x / CELL) ** 2 + (near[1] + 0.5 - y / CELL) ** 2)
        return spots[cell]

    name = f"cunning-{hashlib.sha256(compiled).hexdigest()[:10]}"
    return Stage(name, chart, read_bsp(name, compiled).solids, locate, compiled)
