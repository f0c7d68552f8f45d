"""Scenes in files, and the decisions that a designer expects of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from pydantic import Field

from cunning.agent.case_files import CASES_SUFFIX
from cunning.agent.case_state import State
from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decider import Decider, FightDecider, Situation
from cunning.agent.decision import Decision
from cunning.agent.expectations import Expectation, differences
from cunning.base.caching import cached_property
from cunning.base.errors import CunningError, Place, Problem, Problems
from cunning.base.files.documents import Document, read_json, read_toml
from cunning.base.files.key_offsets import KeyPath
from cunning.base.files.schema import Schema, validate
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.language.expressions import show_number
from cunning.mind.keys import look_up
from cunning.mind.scene import SceneError

_SCENE, _ANSWER = ".scene.json", ".answer.json"
_MAX_TIME = 1e12  # seconds


class _Moment(Schema):
    at: Annotated[float, Field(gt=-_MAX_TIME, lt=_MAX_TIME)] | None = None
    scene: str | dict[str, Any] | None = None
    interrupt: bool = False
    expect: Expectation = Expectation()
    forbid: Expectation | None = None


class _Case(Schema):
    name: str | None = None
    scene: str | dict[str, Any] | None = None
    expect: Expectation = Expectation()
    forbid: Expectation | None = None
    state: State | None = None
    timeline: tuple[_Moment, ...] = ()


class _CasesFile(Schema):
    case: tuple[_Case, ...] = ()


@dataclass(frozen=True)
class SceneFile:
    document: Document
    keys: KeyPath = ()  # the path to the scene, in a file that holds more

    @cached_property
    def content(self) -> Any:
        scene: Any = self.document.content
        for key in self.keys:
            scene = scene[key] if isinstance(key, int) else look_up(scene, key)
        return scene

    def decide(self, decide: Callable[[Any], Decision]) -> Decision:
        try:
            return decide(self.content)
        except CunningError as error:
            paths = error.paths if isinstance(error, SceneError) else [()] * len(error.problems)
            places = (self.document.place(*self.keys, *path) for path in paths)
            raise CunningError(map(Problem, (problem.message for problem in error.problems), places)) from None


@dataclass(frozen=True)
class Check:
    """One decision of a case."""

    place: Place
    scene: SceneFile
    expected: Expectation
    forbidden: Expectation | None = None
    now: float | None = None  # in a timeline
    interrupts: bool = False
    state: State | None = None
    _situations: WeakKeyDictionary[CompiledBrain, Situation] = field(default_factory=WeakKeyDictionary, compare=False)

    def decide_from_state(self, decider: Decider, scene: Any) -> Decision:
        """Training decides it thousands of times, and reading the scene is most of the work."""
        assert self.state
        if decider.brain not in self._situations:
            self._situations[decider.brain] = decider.situation(self.state, scene)
        return decider.decide_in(self._situations[decider.brain])

    def differences(self, decision: Decision) -> list[str]:
        found = list(differences(self.expected, decision))
        if self.forbidden and not any(differences(self.forbidden, decision)):
            found.append(f"it chose {decision.action or 'no action'}, which the case forbids")
        return found


@dataclass(frozen=True)
class CaseResult:
    """Of a timeline that fails, the first decision that differs."""

    name: str
    place: Place
    decision: Decision
    differences: list[str]  # none, if the case passed


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    place: Place
    checks: list[Check]

    def decisions(self, decider: Decider) -> Iterator[tuple[Check, Decision]]:
        fight = FightDecider(decider) if self.checks[0].now is not None else None
        for check in self.checks:
            if fight and check.interrupts:
                fight.interrupt()
            if fight:
                yield check, check.scene.decide(partial(fight.decide, now=check.now or 0.0))
            elif check.state:
                yield check, check.scene.decide(partial(check.decide_from_state, decider))
            else:
                yield check, check.scene.decide(decider.decide)

    def run(self, decider: Decider) -> CaseResult:
        for check, decision in self.decisions(decider):
            if found := check.differences(decision):
                when = "" if check.now is None else f"at {show_number(check.now)} s, "
                return CaseResult(self.name, check.place, decision, [when + found[0], *found[1:]])
        return CaseResult(self.name, self.place, decision, [])


def read_scene_file(path: Path) -> SceneFile:
    return SceneFile(read_json(path, "scene"))


def read_cases(path: Path) -> list[Case]:
    return cases_in(read_toml(path, "cases"))


def run_cases(decider: Decider, paths: Sequence[Path]) -> list[CaseResult]:
    """Each path is a cases file, a scene with its answer beside it, or a folder of those."""
    problems, results = Problems(), []
    for path in (file for given in paths for file in _files_in(given, problems)):
        try:
            cases = read_cases(path) if path.suffix.lower() == ".toml" else [_answered_scene(path)]
        except CunningError as error:
            problems.absorb(error)
            continue
        if not cases:
            problems.error("this file has no [[case]]", Place(str(path)))
        for case in cases:
            try:
                results.append(case.run(decider))
            except CunningError as error:
                for problem in error.problems:
                    problems.error(f"{case.name}: {problem.message}", problem.place)
    problems.raise_errors()
    return results


def _files_in(path: Path, problems: Problems) -> list[Path]:
    if not path.is_dir():
        return [path]
    names = sorted(file.name for file in path.iterdir() if not file.name.startswith("._"))  # macOS leaves those
    files = [path / name for name in names if fold(name).endswith(CASES_SUFFIX)]
    files += [find_beside(path, name[: -len(_ANSWER)] + _SCENE) for name in names if fold(name).endswith(_ANSWER)]
    if not files:
        problems.error(f"this folder has no *{CASES_SUFFIX} or *{_ANSWER} file", Place(str(path)))
    return files


def cases_in(document: Document) -> list[Case]:
    return [_case(document, index, entry) for index, entry in enumerate(validate(_CasesFile, document).case)]


def _case(document: Document, index: int, entry: _Case) -> Case:
    place = document.place("case", index)
    if entry.timeline and entry.model_fields_set & {"scene", "expect", "forbid"}:
        raise CunningError("a case with a timeline has its 'scene' and 'expect' in each [[case.timeline]]", place)
    if entry.timeline and entry.state:
        raise CunningError("a timeline begins with a new agent, so it has no 'state'", place)
    if entry.timeline:
        checks = list(_timeline(document, index, entry.timeline))
    elif entry.scene is None:
        raise CunningError("this case needs a 'scene', or else a timeline", place)
    else:
        scene = _scene_at(document, ("case", index), entry.scene)
        checks = [Check(place, scene, entry.expect, entry.forbid, state=entry.state)]
    if any(check.forbidden and not check.forbidden.model_fields_set for check in checks):
        raise CunningError('this case forbids everything; write at least forbid = { action = "..." }', place)
    if not any(check.expected.model_fields_set or check.forbidden for check in checks):
        raise CunningError('this case expects nothing; write at least expect = { action = "..." }', place)
    return Case(entry.name or f"case {index + 1}", place, checks)


def _timeline(document: Document, index: int, moments: Sequence[_Moment]) -> Iterator[Check]:
    """A moment without a time comes a second after the last, and one without a scene has the same."""
    scene, now = None, -1.0
    for position, moment in enumerate(moments):
        keys = "case", index, "timeline", position
        if position and moment.at is not None and moment.at < now:
            message = f"a timeline must not go back in time, and it was at {show_number(now)} s already"
            raise CunningError(message, document.place(*keys, "at"))
        now = now + 1.0 if moment.at is None else moment.at
        if (scene := scene if moment.scene is None else _scene_at(document, keys, moment.scene)) is None:
            raise CunningError("the first moment of a timeline needs a 'scene'", document.place(*keys))
        yield Check(document.place(*keys), scene, moment.expect, moment.forbid, now, moment.interrupt)


def _scene_at(document: Document, keys: KeyPath, written: str | dict[str, Any]) -> SceneFile:
    if isinstance(written, str):
        return read_scene_file(find_beside(document.file.path.parent, written))
    return SceneFile(document, (*keys, "scene"))


def _answered_scene(path: Path) -> Case:
    """An answer is what `explain --json` prints. Scores are left out, as learning changes them."""
    if not fold(path.name).endswith(_SCENE):
        raise CunningError(
            f"give a *{CASES_SUFFIX} file, or a *{_SCENE} with its *{_ANSWER} beside it", Place(str(path))
        )
    name = path.name[: -len(_SCENE)]
    scene, answer = read_scene_file(path), read_json(find_beside(path.parent, name + _ANSWER), "output")
    compared = {k: v for k, v in answer.content.items() if fold(k) in ("action", "arguments", "behavior", "target")}
    if "action" not in map(fold, compared):
        raise CunningError('an answer needs an "action": its name, or null', answer.place())
    expected = validate(Expectation, Document(answer.file, compared, is_json=True))
    return Case(name, answer.place("action"), [Check(answer.place("action"), scene, expected)])
