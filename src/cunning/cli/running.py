"""What the commands that make a run's folder share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import typer

from cunning.base.shell import quoted
from cunning.cli.console import print_table, say, unused_folder
from cunning.lab.match.statistics import Gain, Score, Standing


def folder_of_run(command: str, out: Path | None, resume: bool, team: str | None) -> Path:
    if resume and out is None:
        raise typer.BadParameter(f"name the run with --out: cunning {command} --resume --out {quoted(team or 'DIR')}")
    return out or unused_folder(command.split()[-1])


def way_to_resume(command: str, run_file: Path, words: Sequence[str], cluster: str | None = None) -> Callable[[], str]:
    words = [*words, f"--cluster {quoted(cluster)}"] if cluster else words
    typed = " ".join([f"cunning {command} --resume --out", quoted(run_file.parent), *words])
    return lambda: f"; to go on: {typed}" if run_file.is_file() else ""


def print_standings(before: Standing, after: Standing) -> None:
    """Draws count in the verdict, so they are shown where there are any."""
    rows = []
    for name, standing in (("before", before), ("after", after)):
        if not isinstance(standing, Score):
            rows.append((name, str(standing)))
            continue
        has_draws = any(isinstance(own, Score) and own.draws for own in (before, after))
        rows.append((name, f"{standing}: {standing.counts}" if has_draws else str(standing)))
        rows += [(f"  as {side}", str(own)) for side, own in standing.by_side.items()]
    print_table(rows)


def print_verdict(gain: Gain, judging_flag: str) -> None:
    told = {"better": "It got better", "worse": "It got worse", "undecided": "Undecided"}[gain.verdict]
    print(f"{told}: {gain}.")
    if gain.verdict == "undecided":
        print(f"That may be chance; more {judging_flag} would tell.")


def print_folders(folder: Path, learned_folder: str | None, kind: str) -> None:
    """`kind` is "learned" or "evolved"."""
    rows = [(f"The {kind} team:", str(folder))]
    if learned_folder:
        print(f"The {kind} team is worse than its start, so the run's team is the start.")
        rows = [("The team as it was:", str(folder)), (f"The {kind} team:", str(folder / learned_folder))]
    print_table([*rows, ("Its report:", str(folder / "report.html"))], indent="")


def tell_of_set_aside(folder: Path, set_aside: Mapping[str, str]) -> None:
    for name, instead in set_aside.items():
        say(f"{folder / name}: warning: you have edited this, so it stays; the learned brain is {instead}")
