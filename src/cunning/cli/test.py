from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from cunning.base.files.text import reading_as
from cunning.cli.console import FAILURE, Encoding, Json, Member, print_json, reporting_errors


def test(
    brain: Annotated[str, typer.Argument(metavar="BRAIN", help="A brain file, or a team.")],
    cases: Annotated[
        list[Path],
        typer.Argument(
            metavar="CASES...",
            help="*.cases.toml files, *.scene.json files with *.answer.json beside them, or folders.",
        ),
    ],
    member: Member = 1,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Hold a brain to scenes and the actions that you expect. Exits 1 if any differs.

    \b
    Example:
      cunning test guard.brain guard.cases.toml
    """
    from cunning.agent.cases import run_cases
    from cunning.worlds.load_team import find_decider

    with reporting_errors(as_json), reading_as(encoding):
        decider = find_decider(brain, member)
        verdicts = run_cases(decider, cases)
        failed = [verdict for verdict in verdicts if verdict.differences]
        passed = len(verdicts) - len(failed)
        if as_json:
            listed = [{"name": v.name, "place": str(v.place), "differences": v.differences} for v in verdicts]
            print_json({"passed": passed, "failed": len(failed), "cases": listed})
        else:
            for verdict in failed:
                print(f"{verdict.place}: {verdict.name}: {'; '.join(verdict.differences)}")
                print(indent(verdict.decision.explain(), "    "), end="\n\n")
            print(f"{passed} of {len(verdicts)} cases hold.")
    raise typer.Exit(FAILURE if failed else 0)
