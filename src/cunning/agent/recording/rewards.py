"""What a character's learner was paid, term by term of its `reward` line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cunning.agent.recording.choices import target_name
from cunning.agent.recording.decision_index import Result
from cunning.agent.recording.payments import PaymentKind
from cunning.agent.recording.recorded_decision import RecordedDecision, RecordedDecisions
from cunning.agent.recording.recording import Recording
from cunning.base.errors import CunningError

_CHUNK = 4096  # payments searched at a time


@dataclass(frozen=True)
class RewardTerm:
    text: str  # a measure, or what is read of the scene
    factor: float
    value: float
    growth: float | None = None  # of a measure, where `value` is that growth scaled to 0..1

    @property
    def amount(self) -> float:
        return self.factor * self.value


@dataclass(frozen=True)
class RewardEntry:
    frame: int  # in which it was paid
    kind: PaymentKind
    position: int | None  # of the decision that earned it
    purpose: str  # that decision's behavior and target
    reward: float | None  # None where the brain has no `reward` line for it
    constant: float
    terms: list[RewardTerm]
    measures: dict[str, float]  # what else grew meanwhile

    @property
    def total(self) -> float:
        """A rule's `reward` is this, clamped to 0..1."""
        return self.constant + sum(term.amount for term in self.terms)


def reward_log(
    recording: Recording, recorded: RecordedDecisions, character: int, last: int, as_coordinator: bool = False
) -> Iterator[RewardEntry]:
    """The payments up to the frame `last`, newest first. Where it has no learner's, they are the bare measures."""
    is_paid = next(_own(recording, character, as_coordinator, len(recording.payments), True), None) is not None
    for payment in _own(recording, character, as_coordinator, recording.payments.start_of(last + 1), is_paid):
        yield _entry(recording, recorded, payment)


def reward_of(recorded: RecordedDecisions, decision: RecordedDecision) -> RewardEntry | None:
    """The payment that this decision shares in, which comes after it."""
    recording, record, position = decision.recording, decision.record, decision.position
    if decision.choice.result == Result.WAITING:
        return None
    later = recording.payments.rows[recording.payments.start_of(decision.frame) :]
    later = later[_is_own(recording, later, decision.character, bool(record["as_coordinator"]))]
    is_same = (later["rule"] == decision.rule) & (later["target"] == record["entity"]) & (later["decision"] >= 0)
    is_open = (later["frame"] > decision.frame) & ((later["read_at"] < 0) | (later["read_at"] > position))
    found = later[is_same & ((later["decision"] == position) | ((later["decision"] < position) & is_open))]
    return _entry(recording, recorded, found[found["decision"].argmax()]) if len(found) else None


def measures_given(recording: Recording, character: int) -> set[str]:
    """The names of those that a user's game has lately given it."""
    given = zip(_own(recording, character, False, len(recording.payments), False), range(50), strict=False)
    return {name for payment, _ in given for name in _growths(recording, payment)}


def _own(recording: Recording, character: int, as_coordinator: bool, end: int, is_paid: bool) -> Iterator[Any]:
    for stop in range(end, 0, -_CHUNK):
        rows = recording.payments.rows[max(stop - _CHUNK, 0) : stop]
        is_wanted = (rows["kind"] != PaymentKind.MEASURED) == is_paid
        yield from rows[is_wanted & _is_own(recording, rows, character, as_coordinator)][::-1]


def _is_own(recording: Recording, payments: Any, character: int, as_coordinator: bool) -> Any:
    key_of, everyone = recording.index.key_of, range(len(recording.header.characters))
    own = [each for each in everyone if key_of(each, True) == key_of(character, True)] if as_coordinator else character
    return np.isin(payments["character"], own) & (payments["as_coordinator"] == as_coordinator)


def _growths(recording: Recording, payment: Any) -> dict[str, float]:
    numbers, words = recording.numbers.rows[payment["start"] :][: payment["length"]].tolist(), recording.header.words
    pairs = zip(numbers[::2], numbers[1::2], strict=False)
    return {words[int(word)]: growth for word, growth in pairs if 0 <= word < len(words)}


def _entry(recording: Recording, recorded: RecordedDecisions, payment: Any) -> RewardEntry:
    frame, character, position = (int(payment[name]) for name in ("frame", "character", "decision"))
    growths, rule = _growths(recording, payment), recorded.rule(int(payment["snapshot"]), int(payment["rule"]))
    purpose = f"{rule.conclusion} on {target_name(recording, character, payment['target'])}" if rule else ""
    reward = float(payment["reward"]) if math.isfinite(payment["reward"]) else None
    if payment["kind"] == PaymentKind.MEASURED:
        reward = None if rule and rule.columns else reward  # format 1 did not hold what a table is paid
        return RewardEntry(frame, PaymentKind.MEASURED, None, purpose, reward, 0.0, [], growths)
    numbers = recording.numbers.rows[payment["start"] + payment["length"] :][: 2 * len(growths) + 1].tolist()
    if len(numbers) <= 2 * len(growths) or not 0 <= position < len(recording.decisions):
        raise CunningError("this replay is damaged, and cannot explain this reward")
    is_scaled, constant = payment["kind"] == PaymentKind.RULE, numbers[-1]
    terms = [
        RewardTerm(name, factor, value, growth if is_scaled else None)
        for (name, growth), value, factor in zip(growths.items(), numbers[::2], numbers[1::2], strict=False)
        if factor
    ]
    others = {name: growth for name, growth in growths.items() if all(term.text != name for term in terms)}
    if is_scaled:
        return RewardEntry(frame, PaymentKind.RULE, position, purpose, reward, constant, terms, others)
    if payment["read_at"] >= 0:
        terms += (RewardTerm(*term) for term in recorded.scene_terms(int(payment["read_at"])))
    reward = constant + sum(term.amount for term in terms)
    return RewardEntry(frame, PaymentKind.TABLE, position, purpose, reward, constant, terms, others)
