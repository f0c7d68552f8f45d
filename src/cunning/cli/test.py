from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from cunning.cli import options
from cunning.cli.console import FAILURE, command_scope, print_json


def test(
    brain: options.Brain,
    cases: Annotated[
        list[Path],
        typer.Argument(
            metavar="CASES...",
            help="*.cases.toml files, *.scene.json files with *.answer.json beside them, or folders.",
        ),
    ],
    member: options.Member = 1,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Hold a brain to scenes, or timelines of scenes, and what you expect. Exits 1 if any differs.

    \b
    Example:
      cunning test guard.brain guard.cases.toml
    """
    from cunning.agent.cases import run_cases
    from cunning.worlds.load_team import find_decider

    with command_scope(as_json, encoding):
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
