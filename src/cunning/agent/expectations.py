"""What a designer expects of one decision, and how a decision differs from that."""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from cunning.agent.decision import Decision
from cunning.base.files.schema import Schema
from cunning.base.names import fold, suggestion
from cunning.mind.keys import ABSENT, look_up

_Ending = Literal["finished", "unusable", "target gone", "urgent rule", "interrupted"]
SCORE_TOLERANCE = 5e-4  # so that three decimals are enough to write


class _Target(Schema):
    group: Annotated[str, Field(alias="class")]
    index: int = 0


class Expectation(Schema):
    """Only what is written is compared. TOML has no null, so there `false` stands for none."""

    action: str | bool | None = None
    arguments: dict[str, float | str] = {}
    behavior: str | bool | None = None
    target: _Target | str | StrictBool | int | None = None
    objective: str | bool | None = None
    score: float | None = None
    outputs: dict[str, float | bool | None] = {}
    memory: dict[str, float | str] = {}  # after the decision
    ending: _Ending | Literal[False] = False  # of the sequence that was running


def differences(expected: Expectation, decision: Decision) -> Iterator[str]:
    written = expected.model_fields_set
    orders = decision._orders and decision._orders.decision
    names = {"action": decision.action, "behavior": decision.behavior, "objective": orders.action if orders else None}
    for key, found in names.items():
        wanted = getattr(expected, key) or None
        if key in written and _folded(wanted) != _folded(found):
            yield f"expected the {key} {wanted or 'none'}, but it is {found or 'none'}"
    if "arguments" in written and not _has_arguments(decision, _folded(expected.arguments)):
        yield f"expected the arguments {expected.arguments}, but they are {decision.arguments}"
    if "target" in written and _target_name(expected.target) not in (targets := _target_names(decision)):
        yield f"expected the target {_target_name(expected.target)}, but it is {', with the id '.join(targets)}"
    score = math.nan if decision.score is None else decision.score
    if expected.score is not None and not abs(expected.score - score) <= SCORE_TOLERANCE:
        yield f"expected the score {expected.score}, but it is {decision.score}"
    outputs = _folded(decision.outputs)
    for name, wanted_value in expected.outputs.items():
        value = outputs.get(fold(name), "not an output of this brain")
        if isinstance(value, float) and isinstance(wanted_value, float):
            is_expected = abs(wanted_value - value) <= SCORE_TOLERANCE
        else:
            is_expected = value is None and (wanted_value is None or wanted_value is False)
        if not is_expected:
            yield f"expected {name} to be {wanted_value}, but it is {value}"
    if written & {"memory", "ending"}:
        yield from _differences_in_memory(expected, decision)


def names_target(expected: Expectation, decision: Decision, row: int) -> bool:
    """Whether the target that it expects is that row of the decision's scene."""
    names = _target_name(_Target(**decision._reference(row))), fold(str(decision._scene.ids[row]))
    return _target_name(expected.target) in names


def _differences_in_memory(expected: Expectation, decision: Decision) -> Iterator[str]:
    memories, sequence = (
        {fold(each.name): each for each in decision._trace.preparation.memories},
        decision._trace.sequence,
    )
    for name, wanted in expected.memory.items():
        if (found := memories.get(fold(name))) is None:
            yield f"this brain has no memory '{name}'{suggestion(name, [each.name for each in memories.values()])}"
        elif not _is_near(_folded(wanted), _folded(found.after)):
            yield f"expected the memory {name} to be {wanted}, but it is {found.after}"
    ending = sequence and sequence.ending_name
    if "ending" in expected.model_fields_set and (expected.ending or None) != ending:
        yield f"expected the ending {expected.ending or 'none'}, but it is {ending or 'none'}"


def _has_arguments(decision: Decision, wanted: dict[str, Any]) -> bool:
    """Only those that were computed need not be exact."""
    found, computed = _folded(decision.arguments), decision._compiled_brain.computed.get(decision._step, ())
    return wanted.keys() == found.keys() and all(
        _is_near(value, found[key]) if key in map(fold, computed) else value == found[key]
        for key, value in wanted.items()
    )


def _is_near(wanted: float | str, found: float | str) -> bool:
    if isinstance(wanted, str) or isinstance(found, str):
        return wanted == found
    return math.isclose(wanted, found, rel_tol=0.0, abs_tol=SCORE_TOLERANCE)


def _folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {fold(key): _folded(entry) for key, entry in value.items()}
    return fold(value) if isinstance(value, str) else value


def _target_name(target: _Target | str | int | None) -> str:
    if target is None or target is False or target == "":
        return "none"
    text = f"{target.group}[{target.index}]" if isinstance(target, _Target) else str(target)
    return re.sub(r"^self\[0\]$", "self", fold(text))


def _target_names(decision: Decision) -> list[str]:
    """The target's place in the scene, and its id if it has one."""
    reference = decision._summary()["target"]
    identity = ABSENT if reference is None else look_up(decision.target, "id")
    return [_target_name(reference and _Target(**reference)), *([] if identity is ABSENT else [fold(str(identity))])]
