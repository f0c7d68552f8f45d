from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from cunning.base.errors import CunningError
from cunning.cli import options
from cunning.cli.console import Warnings, command_scope, print_json, print_table, progress_bars
from cunning.cli.own_game import explaining_failures, game_flags_of

if TYPE_CHECKING:
    from cunning.lab.match.statistics import Performance, Score
    from cunning.lab.match.tournament import Rating

_BOTH_ORDERS = "A tournament needs teams that can play either side; compare others with `cunning match`."


def tournament(
    names: Annotated[list[str], typer.Argument(metavar="TEAM...", help="Two or more teams of one world.")],
    fights: Annotated[
        int, typer.Option(min=1, max=options.MAX_FIGHTS, metavar="N", help="For each pair, half in each order.")
    ] = 200,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    map_name: options.Map = None,
    world: options.World = None,
    world_command: options.WorldCommand = None,
    senses: options.Senses = None,
    actions: options.Actions = None,
    option: options.GameOptions = None,
    swap: Annotated[bool, typer.Option("--swap", help="Changes nothing: each pair always plays both orders.")] = False,
    timeout: options.Timeout = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Play each team against each other, and rate them. In a game with one player, rank them by their scores.

    \b
    Example:
      cunning tournament my-team arena/expert arena/scripted runs/first
    """
    from cunning.lab.match.cluster import cluster_at
    from cunning.worlds.catalog import find_contest, find_game

    with command_scope(as_json, encoding):
        if len(names) < 2 or len(set(names)) < len(names):
            raise CunningError("a tournament needs two teams at least, and each named once")
        swaps = True if world or world_command else None
        game = find_game(world, world_command, swaps, timeout, options=option, senses=senses, actions=actions)
        teams, found = find_contest(names, map_name, game)
        from cunning.lab.match.match import warm_up
        from cunning.lab.match.tournament import first_pair, play_alone, round_robin

        warnings, flags = Warnings(), game_flags_of(world, world_command, timeout, encoding, option, senses, actions)
        with cluster_at(cluster) as spread, progress_bars() as progress:
            with explaining_failures(names[:2], flags, swap_advice=_BOTH_ORDERS):
                found, pair = first_pair(found, teams, progress)
            with (
                explaining_failures([team.name for team in pair if team.members], flags, swap_advice=_BOTH_ORDERS),
                closing(spread(found).matchup(*pair)) as matchup,
            ):
                warnings.report(warm_up(matchup, progress, jobs))
                if pair[1].members:
                    report = partial(_report_pairs, round_robin(matchup, teams, fights, seed, jobs, progress))
                else:
                    report = partial(_report_alone, play_alone(matchup, teams, fights, seed, jobs, progress))
        report(names, warnings, as_json)


def _report_pairs(
    scores: Mapping[tuple[int, int], Score], names: Sequence[str], warnings: Warnings, as_json: bool
) -> None:
    from cunning.lab.match.tournament import ratings

    ranked = sorted(enumerate(ratings(scores, len(names))), key=lambda pair: -pair[1].rating)
    if as_json:
        rows = [{"team": names[at], "rating": own.rating, "interval": own.interval} for at, own in ranked]
        matches = [{"a": names[a], "b": names[b], **score.as_json()} for (a, b), score in scores.items()]
        print_json({"ratings": rows, "matches": matches, "warnings": warnings})
    else:
        _print_standings(names, ranked, scores)


def _report_alone(performances: Sequence[Performance], names: Sequence[str], warnings: Warnings, as_json: bool) -> None:
    from cunning.lab.match.statistics import gain_of

    ranked = sorted(zip(names, performances, strict=True), key=lambda pair: -pair[1].value)
    best = ranked[0][1]
    gaps = [None, *(gain_of([best], [own]) for _, own in ranked[1:])]
    if as_json:
        rows = [
            {"team": name, **own.as_json(), "gap": gap and {"value": gap.value, "verdict": gap.verdict}}
            for (name, own), gap in zip(ranked, gaps, strict=True)
        ]
        print_json({"standings": rows, "warnings": warnings})
        return
    table = [["", "team", best.title.lower(), "against the first"]]
    for place, ((name, own), gap) in enumerate(zip(ranked, gaps, strict=True), start=1):
        table.append([str(place), name, str(own), str(gap or "")])
    print_table(table)
    print(f"The game has one player, so each team played the same {best.fights:,} fights alone.")


def _print_standings(
    names: Sequence[str], ranked: Sequence[tuple[int, Rating]], scores: Mapping[tuple[int, int], Score]
) -> None:
    wins = {pair: score.win_rate for pair, score in scores.items()}
    wins |= {(second, first): score.losses / score.fights for (first, second), score in scores.items()}
    rows = [["", "team", "rating", "95% interval", *(f"v {place + 1}" for place in range(len(ranked)))]]
    for place, (at, own) in enumerate(ranked, start=1):
        shares = (f"{wins[at, other]:.0%}" if other != at else "" for other, _ in ranked)
        rows.append([str(place), names[at], f"{own.rating:.0f}", "{:.0f} to {:.0f}".format(*own.interval), *shares])
    print_table(rows)
    if sides := [score.by_side for score in scores.values() if score.sides]:
        as_a, as_b = (sum(own[one].wins + own[other].losses for own in sides) for one, other in ("ab", "ba"))
        fights = sum(score.fights for score in scores.values())
        print(f"Each pair played both orders. Side a won {as_a / fights:.0%} of the fights, and b {as_b / fights:.0%}.")
    print("A lead of 100 points means 64% of the wins, and one of 400 means 91%.")
