"""The parts of a decision that several views show: its headline, and a rule's text, bindings and clauses."""

from itertools import islice

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.membership import membership_plot
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, bar, button, format_time, h, remark
from cunning.language.model import Rule
from cunning.mind.explain.trace import Binding, ClauseTrace
from cunning.mind.tables import NONE

_MAX_SCANNED, _MAX_SHOWN = 400, 12  # bindings


def headline(session: Session, decision: RecordedDecision) -> Node:
    recording, header = decision.recording, decision.recording.header
    who = "The coordinator" if session.as_coordinator else recording.name_of(decision.character)
    choice: Node = " found no action"
    how = ""
    if decision.action:
        choice = [" chose ", h("b", str(decision.action)), f" on {decision.names[decision.row]}"]
        how = f" · {decision.where(decision.model.rules[decision.rule])}"
    swapped = decision.action and decision.trace.replacement
    details = remark(
        f"At {format_time(recording.time_of(decision.frame))} · {decision.snapshot.name}{how}",
        swapped and f" · in place of {swapped[0]}",
        decision.trace.by_chance and " · by chance, as it explores",
    )
    skips = (button("‹ Last choice", "skip", False, css="quiet"), button("Next ›", "skip", True, css="quiet"))
    title = h("h2", h(f"span.side-{header.characters[decision.character].side}", who), choice)
    return h(".headline.decision", title, h(".spread", details, not session.player and h(".spread", skips)))


def rule_text(rule: Rule) -> Node:
    conclusion = f"{rule.conclusion}" if rule.settings else f"{rule.conclusion}[{rule.target}]"
    condition = rule.text.rpartition(conclusion)[0]
    return h("span.rule-text", rule.name and h("em", f"{rule.name}: "), condition, h("b", conclusion))


def bindings_of(decision: RecordedDecision, index: int) -> Node:
    """The ways to fill the rule's variables, best first. The best one is expanded."""
    found = list(islice(decision.trace.bindings(index), _MAX_SCANNED + 1))
    best = sorted(found[:_MAX_SCANNED], key=lambda binding: (-binding.match, -sum(c.truth for c in binding.clauses)))
    among = f"the first {_MAX_SCANNED}" if len(found) > _MAX_SCANNED else str(len(found))
    return [
        (_binding(decision, binding, is_open=rank == 0) for rank, binding in enumerate(best[:_MAX_SHOWN])),
        len(found) > _MAX_SHOWN and remark(f"These are the best {_MAX_SHOWN} of {among} bindings."),
        not found and remark("No distinct objects can fill its variables."),
    ]


def _binding(decision: RecordedDecision, binding: Binding, is_open: bool) -> Node:
    named = (f"{name} = {'none' if row == NONE else decision.names[row]}" for name, row in binding.rows.items())
    summary = h("summary", h("span", ", ".join(named) or "itself"), bar(binding.match, text=f"{binding.match:.2f}"))
    clauses = [_clause(decision, clause) for clause in binding.clauses] or remark("It has no condition.")
    return h("details.binding", summary, clauses, open=is_open)


def _clause(decision: RecordedDecision, clause: ClauseTrace) -> Node:
    text = h("div", h("code", str(clause.clause)), remark(clause.seen))
    truth = h("b", f"{clause.truth:.2f}", classes={"false": clause.truth < 0.005})
    return h(".clause", text, membership_plot(decision, clause) or h("span"), truth)
