"""The cases that a run keeps: the copies that it made when it began."""

from collections.abc import Sequence
from typing import Any

from cunning.agent.case_files import cases_path
from cunning.agent.team import Team
from cunning.lab.correct.guard import Guard
from cunning.lab.correct.team_cases import TeamCases
from cunning.lab.run.folder import RunFolder
from cunning.language.rules import Parameter


def guard_of(run: RunFolder[Any, Any], team: Team, parameters: Sequence[Parameter] | None = None) -> Guard | None:
    """`team` is the run's own copy. A file that was put beside it later is no input of the run, and does not count."""
    names = ((at, cases_path(brain).relative_to(team.folder).as_posix()) for at, brain in enumerate(team.brains))
    cases = TeamCases.of(team, [at for at, name in names if run.digest_of_input(f"team/{name}")])
    return Guard(cases, parameters) if cases.all else None
