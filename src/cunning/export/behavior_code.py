"""The action that each of a brain's rules finds on a target, by its behavior or its sequence.

These functions are first only tried. For the choice they run again with `_is_taking`, and then start its timers and
its stage, and work out its arguments.
"""

from collections.abc import Iterable, Iterator, Sequence

from cunning.export.brain_context import BrainContext
from cunning.export.conditions import Conditions
from cunning.export.matches import Matches, other_variables
from cunning.export.snippets import ON_A_TARGET, CodeScope, where
from cunning.language import expressions as tree
from cunning.language.behaviors import Action, Behavior, Step
from cunning.language.rules import Rule

_SIGNATURE = f"({ON_A_TARGET}) -> Action"
_TAKING = ["agent._is_taking"]
_FAIL = "return Action.NONE"


class BehaviorCode:
    def __init__(self, brain: BrainContext, conditions: Conditions, matches: Matches) -> None:
        self._brain, self._model, self._conditions, self._matches = brain, brain.model, conditions, matches
        self._functions: dict[tuple[str, str], str] = {}  # by conclusion and class of target

    def first_actions(self) -> Iterator[str]:
        shared = {}
        for rule in self._model.rules:
            if self._model.defines or rule.cooldown is not None or _binds(rule):
                call = f"return {self._of_rule(rule)}"
                yield from where([f"rule == {self._brain.numbers[rule]}"], [call])
            else:
                shared[rule.conclusion.key] = rule
        for rule in shared.values():
            chosen = f"behavior == Behavior.{self._brain.names.behavior(rule.conclusion).upper()}"
            yield from where([chosen], [f"return {self._of_behavior(rule)}"])

    def following_actions(self) -> Iterator[str]:
        for rule in self._model.rules:
            if (behavior := self._model.behavior_of(rule)).is_sequence:
                scope, lines = _scope(rule), list[str]()
                for number, stage in enumerate(behavior.stages):
                    if lasts := self._lasting(stage.line, "_seconds_since(agent, agent._stage_began)", scope):
                        step = f"return {self._stage(behavior, number, scope)}"
                        lines += where([f"agent._stage == {number}", *lasts], [step])
                lines.append(f"return {self._function(rule)}(agent, scene, target, agent._stage + 1)")
                name = self._brain.add(f"go on with {behavior.name}", _SIGNATURE, "", lines)
                yield from where([f"rule == {self._brain.numbers[rule]}"], [f"return {name}(agent, scene, target)"])

    def _of_rule(self, rule: Rule) -> str:
        if rule.cooldown is None and not _binds(rule):
            return self._of_behavior(rule)
        lines = []
        if rule.cooldown is not None:
            lines += where([f"not {self._conditions.holds(rule.cooldown_test, CodeScope())}"], [_FAIL])
            lines += where(_TAKING, self._restarts([rule.timer.key]))
        if _binds(rule):
            behavior = self._model.behavior_of(rule)
            lines.append(f"{self._matches.binder(rule)}(agent, scene, target)")
            lines += self._matches.as_bound(
                rule, _scope(rule), lambda scope: self._steps(behavior, behavior.steps, scope)
            )
        else:
            lines.append(f"return {self._of_behavior(rule)}")
        name = self._brain.add(f"action of rule {self._brain.numbers[rule] + 1}", _SIGNATURE, "", lines)
        return f"{name}(agent, scene, target)"

    def _of_behavior(self, rule: Rule) -> str:
        first_stage = ", 0" if self._model.behavior_of(rule).is_sequence else ""
        return f"{self._function(rule)}(agent, scene, target{first_stage})"

    def _function(self, rule: Rule) -> str:
        key, behavior = (rule.conclusion.key, rule.target.group.key), self._model.behavior_of(rule)
        if key not in self._functions and behavior.is_sequence:
            signature, comment = _SIGNATURE.replace(")", ", first: int)"), "Enters the first stage that is not over."
            lines = list(self._entries(behavior, _scope(rule)))
            self._functions[key] = self._brain.add(f"sequence {behavior.name}", signature, comment, lines)
        elif key not in self._functions:
            lines = self._steps(behavior, behavior.steps, _scope(rule))
            self._functions[key] = self._brain.add(f"behavior {rule.conclusion}", _SIGNATURE, "", lines)
        return self._functions[key]

    def _entries(self, sequence: Behavior, scope: CodeScope) -> Iterator[str]:
        for number, stage in enumerate(sequence.stages):
            line, lines = stage.line, list[str]()
            if line.cooldown is not None:
                lines += where([f"not {self._conditions.holds(line.cooldown_test, scope)}"], [_FAIL])
            lines += where(_TAKING, [f"_begin_stage(agent, {number})"])
            lines.append(f"return {self._stage(sequence, number, scope)}")
            yield from where([f"first <= {number}", *self._lasting(line, "0.0", scope)], lines)
        yield _FAIL

    def _lasting(self, line: Step, seconds: str, scope: CodeScope) -> list[str]:
        """The tests that its FOR and its UNTIL have not ended it."""
        tests = (
            [] if line.duration is None else [f"{seconds} < {self._conditions.formulas.number(line.duration, scope)}"]
        )
        return tests if line.until is None else [*tests, f"not {self._conditions.holds(line.until, scope)}"]

    def _stage(self, sequence: Behavior, number: int, scope: CodeScope) -> str:
        lines = self._steps(sequence, [sequence.steps[at] for at in sequence.stages[number].steps], scope)
        return (
            f"{self._brain.add(f'stage {number + 1} of {sequence.name}', _SIGNATURE, '', lines)}(agent, scene, target)"
        )

    def _steps(self, behavior: Behavior, steps: Sequence[Step], scope: CodeScope) -> list[str]:
        lines, within = [], [behavior.name.key] if behavior.lines else []
        for step in steps:
            restarts = self._restarts([*within, *(caller.action.name.key for caller in step.callers)])
            lines += self._if_usable(step, scope, [*where(_TAKING, restarts), *self._giving_or_replacing(step, scope)])
        return [*lines, _FAIL]

    def _if_usable(self, step: Step, scope: CodeScope, lines: list[str]) -> list[str]:
        action = step.action
        flags = dict.fromkeys(self._brain.names.action(each) for each in (Action(action.name), action))
        tests = [f"not {owner}.{flag}" for owner in ("scene.self.unusable", "target.immune") for flag in flags]
        comment = str(action) if step.requirement == tree.ALWAYS else f"{action} IF {step.requirement}"
        return [repr(comment), *where([*tests, self._conditions.holds(step.requirement, scope)], lines)]

    def _giving_or_replacing(self, step: Step, scope: CodeScope) -> list[str]:
        swaps = [each.step for each in self._model.replacements if each.applies_to(step.action)]
        *taking, result = giving = self._giving(step.action, scope)
        if not swaps:
            return giving
        own_scope = CodeScope(target_group=scope.target_group)
        lines = [
            line for swap in swaps for line in self._if_usable(swap, own_scope, self._giving(swap.action, own_scope))
        ]
        signature, comment = (
            _SIGNATURE.replace(")", ", action: Action)"),
            "What takes the place of an action, if anything does.",
        )
        name = self._brain.add("replaced", signature, comment, [*lines, "return action"])
        if not taking:
            return [f"return {name}(agent, scene, target, {result.removeprefix('return ')})"]
        replaced = f"action: Action = {name}(agent, scene, target, Action.NONE)"
        return [replaced, *where(["action != Action.NONE"], ["return action"]), *giving]

    def _giving(self, action: Action, scope: CodeScope) -> list[str]:
        names, lines = self._brain.names, self._restarts([action.name.key, action.key])
        for name, value in action.computed.items():
            lines.append(
                f"agent._choice.arguments.{names.argument(name)} = {self._conditions.formulas.number(value, scope)}"
            )
        return [*where(_TAKING, lines), f"return Action.{names.action(action).upper()}"]

    def _restarts(self, keys: Iterable[str]) -> list[str]:
        timers = self._brain.timers
        return [f"agent._timer_starts[{timers[key]}] = agent._now" for key in dict.fromkeys(keys) if key in timers]


def _scope(rule: Rule) -> CodeScope:
    return CodeScope(target_group=rule.target.group.key)


def _binds(rule: Rule) -> bool:
    """Whether its arguments read a variable other than its target."""
    return not set(tree.free_variables(*rule.conclusion.computed.values())).isdisjoint(other_variables(rule))
