"""What `train` and its peers reach in the arena, by their number of fights. Run it with `make bench-learning`.

learning.py [LEARNER ...]   the learning curves, and docs/images/learning.png if all are measured
learning.py unmet           the default run, against the stock teams that it never met
"""

import json
import os
import sys
from dataclasses import replace
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from statistics import fmean

os.environ.update(CUNNING_WAIT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy is imported

import numpy as np
from tuners import cma_es, tpe

from cunning.agent.learning.contract import Trial
from cunning.lab.match.executor import seeding_of
from cunning.lab.match.match import play_match
from cunning.lab.match.statistics import mean_interval
from cunning.lab.run.plots import as_percent, plot
from cunning.lab.train.history import History, learn
from cunning.lab.train.methods import METHODS, Settings
from cunning.language.writer import writable_value
from cunning.worlds.catalog import find_contest

PROJECT = Path(__file__).resolve().parents[1]
STORE = PROJECT / "runs" / "learning"  # delete it to measure again
BUDGETS, JUDGE_FIGHTS = (30, 100, 300, 1500), 200
UNMET = ("scripted", "coordinated", "published", "no-fields", "random")
JOBS = int(os.environ.get("JOBS", 0)) or None


@cache
def matchup_with(opponent: str):
    teams, world = find_contest(["arena/unweighted", f"arena/{opponent}"], None)
    return teams[0], world.matchup(*teams)


class OnlyWhoWon:
    """A matchup whose fights tell no margin and no length."""

    def __init__(self, matchup) -> None:
        self._matchup = matchup

    def __getattr__(self, name: str):
        return getattr(self._matchup, name)

    def play(self, seeding, trial=None):
        return replace(self._matchup.play(seeding, trial), measures={}, seconds=0.0)


def trained(method: str, fights: int, seed: int, only_who_won: bool = False) -> np.ndarray:
    """As `cunning train` with its defaults."""
    team, matchup = matchup_with("expert")
    settings = Settings("arena/unweighted", ("arena/expert",), fights, method, spars=True, seed=seed)
    learner = METHODS[method].make(team, matchup, settings)
    for _ in learn(team, OnlyWhoWon(matchup) if only_who_won else matchup, learner, settings, History(), JOBS):
        pass
    return np.array(list(map(writable_value, team.parameters, learner.finish().weights.tolist())))


def by_method(method: str, budgets: tuple[int, ...], seed: int, only_who_won: bool = False):
    return ((fights, trained(method, fights, seed, only_who_won)) for fights in budgets)


def by_library(tuner, seed: int):
    """It is told the margin too, in its order: who won, and then by how much."""
    (team, matchup), numbers = matchup_with("expert"), count()

    def play(weights: np.ndarray) -> float:
        result = matchup.play(seeding_of(seed, "train", next(numbers)), Trial(np.array(weights)))
        return result.outcome + result.margin / 100

    guesses = islice(tuner(play, len(team.parameters), seed), BUDGETS[-1])
    return ((fights, guess) for fights, guess in enumerate(guesses, 1) if fights in BUDGETS)


# Each with its label, its number of training seeds, and what yields its weights after each budget.
LEARNERS = {
    "outcomes": ("outcomes, the default", 10, partial(by_method, "outcomes", BUDGETS)),
    "wins": ("the same, told only who won", 10, partial(by_method, "outcomes", BUDGETS[:-1], only_who_won=True)),
    "rewards": ("rewards, the thesis's", 5, partial(by_method, "rewards", BUDGETS[:-1])),
    "cma": ("CMA-ES", 5, partial(by_library, cma_es)),
    "tpe": ("Optuna's TPE", 5, partial(by_library, tpe)),
}


def win_rate(weights: np.ndarray, opponent: str, seed: int) -> float:
    return play_match(matchup_with(opponent)[1], JUDGE_FIGHTS, seed, JOBS, weights=np.array(weights)).score.win_rate


def stored(name: str, measure) -> dict[str, float]:
    if not (file := STORE / f"{name}.json").exists():
        STORE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measure()))
    return json.loads(file.read_text())


def curve_of(name: str) -> dict[int, list[float]]:
    """Each training seed's win rate, by the budget."""
    _, seeds, guesses = LEARNERS[name]
    runs = [
        stored(f"{name}-{seed}", lambda seed=seed: {n: win_rate(w, "expert", seed) for n, w in guesses(seed)})
        for seed in range(1, seeds + 1)
    ]
    return {int(fights): [run[fights] for run in runs] for fights in runs[0]}


def shown(rates: list[float]) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(fmean(rates), *mean_interval(rates, 0, 1))


def draw(curves: dict[str, dict[int, list[float]]]) -> None:
    with plot("Wins against arena/expert, from equal weights, with 95% intervals", "training fights") as drawn:
        for name, curve in curves.items():
            (line,) = drawn.axes.plot(list(curve), list(map(fmean, curve.values())), "o-", label=LEARNERS[name][0])
            bounds = np.transpose([mean_interval(rates, 0, 1) for rates in curve.values()])
            drawn.axes.fill_between(list(curve), *bounds, color=line.get_color(), alpha=0.1, linewidth=0)
        drawn.axes.set_xscale("log")
        drawn.axes.set_xticks(BUDGETS, [f"{fights:,}" for fights in BUDGETS])
        as_percent(drawn.axes.yaxis)
        drawn.axes.legend(loc="upper left")
    (PROJECT / "docs" / "images" / "learning.png").write_bytes(drawn.png)


def unmet() -> None:
    def measure(seed: int) -> dict[str, float]:
        weights = trained("outcomes", METHODS["outcomes"].default_fights, seed)
        return {name: win_rate(weights, name, seed) for name in ("expert", *UNMET)}

    runs = [stored(f"unmet-{seed}", partial(measure, seed)) for seed in range(1, 6)]
    for name in runs[0]:
        rates = [run[name] for run in runs]
        print(f"| `arena/{name}` | {shown(rates)} | {' '.join(f'{rate:.0%}' for rate in rates)} |")


def main() -> None:
    if sys.argv[1:] == ["unmet"]:
        return unmet()
    curves = {}
    for name in sys.argv[1:] or LEARNERS:
        curves[name] = curve_of(name)
        print(f"| {LEARNERS[name][0]} | {' | '.join(map(shown, curves[name].values()))} |", flush=True)
    return draw(curves) if curves.keys() == LEARNERS.keys() else None


if __name__ == "__main__":
    main()
