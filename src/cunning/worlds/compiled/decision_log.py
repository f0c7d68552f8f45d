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
    decisions: Annotated[Array[DecisionRecord], 2 * _MAX_MEMBERS]
    used: int
    numbers: Annotated[Array[float], 1 << 20]


class Observer(NamedTuple):
    """What a watched fight steps with. Its practice pays rewards, and changes no weight."""

    decision_logs: Array[DecisionLog]  # one or none
    parameters: Array[RewardParameters]
    rule_rewards: Array[RuleReward]
    trackers: Array[RewardTracker]
    updates: Array[int]


NO_OBSERVER = Observer(
    new_array(DecisionLog, 0),
    new_array(RewardParameters, 1),
    new_array(RuleReward, 0),
    new_array(RewardTracker, 0),
    new_array(int, 0),
)


@part
def open_record(decision_log: DecisionLog, member: int, as_coordinator: bool, brain: int, memory: Memory) -> None:
    """Just before it thinks."""
    record = decision_log.decisions[decision_log.count]
    record.member, record.as_coordinator, record.brain, record.start = member, as_coordinator, brain, decision_log.used
    record.now, record.behavior, record.held, record.since = memory.now, memory.behavior, memory.row, memory.since
    record.exploration, record.epsilon, record.stream = memory.exploration, memory.epsilon, memory.stream.state
    record.random_share, record.noise_seed = memory.random_share, memory.noise_seed


@part
def _put(decision_log: DecisionLog, number: float) -> None:
    decision_log.numbers[decision_log.used] = number
    decision_log.used += 1


@part
def _put_objects(decision_log: DecisionLog, record: DecisionRecord, frame: Frame) -> None:
    for group in range(len(frame.counts)):
        _put(decision_log, float(frame.counts[group]))
    for group in range(len(frame.counts)):
        for row in frame.members[group][: frame.counts[group]]:
            _put(decision_log, float(row))
            _put(decision_log, float(decision_log.things[record.member, row]))
            for column in range(decision_log.sense_counts[record.brain]):
                if decision_log.needs[record.brain, column] >> group & 1:
                    _put(decision_log, frame.values[row, column])


@part
def _put_bars(decision_log: DecisionLog, record: DecisionRecord, frame: Frame) -> None:
    """They are wiped once noted: a world writes only those that the next brain will read, and leaves the rest."""
    for row in range(len(frame.barred)):
        for action in range(len(frame.barred[row])):
            if frame.barred[row, action] and action < decision_log.action_counts[record.brain]:
                _put(decision_log, float(row))
                _put(decision_log, float(action))
                _put(decision_log, float(frame.barred[row, action]))
            frame.barred[row, action] = 0


@part
def close_record(
    decision_log: DecisionLog, tables: Tables, values: Array[float], frame: Frame, scratch: Scratch
) -> None:
    """Just after."""
    record, registers = decision_log.decisions[decision_log.count], scratch.registers
    plan, choice = tables.plans[record.brain], registers.choice
    _put_objects(decision_log, record, frame)
    record.barred = decision_log.used - record.start
    _put_bars(decision_log, record, frame)
    record.options = decision_log.used - record.start
    first = registers.candidate_count
    for option in scratch.candidates[first : first + registers.option_count]:
        row = row_of(plan.q, values, registers.state, False)
        visits = values[row + plan.q.width + tables.rules[option.rule].column] if row else 0.0
        usable = 0.0 if option.order == NONE else 1.0
        own = float(option.rule - plan.first_rule), float(option.row), usable
        for number in (*own, option.match, option.score, option.priority, visits):
            _put(decision_log, number)
    record.length = decision_log.used - record.start
    record.state, record.temperature, record.holds = registers.state, registers.temperature, registers.holds
    record.rule = record.entity = NONE
    record.row, record.action = choice.row, choice.action
    if choice.rule != NONE:
        record.rule, record.entity = choice.rule - plan.first_rule, decision_log.things[record.member, choice.row]
    decision_log.count += 1
