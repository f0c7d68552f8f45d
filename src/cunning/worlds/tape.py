"""Kernels: noting what each brain saw and chose, while a fight is watched. A fight that is not has no tape."""

from typing import Annotated, NamedTuple

import numpy as np

from cunning.kernel.jit import part
from cunning.kernel.records import Array, Grid, Record, new_array
from cunning.learning.reward_models import Lesson, Pupil, Schooling
from cunning.mind.q_choice import row_of
from cunning.mind.tables import NONE, Frame, Memory, Scratch, Tables

_MOST_MEMBERS, _MOST_ROWS, _MOST_SENSES = 64, 32, 640
_MOST_BRAINS = _MOST_MEMBERS + 2


class Take(Record):
    """One decision. Its scene is a stretch of numbers: each class's count; for each object its row, its thing and
    its senses; from `bars`, threes as in `mind.packing`; and from `options`, a Q-brain's as OPTION lists them."""

    member: int
    leads: bool  # it decided as its team's coordinator
    brain: int
    start: int
    bars: int  # this and the next two count from `start`
    options: int
    length: int
    rule: int  # within its brain; NONE where no action was found
    row: int
    thing: int
    action: int
    state: int  # this and the next two are a Q-brain's
    temperature: float
    holds: bool
    now: float  # this and the rest are its memory, as it was before
    behavior: int
    held: int
    since: float
    exploration: int
    epsilon: float
    stream: np.uint64
    lapses: float
    whim: int


OPTION = ("rule", "row", "usable", "curiosity", "value", "probability", "visits")


class Tape(Record):
    """It has room for one step."""

    needs: Annotated[Grid[int], _MOST_BRAINS, _MOST_SENSES]  # [brain, column]: a bit for each class that has it
    sense_counts: Annotated[Array[int], _MOST_BRAINS]
    action_counts: Annotated[Array[int], _MOST_BRAINS]
    things: Annotated[Grid[int], _MOST_MEMBERS, _MOST_ROWS]  # [member, row]: the watcher's number for that object
    count: int
    takes: Annotated[Array[Take], 2 * _MOST_MEMBERS]
    used: int
    numbers: Annotated[Array[float], 1 << 20]


class Tap(NamedTuple):
    """What a watched fight steps with. Its practice pays rewards, and changes no weight."""

    tapes: Array[Tape]  # one or none
    schooling: Array[Schooling]
    lessons: Array[Lesson]
    pupils: Array[Pupil]
    updates: Array[int]


NO_TAP = Tap(new_array(Tape, 0), new_array(Schooling, 1), new_array(Lesson, 0), new_array(Pupil, 0), new_array(int, 0))


@part
def open_take(tape: Tape, member: int, leads: bool, brain: int, memory: Memory) -> None:
    """Just before it thinks."""
    take = tape.takes[tape.count]
    take.member, take.leads, take.brain, take.start = member, leads, brain, tape.used
    take.now, take.behavior, take.held, take.since = memory.now, memory.behavior, memory.row, memory.since
    take.exploration, take.epsilon, take.stream = memory.exploration, memory.epsilon, memory.stream.state
    take.lapses, take.whim = memory.lapses, memory.whim


@part
def _put(tape: Tape, number: float) -> None:
    tape.numbers[tape.used] = number
    tape.used += 1


@part
def _put_objects(tape: Tape, take: Take, frame: Frame) -> None:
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
def _put_bars(tape: Tape, take: Take, frame: Frame) -> None:
    """They are wiped once noted: a world writes only those that the next brain will read, and leaves the rest."""
    for row in range(len(frame.barred)):
        for action in range(len(frame.barred[row])):
            if frame.barred[row, action] and action < tape.action_counts[take.brain]:
                _put(tape, float(row))
                _put(tape, float(action))
                _put(tape, float(frame.barred[row, action]))
            frame.barred[row, action] = 0


@part
def close_take(tape: Tape, tables: Tables, values: Array[float], frame: Frame, scratch: Scratch) -> None:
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
