"""The view that says why an action was not chosen."""

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.why_not import Route, StopReason, actions_of, why_not
from cunning.inspector.decisions.headline import absence_of, headline
from cunning.inspector.decisions.widgets import rule_text
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, button, h, remark, select

_MAX_ROUTES = 20
_CSS = {StopReason.CHOSEN: "chosen", StopReason.NO_MATCH: "no-match"}
_CSS |= dict.fromkeys((StopReason.BLOCKED, StopReason.BROKEN_OFF), "blocked")


class WhyNotView(DecisionView):
    TITLE, ORDER = "Why not?", 20
    _action = _target = ""

    def explain(self, decision: RecordedDecision) -> Node:
        """The question stays as it was asked, also while the scene lacks its action or its target."""
        actions, action = actions_of(decision), self._action
        rows = {name: row for row, name in decision.names.items() if row >= 0}
        target = "itself" if self._target == decision.recording.name_of(decision.character) else self._target
        yield headline(self.session, decision)
        yield h(
            ".question",
            "Why not",
            select(
                "Action", {"": "this action…"} | {name: name for name in (*actions, action) if name}, action, "action"
            ),
            "on",
            select("Target", {"": "anyone"} | {name: name for name in (*rows, target) if name}, target, "target"),
            "?",
        )
        picker = h(".chips.actions", (button(name, "action", name) for name in actions[:100]))
        if not action:
            yield picker, remark("Pick an action. The answer follows the timeline.")
            return
        if target and target not in rows:
            yield h("p.answer", f"{target} is not in its scene, so no rule can have it as a target.")
            return
        answer = why_not(decision, action, rows.get(target), is_past=bool(absence_of(self.session, decision)))
        yield h("p.answer", answer.headline), action not in actions and picker
        yield answer.routes and h("h3", "Every way to it, the nearest first")
        yield (self._route(decision, route) for route in answer.routes[:_MAX_ROUTES])
        yield len(answer.routes) > _MAX_ROUTES and remark(f"And {len(answer.routes) - _MAX_ROUTES:,} more.")

    def on_action(self, name: str) -> None:
        self._action = name

    def on_target(self, name: str) -> None:
        self._target = name

    def _route(self, decision: RecordedDecision, route: Route) -> Node:
        rule, verdict = route.rule, h("span.verdict", route.stop.name.lower().replace("_", " "))
        edit = button("Edit", "edit", rule.source.name, rule.place.line, css="quiet")
        source = h("small", f"{decision.where(rule)} · on {route.target}")
        place = h(".spread", h("span", verdict, source), self.session.team_editor and edit)
        return h(f".rule.route.{_CSS.get(route.stop, 'outranked')}", place, rule_text(rule), h("p", route.why))
