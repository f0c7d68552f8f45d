from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from cunning.base.errors import CunningError, Place
from cunning.cli import options
from cunning.cli.console import FAILURE, command_scope, print_json


def test(
    brain: options.Brain,
    cases: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="CASES...",
            help="*.cases.toml files, *.scene.json files with *.answer.json beside them, or folders. "
            "By default, NAME.cases.toml beside each brain.",
        ),
    ] = None,
    member: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of a team: which member decides, counting from 1.")
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Hold a brain to scenes, or timelines of scenes, and what you expect. Exits 1 if any differs.

    \b
    Examples:
      cunning test guard.brain
      cunning test guard.brain ambushes.cases.toml
    """
    from cunning.agent.case_files import cases_path
    from cunning.agent.cases import run_cases
    from cunning.worlds.load_team import find_decider, find_deciders

    with command_scope(as_json, encoding):
        deciders = [find_decider(brain, member or 1)] if cases or member else find_deciders(brain)
        if cases:
            verdicts = run_cases(deciders[0], cases)
        else:
            own = {cases_path(decider.brain.model): decider for decider in deciders}
            verdicts = [each for path in own if path.exists() for each in run_cases(own[path], [path])]
            if not verdicts:
                names = " or ".join(path.name for path in own)
                raise CunningError(f"it has no cases: there is no {names} beside it; name a cases file", Place(brain))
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
