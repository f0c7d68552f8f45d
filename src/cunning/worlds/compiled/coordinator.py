"""Kernels: a team's coordinator in a compiled world, and its members' hearing of it."""

from typing import Annotated

from cunning.base.kernel.jit import inline
from cunning.base.kernel.random import seed_stream
from cunning.base.kernel.records import Array, Record, as_numpy
from cunning.language.limits import MAX_OBJECTIVES
from cunning.language.model import NO_OBJECTIVE
from cunning.mind.layout import Layout
from cunning.mind.tables import NO_LABEL, NONE, SELF, Choice, Frame, Memory, Tables

_FIRST_STREAM = 1000  # well past the labels of any world's own


class CoordinatorState(Record):
    """One team's."""

    brain: int  # NONE without a coordinator
    succession: bool
    objective: int  # one of the brain's actions, or NONE
    target: int  # a row, or NONE
    memory: Memory


class OrderWiring(Record):
    """One brain's."""

    objective_column: int
    target_column: int
    labels: Annotated[Array[float], MAX_OBJECTIVES]  # its own number for each objective
    silence: float  # and for none


def fill_order_wiring(order_wiring: OrderWiring, layout: Layout, coordinator: Layout | None) -> None:
    order_wiring.objective_column, order_wiring.target_column = layout.order_columns
    labels = layout.labels[order_wiring.objective_column] if order_wiring.objective_column != NONE else []
    keys = [action.name.key for action in coordinator.actions] if coordinator else []
    as_numpy(order_wiring.labels)[: len(keys)] = [labels.index(key) if key in labels else NO_LABEL for key in keys]
    order_wiring.silence = labels.index(NO_OBJECTIVE) if NO_OBJECTIVE in labels else NO_LABEL


def orders_in_words(post: CoordinatorState, coordinator: Layout | None, row: int) -> dict[str, object]:
    """The last orders, as senses of one object in a scene for a driver from outside."""
    if coordinator is None:
        return {}
    objective = NO_OBJECTIVE if post.objective == NONE else coordinator.action_name(coordinator.actions[post.objective])
    return {"Objective": objective, "TeamTarget": bool(row == post.target)}


@inline
def open_post(post: CoordinatorState, seed: int, side: int) -> None:
    post.objective = post.target = post.memory.behavior = NONE
    post.memory.kept = True
    seed_stream(post.memory.stream, seed, _FIRST_STREAM + side)


@inline
def hear(order_wiring: OrderWiring, post: CoordinatorState, frame: Frame) -> None:
    """Write the orders into a frame that has just been observed."""
    if order_wiring.objective_column == NONE and order_wiring.target_column == NONE:
        return
    objective = order_wiring.silence if post.objective == NONE else order_wiring.labels[post.objective]
    for group in range(len(frame.counts)):
        for position in range(frame.counts[group]):
            row = frame.members[group, position]
            if order_wiring.objective_column != NONE:
                frame.values[row, order_wiring.objective_column] = objective
            if order_wiring.target_column != NONE:
                frame.values[row, order_wiring.target_column] = 1.0 if row == post.target else 0.0


@inline
def give_orders(tables: Tables, choice: Choice, post: CoordinatorState, uses: Array[int]) -> None:
    """From what the coordinator has just decided."""
    post.objective, post.target = choice.action, NONE
    if choice.rule != NONE:
        rule = tables.rules[choice.rule]
        post.target = NONE if rule.target_slot == SELF else choice.row
        uses[rule.weight] += 1
