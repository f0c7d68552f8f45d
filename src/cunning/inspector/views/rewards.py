"""What the learner is paid for the decision on show, and for those before it."""

from itertools import islice

from cunning.agent.learning.rewards import PLAIN_MEASURE
from cunning.agent.recording.logs import show_amount
from cunning.agent.recording.payments import PaymentKind
from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.rewards import RewardEntry, RewardTerm, measures_given, reward_log, reward_of
from cunning.base.names import fold
from cunning.inspector.decisions.headline import headline
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, button, h, remark
from cunning.language.expressions import show_number

_PAGE = 15  # payments
_HOW = {
    PaymentKind.RULE: "Learning moves a rule's weight toward its rewards. Each measure is scaled to 0..1.",
    PaymentKind.TABLE: "A choice is paid when the table draws the next one, and senses are read then.",
    PaymentKind.MEASURED: "This recording has the measures, but not the terms of a reward.",
}
_HORIZON = (
    "A choice is credited with all that is earned within the horizon after it, so two may share a reward. "
    "That is averaged per second and scaled by the recent peak, so one amount is not always worth the same."
)


class RewardsView(DecisionView):
    TITLE, ORDER = "Rewards", 40
    _shown = _PAGE

    def explain(self, decision: RecordedDecision) -> Node:
        session, recording, playback = self.session, decision.recording, self.session.playback
        assert playback
        yield headline(session, decision)
        given = set() if recording.header.world else measures_given(recording, decision.character)
        if reason := _why_unpaid(decision, given, playback.as_coordinator):
            yield remark(reason)
            return
        named = {*decision.model.measures} or {PLAIN_MEASURE}
        if unused := sorted(name for name in given if fold(name) not in named):
            yield remark(f"The game also gives it {', '.join(unused)}, which no reward line names.")
        own = reward_of(playback.decisions, decision)
        log = reward_log(recording, playback.decisions, session.character, session.frame, playback.as_coordinator)
        entries = list(islice((entry for entry in log if entry != own), self._shown))
        first = own or next(iter(entries), None)
        yield remark(_HOW[first.kind] if first else "It has been paid nothing yet. A behavior is paid when it ends.")
        yield first and first.kind == PaymentKind.RULE and not recording.header.world and remark(_HORIZON)
        yield own and [h("h3", "For this decision"), self._payment(own, is_own=True)]
        yield entries and h("h3", "Paid so far"), (self._payment(entry) for entry in entries)
        yield len(entries) == self._shown and button("Show earlier ones", "more")

    def on_seek(self, frame: int) -> None:
        self.session.source.seek(frame)

    def on_more(self) -> None:
        self._shown += _PAGE

    def _payment(self, entry: RewardEntry, is_own: bool = False) -> Node:
        recording = self.session.recording
        paid_at = recording.clock_at(entry.frame)
        time = h("button.link", paid_at, press=("seek", entry.frame), title="Go to this moment")
        if entry.position is not None:
            chosen_at = recording.clock_at_decision(entry.position)
            time = h("button.link", chosen_at, press=("go_to", entry.position), title="Go to this decision")
        purpose = h(
            "span", time, " ", entry.purpose, entry.position is not None and h("small", f" · paid at {paid_at}")
        )
        total = h("b.total", "–" if entry.reward is None else _number(entry.reward))
        measures = ", ".join(f"{name} {show_amount(growth)}" for name, growth in entry.measures.items())
        is_unnamed = entry.reward is None and entry.kind == PaymentKind.RULE
        return h(
            ".payment",
            h(".spread", purpose, total),
            entry.reward is not None and _terms(entry),
            is_unnamed and remark("No reward line names this behavior."),
            measures and remark("Also measured: " if entry.terms else "Measured: ", measures),
            classes={"own": is_own},
        )


def _why_unpaid(decision: RecordedDecision, given: set[str], as_coordinator: bool) -> str:
    model = decision.model
    if model.q:
        return "" if model.q.reward else f"{decision.snapshot.name} has no reward: line, so its table is paid nothing."
    if as_coordinator or decision.recording.header.characters[decision.character].is_coordinator:
        return "" if given else "A coordinator's rules are paid no rewards. They learn from outcomes."
    if not (decision.recording.header.world or given or model.rewards):
        return "The game has given it no reward. To give one, call agent.reward()."
    return ""


def _terms(entry: RewardEntry) -> Node:
    """Those that add nothing share a line."""
    rows = [_term(term) for term in entry.terms if term.amount]
    if entry.constant:
        rows.insert(0, h("tr", h("td", "Constant", colspan=2), h("td.number", _number(entry.constant, "+"))))
    if (
        entry.terms
        and entry.reward is not None
        and abs(entry.total - entry.reward) > 1e-5
        and entry.kind == PaymentKind.RULE
    ):
        rows.append(
            h("tr", h("td", "Clamped to 0..1", colspan=2), h("td.number", _number(entry.reward - entry.total, "+")))
        )
    zeros = [term.text for term in entry.terms if not term.amount]
    return rows and h("table.terms", h("tbody", rows)), zeros and h(
        "p.remark.zeros", "0 from ", ", ".join(zeros), title=", ".join(zeros)
    )


def _term(term: RewardTerm) -> Node:
    growth = term.growth is not None and h("small", _change(term.growth))
    product = f"{show_number(term.factor)} × {_number(term.value)}"
    return h(
        "tr", h("td", h("code", term.text), growth), h("td.number", product), h("td.number", _number(term.amount, "+"))
    )


def _change(growth: float) -> str:
    return f" {'rose' if growth > 0 else 'fell'} by {show_amount(abs(growth))}" if growth else " did not change"


def _number(value: float, sign: str = "") -> str:
    text = f"{value:{sign},.0f}" if abs(value) >= 1000 else f"{value:{sign}.{2 if abs(value) >= 1 else 3}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
