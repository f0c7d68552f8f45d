"""What the commands that make a run's folder share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from cunning.base.shell import quoted
from cunning.cli.console import Warnings, command_scope, print_json, print_table, progress_bars, say, unused_folder
from cunning.cli.own_game import explaining_failures, game_flags_of
from cunning.lab.match.statistics import Performance, Score
from cunning.lab.run.request import Request

if TYPE_CHECKING:
    from cunning.lab.run.findings import Findings

F = TypeVar("F", bound="Findings[Any, Any]")


def make_request(command: str, settings: Mapping[str, Any], out: Path | None, resume: bool, **others: Any) -> Request:
    """A setting of None was not given. `others` are the request's remaining fields."""
    given = {name: value for name, value in settings.items() if value is not None}
    if resume and out is None:
        folder = quoted(given.get("team") or "DIR")
        raise typer.BadParameter(f"name the run with --out: cunning {command} --resume --out {folder}")
    return Request(out or unused_folder(command.split()[-1]), given, resume, **others)


def run_command(
    command: str,
    run_file: str,
    request: Request,
    work: Callable[[Request], F],
    print_summary: Callable[[F], None],
    as_json: bool,
    arguments: Sequence[str] = (),
) -> None:
    """Do a run's `work` under progress bars, and print how it ended. `arguments` must be typed again to resume it."""
    given, folder, warnings = request.given, request.folder, Warnings()
    details = given.get("option"), given.get("senses"), given.get("actions")
    game_flags = game_flags_of(
        given.get("world"), given.get("world_command"), request.timeout, request.encoding, *details
    )
    words = [f"cunning {command} --resume --out", quoted(folder), *arguments, *game_flags]
    if request.cluster:
        words.append(f"--cluster {quoted(request.cluster)}")

    def resume_hint() -> str:
        return f"; to go on: {' '.join(words)}" if (folder / run_file).is_file() else ""

    with command_scope(as_json, request.encoding, resume_hint):
        with ExitStack() as stack:
            if command in ("train", "evolve"):  # the others take no game, and have no --accept-changes
                against = given.get("against")
                teams = [given.get("team"), against[0] if isinstance(against, tuple) else against]
                stack.enter_context(explaining_failures(teams, game_flags, resume_hint))
            findings = work(replace(request, progress=stack.enter_context(progress_bars()), warn=warnings.report))
        for name, instead in findings.set_aside.items():
            say(f"{folder / name}: warning: you have edited this, so it stays; the learned brain is {instead}")
        if as_json:
            warnings.report(findings.warnings)
            print_json({"out": str(folder), **findings.as_json(), "warnings": warnings})
        else:
            print_summary(findings)


def print_standings(before: Performance, after: Performance) -> None:
    """Draws count in the verdict, so they are shown where there are any."""
    rows = []
    for name, performance in (("before", before), ("after", after)):
        if not isinstance(performance, Score):
            rows.append((name, str(performance)))
            continue
        has_draws = any(isinstance(own, Score) and own.draws for own in (before, after))
        rows.append((name, f"{performance}: {performance.counts}" if has_draws else str(performance)))
        rows += [(f"  as {side}", str(own)) for side, own in performance.by_side.items()]
    print_table(rows)


def print_verdict(findings: Findings[Any, Any], judging_flag: str) -> None:
    gain = findings.gain
    verdict = {"better": "It got better", "worse": "It got worse", "undecided": "Undecided"}[gain.verdict]
    print(f"{verdict}: {gain}.")
    if gain.verdict == "undecided":
        print(f"That may be chance; more {judging_flag} would tell.")
    for warning in findings.warnings:
        print(warning.message)


def print_folders(findings: Findings[Any, Any], kind: str) -> None:
    """`kind` is "learned" or "evolved"."""
    folder = findings.run.path
    rows = [(f"The {kind} team:", str(folder))]
    if findings.learned_folder:
        where = "" if findings.gain.verdict == "worse" else " on one side"
        print(f"The {kind} team is worse than its start{where}, so the run's team is the start.")
        rows = [("The team as it was:", str(folder)), (f"The {kind} team:", str(folder / findings.learned_folder))]
    print_table([*rows, ("Its report:", str(folder / "report.html"))], indent="")
