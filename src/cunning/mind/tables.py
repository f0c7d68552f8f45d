"""A compiled brain as flat tables, the scene as arrays, and the scratch space of a decision.

Records refer to each other by index. A `first_x` and a `last_x` are a range, of which `last_x` is excluded.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple, cast

import numpy as np

from cunning.base.kernel.random import Stream
from cunning.base.kernel.records import Array, Grid, Record
from cunning.language.limits import MAX_MEASURES, MAX_NESTING, MAX_OUTPUTS, MAX_VARIABLES

NONE = -1
NO_LABEL = -1.0  # the value of `objective` while it is none of the brain's labels
SELF = 0  # the class, and the variable's slot
TARGET = 1  # the slot of a rule's target, unless that is self
SLOTS = MAX_VARIABLES + 1
FIRST_BRAIN = cast(int, np.int64(0))  # for a plain 0, Numba would compile the kernel that takes it a second time
MASKED_CLAUSES = 63  # how many clauses fit in the bit mask `RuleRecord.needs`
HOLDS, FAILS = -1, -2  # the two jump targets that end a precondition


class ClauseKind(IntEnum):
    TERM = 0  # a trapezoid
    LABEL = 1
    FLAG = 2
    COMPARE = 3
    GAUSSIAN = 4
    BELL = 5
    SIGMOID = 6
    S_CURVE = 7
    Z_CURVE = 8
    POINTS = 9


class Source(IntEnum):
    SENSE = 0
    COUNT = 1
    NUMBER = 2
    MEAN = 3
    MIN = 4
    MAX = 5


class Hedge(IntEnum):
    NOT = 0
    VERY = 1
    SOMEWHAT = 2
    EXTREMELY = 3
    SELDOM = 4


class Code(IntEnum):
    """The opcodes of the stack machine that evaluates a condition."""

    GRADE = 0  # push clause `subject`, as graded beforehand for the object in `slot`
    CLAUSE = 1  # push clause `subject`, worked out now for the objects in `slot` and `other`
    NOT = 2
    AND = 3
    OR = 4
    EACH = 5  # push 0, and start a loop of `slot` over class `subject`; `other` is where the loop ends
    NEXT = 6  # keep the best so far, and go on with the loop that starts at `other`
    PRODUCT = 7
    SUM = 8  # a + b - ab


class Operand(Record):
    source: int
    index: int  # the sense's column, or the class counted
    low: float  # values are clamped to low..high; a NUMBER is `low`
    high: float
    group: int  # of a mean, minimum or maximum


class Clause(Record):
    kind: int
    group: int  # the class for which a rule's clause is graded
    is_complex: bool  # it has an aggregate or a curve
    left: Operand
    right: Operand
    if_less: bool
    if_equal: bool
    if_greater: bool
    corners: Annotated[Array[float], 4]  # or a curve's parameters, a label's number, or a range of `points`
    hedge_count: int
    hedges: Annotated[Array[int], 5]  # four bits each, the innermost first


HEDGES_PER_WORD = 15


class Operation(Record):
    code: int
    subject: int
    slot: int
    other: int


class RuleRecord(Record):
    """Its operations are in two ranges. `start` to `rest` lists graded clauses on self and the target that are
    joined by AND, which is all that most rules hold. `rest` to `stop` is a program for whatever else it has.
    """

    start: int
    rest: int
    stop: int
    needs: int  # a bit for each clause of the first range that is among the brain's first MASKED_CLAUSES
    variable_count: int
    groups: Annotated[Array[int], SLOTS]  # the class of each slot
    target_slot: int
    multiplies: bool  # AND is the product
    distinct: bool
    fallback: bool
    locked: bool
    behavior: int
    first_step: int
    last_step: int
    weight: int  # its index among the weights
    column: int  # of the Q-table, for a choice
    other_column: int  # whose value is added; or NONE


class StepRecord(Record):
    action: int
    first_test: int  # or HOLDS
    first_replacement: int  # the steps that may replace it
    last_replacement: int


class Test(Record):
    """One leaf of a precondition, and which to read next."""

    start: int
    stop: int
    negated: bool
    if_true: int
    if_false: int


class FieldRecord(Record):
    group: int
    attracts: bool
    radius: float
    spread: float
    strength: float
    output: int  # by which the strength is multiplied, or NONE
    start: int  # its condition's operations; none, if it always holds
    stop: int


class QTerm(Record):
    """One case of a part of a Q-brain's state, or one term of its reward."""

    start: int  # its condition's operations, unless it `reads`
    stop: int
    reads: bool
    operand: Operand
    factor: float
    number: int  # what the case adds to the state's number
    min_truth: float  # the truth that it needs
    ends_part: bool


