"""What the agents of a user's game did, as plain data that the game cannot change afterwards."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decision import Decision
from cunning.base.names import name_of, shorten
from cunning.mind.explain.q_trace import QTrace
from cunning.mind.keys import look_up

MAX_NUMBER = 1e30  # a recording's 32-bit floats can hold this


@dataclass(frozen=True)
class DecisionEvent:
    """A decision without the game's own objects, which go on changing."""

    character: int
    compiled_brain: CompiledBrain
    numbers: Any
    ids: list[str | None]
    positions: list[tuple[float, float] | None]
    health: float | None
    reasons: list[str]
    moment: Any  # the weights, memory, time and held row before the decision
    choice: tuple[int, int, int]  # the rule, row and step
    action: str | None
    q_trace: QTrace | None
    objective: str


@dataclass(frozen=True)
class RewardEvent:
    character: int
    measures: Mapping[str, float]


@dataclass(frozen=True)
class FinishEvent:
    """The end of a fight, from that character's side."""

    character: int
    outcome: int | None
    measures: Mapping[str, float]


Event = DecisionEvent | RewardEvent | FinishEvent


def decision_event(character: int, decision: Decision) -> DecisionEvent:
    scene, orders = decision._scene, decision._orders and decision._orders.decision
    positions = [(_number(entity, "x"), _number(entity, "y")) for entity in scene.objects]
    return DecisionEvent(
        character,
        decision._compiled_brain,
        scene.numbers,
        [None if name is None else shorten(name_of(name)) for name in scene.ids],
        [None if x is None or y is None else (x, y) for x, y in positions],
        _number(scene.objects[0], "health"),
        scene.reasons,
        decision._inputs,
        (decision._rule, decision._row, decision._step),
        decision.action,
        decision._q_trace,
        (orders and orders.action) or "",
    )


def _number(entity: Any, name: str) -> float | None:
    with suppress(Exception):  # the brain may never read it, and then its faults must not reach the game
        if abs(value := float(look_up(entity, name))) < MAX_NUMBER:
            return value
    return None
