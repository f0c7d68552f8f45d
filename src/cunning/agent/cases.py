"""Scenes in files, and the decisions that a designer expects of them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cunning.agent.decision import Decision
from cunning.base.errors import CunningError, Place, Problem, Problems
from cunning.base.files.documents import Document, read_json, read_toml
from cunning.base.files.key_offsets import KeyPath
from cunning.base.files.schema import Schema, validate
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.mind.keys import ABSENT, look_up
from cunning.mind.scene import SceneError

Decider = Callable[[Any], Decision]

_SCENE, _ANSWER, _CASES = ".scene.json", ".answer.json", ".cases.toml"
_SCORE_TOLERANCE = 5e-4  # so that three decimals are enough to write


class _Target(Schema):
    group: Annotated[str, Field(alias="class")]
    index: int = 0


class _Expectation(Schema):
    """Only what is written is compared. TOML has no null, so there `false` stands for none."""

    action: str | bool | None = None
    arguments: dict[str, float | str] = {}
    behavior: str | bool | None = None
    target: _Target | str | bool | None = None
    objective: str | bool | None = None
    score: float | None = None
    outputs: dict[str, float | bool | None] = {}


class _Case(Schema):
    name: str | None = None
    scene: str | dict[str, Any]
    expect: _Expectation


class _CasesFile(Schema):
    case: Annotated[tuple[_Case, ...], Field(min_length=1)]


@dataclass(frozen=True)
class SceneFile:
    document: Document
    keys: KeyPath = ()  # the path to the scene, in a file that holds more

    def decide(self, decider: Decider) -> Decision:
        scene: Any = self.document.content
        for key in self.keys:
            scene = scene[key] if isinstance(key, int) else look_up(scene, key)
        try:
            return decider(scene)
        except CunningError as error:
            paths = error.paths if isinstance(error, SceneError) else [()] * len(error.problems)
            places = (self.document.place(*self.keys, *path) for path in paths)
            raise CunningError(map(Problem, (problem.message for problem in error.problems), places)) from None


@dataclass(frozen=True)
class CaseResult:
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
        for name, place, scene, expected in cases:
            try:
                decision = scene.decide(decider)
                results.append(CaseResult(name, place, decision, list(_differences(expected, decision))))
            except CunningError as error:
                for problem in error.problems:
                    problems.error(f"{name}: {problem.message}", problem.place)
    problems.raise_errors()
    return results


_Cases = Iterator[tuple[str, Place, SceneFile, _Expectation]]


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
        if not case.expect.model_fields_set:
            raise CunningError('this case expects nothing; write at least expect = { action = "..." }', place)
        scene = SceneFile(document, ("case", index, "scene"))
        if isinstance(case.scene, str):
            scene = read_scene_file(find_beside(path.parent, case.scene))
        yield case.name or f"case {index + 1}", place, scene, case.expect


def _answered_scene(path: Path) -> _Cases:
    """An answer is what `explain --json` prints. Scores are left out, as learning changes them."""
    if not fold(path.name).endswith(_SCENE):
        raise CunningError(f"give a *{_CASES} file, or a *{_SCENE} with its *{_ANSWER} beside it", Place(str(path)))
    name = path.name[: -len(_SCENE)]
    scene, answer = read_scene_file(path), read_json(find_beside(path.parent, name + _ANSWER), "output")
    compared = {k: v for k, v in answer.content.items() if fold(k) in ("action", "arguments", "behavior", "target")}
    if "action" not in map(fold, compared):
        raise CunningError('an answer needs an "action": its name, or null', answer.place())
    yield name, answer.place("action"), scene, validate(_Expectation, Document(answer.file, compared, is_json=True))


def _differences(expected: _Expectation, decision: Decision) -> Iterator[str]:
    written = expected.model_fields_set
    orders = decision._orders and decision._orders.decision
    names = {"action": decision.action, "behavior": decision.behavior, "objective": orders.action if orders else None}
    for key, found in names.items():
        wanted = getattr(expected, key) or None
        if key in written and _folded(wanted) != _folded(found):
            yield f"expected the {key} {wanted or 'none'}, but it is {found or 'none'}"
    if "arguments" in written and _folded(expected.arguments) != _folded(decision.arguments):
        yield f"expected the arguments {expected.arguments}, but they are {decision.arguments}"
    if "target" in written and _target_name(expected.target) not in (targets := _target_names(decision)):
        yield f"expected the target {_target_name(expected.target)}, but it is {', with the id '.join(targets)}"
    score = math.nan if decision.score is None else decision.score
    if expected.score is not None and not abs(expected.score - score) <= _SCORE_TOLERANCE:
        yield f"expected the score {expected.score}, but it is {decision.score}"
    outputs = _folded(decision.outputs)
    for name, wanted_value in expected.outputs.items():
        value = outputs.get(fold(name), "not an output of this brain")
        if isinstance(value, float) and isinstance(wanted_value, float):
            is_expected = abs(wanted_value - value) <= _SCORE_TOLERANCE
        else:
            is_expected = value is None and (wanted_value is None or wanted_value is False)
        if not is_expected:
            yield f"expected {name} to be {wanted_value}, but it is {value}"


def _folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {fold(key): _folded(entry) for key, entry in value.items()}
    return fold(value) if isinstance(value, str) else value


def _target_name(target: _Target | str | bool | None) -> str:
    text = f"{target.group}[{target.index}]" if isinstance(target, _Target) else str(target or "none")
    return re.sub(r"^self\[0\]$", "self", fold(text))


def _target_names(decision: Decision) -> list[str]:
    """The target's place in the scene, and its id if it has one."""
    reference = decision.as_json()["target"]
    identity = ABSENT if reference is None else look_up(decision.target, "id")
    return [_target_name(reference and _Target(**reference)), *([] if identity is ABSENT else [fold(str(identity))])]
