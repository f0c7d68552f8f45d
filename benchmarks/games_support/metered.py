"""A game for `--world` that plays another, and logs the steps of each fight. So every fight of a run is counted."""

import os
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from games_support.game import import_glue

_fight = import_glue(Path(os.environ["METERED_GLUE"])).fight


def fight(a: Any, b: Any, seed: int, **options: Any) -> Any:
    result = _fight(a, b, seed, **options)
    steps = max(agent.chosen.total() for agent in a)  # the last one alive has decided at every step
    with Path(os.environ["METERED_LOG"]).open("a") as log:
        print(steps, file=log)
    return result
