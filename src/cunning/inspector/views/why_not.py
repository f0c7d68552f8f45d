"""The question that a designer asks most."""

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.why_not import Stop, Way, actions_of, why_not
from cunning.inspector.decision_widgets import headline, rule_text
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, button, h, remark, select

_MAX_WAYS = 20
_LOOKS = {Stop.CHOSEN: "chosen", Stop.BLOCKED: "blocked", Stop.NO_MATCH: "no-match"}


class WhyNotView(DecisionView):
    TITLE, ORDER = "Why not?", 20
    _action = _target = ""

    def explain(self, moment: RecordedDecision) -> Node:
        actions = actions_of(moment)
        rows = {name: row for row, name in moment.names.items() if row >= 0}
        action, target = self._action if self._action in actions else "", self._target if self._target in rows else ""
        yield headline(self.session, moment)
        yield h(
            ".question",
            "Why not",
            select("Action", {"": "this action…"} | {name: name for name in actions}, action, "action"),
            "on",
            select("Target", {"": "anyone"} | {name: name for name in rows}, target, "target"),
            "?",
        )
        if not action:
            yield h(".chips", (button(name, "action", name) for name in actions[:100]))
            yield remark("Pick an action. The answer follows the timeline.")
            return
        answer = why_not(moment, action, rows.get(target))
        yield h("p.answer", answer.headline)
        yield answer.ways and h("h3", "Every way to it, the nearest first")
        yield (self._way(moment, way) for way in answer.ways[:_MAX_WAYS])
        yield len(answer.ways) > _MAX_WAYS and remark(f"And {len(answer.ways) - _MAX_WAYS:,} more.")

    def on_action(self, name: str) -> None:
        self._action = name

    def on_target(self, name: str) -> None:
        self._target = name

    def _way(self, moment: RecordedDecision, way: Way) -> Node:
        rule, verdict = way.rule, h("span.verdict", way.stop.name.lower().replace("_", " "))
        edit = button("Edit", "edit", rule.source.name, rule.place.line, look="quiet")
        place = h(
            ".spread",
            h("span", verdict, h("small", f"{moment.where(rule)} · on {way.target}")),
            self.session.team_editor and edit,
        )
        return h(f".rule.way.{_LOOKS.get(way.stop, 'outranked')}", place, rule_text(rule), h("p", way.why))
