"""Section 4 of Nugroho, Widiastuti, Hariadi and Purnomo's paper: table 4, and figures 5 and 6."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cunning.agent.brain import Brain
from cunning.agent.team import Team
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import mean_interval, wilson_interval
from cunning.lab.run.plots import as_percent, plot
from cunning.papers.studies.study import Claim, Study
from cunning.worlds.brawl.manifest import STOCK_RULES, Attack, BrawlRules, Start, read_rules
from cunning.worlds.brawl.matchup import BrawlMatchup
from cunning.worlds.catalog import find_contest

DEFAULT_FIGHTS = 10_000

_GAMES = 50
_TABLE_4 = {  # wins, losses and draws
    ("random", "random"): (22, 20, 8),
    ("coordinated", "controller"): (38, 12, 0),
    ("coordinated", "coordinated"): (25, 24, 1),
}
_BANDS = ((0, 30), (31, 70), (71, 100))  # low, medium and high health
_MEMBERS = 5
_OBJECTIVES = ("RunAway", "Defense", "Offense")


def reproduce(fights: int, seed: int, jobs: int | None, progress: Progress) -> Study:
    rules, rows = read_rules(STOCK_RULES), []
    teams = {name: find_contest([f"brawl/{name}"])[0][0] for name in ("random", "controller", "coordinated")}
    warm_up(BrawlMatchup(rules, teams["random"], teams["random"]), progress)
    for games in dict.fromkeys((_GAMES, fights)):
        for (first, second), printed in _TABLE_4.items():
            score = play_match(BrawlMatchup(rules, teams[first], teams[second]), games, seed, jobs).score
            counts = {"wins": score.wins, "losses": score.losses, "draws": score.draws}
            for (what, ours), theirs in zip(counts.items(), printed, strict=True):
                claim = f"{first} against {second}, {games:,} games: {what}"
                rows.append(Claim(claim, theirs / _GAMES, ours / games, wilson_interval(ours, games)))
    variants = dict(_variants(rules))
    for done, (name, variant) in enumerate(variants.items(), start=1):
        score = play_match(BrawlMatchup(variant, teams["coordinated"], teams["controller"]), fights, seed, jobs).score
        printed_wins = _TABLE_4["coordinated", "controller"][0] / _GAMES
        rows.append(Claim(f"coordinated beats controller, if {name}", printed_wins, score.win_rate, score.interval))
        progress("Other rules", done, len(variants))
    objectives, alone, together = _cases(teams["controller"], teams["coordinated"], seed)
    actions = list(rules.actions)
    shown = {"with the coordinator": together, "without": alone}
    rows += [_share(f"243 cases: the objective is {name}", objectives, name) for name in _OBJECTIVES]
    rows += [_share(f"243 cases: {action} {how}", cases, action) for action in actions for how, cases in shown.items()]
    return Study(
        "Nugroho, Widiastuti, Hariadi and Purnomo (2013), section 4",
        "The paper gives no damage, starting health or rule for stalemates, so those are ours. Of the 243 cases it "
        "says only that the coordinator makes RunAway and PunchWeak more frequent.",
        rows,
        {
            "figure-5-objectives.png": _bars("Figure 5: the team's objective", _OBJECTIVES, {"": objectives}),
            "figure-6-actions.png": _bars("Figure 6: the members' actions", actions, shown),
        },
    )


def _variants(rules: BrawlRules) -> Iterator[tuple[str, BrawlRules]]:
    """The stock rules with one thing changed."""

    def moves(**changed: Attack) -> dict[str, object]:
        return {"actions": rules.actions | changed}

    def scaled(factor: float) -> dict[str, object]:
        actions = rules.actions.items()
        return moves(**{name: move.model_copy(update={"damage": factor * move.damage}) for name, move in actions})

    attacks = {name: move for name, move in rules.actions.items() if move.damage}
    changes: dict[str, dict[str, object]] = {
        "pairs are fixed": {"pairing": "fixed"},
        "pairs are shuffled": {"pairing": "shuffled"},
        "all start at 100": {"start": Start(least=100, most=100)},
        "they start at 31 to 100": {"start": Start(least=31, most=100)},
        "damage is halved": scaled(0.5),
        "damage is doubled": scaled(2),
        "damage never varies": {"spread": 0.0},
        "all attacks are alike": moves(**dict.fromkeys(attacks, Attack(damage=8))),
        "kicks keep their balance": moves(**{name: Attack(damage=move.damage) for name, move in attacks.items()}),
        "running away is safe": moves(RunAway=Attack(exposure=0)),
        "running away is no help": moves(RunAway=Attack(exposure=1)),
        "a stalemate is a draw": {"stalemate": rules.stalemate.model_copy(update={"ends": "draw"})},
    }
    return ((name, rules.model_copy(update=change)) for name, change in changes.items())


def _cases(controller: Team, coordinated: Team, seed: int) -> tuple[list[list[str]], ...]:
    """For each of the 243 cases: the objectives, and the actions without the coordinator and with it.

    The paper does not give the enemy's health. Here each case meets each, with healths drawn within their bands.
    """
    assert coordinated.coordinator
    bands = np.array(list(itertools.product(_BANDS, repeat=_MEMBERS)))
    rng, count = np.random.default_rng(derive_seed(seed, "cases")), len(bands)
    own, theirs = (rng.uniform(b[..., 0], b[..., 1]) for b in (bands.repeat(count, 0), np.tile(bands, (count, 1, 1))))
    teams = {"friend": {"health": own}, "enemy": {"health": theirs}}
    objectives = Brain(coordinated.coordinator).decide_batch(teams).action
    member = {"health": own.ravel(), "objective": objectives.repeat(_MEMBERS).astype(str)}
    duels = {"self": member, "opponent": {"health": theirs.reshape(-1, 1)}}
    actions = (Brain(team.brains[0]).decide_batch(duels).action for team in (controller, coordinated))
    return tuple(chosen.reshape(count, -1).tolist() for chosen in (objectives, *actions))


def _share(claim: str, cases: list[list[str]], name: str) -> Claim:
    shares = [case.count(name) / len(case) for case in cases]
    return Claim(claim, None, float(np.mean(shares)), mean_interval(shares, 0, 1))


def _bars(title: str, names: Sequence[str], series: Mapping[str, list[list[str]]]) -> bytes:
    with plot(f"{title}, in the 243 cases", "", "share") as drawn:
        for index, (label, cases) in enumerate(series.items()):
            counts, width = Counter(itertools.chain.from_iterable(cases)), 0.8 / len(series)
            places = np.arange(len(names)) + (index - (len(series) - 1) / 2) * width
            drawn.axes.bar(places, [counts[name] / counts.total() for name in names], width, label=label)
        drawn.axes.set_xticks(range(len(names)), names)
        as_percent(drawn.axes.yaxis)
        if len(series) > 1:
            drawn.axes.legend()
    return drawn.png
