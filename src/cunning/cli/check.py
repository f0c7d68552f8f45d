from typing import Annotated

import typer

from cunning.cli import options
from cunning.cli.console import MISTAKE, command_scope, print_json, say


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Brains, XML rule files, OpenKore configs, or teams.")
    ],
    map_name: options.Map = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Find every error in brains or teams, and warn of likely mistakes.

    \b
    Example:
      cunning check guard.brain my-team
    """
    from cunning.base.errors import Problems
    from cunning.worlds import catalog

    with command_scope(as_json, encoding):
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
