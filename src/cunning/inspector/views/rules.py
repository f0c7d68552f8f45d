"""Every rule of one decision, and a Q-brain's choices."""

from cunning.agent.recording.recorded_decision import RecordedDecision, RuleOutcome
from cunning.inspector.decision_widgets import bindings_of, headline, rule_text
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, bar, button, h, remark, select, table
from cunning.mind.explain.trace import Refusal

_PAGE = 100  # rules
_SIGNS = {"chosen": "✓ chosen", "blocked": "✕ blocked", "outranked": "outranked", "no match": "no match"}


class RulesView(DecisionView):
    TITLE, ORDER = "Rules", 10
    _opened: tuple[str, int] | None = None  # a brain's name, and a rule of it
    _is_ranked, _shown = True, _PAGE

    def explain(self, moment: RecordedDecision) -> Node:
        standings = sorted(moment.standings, key=_rank) if self._is_ranked else moment.standings
        order = select("Order", {True: "By rank", False: "As written"}, self._is_ranked, "reorder")
        rest = len(standings) - self._shown
        return [
            headline(self.session, moment),
            standings and h(".rule-heads", order, h("span", "Match"), h("span", "Score")),
            h("div", (self._rule(moment, standing) for standing in standings[: self._shown])),
            rest > 0 and button(f"Show more of the other {rest:,} rules", "more"),
            _choices(moment),
            _outputs(moment),
        ]

    def on_open(self, brain: str, index: int, frame: int) -> None:
        self._opened = None if self._opened == (brain, index) else (brain, index)
        if self._opened and self.session.is_playing:
            self.session.seek(frame)

    def on_reorder(self, is_ranked: str) -> None:
        self._is_ranked = is_ranked == "True"

    def on_more(self) -> None:
        self._shown += _PAGE

    def _rule(self, moment: RecordedDecision, standing: RuleOutcome) -> Node:
        best, rule, is_open = standing.best, standing.rule, self._opened == (moment.snapshot.name, standing.index)
        match, score = (best.match, best.score) if best else (0.0, 0.0)
        refusals = moment.trace.refusals(best) if best else []
        verdict = h("span.verdict", _SIGNS[standing.verdict])
        return h(
            f".rule.{standing.verdict.replace(' ', '-')}" + ".opened" * is_open,
            h(
                "button.rule-head",
                h(
                    "span",
                    verdict,
                    h(
                        "small",
                        f"{moment.where(rule)} · weight {standing.weight:.2g}",
                        best and f" · on {moment.names[best.row]}",
                    ),
                ),
                bar(match, text=f"{match:.2f}"),
                bar(score, text=f"{score:.2f}"),
                rule_text(rule),
                press=("open", moment.snapshot.name, standing.index, moment.frame),
                aria_expanded=is_open,
            ),
            standing.verdict == "blocked" and not is_open and _refusals(refusals[:2], len(refusals)),
            is_open and h(".workings", self._workings(moment, standing)),
            key=standing.index,
        )

    def _workings(self, moment: RecordedDecision, standing: RuleOutcome) -> Node:
        rule = standing.rule
        for candidate in standing.candidates:
            if refusals := moment.trace.refusals(candidate):
                told = "Passed over" if candidate.verdict == "chosen" else "Blocked"
                yield h("h3", f"{told} on {moment.names[candidate.row]}"), _refusals(refusals, len(refusals))
        yield h("h3", "Bindings"), bindings_of(moment, standing.index)
        yield self.session.team_editor and button("Edit this rule", "edit", rule.source.name, rule.place.line)


def _rank(standing: RuleOutcome) -> tuple[int, float]:
    return list(_SIGNS).index(standing.verdict), -(standing.best.priority if standing.best else 0.0)


def _refusals(refusals: list[Refusal], count: int) -> Node:
    listed = (h("li", h("b", str(refusal.action)), f" {refusal.reason}") for refusal in refusals)
    return h("ul.refusals", listed, count > len(refusals) and h("li", f"and {count - len(refusals)} more"))


def _choices(moment: RecordedDecision) -> Node:
    if not moment.model.q:
        return None
    if not moment.options:
        return remark("One of its rules acted, so its table was not consulted.")
    rows = []
    for option in sorted(moment.options, key=lambda option: (not option.usable, -option.value))[:_PAGE]:
        is_taken = (option.rule, option.row) == (moment.rule, moment.row)
        name = f"{moment.model.rules[option.rule].conclusion} on {moment.names[option.row]}".removesuffix(" on itself")
        refusals = [] if option.usable else moment.trace.refusals_of(option.rule, option.row)
        chance = bar(option.probability, text=f"{option.probability:.1%}") if option.usable else "blocked"
        told = [h("b.chosen", f"✓ {name}") if is_taken else name, refusals and _refusals(refusals[:3], len(refusals))]
        rows.append([told, f"{option.value:.3g}", chance, f"{option.visits:,.0f}"])
    return [
        h("h3", "Its state"),
        h(".chips", (h("span.chip", f"{part}: ", h("b", value)) for part, value in moment.state.items())),
        bool(moment.record["holds"]) and remark("It is holding to a choice that it drew earlier."),
        table(["Choice", ">Q-value", ">Probability", ">Tried"], rows),
    ]


def _outputs(moment: RecordedDecision) -> Node:
    for key, output in moment.model.outputs.items():
        value, setters = moment.trace.output(key)
        rules = moment.model.all_rules
        yield h("h3", f"{output.name} = {value:.4g}")
        yield table(["Set by", ">Degree"], ([rule_text(rules[i]), bar(d, text=f"{d:.2f}")] for i, d in setters[:_PAGE]))
