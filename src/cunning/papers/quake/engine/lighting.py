"""Vertex lighting for a building: from its lamps and the sun, with shadows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.mind.motion.brushes import Solids, look
from cunning.papers.quake.engine.map_geometry import Building
from cunning.worlds.shooter.level import CELL

# The engine shows light four times as bright as it is stored.
_AMBIENT, _SKYLIGHT, _SUN, _LAMP, _FULL = 22.0, 28.0, 50.0, 75.0, 110.0
_LAMP_REACH, _LAMP_DROP, _SURFACE_OFFSET = 380.0, 48.0, 2.0
_TO_THE_SUN = np.array([-0.3, -0.36, 0.88])


def light(building: Building, solids: Solids, points: NDArray[np.float64], normals: NDArray[np.float64]) -> Any:
    """Red, green and blue. `solids` must lack the sky."""
    lifted, theme = points + _SURFACE_OFFSET * normals, building.theme

    def lit_by(source: Any, among: Any) -> Any:
        seen: Any = np.zeros(len(among), bool)
        look(solids, source, lifted[among], len(among), seen)
        return among[seen]

    colours = np.full(points.shape, _AMBIENT)
    is_open = [(x, y) in building.level.under_sky for x, y in (lifted[:, :2] // CELL).astype(int).tolist()]
    colours[is_open] += _SKYLIGHT * np.array(theme.sunlight)
    sunlit = lit_by(points.mean(axis=0) + 20_000.0 * _TO_THE_SUN, np.flatnonzero(normals @ _TO_THE_SUN > 0))
    colours[sunlit] += _SUN * np.outer(normals[sunlit] @ _TO_THE_SUN, theme.sunlight)
    for lamp in building.lamps:
        towards = (source := np.subtract(building.lamp_at(lamp), (0.0, 0.0, _LAMP_DROP))) - points
        away = np.linalg.norm(towards, axis=1)
        facing = (towards * normals).sum(axis=1) / np.maximum(away, 1.0)
        lit = lit_by(source, np.flatnonzero((away < _LAMP_REACH) & (facing > 0)))
        strength = (0.35 + 0.65 * facing[lit]) * (1.0 - away[lit] / _LAMP_REACH) ** 1.5
        colours[lit] += _LAMP * np.outer(strength, theme.lamplight)
    return np.minimum(colours, _FULL)
