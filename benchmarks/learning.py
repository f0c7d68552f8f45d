"""What each method reaches against the experts, for five training seeds, through the commands that users run."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from cunning.lab.match.statistics import mean_interval
from cunning.lab.train.methods import METHODS

SEEDS = range(1, 6)
UNSEEN_FIGHTS = 1000


def cunning(*arguments: object) -> dict:
    command = [sys.executable, "-m", "cunning", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def win_rate(method: str, fights: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        training = ("--method", method, "--fights", fights, "--seed", seed, "--judge-fights", 1, "--out", run)
        cunning("train", "arena/unweighted", "--against", "arena/expert", *training)
        return cunning("match", run, "arena/expert", "--fights", UNSEEN_FIGHTS, "--seed", seed)["win_rate"]


def main() -> None:
    for method in sys.argv[1:] or METHODS:
        for fights in sorted({10, 100, METHODS[method].default_fights}, reverse=True):
            rates = [win_rate(method, fights, seed) for seed in SEEDS]
            each, interval = " ".join(f"{r:.1%}" for r in rates), "{:.1%} to {:.1%}".format(*mean_interval(rates, 0, 1))
            print(f"| `{method}` | {fights:,} | {each} | {fmean(rates):.1%} | {interval} |", flush=True)


if __name__ == "__main__":
    main()
