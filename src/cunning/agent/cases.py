"""Scenes in files, and the decisions that a designer expects of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cunning.agent.decider import Decider, FightDecider
from cunning.agent.decision import Decision
from cunning.agent.expectations import Expectation, differences
from cunning.base.errors import CunningError, Place, Problem, Problems
from cunning.base.files.documents import Document, read_json, read_toml
from cunning.base.files.key_offsets import KeyPath
from cunning.base.files.schema import Schema, validate
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.language.expressions import show_number
from cunning.mind.keys import look_up
from cunning.mind.scene import SceneError

_SCENE, _ANSWER, _CASES = ".scene.json", ".answer.json", ".cases.toml"
_MAX_TIME = 1e12  # seconds


class _Moment(Schema):
    at: Annotated[float, Field(gt=-_MAX_TIME, lt=_MAX_TIME)] | None = None
    scene: str | dict[str, Any] | None = None
    interrupt: bool = False
    expect: Expectation = Expectation()


class _Case(Schema):
    name: str | None = None
    scene: str | dict[str, Any] | None = None
    expect: Expectation = Expectation()
    timeline: tuple[_Moment, ...] = ()


class _CasesFile(Schema):
    case: Annotated[tuple[_Case, ...], Field(min_length=1)]


@dataclass(frozen=True)
class SceneFile:
    document: Document
    keys: KeyPath = ()  # the path to the scene, in a file that holds more

    def decide(self, decide: Callable[[Any], Decision]) -> Decision:
        scene: Any = self.document.content
        for key in self.keys:
            scene = scene[key] if isinstance(key, int) else look_up(scene, key)
        try:
            return decide(scene)
        except CunningError as error:
            paths = error.paths if isinstance(error, SceneError) else [()] * len(error.problems)
            places = (self.document.place(*self.keys, *path) for path in paths)
            raise CunningError(map(Problem, (problem.message for problem in error.problems), places)) from None


@dataclass(frozen=True)
class _Check:
    """One decision of a case."""

    place: Place
    scene: SceneFile
    expected: Expectation
    now: float | None = None  # in a timeline
    interrupts: bool = False


@dataclass(frozen=True)
class CaseResult:
    """Of a timeline that fails, the first decision that differs."""

    name: str
    place: Place
    decision: Decision
    differences: list[str]  # none, if the case passed


def read_scene_file(path: Path) -> SceneFile:
    return SceneFile(read_json(path, "scene"))


def run_cases(decider: Decider, paths: Sequence[Path]) -> list[CaseResult]:
    """Each path is a cases file, a scene with its answer beside it, or a folder of those."""
    problems, results = Problems(), []
    for path in (file for given in paths for file in _files_in(given, problems)):
        try:
            cases = list(_cases_in(path) if path.suffix.lower() == ".toml" else _answered_scene(path))
        except CunningError as error:
            problems.absorb(error)
            continue
        for name, place, checks in cases:
            try:
                results.append(_run_case(decider, name, place, checks))
            except CunningError as error:
                for problem in error.problems:
                    problems.error(f"{name}: {problem.message}", problem.place)
    problems.raise_errors()
    return results


def _run_case(decider: Decider, name: str, place: Place, checks: list[_Check]) -> CaseResult:
    fight = FightDecider(decider) if checks[0].now is not None else None
    for check in checks:
        if fight and check.interrupts:
            fight.agent.interrupt()
        decision = check.scene.decide(partial(fight.decide, now=check.now or 0.0) if fight else decider.decide)
        if found := list(differences(check.expected, decision)):
            when = "" if check.now is None else f"at {show_number(check.now)} s, "
            return CaseResult(name, check.place, decision, [when + found[0], *found[1:]])
    return CaseResult(name, place, decision, [])


_Cases = Iterator[tuple[str, Place, list[_Check]]]


def _files_in(path: Path, problems: Problems) -> list[Path]:
    if not path.is_dir():
        return [path]
    names = sorted(file.name for file in path.iterdir() if not file.name.startswith("._"))  # macOS leaves those
    files = [path / name for name in names if fold(name).endswith(_CASES)]
    files += [find_beside(path, name[: -len(_ANSWER)] + _SCENE) for name in names if fold(name).endswith(_ANSWER)]
    if not files:
        problems.error(f"this folder has no *{_CASES} or *{_ANSWER} file", Place(str(path)))
    return files


def _cases_in(path: Path) -> _Cases:
    document = read_toml(path, "cases")
    for index, case in enumerate(validate(_CasesFile, document).case):
        place = document.place("case", index)
        if case.timeline and case.model_fields_set & {"scene", "expect"}:
            raise CunningError("a case with a timeline has its 'scene' and 'expect' in each [[case.timeline]]", place)
        if case.timeline:
            checks = list(_timeline(path, document, index, case.timeline))
        elif case.scene is None:
            raise CunningError("this case needs a 'scene', or else a timeline", place)
        else:
            checks = [_Check(place, _scene_at(path, document, ("case", index), case.scene), case.expect)]
        if not any(check.expected.model_fields_set for check in checks):
            raise CunningError('this case expects nothing; write at least expect = { action = "..." }', place)
        yield case.name or f"case {index + 1}", place, checks


def _timeline(path: Path, document: Document, index: int, moments: Sequence[_Moment]) -> Iterator[_Check]:
    """A moment without a time comes a second after the last, and one without a scene has the same."""
    scene, now = None, -1.0
    for position, moment in enumerate(moments):
        keys = "case", index, "timeline", position
        if position and moment.at is not None and moment.at < now:
            message = f"a timeline must not go back in time, and it was at {show_number(now)} s already"
            raise CunningError(message, document.place(*keys, "at"))
        now = now + 1.0 if moment.at is None else moment.at
        if (scene := scene if moment.scene is None else _scene_at(path, document, keys, moment.scene)) is None:
            raise CunningError("the first moment of a timeline needs a 'scene'", document.place(*keys))
        yield _Check(document.place(*keys), scene, moment.expect, now, moment.interrupt)


def _scene_at(path: Path, document: Document, keys: KeyPath, written: str | dict[str, Any]) -> SceneFile:
    if isinstance(written, str):
        return read_scene_file(find_beside(path.parent, written))
    return SceneFile(document, (*keys, "scene"))


def _answered_scene(path: Path) -> _Cases:
    """An answer is what `explain --json` prints. Scores are left out, as learning changes them."""
    if not fold(path.name).endswith(_SCENE):
        raise CunningError(f"give a *{_CASES} file, or a *{_SCENE} with its *{_ANSWER} beside it", Place(str(path)))
    name = path.name[: -len(_SCENE)]
    scene, answer = read_scene_file(path), read_json(find_beside(path.parent, name + _ANSWER), "output")
    compared = {k: v for k, v in answer.content.items() if fold(k) in ("action", "arguments", "behavior", "target")}
    if "action" not in map(fold, compared):
        raise CunningError('an answer needs an "action": its name, or null', answer.place())
    expected = validate(Expectation, Document(answer.file, compared, is_json=True))
    yield name, answer.place("action"), [_Check(answer.place("action"), scene, expected)]