class QRecord(Record):
    first_case: int  # in `Tables.q_terms`
    first_term: int
    last_term: int
    first_value: int  # where its table starts
    states: int
    width: int
    may_learn: bool
    constant: float
    factors: Annotated[Array[float], MAX_MEASURES]
    outcome_factor: float
    first_rate: float
    last_rate: float
    decay: float
    discount: float
    first_temperature: float
    last_temperature: float
    cooling: float
    hold: float
    curiosity: float
    memory: float


class BrainRecord(Record):
    """One brain: its ranges in the tables, and its settings."""

    first_rule: int
    first_choice: int  # a Q-brain's choices are the last of its rules
    last_rule: int
    first_graded: int
    last_graded: int
    last_output_rule: int  # the rules that set outputs, and their graded clauses, follow the others
    last_output_graded: int
    first_output: int
    last_output: int
    steers_by_outputs: bool
    first_field: int
    last_field: int
    contribution: float
    commitment: float
    commitment_seconds: float
    variety: float
    q: QRecord


class Tables(NamedTuple):
    """Any number of brains. Editing one changes these arrays, and never recompiles a kernel."""

    brains: Array[BrainRecord]
    rules: Array[RuleRecord]
    operations: Array[Operation]
    clauses: Array[Clause]
    steps: Array[StepRecord]
    tests: Array[Test]
    fields: Array[FieldRecord]
    points: Array[float]  # x and y in turn
    q_terms: Array[QTerm]


class Frame(NamedTuple):
    """A scene as arrays. Each object is a row."""

    values: Grid[float]  # [row, sense]; NaN where a sense is missing
    members: Grid[int]  # [class, position] to row
    counts: Array[int]  # [class]
    blocked: Grid[int]  # [0, action] is not 0 where it is unusable, and [1 + row, action] where that object is immune


class Exploration(IntEnum):
    NONE = 0
    UNIFORM = 1  # epsilon-greedy: the candidates are shuffled
    PROPORTIONAL = 2  # they are drawn with their scores as odds


class Memory(Record):
    """What one character carries from a decision to the next."""

    kept: bool  # false for a decision without state: no commitment, variety or exploration
    now: float
    behavior: int  # what it is committed to
    row: int
    since: float
    exploration: int
    epsilon: float
    stream: Stream
    random_share: float  # the share of seconds in which it ranks its candidates at random, to play worse
    noise_seed: int  # decides which seconds those are, and the ranking in them
    learns: bool  # this and the rest are a Q-brain's
    chosen_at: float
    state: int  # in which it chose
    cell: int  # the value that awaits its reward, or 0
    other_cell: int
    totals: Annotated[Array[float], MAX_MEASURES]  # running, and kept by the world
    paid: float  # the reward that the totals were worth at the last choice


class Candidate(Record):
    """A rule that matched a target. A Q-brain's options are stored after the candidates, and reuse the last four
    fields for their step (or NONE), curiosity, value and probability.
    """

    rule: int
    row: int
    order: int  # rule order, then scene order
    match: float
    score: float
    priority: float  # what it is ranked by: the score, changed by commitment, variety and randomness


class Choice(Record):
    rule: int  # NONE where no action was found
    row: int
    step: int
    replaced: int  # the step that the behavior chose: another, if a replacement took its place
    action: int
    match: float
    score: float


class Registers(Record):
    binding: Annotated[Array[int], SLOTS]  # the row in each slot; NONE where the class is empty
    position: Annotated[Array[int], SLOTS]  # and that row's position in its class
    best_binding: Annotated[Array[int], SLOTS]  # the binding that gave the best match
    stack: Annotated[Array[float], 3 * MAX_NESTING + 8]
    candidate_count: int
    option_count: int  # 0 unless the table was consulted
    state: int
    temperature: float
    holds: bool
    by_chance: bool  # whether the candidates were ranked at random
    last_test: int
    missing_row: int  # the first NaN that was read; NONE if there was none
    missing_sense: int
    choice: Choice
    outputs: Annotated[Array[float], MAX_OUTPUTS]  # NaN where nothing fired, and there is no default


class Scratch(NamedTuple):
    registers: Registers
    grades: Grid[float]  # [graded clause, row]
    candidates: Array[Candidate]
    heap: Array[int]
