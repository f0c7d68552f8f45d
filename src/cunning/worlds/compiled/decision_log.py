"""Kernels: noting what each brain saw and chose, while a fight is watched. A fight that is not has no tape."""

from typing import Annotated, NamedTuple

from cunning.agent.learning.reward_models import RewardParameters, RewardTracker, RuleReward
from cunning.agent.recording.decision_record import DecisionRecord
from cunning.base.kernel.jit import part
from cunning.base.kernel.records import Array, Grid, Record, new_array
from cunning.mind.q_choice import row_of
from cunning.mind.tables import NONE, Frame, Memory, Scratch, Tables

_MAX_MEMBERS, _MAX_ROWS, _MAX_SENSES = 64, 32, 640
_MAX_BRAINS = _MAX_MEMBERS + 2


class DecisionLog(Record):
    """It has room for one step."""

    needs: Annotated[Grid[int], _MAX_BRAINS, _MAX_SENSES]  # [brain, column]: a bit for each class that has it
    sense_counts: Annotated[Array[int], _MAX_BRAINS]
    action_counts: Annotated[Array[int], _MAX_BRAINS]
    things: Annotated[Grid[int], _MAX_MEMBERS, _MAX_ROWS]  # [member, row]: the watcher's number for that object
    count: int
    takes: Annotated[Array[DecisionRecord], 2 * _MAX_MEMBERS]
    used: int
    numbers: Annotated[Array[float], 1 << 20]


class Observer(NamedTuple):
    """What a watched fight steps with. Its practice pays rewards, and changes no weight."""

    tapes: Array[DecisionLog]  # one or none
    schooling: Array[RewardParameters]
    lessons: Array[RuleReward]
    pupils: Array[RewardTracker]
    updates: Array[int]


NO_TAP = Observer(
    new_array(DecisionLog, 0),
    new_array(RewardParameters, 1),
    new_array(RuleReward, 0),
    new_array(RewardTracker, 0),
    new_array(int, 0),
)


@part
def open_take(tape: DecisionLog, member: int, leads: bool, brain: int, memory: Memory) -> None:
    """Just before it thinks."""
    take = tape.takes[tape.count]
    take.member, take.leads, take.brain, take.start = member, leads, brain, tape.used
    take.now, take.behavior, take.held, take.since = memory.now, memory.behavior, memory.row, memory.since
    take.exploration, take.epsilon, take.stream = memory.exploration, memory.epsilon, memory.stream.state
    take.lapses, take.whim = memory.lapses, memory.whim


@part
def _put(tape: DecisionLog, number: float) -> None:
    tape.numbers[tape.used] = number
    tape.used += 1


@part
def _put_objects(tape: DecisionLog, take: DecisionRecord, frame: Frame) -> None:
    for group in range(len(frame.counts)):
        _put(tape, float(frame.counts[group]))
    for group in range(len(frame.counts)):
        for row in frame.members[group][: frame.counts[group]]:
            _put(tape, float(row))
            _put(tape, float(tape.things[take.member, row]))
            for column in range(tape.sense_counts[take.brain]):
                if tape.needs[take.brain, column] >> group & 1:
                    _put(tape, frame.values[row, column])


@part
def _put_bars(tape: DecisionLog, take: DecisionRecord, frame: Frame) -> None:
    """They are wiped once noted: a world writes only those that the next brain will read, and leaves the rest."""
    for row in range(len(frame.barred)):
        for action in range(len(frame.barred[row])):
            if frame.barred[row, action] and action < tape.action_counts[take.brain]:
                _put(tape, float(row))
                _put(tape, float(action))
                _put(tape, float(frame.barred[row, action]))
            frame.barred[row, action] = 0


@part
def close_take(tape: DecisionLog, tables: Tables, values: Array[float], frame: Frame, scratch: Scratch) -> None:
    """Just after."""
    take, registers = tape.takes[tape.count], scratch.registers
    plan, choice = tables.plans[take.brain], registers.choice
    _put_objects(tape, take, frame)
    take.bars = tape.used - take.start
    _put_bars(tape, take, frame)
    take.options = tape.used - take.start
    first = registers.candidate_count
    for option in scratch.candidates[first : first + registers.option_count]:
        row = row_of(plan.q, values, registers.state, False)
        visits = values[row + plan.q.width + tables.rules[option.rule].column] if row else 0.0
        usable = 0.0 if option.order == NONE else 1.0
        own = float(option.rule - plan.first_rule), float(option.row), usable
        for number in (*own, option.match, option.score, option.priority, visits):
            _put(tape, number)
    take.length = tape.used - take.start
    take.state, take.temperature, take.holds = registers.state, registers.temperature, registers.holds
    take.rule = take.thing = NONE
    take.row, take.action = choice.row, choice.action
    if choice.rule != NONE:
        take.rule, take.thing = choice.rule - plan.first_rule, tape.things[take.member, choice.row]
    tape.count += 1
