"""The `cunning` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

import cunning
from cunning.cli import (
    check,
    evaluate,
    evolve,
    explain,
    export,
    inspect,
    learned,
    match,
    new,
    openkore,
    quake,
    reproduce,
    serve,
    test,
    tournament,
    train,
)

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # importing and compiling make many, and little garbage

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    new.new,
    check.check,
    explain.explain,
    test.test,
    match.match,
    inspect.inspect,
    tournament.tournament,
    train.train,
    evolve.evolve,
    serve.serve,
    export.export,
    learned.learned,
    reproduce.reproduce,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.add_typer(openkore.app, name="openkore")
app.add_typer(quake.app, name="quake")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cunning {cunning.__version__}")
        raise typer.Exit


@app.callback()
def _cunning(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Game characters whose brains a designer can read, that tune themselves and explain every choice.

    \b
    Example:
      cunning train arena/unweighted --against arena/expert --out runs/first
    """


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or the last collection would walk through all of Numba
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # names may be in a script that the console lacks
    app(prog_name="cunning")
