"""What the commands that make a run's folder share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import typer

from cunning.cli.console import quoted, say, unused_folder


def folder_of_run(command: str, out: Path | None, resume: bool, team: str | None) -> Path:
    if resume and out is None:
        raise typer.BadParameter(f"name the run with --out: cunning {command} --resume --out {quoted(team or 'DIR')}")
    return out or unused_folder(command.split()[-1])


def way_to_resume(command: str, run_file: Path, words: Sequence[str], cluster: str | None = None) -> Callable[[], str]:
    words = [*words, f"--cluster {quoted(cluster)}"] if cluster else words
    typed = " ".join([f"cunning {command} --resume --out", quoted(run_file.parent), *words])
    return lambda: f"; to go on: {typed}" if run_file.is_file() else ""


def tell_of_set_aside(folder: Path, set_aside: Mapping[str, str]) -> None:
    for name, instead in set_aside.items():
        say(f"{folder / name}: warning: you have edited this, so it stays; the learned brain is {instead}")
