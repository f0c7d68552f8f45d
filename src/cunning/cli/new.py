from pathlib import Path
from typing import Annotated

import typer

from cunning.base.files.text import reading_as
from cunning.base.shell import quoted
from cunning.cli.console import Encoding, Json, print_json, reporting_errors


def new(
    stock: Annotated[
        str,
        typer.Argument(
            metavar="STOCK", help="A stock team, or any team, brain, XML rule file, FLL engine or OpenKore config."
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the copy goes: a new or empty folder.")],
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Copy a stock team to edit.

    The stock teams are arena/expert, coordinated, unweighted, published, no-fields, scripted, random and dummy;
    brawl/controller, coordinated and random; hunt/manual, untrained and rules; and shooter/trained, untrained, paper,
    rules, fsm, rusher, sniper, camper, trigger and random.

    \b
    Example:
      cunning new arena/expert my-team
    """
    from cunning.agent.bundle import bundle
    from cunning.base.errors import Problems
    from cunning.base.files.atomic import create_folder
    from cunning.worlds.catalog import find_team

    with reporting_errors(as_json), reading_as(encoding):
        problems = Problems()
        team = find_team(stock, problems)
        problems.raise_errors()
        files = bundle(team)
        create_folder(folder, files)
        if as_json:
            print_json({"folder": str(folder), "files": list(files)})
            return
        print(f"Copied {team.name} to {folder}: {', '.join(files)}")
        print(f"Edit it, and then: cunning check {quoted(folder)}")
