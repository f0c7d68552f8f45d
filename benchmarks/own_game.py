"""On the squirrel game: training, adapting to a change of style, and holding a win rate.

python benchmarks/own_game.py [training] [adapting] [difficulty]
"""

import importlib
import json
import logging
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

import cunning
from cunning.lab.plots import GREY, as_percent, plot
from cunning.lab.statistics import mean_interval

PROJECT = Path(__file__).resolve().parents[1]
GAME = PROJECT / "examples" / "squirrels"
RUNS = 20
HALF, STRETCH = 400, 40  # fights

sys.path.insert(0, str(GAME))
fight = importlib.import_module("game").fight
load = cache(cunning.load)


def train(opponent: str, seed: int, folder: Path) -> tuple[dict, Path, float]:
    """What the command says, the learned brain, and the seconds from its start to its end."""
    out, started = Path(tempfile.mkdtemp(dir=folder)), time.perf_counter()
    command = (
        f"train squirrel.brain --against {opponent}.brain --world game.py:fight --seed {seed} --json --out".split()
    )
    done = subprocess.run([sys.executable, "-m", "cunning", *command, out], cwd=GAME, capture_output=True, check=True)
    return json.loads(done.stdout), out / "squirrel.brain", time.perf_counter() - started


def play(brain: Path, options: dict, opponents: list[str], run: int) -> tuple[list[bool], bool]:
    """One agent's wins against these opponents in turn, and whether it ended by saying its target is out of reach."""
    agent, wins = load(brain).agent(seed=run, **options), []
    for number, opponent in enumerate(opponents):
        seed = 2**31 + run * 10_000 + number  # beyond any seed of a training run
        agent.finish(result := fight([agent], [load(GAME / f"{opponent}.brain").agent(seed=seed)], seed))
        wins.append(result == 1)
    return wins, bool(agent.difficulty and agent.difficulty.out_of_reach)


def play_runs(*job) -> tuple[np.ndarray, int]:
    with ProcessPoolExecutor(initializer=logging.disable) as pool:
        wins, told = zip(*pool.map(play, *([part] * RUNS for part in job), range(RUNS)), strict=True)
    return np.array(wins), sum(told)


def shown(rates) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(np.mean(rates), *mean_interval(list(rates), 0, 1))


def training(folder: Path) -> None:
    for opponent in ("hoarder", "guard"):
        results, _, seconds = zip(*(train(opponent, seed, folder) for seed in range(1, 6)), strict=True)
        before, after = (shown([result[when]["win_rate"] for result in results]) for when in ("before", "after"))
        print(f"against the {opponent}: from {before} to {after}, in {min(seconds):.0f} to {max(seconds):.0f} s")


def adapting(folder: Path) -> None:
    for first, second in (("guard", "thief"), ("thief", "guard")):
        brain, title = train(first, 1, folder)[1], f"Trained against the {first}; the {second} takes over halfway"
        with plot(f"{title}. Means of {RUNS} runs, with 95% intervals", "fights", "wins") as drawn:
            for name, options in (("adapting", {"learn": "outcomes"}), ("frozen", {})):
                wins, _ = play_runs(brain, options, [first] * HALF + [second] * HALF)
                stretches = wins.reshape(RUNS, -1, STRETCH).mean(axis=2).T
                middles = (np.arange(len(stretches)) + 0.5) * STRETCH
                low, high = zip(*(mean_interval(list(rates), 0, 1) for rates in stretches), strict=True)
                drawn.axes.plot(middles, stretches.mean(axis=1), marker=".", label=name)
                drawn.axes.fill_between(middles, low, high, alpha=0.2, linewidth=0)
                before, after = (shown(wins[:, end - HALF // 2 : end].mean(axis=1)) for end in (HALF, 2 * HALF))
                print(f"{first} to {second}, {name}: {before} before the change, {after} at the end")
            drawn.axes.axvline(HALF, color=GREY, linewidth=0.8)
            drawn.axes.set_ylim(0, 1)
            as_percent(drawn.axes.yaxis)
            drawn.axes.legend(loc="center left")
        (PROJECT / "docs" / f"adapting-to-the-{second}.png").write_bytes(drawn.png)


def difficulty(folder: Path) -> None:
    for opponent in ("novice", "hoarder", "guard"):
        brain = train(opponent, 1, folder)[1]
        for target in (0.3, 0.5, 0.7):
            wins, told = play_runs(brain, {"win_rate": target}, [opponent] * 400)
            print(f"{opponent}, target {target:.0%}: {shown(wins[:, 200:].mean(axis=1))}; out of reach in {told} runs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (training, adapting, difficulty):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
