"""The parts of a decision that several views show: a rule's text, bindings and clauses."""

import math
from collections.abc import Sequence
from itertools import islice

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.decisions.membership import membership_plot
from cunning.inspector.widgets.markup import Node, bar, h, remark
from cunning.language.expressions import show
from cunning.language.rules import Rule
from cunning.mind.explain.attempts import Refusal
from cunning.mind.explain.bindings import Binding
from cunning.mind.explain.parts import Part, Visit, loops_among
from cunning.mind.tables import NONE

_MAX_SCANNED, _MAX_SHOWN = 400, 12  # bindings


def rule_text(rule: Rule) -> Node:
    conclusion = f"{rule.conclusion}" if rule.settings or rule.assignments else f"{rule.conclusion}[{rule.target}]"
    condition = rule.text.rpartition(conclusion)[0]
    return h("span.rule-text", rule.name and h("em", f"{rule.name}: "), condition, h("b", conclusion))


def bindings_of(decision: RecordedDecision, index: int) -> Node:
    """The ways to fill the rule's variables, best first. The best one is expanded."""
    found = list(islice(decision.trace.bindings(index), _MAX_SCANNED + 1))
    best = sorted(found[:_MAX_SCANNED], key=_rank)
    among = f"the first {_MAX_SCANNED}" if len(found) > _MAX_SCANNED else str(len(found))
    return [
        (binding_details(decision, binding, is_open=rank == 0) for rank, binding in enumerate(best[:_MAX_SHOWN])),
        len(found) > _MAX_SHOWN and remark(f"These are the best {_MAX_SHOWN} of {among} bindings."),
        not found and remark("No distinct objects can fill its variables."),
    ]


def _rank(binding: Binding) -> tuple[float, float]:
    """Among those that do not match, the one with the truest clauses comes first."""
    if binding.match > 0.0:
        return -binding.match, 0.0
    return 0.0, -sum(truth for truth in binding.truths() if truth > 0.0)


def binding_details(decision: RecordedDecision, binding: Binding, is_open: bool) -> Node:
    named = (f"{name} = {'none' if row == NONE else decision.names[row]}" for name, row in binding.rows.items())
    summary = h("summary", h("span", ", ".join(named) or "itself"), degree_bar(binding.match))
    clauses = [_clause(decision, clause) for clause in binding.clauses] or remark("It has no condition.")
    return h("details.binding", summary, clauses, open=is_open)


def degree_bar(degree: float) -> Node:
    return bar(0.0 if math.isnan(degree) else degree, text=_degree(degree))


def refusal_list(refusals: Sequence[Refusal], limit: int | None = None) -> Node:
    """With a `limit` it is a summary, which leaves out the objects that were looked at."""
    listed = [
        h("li", h("b", each.label), f" {each.reason}", limit is None and loops_of(each.parts))
        for each in refusals[:limit]
    ]
    rest = len(refusals) - len(listed)
    return listed and h("ul.refusals", listed, rest and h("li", f"and {rest} more"))


def loops_of(parts: Sequence[Part]) -> Node:
    """The objects that each count, sum, mean, min, max, ANY and NO looked at."""
    for loop in loops_among(parts):
        heading = [h("code", str(loop.node)), " looked at", not loop.class_size and " nothing"]
        yield h(".loop", remark(heading), visit_list(loop.visits, loop.class_size or 0))


def visit_list(visits: Sequence[Visit], class_size: int) -> Node:
    listed = (
        h("li", f"{each.name}: ", h("b", each.shown), _adds_to(each) and f" ({each.seen})", loops_of(each.parts))
        for each in visits
    )
    return h("ul.visits", listed, class_size > len(visits) and h("li", f"and {class_size - len(visits):,} more"))


def _adds_to(visit: Visit) -> bool:
    """A formula that is only one value would be given twice."""
    return bool(visit.seen) and visit.seen.partition(" is ")[2] != visit.shown


def _clause(decision: RecordedDecision, clause: Part) -> Node:
    text = h("div", h("code", show(clause.node)), remark(clause.seen))
    truth = h("b", _degree(clause.value), classes={"false": clause.value < 0.005})
    return h(".clause", text, membership_plot(decision, clause) or h("span"), truth, loops_of([clause]))


def _degree(degree: float) -> str:
    return "?" if math.isnan(degree) else f"{degree:.2f}"
