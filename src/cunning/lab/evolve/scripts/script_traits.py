"""How the guide sees scripts: what it compares them by, and what it believes before any has been played."""

import numpy as np

from cunning.lab.evolve.scripts.chromosome import GENES
from cunning.lab.evolve.scripts.surrogate import Numbers
from cunning.lab.evolve.scripts.variation import Rows

SIZES = np.array([len(gene.values) for gene in GENES])

_NAMES = np.array([gene.name for gene in GENES])
_USED, _LEVEL, _RESERVE, _ORDER, _WOUNDS = (name == _NAMES for name in ("used", "lvl", "sp", "order", "wounds"))
_RESTS = np.char.endswith(_NAMES, "_lower")

# Genes that crossover keeps together: a block's, both of following, and both of a rest.
_GROUPS = [gene.slot or gene.name[:10] for gene in GENES]
BLOCKS = np.array([list(dict.fromkeys(_GROUPS)).index(group) for group in _GROUPS])

_SWITCHES = {gene.slot: at for at, gene in enumerate(GENES) if gene.name == "used"}
_SWITCH_OF = np.array([-1 if gene.name == "used" else _SWITCHES.get(gene.slot, -1) for gene in GENES])
_WEIGHTS = np.select([_USED, _ORDER], [0.6, 0.15], 1.0)  # how much each is expected to matter
_PLAIN = 0.3  # what a wholly odd gene is expected to cost, where the best scripts are worth 4


def _shares(rows: Rows) -> tuple[Numbers, Numbers]:
    """Each gene from 0 to 1, and whether it shows: those of a block that is not used do not."""
    return rows / (SIZES - 1), np.where(_SWITCH_OF >= 0, rows[:, _SWITCH_OF], 1.0)


def traits_of(rows: Rows) -> Numbers:
    """Beside each gene there are sums over the blocks, so that what one skill's level teaches goes for all."""
    shares, shows = _shares(rows)
    own = np.where(_LEVEL, shares, shares - 0.5) * shows * _WEIGHTS
    extremes = (2 * (shares - 0.5) ** 2 * shows)[:, _WOUNDS]
    sums = [
        (part * shows)[:, genes].sum(axis=1) / 3
        for part, genes in ((shares, _LEVEL), (1 - shares, _LEVEL), (shares, _RESERVE))
    ]
    return np.column_stack([own, extremes, *sums])


def plainness(rows: Rows) -> Numbers:
    """Until results say otherwise, a plain script is the likelier: each skill at its highest level, with no SP held
    back, a heal at middling wounds, and no rests."""
    shares, shows = _shares(rows)
    shows = np.maximum(shows, 0.2)  # so that a block which is switched on again comes back plain
    oddness = np.select(
        [_LEVEL, _RESERVE, _USED, _RESTS, _WOUNDS],
        [1.6 * (1 - shares) * shows, 0.3 * shares * shows, 1 - shares, shares, 4 * (shares - 0.5) ** 2],
    )
    expected: Numbers = -_PLAIN * oddness.sum(axis=1)
    return expected
