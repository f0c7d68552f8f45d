"""What a brain remembered and derived in one decision, and its cooldowns."""

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.decisions.headline import headline
from cunning.inspector.decisions.widgets import binding_details, loops_of, rule_text, visit_list
from cunning.inspector.view import DecisionView
from cunning.inspector.widgets.markup import Node, button, h, remark, table
from cunning.language.expressions import show
from cunning.mind.explain.parts import show_value, values_seen
from cunning.mind.explain.preparation_trace import Update
from cunning.mind.explain.wording import line_of, show_memory, show_setting


class ValuesView(DecisionView):
    TITLE, ORDER = "Values", 25

    def explain(self, decision: RecordedDecision) -> Node:
        trace = decision.trace
        memories, updates = trace.preparation.memories, trace.preparation.updates
        cooldowns = [
            [name, line_of(trace, at), f"{show_value(left)} s"] for name, at, left in trace.attempts.cooldowns()
        ]
        yield headline(self.session, decision)
        if not (memories or cooldowns or trace.derived):
            yield remark("This brain has no memory and no derived senses, and none of its cooldowns is running.")
        yield memories and table(["Memory", "Value"], ([each.name, show_memory(each)] for each in memories))
        yield updates and h("h3", "WHEN lines, in order")
        yield (self._update(decision, update) for update in updates)
        yield cooldowns and table(["On cooldown", "From", ">Time left"], cooldowns)
        yield trace.derived and h("h3", "Derived values")
        for each in trace.derived:
            nothing = not each.class_size and remark(f"There is no {each.define.variable.group}.")
            text = h("span.rule-text", h("b", str(each.define)), f" = {show(each.define.value)}")
            yield h(".derived", text, nothing or visit_list(each.visits, each.class_size))

    def _update(self, decision: RecordedDecision, update: Update) -> Node:
        rule, verdict = update.binding.rule, h("span.verdict", "✓ ran" if update.settings else "did not run")
        edit = self.session.team_editor and button("Edit", "edit", rule.source.name, rule.place.line, css="quiet")
        settings = (
            [remark(f"It {show_setting(each)}", seen and f" ({seen})", "."), loops_of(each.parts)]
            for each in update.settings
            for seen in [values_seen(each.parts)]
        )
        return h(
            ".rule.route.update",
            h(".spread", h("span", verdict, h("small", decision.where(rule))), edit),
            rule_text(rule),
            settings,
            binding_details(decision, update.binding, is_open=True),
            classes={"chosen": update.settings},
        )
