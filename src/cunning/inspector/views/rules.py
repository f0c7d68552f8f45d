"""Every rule of one decision, and a Q-brain's choices."""

from cunning.agent.recording.recorded_decision import RecordedDecision, RuleOutcome
from cunning.inspector.decision_widgets import bindings_of, headline, rule_text
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, bar, button, h, remark, select, table
from cunning.mind.explain.trace import Refusal

_PAGE = 100  # rules
_VERDICT_LABELS = {"chosen": "✓ chosen", "blocked": "✕ blocked", "outranked": "outranked", "no match": "no match"}


class RulesView(DecisionView):
    TITLE, ORDER = "Rules", 10
    _opened: tuple[str, int] | None = None  # a brain's name, and a rule of it
    _is_ranked, _shown = True, _PAGE

    def explain(self, decision: RecordedDecision) -> Node:
        rule_outcomes = sorted(decision.rule_outcomes, key=_rank) if self._is_ranked else decision.rule_outcomes
        order = select("Order", {True: "By rank", False: "As written"}, self._is_ranked, "reorder")
        rest = len(rule_outcomes) - self._shown
        return [
            headline(self.session, decision),
            rule_outcomes and h(".rule-heads", order, h("span", "Match"), h("span", "Score")),
            h("div", (self._rule(decision, outcome) for outcome in rule_outcomes[: self._shown])),
            rest > 0 and button(f"Show more of the other {rest:,} rules", "more"),
            _choices(decision),
            _outputs(decision),
        ]

    def on_open(self, brain: str, index: int, frame: int) -> None:
        self._opened = None if self._opened == (brain, index) else (brain, index)
        if self._opened and self.session.is_playing:
            self.session.seek(frame)

    def on_reorder(self, is_ranked: str) -> None:
        self._is_ranked = is_ranked == "True"

    def on_more(self) -> None:
        self._shown += _PAGE

    def _rule(self, decision: RecordedDecision, outcome: RuleOutcome) -> Node:
        best, rule, is_open = outcome.best, outcome.rule, self._opened == (decision.snapshot.name, outcome.index)
        match, score = (best.match, best.score) if best else (0.0, 0.0)
        refusals = decision.trace.refusals(best) if best else []
        verdict = h("span.verdict", _VERDICT_LABELS[outcome.verdict])
        source = f"{decision.where(rule)} · weight {outcome.weight:.2g}"
        return h(
            f".rule.{outcome.verdict.replace(' ', '-')}",
            h(
                "button.rule-head",
                h("span", verdict, h("small", source, best and f" · on {decision.names[best.row]}")),
                bar(match, text=f"{match:.2f}"),
                bar(score, text=f"{score:.2f}"),
                rule_text(rule),
                press=("open", decision.snapshot.name, outcome.index, decision.frame),
                aria_expanded=is_open,
            ),
            outcome.verdict == "blocked" and not is_open and _refusals(refusals[:2], len(refusals)),
            is_open and h(".rule-details", self._details(decision, outcome)),
            classes={"opened": is_open},
            key=outcome.index,
        )

    def _details(self, decision: RecordedDecision, outcome: RuleOutcome) -> Node:
        rule = outcome.rule
        for candidate in outcome.candidates:
            if refusals := decision.trace.refusals(candidate):
                text = "Passed over" if candidate.verdict == "chosen" else "Blocked"
                yield h("h3", f"{text} on {decision.names[candidate.row]}"), _refusals(refusals, len(refusals))
        yield h("h3", "Bindings"), bindings_of(decision, outcome.index)
        yield self.session.team_editor and button("Edit this rule", "edit", rule.source.name, rule.place.line)


def _rank(outcome: RuleOutcome) -> tuple[int, float]:
    return list(_VERDICT_LABELS).index(outcome.verdict), -(outcome.best.priority if outcome.best else 0.0)


def _refusals(refusals: list[Refusal], count: int) -> Node:
    listed = (h("li", h("b", str(refusal.action)), f" {refusal.reason}") for refusal in refusals)
    return h("ul.refusals", listed, count > len(refusals) and h("li", f"and {count - len(refusals)} more"))


def _choices(decision: RecordedDecision) -> Node:
    if not decision.model.q:
        return None
    if not decision.options:
        return remark("One of its rules acted, so its table was not consulted.")
    rows = []
    for option in sorted(decision.options, key=lambda option: (not option.usable, -option.value))[:_PAGE]:
        is_taken = (option.rule, option.row) == (decision.rule, decision.row)
        conclusion, target = decision.model.rules[option.rule].conclusion, decision.names[option.row]
        name = f"{conclusion} on {target}".removesuffix(" on itself")
        refusals = [] if option.usable else decision.trace.refusals_of(option.rule, option.row)
        chance = bar(option.probability, text=f"{option.probability:.1%}") if option.usable else "blocked"
        text = [h("b.chosen", f"✓ {name}") if is_taken else name, refusals and _refusals(refusals[:3], len(refusals))]
        rows.append([text, f"{option.value:.3g}", chance, f"{option.visits:,.0f}"])
    return [
        h("h3", "Its state"),
        h(".chips", (h("span.chip", f"{part}: ", h("b", value)) for part, value in decision.state.items())),
        bool(decision.record["holds"]) and remark("It is holding to a choice that it drew earlier."),
        table(["Choice", ">Q-value", ">Probability", ">Tried"], rows),
    ]


def _outputs(decision: RecordedDecision) -> Node:
    for key, output in decision.model.outputs.items():
        value, setters = decision.trace.output(key)
        rules = decision.model.all_rules
        yield h("h3", f"{output.name} = {value:.4g}")
        yield table(["Set by", ">Degree"], ([rule_text(rules[i]), bar(d, text=f"{d:.2f}")] for i, d in setters[:_PAGE]))
