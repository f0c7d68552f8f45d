"""Chapter 7 of Larsen and Thorsteinsson's thesis: the results of 7.3.3, and figures 7.2 to 7.5."""

from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from cunning.agent.team import Team
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import Score, mean_interval
from cunning.lab.run.plots import BLUE, GREY, MAX_NAMED_LINES, as_percent, draw_weights, draw_win_rate, plot
from cunning.lab.train.history import History, learn
from cunning.lab.train.methods import Settings
from cunning.lab.train.run import make_learner
from cunning.papers.studies.study import Claim, Study, error_bars, in_parallel
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Matchup

DEFAULT_FIGHTS = 1000

_EXPERT, _UNWEIGHTED = "arena/expert", "arena/unweighted"
_PAPER_WIN_RATES = {"expert": 0.46, "unweighted": 0.04, "no-fields": 0.05, "scripted": 0.04, "published": 0.69}
_PAPER_LEARNING, _PAPER_FIELDS, _PAPER_CONVERGENCE = 0.69, 0.78, 10
_RUNS = 5
_TRAINING_FIGHTS, _CONVERGENCE_FIGHTS = 100, 50


def reproduce(fights: int, seed: int, jobs: int | None, progress: Progress) -> Study:
    team, matchup = _against_the_experts(_UNWEIGHTED)
    warm_up(matchup, progress)
    rows, scores = [], {}
    for name, paper in _PAPER_WIN_RATES.items():
        _, own = _against_the_experts(f"arena/{name}")
        score = scores[name] = play_match(own, fights, seed, jobs, progress=progress, stage=name).score
        rows.append(Claim(f"arena/{name} beats the experts", paper, score.win_rate, score.interval))
    experts = Score(scores["no-fields"].losses, scores["no-fields"].wins, scores["no-fields"].draws)
    fields = Claim("the experts beat arena/no-fields (chapter 8)", _PAPER_FIELDS, experts.win_rate, experts.interval)

    thesis = Settings(_UNWEIGHTED, (_EXPERT,), _TRAINING_FIGHTS, "rewards", seed=seed)
    runs = {}
    for method in ("rewards", "rewards-proportional"):
        runs[method] = _train_runs(team, matchup, replace(thesis, method=method), jobs, progress)
        rates = []
        for number, run in enumerate(runs[method]):
            weights, each = np.array(run.curve_weights[-1]), -(-fights // _RUNS)
            rates.append(play_match(matchup, each, seed, jobs, weights=weights, purpose=f"run {number}").score.win_rate)
            progress(f"judging {method}", number + 1, _RUNS)
        claim = f"{_TRAINING_FIGHTS} fights of {method} beat the experts"
        rows.append(Claim(claim, _PAPER_LEARNING, fmean(rates), mean_interval(rates, 0, 1)))

    # As for the thesis's figure 7.2, the rate is held at its highest, so that its fall cannot pass for convergence.
    steady = replace(thesis, fights=_CONVERGENCE_FIGHTS, last_rate=thesis.first_rate)
    curves = np.array([run.curve_weights for run in _train_runs(team, matchup, steady, jobs, progress)])
    needed = [_fights_to_converge(curve) for curve in curves]
    claim = "fights until the weights have gone 90% of their way"
    convergence = Claim(claim, _PAPER_CONVERGENCE, fmean(needed), mean_interval(needed, 0), "fights")
    return Study(
        "Larsen and Thorsteinsson (2012), chapter 7",
        "Our arena is a model of their game. Their team of people (49%) has no counterpart here.",
        [*rows, fields, convergence],
        {
            "figure-7.2-convergence.png": _convergence_figure(team, curves),
            "figure-7.3-win-rate.png": _win_rate_figure(runs),
            "figure-7.4-hunter-weights.png": _hunter_figure(team, runs["rewards"][0]),
            "figure-7.5-results.png": _results_figure(rows),
        },
    )


def _against_the_experts(name: str) -> tuple[Team, Matchup]:
    teams, world = find_contest([name, _EXPERT])
    return teams[0], world.matchup(*teams)


def _train_runs(
    team: Team, matchup: Matchup, settings: Settings, jobs: int | None, progress: Progress
) -> list[History]:
    def run(number: int) -> History:
        own, history = replace(settings, seed=derive_seed(settings.seed, "run", number)), History()
        for _ in learn(team, matchup, make_learner(team, matchup, own), own, history, jobs=1):
            pass
        return history

    histories = []
    for history in in_parallel(run, range(_RUNS), jobs):
        histories.append(history)
        progress(f"{settings.fights} fights of {settings.method}", len(histories), _RUNS)
    return histories


def _fights_to_converge(curve: NDArray[np.float64]) -> float:
    """When the weights first cover 90% of the line from their start to their mean over the last ten fights."""
    line = curve[-10:].mean(axis=0) - curve[0]
    return float(np.argmax((curve - curve[0]) @ line >= 0.9 * line @ line))


def _columns(team: Team, brain: int) -> list[int]:
    return [team.weight_index(parameter) for parameter in team.brains[brain].parameters]


def _convergence_figure(team: Team, curves: NDArray[np.float64]) -> bytes:
    title = f"Figure 7.2: convergence at a constant learning rate, mean of {_RUNS} runs"
    with plot(title, "training fights", "mean change of a weight in one fight") as drawn:
        changes = np.abs(np.diff(curves, axis=1))
        for index, brain in enumerate(team.brains):
            mean_change = changes[:, :, _columns(team, index)].mean(axis=(0, 2))
            drawn.axes.plot(np.arange(len(mean_change)) + 1, mean_change, label=brain.path.stem)
        drawn.axes.set_ylim(bottom=0)
        drawn.axes.legend()
    return drawn.png


def _win_rate_figure(runs: dict[str, list[History]]) -> bytes:
    title = f"Figure 7.3: win rate against the experts in training, {_RUNS} runs pooled, with 95% intervals"
    with plot(title, "training fights") as drawn:
        for method, histories in runs.items():
            draw_win_rate(drawn.axes, [history.outcomes for history in histories], method, points=10)
        drawn.axes.legend()
    return drawn.png


def _hunter_figure(team: Team, history: History) -> bytes:
    columns = _columns(team, [brain.path.stem for brain in team.brains].index("hunter"))
    notable = sorted(range(len(columns)), key=lambda at: -history.rule_uses[columns[at]])[:MAX_NAMED_LINES]
    title = "Figure 7.4: the hunter's weights in one run, with the most chosen rules in colour"
    with plot(title, "training fights", "weight", 4.6) as drawn:
        named = {at: team.parameters[columns[at]].title for at in sorted(notable)}
        draw_weights(drawn.axes, history.curve_fights, np.array(history.curve_weights)[:, columns], named)
    return drawn.png


def _results_figure(rows: list[Claim]) -> bytes:
    with plot("Figure 7.5: win rate against the experts", "", height=4.2) as drawn:
        axes, places = drawn.axes, np.arange(len(rows))
        theirs, ours = [row.paper or 0.0 for row in rows], [row.ours for row in rows]
        axes.barh(places - 0.2, theirs, 0.38, color=GREY, label="the thesis, in the real game")
        axes.barh(places + 0.2, ours, 0.38, xerr=error_bars(rows), color=BLUE, label="ours, with 95% intervals")
        axes.set_yticks(places, [row.claim.partition(" beat")[0] for row in rows])
        axes.invert_yaxis()
        axes.set_xlim(0, 1)
        as_percent(axes.xaxis)
        axes.legend(loc="upper right")
    return drawn.png
