from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cunning.cli import options
from cunning.cli.console import print_table
from cunning.cli.options import MAX_FIGHTS, run_folder, setting
from cunning.cli.own_game import print_not_swapped
from cunning.cli.running import make_request, print_folders, print_standings, print_verdict, run_command
from cunning.lab.run.request import Request
from cunning.lab.train.methods import BY_TABLE, METHODS, Settings

if TYPE_CHECKING:
    from cunning.lab.train.findings import RuleFinding, TrainingFindings

_MAX_LISTED = 8
_NOTHING_MOVED = (
    "No weight moved, so there was nothing to learn from: perhaps every batch of fights ended alike. "
    "Try more --fights, an opponent nearer in strength, or a first guess that sometimes does well."
)


_DEFAULT_METHOD = f"{Settings.method}, or {BY_TABLE} for a Q-brain"
_DEFAULT_FIGHTS = ", ".join(f"{method.default_fights} for {name}" for name, method in METHODS.items())


def train(
    team: options.Learner = None,
    against: Annotated[
        str | None, typer.Option(metavar="TEAM", help="Its opponent, unless your game has none.")
    ] = None,
    out: Annotated[Path | None, run_folder("train")] = None,
    fights: Annotated[int | None, setting("Training fights.", _DEFAULT_FIGHTS, min=1, max=MAX_FIGHTS)] = None,
    method: Annotated[str | None, setting(f"One of {', '.join(METHODS)}.", _DEFAULT_METHOD, metavar="NAME")] = None,
    seed: Annotated[int | None, setting("One seed gives one result.", Settings.seed)] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    map_name: options.Map = None,
    world: options.World = None,
    world_command: options.WorldCommand = None,
    senses: options.Senses = None,
    actions: options.Actions = None,
    option: options.GameOptions = None,
    swap: options.Swap = None,
    timeout: options.Timeout = None,
    fitness: options.Fitness = None,
    judge_fights: Annotated[
        int | None, setting("Unseen fights before and after.", Settings.judge_fights, min=1, max=MAX_FIGHTS)
    ] = None,
    epsilon: Annotated[float | None, setting("Rewards: the share of decisions that explore.", Settings.epsilon)] = None,
    first_rate: Annotated[float | None, setting("Rewards: the first learning rate.", Settings.first_rate)] = None,
    last_rate: Annotated[float | None, setting("Rewards: the last learning rate.", Settings.last_rate)] = None,
    rate_updates: Annotated[
        int | None, setting("Rewards: a rule's updates until the last rate.", Settings.rate_updates, min=1, max=10**9)
    ] = None,
    horizon: Annotated[
        float | None, setting("Rewards in your game: how long one counts for a decision.", 1, metavar="SECONDS")
    ] = None,
    resume: options.Resume = False,
    accepts_changes: options.AcceptChanges = False,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Learn a team's weights and numbers, or Q-tables. The run's folder is the learned team, unless it proved worse.

    \b
    Examples:
      cunning train arena/unweighted --against arena/expert --out runs/first
      cunning train --resume --out runs/first
      cunning train guard.brain --against thief.brain --world mygame.py:fight
    """
    what = {"team": team, "against": against, "fights": fights, "method": method, "seed": seed, "map": map_name}
    rewards = {"epsilon": epsilon, "first_rate": first_rate, "last_rate": last_rate, "rate_updates": rate_updates}
    game = {
        "world": world,
        "world_command": world_command,
        "option": tuple(option or ()) or None,
        "swap": swap,
        "horizon": horizon,
    }
    game |= {"senses": senses, "actions": actions}
    judging = {"judge_fights": judge_fights, "fitness": fitness}
    execution = {"jobs": jobs, "cluster": cluster, "timeout": timeout, "encoding": encoding}
    settings = what | rewards | game | judging
    request = make_request("train", settings, out, resume, accepts_changes=accepts_changes, **execution)
    run_command("train", "run.json", request, _train, print_findings, as_json)


def _train(request: Request) -> TrainingFindings:
    from cunning.lab.train import run

    return run.train(request)


def print_findings(findings: TrainingFindings) -> None:
    settings = findings.settings
    against = f" against {settings.against}" if settings.against else ""
    unit = settings.FIGHTS.removesuffix("s") if settings.judge_fights == 1 else settings.FIGHTS
    print(f"\n{findings.after.title}{against}, in {settings.judge_fights:,} {unit} that training never saw:")
    print_standings(findings.before, findings.after)
    print_verdict(findings, f"--judge-{settings.FIGHTS.removeprefix('game-')}")
    if findings.gain.verdict == "worse" and METHODS[settings.method].uses_rewards:
        print("--method outcomes learns from the results themselves.")
    print_not_swapped(settings.not_swapped)
    for policy in findings.policies:
        print(f"\n{policy.file}: {policy.summary} Its best choice in the commonest:")
        rows = [(*state.state, f"{state.share:.0%}", state.best) for state in policy.commonest[:_MAX_LISTED]]
        print_table([(*policy.parts, "share", "best choice"), *rows])
    if moved := findings.moved_most(_MAX_LISTED):
        print(f"\n{findings.subject} that moved most:")
        print_table([_row(rule, f"{rule.before:g} -> {rule.after:g}") for rule in moved])
    elif not findings.policies:
        print(f"\n{_NOTHING_MOVED}")
    if unsettled := findings.unsettled:
        more = f" (the {_MAX_LISTED} most chosen of {len(unsettled)})" if len(unsettled) > _MAX_LISTED else ""
        print(f"\n{findings.subject} that never settled{more}:")
        print_table([_row(rule, str(rule.unsettled)) for rule in unsettled[:_MAX_LISTED]])
    print()
    print_folders(findings, "learned")


def _row(rule: RuleFinding, remark: str) -> tuple[str, str, str]:
    return rule.where, remark, rule.rule
