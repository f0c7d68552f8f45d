"""On the squirrel game: training, adapting to a change of style, and holding a win rate.

python benchmarks/own_game.py [training] [adapting] [difficulty]
"""

import importlib
import json
import logging
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

import cunning
from cunning.lab.match.statistics import mean_interval
from cunning.lab.run.plots import GREY, as_percent, plot

PROJECT = Path(__file__).resolve().parents[1]
GAME = PROJECT / "examples" / "squirrels"
RUNS = 20
HALF, STRETCH = 400, 40  # fights
CHANGES = [("hoarder", "sentry"), ("hoarder", "guard"), ("guard", "thief")]

sys.path.insert(0, str(GAME))
fight = importlib.import_module("game").fight
load = cache(cunning.load)


def train(opponent: str, seed: int, folder: Path, *options: str) -> tuple[dict, Path]:
    """What the command says, and the learned brain."""
    out = Path(tempfile.mkdtemp(dir=folder))
    command = (
        f"train squirrel.brain --against {opponent}.brain --world game.py:fight --seed {seed} --json --out".split()
    )
    done = subprocess.run(
        [sys.executable, "-m", "cunning", *command, out, *options], cwd=GAME, capture_output=True, check=True
    )
    return json.loads(done.stdout), out / "squirrel.brain"


def play(agent: cunning.Agent, opponent: str, run: int, fights: range) -> list[bool]:
    wins = []
    for number in fights:
        seed = 2**31 + run * 10_000 + number  # beyond any seed of a training run
        agent.finish(result := fight([agent], [load(GAME / f"{opponent}.brain").agent(seed=seed)], seed))
        wins.append(result == 1)
    return wins


def meet_a_change(first: str, second: str, run: int) -> tuple[list[bool], list[bool]]:
    """The wins of an agent that learns throughout, and of its twin, which stops learning at the change."""
    brain = load(GAME / "squirrel.brain")
    adapting, frozen = brain.agent(seed=run, learn="outcomes"), brain.agent(seed=run)
    before = play(adapting, first, run, range(HALF))
    frozen.restore(adapting.state())
    return tuple(before + play(agent, second, run, range(HALF, 2 * HALF)) for agent in (adapting, frozen))


def keep_to(target: float, brain: Path, opponent: str, run: int) -> tuple[float, bool]:
    """The win rate in the last 200 of 400 fights, and whether it then says that its target is out of reach."""
    agent = load(brain).agent(seed=run, win_rate=target)
    return np.mean(play(agent, opponent, run, range(400))[200:]), agent.difficulty.out_of_reach is not None


def each_run(job, *arguments) -> list:
    """The job's results, part by part."""
    with ProcessPoolExecutor(initializer=logging.disable) as pool:
        return list(zip(*pool.map(partial(job, *arguments), range(RUNS)), strict=True))


def shown(rates) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(np.mean(rates), *mean_interval(list(rates), 0, 1))


def training(folder: Path) -> None:
    judged = [f"--judge-against={name}.brain" for name in ("guard", "sentry", "thief", "novice")]
    for title, extra in (("defaults", []), ("no sparring", ["--no-sparring"])):
        runs = [
            train("hoarder", seed, folder, "--judge-fights=200", *judged, *extra)[0]["pairings"] for seed in range(1, 4)
        ]
        for own in zip(*runs, strict=True):
            before, after = (shown([each[when]["win_rate"] for each in own]) for when in ("before", "after"))
            print(f"{title}, against {own[0]['team']}: from {before} to {after}", flush=True)


def adapting(folder: Path) -> None:
    for first, second in CHANGES:
        title = f"The {second} takes over from the {first}. Means of {RUNS} runs, with 95% intervals"
        with plot(title, "fights", "wins") as drawn:
            both = map(np.array, each_run(meet_a_change, first, second))
            for name, wins in zip(("adapting", "frozen at the change"), both, strict=True):
                stretches = wins.reshape(RUNS, -1, STRETCH).mean(axis=2).T
                middles = (np.arange(len(stretches)) + 0.5) * STRETCH
                low, high = zip(*(mean_interval(list(rates), 0, 1) for rates in stretches), strict=True)
                drawn.axes.plot(
                    middles, stretches.mean(axis=1), marker=".", label=name, zorder=3 if name == "adapting" else 2
                )
                drawn.axes.fill_between(middles, low, high, alpha=0.2, linewidth=0)
                before, after = (shown(wins[:, end - HALF // 2 : end].mean(axis=1)) for end in (HALF, 2 * HALF))
                print(f"{first} to {second}, {name}: {before} before the change, {after} at the end")
            drawn.axes.axvline(HALF, color=GREY, linewidth=0.8)
            drawn.axes.set_ylim(0, 1)
            as_percent(drawn.axes.yaxis)
            drawn.axes.legend(loc="lower left")
        if first == "hoarder":
            (PROJECT / "docs" / f"adapting-to-the-{second}.png").write_bytes(drawn.png)


def difficulty(folder: Path) -> None:
    for opponent in ("novice", "hoarder", "guard"):
        brain = train(opponent, 1, folder, "--no-sparring")[1]
        for target in (0.3, 0.5, 0.7):
            rates, told = each_run(keep_to, target, brain, opponent)
            print(f"{opponent}, target {target:.0%}: {shown(rates)}; out of reach in {sum(told)} runs")


if __name__ == "__main__":
    os.environ["CUNNING_WAIT"] = "1"  # measure compiled kernels only
    with tempfile.TemporaryDirectory() as scratch:
        for part in (training, adapting, difficulty):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
