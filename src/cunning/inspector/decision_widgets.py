"""How a decision is told in more than one view: its headline, and one rule opened up."""

from itertools import islice

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.membership import membership_plot
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, bar, button, clock, h, remark
from cunning.language.model import Rule
from cunning.mind.explain.trace import Binding, ClauseTrace
from cunning.mind.tables import NONE

_MAX_WEIGHED, _MAX_SHOWN = 400, 12  # bindings


def headline(session: Session, moment: RecordedDecision) -> Node:
    recording, header = moment.recording, moment.recording.header
    who = "The coordinator" if session.as_coordinator else recording.name_of(moment.character)
    told = (
        [" chose ", h("b", str(moment.action)), f" on {moment.names[moment.row]}"]
        if moment.action
        else " found no action"
    )
    how = f" · {moment.where(moment.model.rules[moment.rule])}" if moment.action else ""
    swapped = moment.action and moment.trace.replacement
    details = remark(
        f"At {clock(recording.time_of(moment.frame))} · {moment.snapshot.name}{how}",
        swapped and f" · in place of {swapped[0]}",
        moment.trace.by_chance and " · by chance, as it explores",
    )
    skips = (button("‹ Last choice", "skip", False, look="quiet"), button("Next ›", "skip", True, look="quiet"))
    title = h("h2", h(f"span.side-{header.characters[moment.character].side}", who), told)
    return h(".headline.decision", title, h(".spread", details, not session.person and h(".spread", skips)))


def rule_text(rule: Rule) -> Node:
    opening, _, _ = rule.text.rpartition(conclusion := f"{rule.conclusion}" + f"[{rule.target}]" * (not rule.settings))
    return h("span.rule-text", rule.name and h("em", f"{rule.name}: "), opening, h("b", conclusion))


def bindings_of(moment: RecordedDecision, index: int) -> Node:
    """The best first, and open."""
    found = list(islice(moment.trace.bindings(index), _MAX_WEIGHED + 1))
    best = sorted(found[:_MAX_WEIGHED], key=lambda binding: (-binding.match, -sum(c.truth for c in binding.clauses)))
    among = f"the first {_MAX_WEIGHED}" if len(found) > _MAX_WEIGHED else str(len(found))
    return [
        (_binding(moment, binding, is_open=place == 0) for place, binding in enumerate(best[:_MAX_SHOWN])),
        len(found) > _MAX_SHOWN and remark(f"These are the best {_MAX_SHOWN} of {among} bindings."),
        not found and remark("No distinct objects can fill its variables."),
    ]


def _binding(moment: RecordedDecision, binding: Binding, is_open: bool) -> Node:
    named = (f"{name} = {'none' if row == NONE else moment.names[row]}" for name, row in binding.rows.items())
    summary = h("summary", h("span", ", ".join(named) or "itself"), bar(binding.match, text=f"{binding.match:.2f}"))
    clauses = [_clause(moment, clause) for clause in binding.clauses] or remark("It has no condition.")
    return h("details.binding", summary, clauses, open=is_open)


def _clause(moment: RecordedDecision, clause: ClauseTrace) -> Node:
    told = h("div", h("code", str(clause.clause)), remark(clause.seen))
    truth = h("b" + ".false" * (clause.truth < 0.005), f"{clause.truth:.2f}")
    return h(".clause", told, membership_plot(moment, clause) or h("span"), truth)
