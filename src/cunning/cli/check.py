from typing import Annotated

import typer

from cunning.base.files.text import reading_as
from cunning.cli.console import MISTAKE, Encoding, Json, Map, print_json, reporting_errors, say


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Brains, XML rule files, OpenKore configs, or teams.")
    ],
    map_name: Map = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Find every error in brains or teams, and warn of likely mistakes.

    \b
    Example:
      cunning check guard.brain my-team
    """
    from cunning.base.errors import Problems
    from cunning.worlds import catalog

    with reporting_errors(as_json), reading_as(encoding):
        problems = Problems()
        for name in files:
            catalog.check(name, problems, map_name)
        errors, warnings = problems.errors, problems.warnings
        for problem in (*errors, *warnings):
            say(problem)
        if as_json:
            print_json({"errors": [e.as_json() for e in errors], "warnings": [w.as_json() for w in warnings]})
        elif errors or warnings:
            counts = ((len(errors), "error"), (len(warnings), "warning"))
            print(", ".join(f"{count} {what}{'' if count == 1 else 's'}" for count, what in counts if count))
        else:
            print("All is well.")
    raise typer.Exit(MISTAKE if errors else 0)
