"""How the commands print results, progress and errors."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import typer

from cunning.base.errors import CunningError, EngineError, Problem
from cunning.base.files.text import reading_as
from cunning.base.files.versions import FORMATS

MISTAKE, FAILURE, INTERRUPTED = 2, 1, 130


class Warnings(list[dict[str, object]]):
    """Printed at once, and kept for `--json`."""

    def report(self, problems: Sequence[Problem]) -> None:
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
def command_scope(as_json: bool, encoding: str | None = None, resume_hint: Callable[[], str] = str) -> Iterator[None]:
    """Reads files as `encoding`. A user's mistake, a dead server, a full disk or Ctrl-C gives no traceback."""
    try:
        with reading_as(encoding):
            yield
        return
    except EngineError as error:
        problems, status = [Problem(f"{error}{resume_hint()}")], FAILURE
    except CunningError as error:
        problems, status = list(error.problems), MISTAKE
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader has gone
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        problems = [Problem(f"{where}{error.strerror or error}{resume_hint()}")]
        status = MISTAKE if isinstance(error, NotADirectoryError | FileExistsError | PermissionError) else FAILURE
    except KeyboardInterrupt:
        problems, status = [Problem(f"stopped{resume_hint()}")], INTERRUPTED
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
            if not total:
                waits.append(tasks[stage])
        bars.update(tasks[stage], completed=done)

    try:
        yield advance
    finally:
        if tasks:
            bars.stop()
