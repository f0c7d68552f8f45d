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
from cunning.cli.progress import ProgressBars, ProgressDisplay, ProgressLines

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


def print_sentences(sentences: Sequence[str]) -> None:
    """As a list, after an empty line."""
    if sentences:
        print("", *(f"- {sentence}" for sentence in sentences), sep="\n")


def print_table(rows: Sequence[Sequence[str]], indent: str = "  ") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def unused_folder(stem: str) -> Path:
    return next(path for number in count(1) if not (path := Path("runs") / f"{stem}-{number}").exists())


@contextmanager
def command_scope(
    as_json: bool, encoding: str | None = None, resume_hint: Callable[[], str] = str, stop_hint: Callable[[], str] = str
) -> Iterator[None]:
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
        problems, status = [Problem(f"stopped{resume_hint()}{stop_hint()}")], INTERRUPTED
    for problem in problems:
        say(problem)
    if as_json:
        print_json({"errors": [problem.as_json() for problem in problems]})
    raise typer.Exit(status)


@contextmanager
def progress_bars() -> Iterator[ProgressDisplay]:
    """On standard error: bars on a terminal, and plain lines in a file or a pipe."""
    display = ProgressBars() if sys.stderr.isatty() else ProgressLines()
    try:
        yield display
    finally:
        display.close()
