from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cunning.base.files.text import reading_as
from cunning.cli.console import (
    MAX_FIGHTS,
    AcceptChanges,
    Cluster,
    Encoding,
    Fitness,
    Jobs,
    Json,
    Map,
    Resume,
    Swap,
    Timeout,
    Warnings,
    World,
    WorldCommand,
    print_json,
    print_table,
    progress_bars,
    reporting_errors,
    setting,
)
from cunning.cli.own_game import flags_of_game, tell_of_sides, telling_how_to_repeat
from cunning.cli.running import (
    folder_of_run,
    print_folders,
    print_standings,
    print_verdict,
    tell_of_set_aside,
    way_to_resume,
)
from cunning.lab.evolve.settings import DEFAULT_FOR_BRAINS, DEFAULT_FOR_SCRIPTS, PARTS, EvolutionSettings

if TYPE_CHECKING:
    from cunning.lab.evolve.findings import Evolved


def _count(meaning: str, name: str, least: int = 1, most: int = MAX_FIGHTS) -> Any:
    return setting(
        meaning, f"{DEFAULT_FOR_BRAINS[name]}; {DEFAULT_FOR_SCRIPTS[name]} for a script", min=least, max=most
    )


def evolve(
    team: Annotated[
        str | None, typer.Argument(metavar="TEAM", help="A team, or an OpenKore config. It is not changed.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="TEAM", help="An opponent, such as an earlier run. Repeat it for several."),
    ] = None,
    out: Annotated[Path | None, setting("The run's folder, new or empty.", "runs/evolve-N", metavar="DIR")] = None,
    generations: Annotated[int | None, _count("How many.", "generations", most=100_000)] = None,
    population: Annotated[int | None, _count("Candidates in each.", "population", 4, 10_000)] = None,
    fights_each: Annotated[int | None, _count("A candidate's fights.", "fights_each", most=100_000)] = None,
    judge_fights: Annotated[int | None, _count("Unseen fights before and after.", "judge_fights")] = None,
    seed: Annotated[int | None, setting("One seed gives one result.", 0)] = None,
    fitness: Fitness = None,
    only: Annotated[str | None, setting(f"Evolve just these of {','.join(PARTS)}.", "all", metavar="PARTS")] = None,
    discover: Annotated[
        bool, typer.Option("--discover", help="Also add and remove rules, actions and behaviors.")
    ] = False,
    size_cost: Annotated[
        float | None, setting("Discovery: what a clause must gain.", EvolutionSettings.size_cost, metavar="X")
    ] = None,
    champions: Annotated[
        int | None,
        setting("Its own earlier selves among the opponents.", DEFAULT_FOR_BRAINS["champions"], min=0, max=20),
    ] = None,
    method: Annotated[str | None, setting("For a script: guided, or paper.", "guided", metavar="NAME")] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    map_name: Map = None,
    world: World = None,
    world_command: WorldCommand = None,
    swap: Swap = None,
    timeout: Timeout = None,
    encoding: Encoding = None,
    resume: Resume = False,
    accepts_changes: AcceptChanges = False,
    as_json: Json = False,
) -> None:
    """Evolve a team's brains, or a priest's OpenKore script. The run's folder is the winner, unless it proved worse.

    \b
    Examples:
      cunning evolve hunt/untrained --out runs/priest
      cunning evolve my-team --against arena/expert --against runs/first --discover
      cunning evolve guard.brain --against thief.brain --world mygame.py:fight
    """
    sizes = {"generations": generations, "population": population, "fights_each": fights_each, "champions": champions}
    what = {"team": team, "against": tuple(against or ()) or None, "map": map_name, "method": method, "seed": seed}
    parts = {"only": only, "discover": discover or None, "size_cost": size_cost}
    game = {"world": world, "world_command": world_command, "swap": swap}
    judging = {"judge_fights": judge_fights, "fitness": fitness}
    given = {name: value for name, value in (sizes | what | parts | game | judging).items() if value is not None}
    folder, game_flags = folder_of_run("evolve", out, resume, team), flags_of_game(world, world_command, timeout)
    way_on = way_to_resume("evolve", folder / "evolution.json", game_flags, cluster)
    with reporting_errors(as_json, way_on), reading_as(encoding):
        from cunning.lab.evolve.start import ExecutionOptions, start_or_resume

        warnings, means = Warnings(), ExecutionOptions(jobs, cluster, timeout)
        with telling_how_to_repeat([team, *(against or ())[:1]], game_flags, way_on), progress_bars() as progress:
            evolved = start_or_resume(folder, given, resume, means, progress, warnings.tell, accepts_changes)
        tell_of_set_aside(folder, evolved.set_aside)
        if as_json:
            print_json({"out": str(folder), **evolved.as_json(), "warnings": warnings})
        else:
            _print_evolved(evolved, folder)


def _print_evolved(evolved: Evolved, folder: Path) -> None:
    settings, history = evolved.settings, evolved.history
    for name, before, after in evolved.standings:
        against = f" against {name}" if name else ""
        print(f"\n{after.title}{against}, in {settings.judge_fights:,} fights that evolution never saw:")
        print_standings(before, after)
    if not history.winner:
        print("Nothing that it tried beat the team as it is, so that stays. Try more --generations, or --discover.")
    else:
        print_verdict(evolved.gain, "--judge-fights")
    tell_of_sides(settings.not_swapped)
    if history.changes:
        print("\nDiscovered, before the numbers were tuned:")
        print_table([(change,) for change in history.changes])
    written = [evolved.set_aside.get(name, name) for name in history.winner or ()]
    print(f"\nAfter {history.fights:,} fights, it wrote: {', '.join(written) or 'no brain'}")
    print_folders(folder, evolved.learned_folder, "evolved")
