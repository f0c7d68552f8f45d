"""What the commands share: their common options, and how they print results, progress and errors."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from cunning.base.errors import CunningError, EngineError, Problem
from cunning.base.files.versions import FORMATS

MISTAKE, FAILURE, INTERRUPTED = 2, 1, 130
MAX_FIGHTS = 10_000_000

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Fights played at once; the result is the same. [default: all cores]"),
]
Seed = Annotated[int, typer.Option(metavar="N", help="One seed gives one result.")]
Map = Annotated[
    str | None,
    typer.Option(
        "--map",
        metavar="MAP",
        help="Arena: circle (the default), pillars, or a file. Brawl: a file of rules. "
        "Hunt: orcs (the default), sandmen, hodes or a file, and the knights' styles, as in orcs:steady,roamer. "
        "Shooter: gatehouse (the default), foundry, temple or a file.",
    ),
]
Member = Annotated[int, typer.Option(min=1, metavar="N", help="Of a team: which member decides, counting from 1.")]
World = Annotated[
    str | None, typer.Option(metavar="FILE.py:FUNCTION", help="Play in your own game: a function (a, b, seed).")
]
WorldCommand = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="Play in your own game: a program that speaks JSON lines.")
]
Swap = Annotated[
    bool | None,
    typer.Option(
        "--swap/--no-swap",
        help="Your game: whether the teams change places in every other fight. "
        "[default: they do, if it is judged by who won and each can play the other's side]",
        show_default=False,
    ),
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Your game: how long one fight may take. [default: 30]")
]
Fitness = Annotated[
    str | None,
    typer.Option(
        metavar="FORMULA", help="Judge by a measure, or a formula of them; more is better. [default: who won]"
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on the Dask cluster whose scheduler is there; the result is the same."),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of files that are not UTF-8, such as cp1252.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")]
AcceptChanges = Annotated[
    bool,
    typer.Option(
        "--accept-changes",
        help="With --resume: go on in a changed game, or with a mended --fitness. The start is judged again.",
    ),
]


def setting(meaning: str, default: object, metavar: str = "N", **limits: Any) -> Any:
    """An option of a run. Its default is only described, so that `--resume` can tell what was really given."""
    return typer.Option(help=f"{meaning} [default: {default}]", metavar=metavar, **limits)


class Warnings(list[dict[str, object]]):
    """Told at once, and kept for `--json`."""

    def tell(self, problems: Sequence[Problem]) -> None:
        for problem in problems:
            say(problem)
            self.append(problem.as_json())


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps({"format": FORMATS["output"], **result}, allow_nan=False))


def say(message: object) -> None:
    print(message, file=sys.stderr)


def print_table(rows: Sequence[Sequence[str]], indent: str = "  ") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def unused_folder(stem: str) -> Path:
    return next(path for number in count(1) if not (path := Path("runs") / f"{stem}-{number}").exists())


@contextmanager
def reporting_errors(as_json: bool, way_on: Callable[[], str] = str) -> Iterator[None]:
    """No traceback for a user's mistake, a dead server, a full disk or Ctrl-C. `way_on` says how to go on."""
    try:
        yield
        return
    except EngineError as error:
        problems, status = [Problem(f"{error}{way_on()}")], FAILURE
    except CunningError as error:
        problems, status = list(error.problems), MISTAKE
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader has gone
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        problems = [Problem(f"{where}{error.strerror or error}{way_on()}")]
        status = MISTAKE if isinstance(error, NotADirectoryError | FileExistsError | PermissionError) else FAILURE
    except KeyboardInterrupt:
        problems, status = [Problem(f"stopped{way_on()}")], INTERRUPTED
    for problem in problems:
        say(problem)
    if as_json:
        print_json({"errors": [problem.as_json() for problem in problems]})
    raise typer.Exit(status)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage, on standard error. A stage with no total is a wait, and goes when the next begins."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    bars = Progress(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False)
    tasks: dict[str, TaskID] = {}
    waits: list[TaskID] = []

    def advance(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bars.start()
            while waits:
                bars.remove_task(waits.pop())
            tasks[stage] = bars.add_task(stage, total=total or None)
            waits.extend([] if total else [tasks[stage]])
        bars.update(tasks[stage], completed=done)

    try:
        yield advance
    finally:
        if tasks:
            bars.stop()
