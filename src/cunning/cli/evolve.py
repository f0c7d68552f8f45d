from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cunning.cli import options
from cunning.cli.console import print_sentences, print_table
from cunning.cli.options import MAX_FIGHTS, run_folder, setting
from cunning.cli.own_game import print_not_swapped
from cunning.cli.running import contest_settings, make_request, print_folders, print_judging, print_verdict, run_command
from cunning.lab.evolve.settings import (
    DEFAULT_FOR_BRAINS,
    DEFAULT_FOR_SCRIPTS,
    MAX_GENERATIONS,
    MAX_POPULATION,
    MIN_POPULATION,
    PARTS,
    EvolutionSettings,
)
from cunning.lab.run.request import Request

if TYPE_CHECKING:
    from cunning.lab.evolve.findings import EvolutionFindings


def _count(meaning: str, name: str, low: int = 1, high: int = MAX_FIGHTS) -> Any:
    return setting(meaning, f"{DEFAULT_FOR_BRAINS[name]}; {DEFAULT_FOR_SCRIPTS[name]} for a script", min=low, max=high)


def evolve(
    team: Annotated[
        str | None, typer.Argument(metavar="TEAM", help="A team, or an OpenKore config. It is not changed.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="TEAM", help="An opponent, such as an earlier run. Repeat it for several."),
    ] = None,
    out: Annotated[Path | None, run_folder("evolve")] = None,
    fights: Annotated[
        int | None,
        setting(
            "A budget of all learning fights. It sets the sizes left open.",
            "the next three multiplied",
            min=1,
            max=MAX_FIGHTS,
        ),
    ] = None,
    minutes: options.Minutes = None,
    generations: Annotated[int | None, _count("How many.", "generations", high=MAX_GENERATIONS)] = None,
    population: Annotated[
        int | None, _count("Candidates in each.", "population", MIN_POPULATION, MAX_POPULATION)
    ] = None,
    fights_each: Annotated[int | None, _count("A candidate's fights.", "fights_each", high=100_000)] = None,
    tuning_fights: Annotated[
        int | None,
        setting("Fights of the budget that tune weights and numbers first.", "60%, up to 1500", min=0, max=MAX_FIGHTS),
    ] = None,
    judge_fights: Annotated[int | None, _count("Unseen fights before and after.", "judge_fights")] = None,
    seed: Annotated[int | None, setting("One seed gives one result.", 0)] = None,
    fitness: options.Fitness = None,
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
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    maps: options.Maps = None,
    scenario: options.Scenarios = None,
    judge_against: options.JudgeAgainst = None,
    judge_scenario: options.JudgeScenarios = None,
    world: options.World = None,
    world_command: options.WorldCommand = None,
    senses: options.Senses = None,
    actions: options.Actions = None,
    option: options.GameOptions = None,
    swap: options.Swap = None,
    timeout: options.Timeout = None,
    encoding: options.Encoding = None,
    resume: options.Resume = False,
    finish: options.Finish = False,
    accepts_changes: options.AcceptChanges = False,
    as_json: options.Json = False,
) -> None:
    """Evolve a team's brains, or a priest's OpenKore script. The run's folder is the winner, unless it proved worse.

    \b
    Examples:
      cunning evolve hunt/untrained --out runs/priest
      cunning evolve my-team --against arena/expert --against runs/first --discover --minutes 10
      cunning evolve guard.brain --against thief.brain --world mygame.py:fight
    """
    sizes = {"generations": generations, "population": population, "fights_each": fights_each, "fights": fights}
    sizes |= {"tuning_fights": tuning_fights}
    what = {"team": team, "time_limit": minutes, "method": method, "seed": seed}
    what |= contest_settings(against, judge_against, maps, scenario, judge_scenario, option)
    parts = {"only": only, "discover": discover or None, "size_cost": size_cost, "champions": champions}
    game = {"world": world, "world_command": world_command, "swap": swap}
    game |= {"senses": senses, "actions": actions}
    judging = {"judge_fights": judge_fights, "fitness": fitness}
    execution = {"jobs": jobs, "cluster": cluster, "timeout": timeout, "encoding": encoding}
    settings = sizes | what | parts | game | judging
    request = make_request("evolve", settings, out, resume, accepts_changes=accepts_changes, finish=finish, **execution)
    run_command("evolve", "evolution.json", request, _evolve, _print_findings, as_json, can_finish=True)


def _evolve(request: Request) -> EvolutionFindings:
    from cunning.lab.evolve import run

    return run.evolve(request)


def _print_findings(findings: EvolutionFindings) -> None:
    settings, history = findings.settings, findings.history
    print_judging(findings, "evolution")
    if not history.winner:
        print("Nothing that it tried beat the team as it is, so that stays. Try more --fights, or --discover.")
    else:
        print_verdict(findings, "--judge-fights")
    print_not_swapped(settings.not_swapped)
    print_sentences(history.explanation.sentences)
    if history.changes:
        print("\nDiscovered, before the numbers were tuned:")
        print_table([(change,) for change in history.changes])
    elif settings.discover:
        print("\nDiscovery found no change of rules that the fights support. It needs thousands of them.")
    written = [findings.set_aside.get(name, name) for name in history.winner or ()]
    print(f"\nAfter {history.fights:,} fights, it wrote: {', '.join(written) or 'no brain'}")
    print_folders(findings, "evolved")
