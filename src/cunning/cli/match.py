from typing import Annotated

import typer

from cunning.cli.console import (
    MOST_FIGHTS,
    Jobs,
    Json,
    Map,
    Seed,
    print_json,
    print_table,
    progress_bars,
    reporting_errors,
)


def match(
    first: Annotated[str, typer.Argument(metavar="A", help="A team's folder, a stock team, or one brain.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Its opponent.")],
    fights: Annotated[int, typer.Option(min=1, max=MOST_FIGHTS, metavar="N", help="How many to play.")] = 400,
    seed: Seed = 0,
    jobs: Jobs = None,
    map_name: Map = None,
    behavior: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Try one behavior: A always chooses it, and its actions are listed."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Play two teams against each other, and give A's win rate.

    \b
    Examples:
      cunning match my-team arena/expert --fights 1000
      cunning match my-team/druid.brain arena/dummy --behavior Attack
    """
    from cunning.resolver import find_contest

    with reporting_errors(as_json):
        (team, opponent), world = find_contest([first, second], map_name)
        team = team.with_only(behavior) if behavior else team
        from cunning.lab.match import play_match, warm_up

        with progress_bars() as progress:
            matchup = world.matchup(team, opponent)
            warm_up(matchup, progress)
            result = play_match(matchup, fights, seed, jobs, progress=progress)
        if as_json:
            print_json(result.as_json())
            return
        score = result.score
        print(f"{first} against {second}: won {score.wins}, lost {score.losses}, drew {score.draws}")
        print(f"Win rate {score}")
        rates = (
            f"{name.replace('_', ' ')} {total / result.game_seconds:,.0f}" for name, total in result.measures.items()
        )
        print(f"A fight lasted {result.game_seconds / fights:.0f} s on average. Each second: {', '.join(rates)}")
        if behavior:
            print("Actions in a fight:" if result.action_uses else "It never found an action to take.")
            print_table([(name, f"{uses / fights:6.1f}") for name, uses in result.action_uses.items()])
