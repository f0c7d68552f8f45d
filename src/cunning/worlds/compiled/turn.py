"""Kernels: both teams' brains in a compiled world, and one turn of a brain's thinking."""

from typing import Any, Generic, NamedTuple, TypeVar

from cunning.agent.learning.reward_models import RewardLearning, RewardParameters, RewardTracker, RuleReward
from cunning.base.kernel.jit import spliced
from cunning.base.kernel.records import Array, Grid
from cunning.mind.tables import Candidate, Frame, Memory, Registers, Scratch, Tables
from cunning.mind.think import think
from cunning.worlds.compiled.coordinator import CoordinatorState, OrderWiring, give_orders, hear
from cunning.worlds.compiled.decision_log import DecisionLog, close_take, open_take
from cunning.worlds.compiled.q_tables import QTableRefs

KEEP_GOING = -1  # in place of the seed that would begin a fight

W = TypeVar("W")


class BrainState(NamedTuple, Generic[W]):
    """A record is an array of one here, which Numba takes far faster from Python."""

    tables: Tables
    wiring: W  # how the brains' columns and actions map to the world's own
    hearings: Array[OrderWiring]
    weights: Array[float]
    recall: QTableRefs
    uses: Array[int]  # by weight
    frame: Frame
    registers: Array[Registers]  # this and the next three are a `Scratch`
    grades: Grid[float]
    candidates: Array[Candidate]
    heap: Array[int]
    tapes: Array[DecisionLog]  # this and the rest are a `Tap`
    schooling: Array[RewardParameters]
    lessons: Array[RuleReward]
    pupils: Array[RewardTracker]
    updates: Array[int]


@spliced
def scratch_of(minds: BrainState[Any]) -> Scratch:
    return Scratch(minds.registers[0], minds.grades, minds.candidates, minds.heap)


@spliced
def practice_of(minds: BrainState[Any]) -> RewardLearning:
    return RewardLearning(minds.schooling[0], minds.lessons, minds.pupils, minds.updates)


@spliced
def take_turn(
    minds: BrainState[Any], member: int, side: int, post: CoordinatorState, leads: bool, brain: int, memory: Memory
) -> None:
    """Decide on the frame just observed. A leader's choice becomes its team's orders."""
    scratch, values = scratch_of(minds), minds.recall.values[side]
    hear(minds.hearings[brain], post, minds.frame)
    for tape in minds.tapes:
        open_take(tape, member, leads, brain, memory)
    think(minds.tables, brain, minds.weights, values, minds.frame, memory, scratch)
    for tape in minds.tapes:
        close_take(tape, minds.tables, values, minds.frame, scratch)
    if leads:
        give_orders(minds.tables, scratch.registers.choice, post, minds.uses)
