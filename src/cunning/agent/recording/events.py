"""What the agents of a user's game did, as plain data that the game cannot change afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decision import Decision
from cunning.agent.drawing.canvas import Drawing, canvas
from cunning.agent.learning.reward_driver import RulePayment
from cunning.agent.recording.looks import Identity, Look, as_identity, look_of, unread_numbers
from cunning.mind.explain.q_trace import QTrace


@dataclass(slots=True)
class DecisionEvent:
    """A decision without the game's own objects, which go on changing."""

    character: int
    compiled_brain: CompiledBrain
    numbers: Any
    ids: list[Identity | None]
    looks: list[Look] | None  # without them, the field shows the positions and health that the brain reads
    reasons: list[str]
    moment: Any  # the weights, memory, time and held row before the decision
    choice: tuple[int, int, int]  # the rule, row and step
    action: str | None
    q_trace: QTrace | None
    objective: str
    drawing: Drawing | None = None
    payments: Sequence[RulePayment] | None = None  # by its own reward learner, if it has one, since its last event
    moves: Sequence[tuple[int, str]] = ()  # the row and the action of each legal move in its scene
    unread: Sequence[tuple[str, float]] = ()  # the numbers in its `self` that its brain does not read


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
    drawing: Drawing | None = None
    payments: Sequence[RulePayment] | None = None  # by its own reward learner, if it has one, since its last event


Event = DecisionEvent | RewardEvent | FinishEvent


def decision_event(
    character: int, decision: Decision, payments: Sequence[RulePayment] | None = None, *, with_looks: bool = True
) -> DecisionEvent:
    """The looks are most of its cost."""
    scene, orders = decision._scene, decision._orders and decision._orders.decision
    return DecisionEvent(
        character,
        decision._compiled_brain,
        scene.numbers,
        [name if name is None or type(name) is int else as_identity(name) for name in scene.ids],
        list(map(look_of, scene.objects)) if with_looks else None,
        scene.reasons,
        decision._inputs,
        (decision._rule, decision._row, decision._step),
        decision.action,
        decision._q_trace,
        (orders and orders.action) or "",
        canvas.snapshot() if canvas.is_on else None,
        payments,
        scene.legal.actions_by_row() if scene.legal else (),
        unread_numbers(decision._compiled_brain, scene.objects[0]) if with_looks else (),
    )
