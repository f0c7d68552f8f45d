"""The experiment of Rhujittawiwat and Kotrajaras's paper: three runs of 50 generations, and figures 4 to 6."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from statistics import fmean

import numpy as np

from cunning.agent.team import NOBODY, Team
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.evolve.evaluate import Evaluator, Opponent
from cunning.lab.evolve.history import Generation
from cunning.lab.evolve.scripts.evolver import ScriptEvolver, config_text, scripted
from cunning.lab.evolve.settings import DEFAULT_FOR_SCRIPTS, SCRIPT_METHODS, EvolutionSettings
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import warm_up
from cunning.lab.match.statistics import mean_interval
from cunning.lab.run.plots import BLUE, GREY, ORANGE, plot
from cunning.language.formats.openkore.script import Script
from cunning.papers.studies.study import Claim, Study, in_parallel
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Matchup

DEFAULT_FIGHTS = DEFAULT_FOR_SCRIPTS["judge_fights"]

_RUNS = 3
_GENERATIONS = DEFAULT_FOR_SCRIPTS["generations"]
_JUDGED_AT = {15: 0.95, _GENERATIONS: 1.0}  # and the paper's "came close" and "could compete well", as shares
_TREND_DEGREE = 5


@dataclass
class _Run:
    curve: list[Generation] = field(default_factory=list)
    best: dict[int, Script] = field(default_factory=dict)  # by generation


def reproduce(fights: int, seed: int, jobs: int | None, progress: Progress) -> Study:
    (untrained, manual), world = find_contest(["hunt/untrained", "hunt/manual"])
    matchup, played = world.matchup(untrained, NOBODY), count(1)
    warm_up(matchup, progress)

    def on_generation() -> None:
        progress("Generations", next(played), len(SCRIPT_METHODS) * _RUNS * _GENERATIONS)

    plans = [(method, number) for method in SCRIPT_METHODS for number in range(1, _RUNS + 1)]
    job = partial(_run, untrained, matchup, seed, on_generation)
    runs = dict(zip(plans, in_parallel(job, plans, jobs), strict=True))
    evaluator, rows = Evaluator(matchup, None, seed, jobs), []
    fixtures = evaluator.fixtures("judge", [Opponent(NOBODY)], max(fights, 2))
    (baseline,) = evaluator.play([manual], fixtures)
    for done, ((method, number), run) in enumerate(runs.items(), start=1):
        candidates = evaluator.play((scripted(untrained, [script]) for script in run.best.values()), fixtures)
        for (generation, claimed), candidate in zip(_JUDGED_AT.items(), candidates, strict=True):
            share = candidate.mean / baseline.mean
            # The interval of a ratio of means, by the delta method.
            terms = [
                share + (own - share * other) / baseline.mean
                for own, other in zip(candidate.fitnesses, baseline.fitnesses, strict=True)
            ]
            claim = f"{method}, run {number}, generation {generation}: the best script's fitness over the manual one's"
            rows.append(Claim(claim, claimed, share, mean_interval(terms)))
        progress("Judging", done, len(runs))
    curves = {method: [run.curve for (own, _), run in runs.items() if own == method] for method in SCRIPT_METHODS}
    manual_best = fmean(max(own["score"] for own in result.members) for result in baseline.results)
    scripts = {
        f"{method}-{number}.txt": config_text(run.best[_GENERATIONS]).encode() for (method, number), run in runs.items()
    }
    return Study(
        "Rhujittawiwat and Kotrajaras, Learnable Buddy",
        "The hunt is a model of Ragnarok Online, and its knights are scripts. The manual script is a language model's, "
        "not a player's. The paper has only curves: 95% and 100% stand for its 'came close' and 'compete well'.",
        rows,
        _figures(curves, baseline.mean, manual_best) | scripts,
    )


def _run(team: Team, matchup: Matchup, seed: int, on_generation: Callable[[], None], plan: tuple[str, int]) -> _Run:
    """Both methods start from the same random scripts."""
    method, own_seed, run = plan[0], derive_seed(seed, "run", plan[1]), _Run()
    settings = replace(EvolutionSettings(team.name, **DEFAULT_FOR_SCRIPTS), method=method, seed=own_seed)
    evolver = ScriptEvolver(team, Evaluator(matchup, None, own_seed, 1), settings, None)
    for number in range(_GENERATIONS):
        run.curve.append(evolver.advance(number)[0])
        if number + 1 in _JUDGED_AT:
            run.best[number + 1] = evolver.manager.best()
        on_generation()
    return run


def _figures(curves: dict[str, list[list[Generation]]], manual: float, manual_best: float) -> dict[str, bytes]:
    numbers = np.arange(1, _GENERATIONS + 1)

    def figure(title: str, line: Callable[[Sequence[Generation]], object], level: float) -> bytes:
        with plot(title, "generation", "EXP an hour over deaths squared") as drawn:
            for (method, runs), colour in zip(curves.items(), (BLUE, ORANGE), strict=True):
                lines = drawn.axes.plot(numbers, np.transpose([line(run) for run in runs]), color=colour, linewidth=1)
                lines[0].set_label(f"{method}, three runs")
            drawn.axes.axhline(level, color=GREY, linestyle="--", label="the manual script")
            drawn.axes.legend()
        return drawn.png

    def means(run: Sequence[Generation]) -> list[float]:
        return [generation.mean for generation in run]

    def bests(run: Sequence[Generation]) -> list[float]:
        return [generation.best for generation in run]

    def trend(run: Sequence[Generation]) -> object:
        return np.polynomial.Polynomial.fit(numbers, means(run), _TREND_DEGREE)(numbers)

    return {
        "figure-4-mean-fitness.png": figure("Figure 4: the bots' mean fitness", means, manual),
        "figure-5-trend.png": figure("Figure 5: its trend, a polynomial of degree 5", trend, manual),
        "figure-6-best-fitness.png": figure("Figure 6: the best fitness of the sixteen bots", bests, manual_best),
    }
