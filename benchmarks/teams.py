"""The coordinators: what training gives in the brawl and the arena, and the best that any table of the brawl's can do.

python benchmarks/teams.py [brawl] [tables] [arena]
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from cunning.lab.match.match import play_match
from cunning.lab.match.statistics import mean_interval
from cunning.language.expressions import conjuncts
from cunning.worlds.catalog import find_contest

TERMS, OBJECTIVES = ("Weak", "Medium", "Strong"), ("RunAway", "Defense", "Offense")
CELLS = list(itertools.product(TERMS, repeat=2))
HEATS = ((30, 1500), (300, 100), (3000, 1))  # the fights for each table, and how many tables go on


def cunning(*arguments) -> dict:
    command = [sys.executable, "-m", "cunning", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def trained(team: str, against: str, seeds: int, folder: Path) -> list[Path]:
    runs = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(seeds)]
    for seed, run in enumerate(runs, start=1):
        cunning("train", team, "--against", against, "--seed", seed, "--judge-fights", 1, "--out", run)
    return runs


def report(title: str, pairs, fights: int) -> None:
    rates = [
        cunning("match", *pair, "--fights", fights, "--seed", seed)["win_rate"] for seed, pair in enumerate(pairs, 1)
    ]
    low, high = mean_interval(rates, 0, 1)
    print(f"{title}: {' '.join(f'{rate:.1%}' for rate in rates)}; mean {fmean(rates):.1%} ({low:.1%} to {high:.1%})")


def brawl(folder: Path) -> None:
    runs = trained("brawl/coordinated", "brawl/controller", 5, folder)
    report("the learned coordinator", [(run, "brawl/controller") for run in runs], 10_000)


def arena(folder: Path) -> None:
    runs = {team: trained(f"arena/{team}", "arena/expert", 3, folder) for team in ("coordinated", "expert")}
    for team, own in runs.items():
        report(f"{team}, trained, against the experts", [(run, "arena/expert") for run in own], 1000)
    report("trained against trained", list(zip(*runs.values(), strict=True)), 1000)


@cache
def brawl_matchup():
    teams, world = find_contest(["brawl/coordinated", "brawl/controller"])
    return teams[0], world.matchup(*teams)


@cache
def entries() -> list:
    """For each weight, the cell and objective of its rule; None for a member's."""
    team = brawl_matchup()[0]
    cells = {rule: tuple(clause.term.text for clause in conjuncts(rule.condition)) for rule in team.coordinator.rules}
    return [
        (CELLS.index(cells[rule]), rule.conclusion.name.text) if rule in cells else None for rule in team.parameters
    ]


def score_of(fights: int, purpose: str, table: tuple[str, ...]):
    weights = np.array([entry is None or table[entry[0]] == entry[1] for entry in entries()], float)
    return play_match(brawl_matchup()[1], fights, 1, jobs=1, weights=weights, purpose=purpose).score


def tables(folder: Path) -> None:
    """All 19,683 race in heats, and the winner is then judged on fights that no heat had."""
    field = list(itertools.product(OBJECTIVES, repeat=len(CELLS)))
    with ProcessPoolExecutor() as pool:
        for fights, places in HEATS:
            scores = dict(
                zip(field, pool.map(partial(score_of, fights, f"heat {fights}"), field, chunksize=10), strict=True)
            )
            field = sorted(field, key=lambda table: -scores[table].wins)[:places]
    print("the best table:", dict(zip(CELLS, field[0], strict=True)), score_of(10_000, "match", field[0]))


if __name__ == "__main__":
    os.environ["CUNNING_WAIT"] = "1"  # measure compiled kernels only
    with tempfile.TemporaryDirectory() as scratch:
        for part in (brawl, tables, arena):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
