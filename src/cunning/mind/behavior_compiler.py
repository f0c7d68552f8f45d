"""Compiles a brain's behaviors, sequences and replacements into steps and stages."""

from collections.abc import Iterable, Sequence

from cunning.language import expressions as tree
from cunning.language.behaviors import Action, Stage, Step
from cunning.language.rules import Rule
from cunning.mind.layout import Layout
from cunning.mind.programs import Programs
from cunning.mind.rows import Row, Rows, Scope
from cunning.mind.tables import FAILS, HOLDS, NONE


class BehaviorCompiler:
    def __init__(self, rows: Rows, layout: Layout, programs: Programs) -> None:
        self._rows, self._layout, self._model, self._programs = rows, layout, layout.model, programs
        self._scope = Scope((layout.needs,))
        self._actions: dict[str, int] = {}
        self._replacement_steps: dict[tuple[tuple[int, ...], frozenset[int]], Row] = {}

    def compile(self) -> list[Row]:
        """For each rule, the fields of its record that say what it does."""
        model, numbers = self._model, dict[str, int]()
        sharing: dict[object, list[Rule]] = {}
        for rule in model.rules:
            # A derived sense of the target depends on its class, and an argument may read the rule's own variables.
            key = rule if _binds(rule) else (rule.conclusion.key, rule.target.group if model.defines else None)
            sharing.setdefault(key, []).append(rule)
        fields: dict[Rule, Row] = {}
        for rules in sharing.values():
            number = numbers.setdefault(rules[0].conclusion.key, len(numbers))
            fields |= dict.fromkeys(rules, self._behavior(rules) | {"behavior": number})
        return [self._with_cooldown(rule, fields[rule]) for rule in model.rules]

    def _with_cooldown(self, rule: Rule, fields: Row) -> Row:
        if rule.cooldown is None:
            return fields | {"cooldown_test": HOLDS, "urgent": rule.urgent}
        test = self._programs.tests(rule.cooldown_test, self._scope.with_targets(frozenset()), HOLDS, FAILS)
        return fields | {"cooldown_test": test, "timers": self._mask([rule.timer.key]), "urgent": rule.urgent}

    def _behavior(self, rules: list[Rule]) -> Row:
        rows, behavior, binds = self._rows, self._model.behavior_of(rules[0]), _binds(rules[0])
        targets = frozenset(self._layout.groups[rule.target.group.key] for rule in rules)
        scope = variables_scope(self._scope, rules[0], self._layout) if binds else self._scope.with_targets(targets)
        first, first_stage = len(rows.steps), len(rows.stages)
        self._add_steps(behavior.steps, targets, scope, [behavior.name.key] if behavior.lines else [])
        fields = {"first_step": first, "last_step": len(rows.steps), "binds": binds}
        for stage in behavior.stages:
            self._add_stage(stage, first, scope)
        for index, step in enumerate(behavior.steps if self._model.replacements else (), start=first):
            rows.steps[index] |= self._replacements_of(step.action, targets)
        return fields | {"first_stage": first_stage, "last_stage": len(rows.stages)}

    def _add_steps(self, steps: Sequence[Step], targets: frozenset[int], scope: Scope, within: list[str]) -> None:
        for step in steps:
            action = self._actions.setdefault(step.action.key, len(self._actions))
            if action == len(self._layout.actions):
                self._layout.actions.append(step.action)
            self._layout.offers.update((group, action) for group in targets)
            row = {
                "action": action,
                "stage": NONE,
                "first_test": self._programs.tests(step.requirement, scope, HOLDS, FAILS),
            }
            if step.action.computed:
                row |= self._programs.program(scope, *step.action.computed.values())
            if self._model.timers:
                row["action_timers"] = self._mask([step.action.name.key, step.action.key])
                row["behavior_timers"] = self._mask([*within, *(caller.action.name.key for caller in step.callers)])
            self._rows.steps.append(row)
            self._rows.step_texts.append(step)

    def _add_stage(self, stage: Stage, first_step: int, scope: Scope) -> None:
        rows, line, tests = self._rows, stage.line, self._programs.tests
        first, last = first_step + stage.steps.start, first_step + stage.steps.stop
        for step in rows.steps[first:last]:
            step["stage"] = len(rows.stages)
        rows.stages.append(
            {"first_step": first, "last_step": last, "lasts": line.duration is not None or line.until is not None}
            | {"cooldown_test": tests(line.cooldown_test, scope, HOLDS, FAILS)}
            | {"until_test": FAILS if line.until is None else tests(line.until, scope, HOLDS, FAILS)}
            | self._programs.program(scope, *([] if line.duration is None else [line.duration]))
        )
        rows.stage_texts.append(stage)

    def _replacements_of(self, action: Action, targets: frozenset[int]) -> Row:
        """Actions that the same replacements apply to share their steps."""
        replacements = self._model.replacements
        key = (tuple(at for at, replacement in enumerate(replacements) if replacement.applies_to(action)), targets)
        if key not in self._replacement_steps:
            first = len(self._rows.steps)
            self._add_steps([replacements[at].step for at in key[0]], targets, self._scope.with_targets(targets), [])
            self._replacement_steps[key] = {"first_replacement": first, "last_replacement": len(self._rows.steps)}
        return self._replacement_steps[key]

    def _mask(self, keys: Iterable[str]) -> int:
        return sum(1 << bit for bit, key in enumerate(self._model.timers) if key in keys)


def variables_scope(scope: Scope, rule: Rule, layout: Layout) -> Scope:
    for variable in rule.variables:
        scope = scope.with_variable(variable, layout.groups[variable.group.key], optional=variable != rule.target)
    return scope


def _binds(rule: Rule) -> bool:
    """Whether its arguments read a variable other than its target."""
    return any(variable != rule.target for variable in tree.free_variables(*rule.conclusion.computed.values()))
