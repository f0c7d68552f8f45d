"""The answer to "it should have done this": an edit of the brain's text, or the reason why there is none."""

from dataclasses import dataclass, field
from pathlib import Path

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.base.files.text import LINE_END
from cunning.lab.correct.reasons import Reason, why_impossible
from cunning.lab.correct.solver import Solver
from cunning.lab.correct.team_cases import BrainCase
from cunning.language.rules import Parameter
from cunning.language.writer import Edit, apply_edits, value_edit


@dataclass(frozen=True)
class ChangedLine:
    path: Path
    number: int
    before: str
    after: str


@dataclass(frozen=True)
class Correction:
    """With no changes and no reason, the case holds as it is."""

    weights: Weights
    kept: list[BrainCase]  # those that held before, and still do
    changes: list[tuple[Parameter, float]] = field(default_factory=list)
    texts: dict[Path, str] = field(default_factory=dict)  # of the files that change
    lines: list[ChangedLine] = field(default_factory=list)
    reason: Reason | None = None
    is_exact: bool = True  # or else numbers were searched too, and a search may miss an answer


def correct(solver: Solver, goal: BrainCase) -> Correction:
    """A case that fails already does not bind the change. Raises if the goal's scene lacks what the brain reads."""
    cases, start = solver.cases, solver.cases.written
    cases.result(goal)
    kept = [each for each in cases.all if cases.holds(each)]
    is_exact = not solver.numbers_for([goal])
    if (weights := solver.smallest([goal, *kept], start)) is None:
        return Correction(start, kept, reason=_why_not(solver, goal, kept), is_exact=is_exact)
    team, texts = cases.team, texts_with(cases.team, weights)
    sources = {path: file.text for brain in team.brains for path, file in brain.sources.items()}
    lines = [
        ChangedLine(path, number, *pair)
        for path, text in texts.items()
        for number, pair in enumerate(zip(LINE_END.split(sources[path]), LINE_END.split(text), strict=True), start=1)
        if pair[0] != pair[1]
    ]
    changes = [
        (each, value) for each, value in zip(team.parameters, weights.tolist(), strict=True) if value != each.value
    ]
    return Correction(weights, kept, changes, texts, lines, is_exact=is_exact)


def texts_with(team: Team, weights: Weights) -> dict[Path, str]:
    """Of the files in which a value differs. The values must be such as a file can hold."""
    sources = {path: file.text for brain in team.brains for path, file in brain.sources.items()}
    edits: dict[Path, list[Edit]] = {}
    for each, value in zip(team.parameters, weights.tolist(), strict=True):
        if value != each.value:
            edits.setdefault(each.source, []).append(value_edit(each, value))
    return {path: apply_edits(sources[path], own) for path, own in edits.items()}


def _why_not(solver: Solver, goal: BrainCase, kept: list[BrainCase]) -> Reason:
    """The cases in the way are as few as will show it: without any one of them, the rest allow a change."""
    blocking, start = list[BrainCase](), solver.cases.written
    while len(blocking) < len(kept) and (weights := solver.smallest([goal, *blocking], start)) is not None:
        if not (broken := solver.cases.broken(weights, kept)):
            break
        blocking += broken
    if not blocking:
        return why_impossible(solver, goal)
    for each in list(blocking):
        others = [other for other in blocking if other is not each]
        if others and solver.smallest([goal, *others], start) is None:
            blocking = others
    which = "this case" if len(blocking) == 1 else "one of these cases"
    return Reason(
        f"Any change that does so breaks {which}. Tell the scenes apart with a rule or a condition.", cases=blocking
    )
