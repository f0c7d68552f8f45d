"""Writing into a recording what each decision's learner is paid, for a built-in world or a user's game."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from cunning.agent.learning.reward_driver import RulePayment
from cunning.agent.recording.recording import Recording
from cunning.language.model import BrainModel
from cunning.language.q_model import OUTCOME
from cunning.mind.tables import NONE

_SAME_TIME = 1e-6  # seconds


class PaymentKind(IntEnum):
    """Each has `length` numbers: a measure's word and its growth, in turn.

    For a rule or a table, each measure's value in the `reward` line and its factor follow, and last the constant.
    """

    MEASURED = 0  # only the measures, as a user's game gave them, or as a replay of format 1 holds them
    RULE = 1
    TABLE = 2  # its `reward` leaves out the terms that read the scene at `read_at`


class Draw(NamedTuple):
    """A Q-table's choice that awaits its reward."""

    position: int
    totals: Mapping[str, float]  # by folded measure


class PaymentWriter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.draws: dict[tuple[int, bool], Draw] = {}  # by the keys of the recording's index

    def add_measured(self, frame: int, character: int, measures: Mapping[str, float]) -> None:
        recording = self._recording
        pairs = [number for name, amount in measures.items() for number in (recording.word(name), amount)]
        span = {"start": recording.numbers.append(pairs), "length": len(pairs)}
        recording.payments.add(frame, character=character, rule=NONE, reward=math.nan, **span)

    def pay_rule(self, frame: int, character: int, payment: RulePayment) -> None:
        """One for a decision that the recording does not hold is left out."""
        if (position := decision_at(self._recording, character, payment.rule, payment.began)) is not None:
            reward = math.nan if payment.reward is None else payment.reward
            self._add(frame, position, payment.measures, payment.constant, kind=PaymentKind.RULE, reward=reward)

    def note_decision(self, frame: int, position: int, model: BrainModel, totals: Mapping[str, float]) -> None:
        """As `mind.think` does: each time that the table draws a choice, the choice before it is paid."""
        record = self._recording.decisions.rows[position]
        if record["length"] > record["options"] and record["rule"] != NONE and not record["holds"]:
            key = self._recording.index.key_of(int(record["member"]), bool(record["as_coordinator"]))
            if draw := self.draws.get(key):
                self._pay_table(frame, draw, model, totals, position)
            self.draws[key] = Draw(position, dict(totals))

    def end_fight(
        self, frame: int, key: tuple[int, bool], model: BrainModel, totals: Mapping[str, float], outcome: int
    ) -> None:
        if draw := self.draws.pop(key, None):
            self._pay_table(frame, draw, model, {**totals, OUTCOME: outcome}, NONE)

    def _pay_table(self, frame: int, draw: Draw, model: BrainModel, totals: Mapping[str, float], read_at: int) -> None:
        if not (model.q and (line := model.q.reward)):
            return
        measures, spellings = dict[str, tuple[float, float, float]](), dict[str, str]()
        for name, factor in line.measures:
            growth = totals.get(name.key, 0.0) - draw.totals.get(name.key, 0.0)
            text = spellings.setdefault(name.key, name.text)
            measures[text] = growth, growth, factor + measures.get(text, (0, 0, 0))[2]
        reward = line.constant + sum(growth * factor for growth, _, factor in measures.values())
        columns = {"kind": PaymentKind.TABLE, "reward": min(max(reward, -3e38), 3e38), "read_at": read_at}
        self._add(frame, draw.position, measures, line.constant, **columns)

    def _add(
        self, frame: int, position: int, measures: Mapping[str, tuple[float, ...]], constant: float, **columns: Any
    ) -> None:
        recording, record = self._recording, self._recording.decisions.rows[position]
        pairs = [number for name, (growth, *_) in measures.items() for number in (recording.word(name), growth)]
        terms = [number for _, *term in measures.values() for number in term]
        recording.payments.add(
            frame,
            character=record["member"],
            as_coordinator=record["as_coordinator"],
            decision=position,
            snapshot=record["brain"],
            rule=record["rule"],
            target=record["entity"],
            start=recording.numbers.append([*pairs, *terms, constant]),
            length=len(pairs),
            **columns,
        )


def decision_at(recording: Recording, character: int, rule: int, time: float) -> int | None:
    """The row of its first decision by that rule at that time of its own clock, since the clock last started."""
    times, rules = recording.decisions.rows["now"], recording.decisions.rows["rule"]
    found, later = None, math.inf
    for position in reversed(recording.index.of(character).acted):
        if not time - _SAME_TIME <= times[position] <= later:
            break
        later = times[position]
        if later <= time + _SAME_TIME and rules[position] == rule:
            found = position
    return found
