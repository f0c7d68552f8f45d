"""The functions of one brain: a rule each, and its behaviors, outputs, fields and state."""

from collections.abc import Iterator
from dataclasses import replace

from cunning.export.conditions import CONTEXT, CodeScope, Conditions, Functions, clamped, indented, where
from cunning.export.team_names import TeamNames
from cunning.language import expressions as tree
from cunning.language.arithmetic import linear_form, split_scale
from cunning.language.expressions import show_number
from cunning.language.model import Action, BrainModel, Output, Rule, Sense, Step

_ON_A_TARGET = f"({CONTEXT}, target: Thing) -> Action"
_JOINS = {"maximum": "max({}, {})", "sum": "_algebraic_sum({}, {})", "total": "{} + {}"}


class BrainCode:
    """Each public method gives this brain's lines in one of the functions that the runtime calls."""

    def __init__(self, brain: BrainModel, title: str, first_rule: int, names: TeamNames, functions: Functions) -> None:
        """`title` begins its functions' names. Rules are numbered throughout a team."""
        self._brain, self._title, self._names, self._functions = brain, title, names, functions
        self._conditions = Conditions(brain, names, functions)
        self._numbers = {rule: number for number, rule in enumerate(brain.all_rules, start=first_rule)}
        self._heights: list[str] = []
        self.degrees = 1  # how many an output needs at once

    def rules(self) -> list[str]:
        """By falling weight, so that the rest can often be skipped. Variety needs the order of the text."""
        calls = {rule: f"{self._rule(rule)}(agent, scene)" for rule in self._brain.rules if not rule.columns}
        order = calls if self._brain.variety else sorted(calls, key=lambda rule: (rule.fallback, -rule.weight))
        return [calls[rule] for rule in order]

    def choices(self) -> list[str]:
        return [f"{self._rule(rule)}(agent, scene)" for rule in self._brain.rules if rule.columns]

    def behaviors(self) -> Iterator[str]:
        for rule in {rule.conclusion.key: rule for rule in self._brain.rules}.values():
            lines = [line for step in self._brain.behavior_of(rule).steps for line in self._step(step, True)]
            lines.append("return Action.NONE")
            name = self._add(f"behavior {rule.conclusion}", _ON_A_TARGET, "", lines, rule.conclusion)
            chosen = f"behavior == Behavior.{self._names.behavior(rule.conclusion).upper()}"
            yield from where([chosen], [f"return {name}(agent, scene, target)"])

    def outputs(self) -> Iterator[str]:
        for key, output in self._brain.outputs.items():
            lines = list(self._average(key, output) if output.by == "average" else self._centroid(key, output))
            name = self._add(f"output {output.name}", f"({CONTEXT}) -> float", f"output {output.name}", lines, key)
            yield f"agent._choice.outputs.{self._names.output(key)} = {name}(agent, scene)"

    def heights(self) -> list[str]:
        """Call `outputs` first, which collects these."""
        return self._heights

    def fields(self) -> Iterator[str]:
        if any(steering.reads_outputs for steering in self._brain.steering):
            yield "_set_outputs(agent, scene)"
        for steering in self._brain.steering:
            scale, output = split_scale(steering.strength)
            factors = [repr(scale)]
            if isinstance(output, tree.OutputValue):
                factors.append(f"_strength(agent._choice.outputs.{self._names.output(output.name.key)})")
            comment = name = f"steer {'toward' if steering.attracts else 'away from'} {steering.group}"
            if steering.condition != tree.ALWAYS:
                factors.append(self._conditions.truth(steering.condition, CodeScope()))
                comment += f" IF {steering.condition}"
            shape = f"{steering.attracts}, {float(steering.radius)!r}, {float(steering.spread)!r}"
            call = f"_pull(agent, scene.self, target, {shape}, {' * '.join(factors)})"
            lines = self._conditions.each(steering.group.key, "target", [call])
            yield f"{self._add(name, f'({CONTEXT}) -> None', comment, lines, steering)}(agent, scene)"

    def state(self) -> Iterator[str]:
        """Each part's case is the truest of its conditions."""
        stride, terms = 1, []
        for number, part in enumerate(self._brain.q.parts if self._brain.q else ()):
            lines = ["best: float = 0.0", "state: int = 0", "truth: float = 0.0"]
            tests = ["truth > best", "_holds(truth)"] if part.is_flag else ["truth > best"]
            for case, condition in enumerate(part.conditions, start=1):
                lines.append(f"truth = {self._conditions.truth(condition, CodeScope())}")
                lines += where(tests, ["best = truth", f"state = {case}"])
            lines.append("return state")
            name = self._add(f"state {number + 1}", f"({CONTEXT}) -> int", f"state: {part.text}", lines)
            terms.append(f"{stride} * {name}(agent, scene)")
            stride *= len(part.names)
        if terms:
            yield f"return {' + '.join(terms)}"

    def _add(self, wanted: str, signature: str, comment: str, lines: list[str], key: object = None) -> str:
        return self._functions.add((self._title, wanted, key), f"{self._title} {wanted}", signature, comment, lines)

    def _rule(self, rule: Rule) -> str:
        number, scope, target = self._numbers[rule], CodeScope(in_rule=True, distinct=rule.distinct), "scene.self"
        if not rule.target.is_self:
            scope, target = self._conditions.bind(scope, rule.target)
        if rule.settings:
            lines = self._match_lines(rule, scope, "0.0", f"return truth * _weight(agent, {number})")
            lines.append("return 0.0")
        else:
            behavior, group = self._names.behavior(rule.conclusion), self._names.group(rule.target.group.key)
            index = "0" if rule.target.is_self else "index"
            choice = f"Behavior.{behavior.upper()}, Group.{group.upper()}, {index}, {target}"
            if rule.columns:
                value = " + ".join(f"_value(agent, {column})" for column in rule.columns)
                lines = self._for_each_target(
                    rule, target, [f"_offer_option(agent, scene, {number}, {value}, {choice})"]
                )
            else:
                lines = self._offer_lines(rule, scope, target, f"_offer(agent, scene, {number}, truth, {choice})")
        comment = f"{rule.source.name}, line {rule.place.line}: {rule.text}"
        if not (rule.columns or rule.fallback):
            comment += f" WITH {show_number(rule.weight)}"
        if rule.name:
            comment += f' AS "{rule.name}"'
        signature = f"({CONTEXT}) -> {'float' if rule.settings else 'None'}"
        return self._add(f"rule {rule.name or number + 1}", signature, comment, lines, number)

    def _for_each_target(self, rule: Rule, name: str, lines: list[str]) -> list[str]:
        return lines if rule.target.is_self else self._conditions.each(rule.target.group.key, name, lines)

    def _offer_lines(self, rule: Rule, scope: CodeScope, target: str, offer: str) -> list[str]:
        """Clauses that read only `self` are evaluated before the loop over targets, which they often make needless."""
        parts, lines = tree.conjuncts(rule.condition), [f"needed: float = _needed_truth(agent, {self._numbers[rule]})"]
        own = [part for part in parts if isinstance(part, tree.Clause) and not tree.free_variables(part)]
        if rule.target.is_self or not own:
            test, match = "needed < 1.0", self._match_lines(rule, scope, "needed", offer)
        else:
            lines.append(f"own: float = {self._conditions.truth(tree.And(tuple(own)), scope)}")
            rest = replace(rule, condition=tree.And(tuple(part for part in parts if part not in own)))
            test, match = "own > needed", self._match_lines(rest, scope, "needed", offer, "own")
        return lines + where([test], self._for_each_target(rule, target, match))

    def _match_lines(self, rule: Rule, scope: CodeScope, threshold: str, then: str, *known: str) -> list[str]:
        """Computes `truth`, and runs `then` if it is above `threshold`. It has few branches, as they are slow."""
        conditions, others = self._conditions, [v for v in rule.variables if v != rule.target]
        join, truths, on_others = conditions.operator_for(True, scope), list(known), []
        for part in tree.conjuncts(rule.condition):
            must_differ = rule.distinct and any(isinstance(each, tree.Exists) for each, _ in tree.walk(part))
            if others and (must_differ or set(tree.free_variables(part)) & set(others)):
                on_others.append(part)
            else:
                truths.append(conditions.truth(part, scope))
        first, *rest = truths or ["1.0"]
        lines = [f"truth: float = {first}", *(f"truth = {join}(truth, {truth})" for truth in rest)]
        if on_others:
            best = self._best_over(others, tree.And(tuple(on_others)) if on_others[1:] else on_others[0], scope)
            lines += where([f"truth > {threshold}"], ["best: float = 0.0", *best, f"truth = {join}(truth, best)"])
        return lines + where([f"truth > {threshold}"], [then])

    def _best_over(self, variables: list[tree.Variable], condition: tree.Expression, scope: CodeScope) -> list[str]:
        if not variables:
            return [f"best = max(best, {self._conditions.truth(condition, scope)})"]
        group, (inner, name) = variables[0].group.key, self._conditions.bind(scope, variables[0])
        things, at = f"scene.{self._names.group(group)}", self._names.name("local", name, f"{name} at")
        lines = self._best_over(variables[1:], condition, replace(inner, may_be_absent=inner.may_be_absent | {name}))
        if differs := scope.differs(name, group):
            lines = where([f"{name} is None or ({' and '.join(differs)})"], lines)
        lines.insert(0, f"{name}: Thing = {things}[{at}] if len({things}) > 0 else None")
        return [f"for {at} in range(_at_least_one(len({things}))):", *indented(lines)]

    def _step(self, step: Step, may_be_replaced: bool) -> list[str]:
        action, names = step.action, self._names
        flags = dict.fromkeys(names.action(each) for each in (Action(action.name), action))
        tests = [f"not {owner}.{flag}" for owner in ("scene.self.unusable", "target.immune") for flag in flags]
        result = f"Action.{names.action(action).upper()}"
        if swaps := [each.step for each in self._brain.replacements if may_be_replaced and each.applies_to(action)]:
            lines = [*(line for swap in swaps for line in self._step(swap, False)), "return action"]
            signature = _ON_A_TARGET.replace(")", ", action: Action)")
            comment = "What takes the place of an action, if anything does."
            name = self._add("replaced", signature, comment, lines, tuple(swaps))
            result = f"{name}(agent, scene, target, {result})"
        comment = str(action) if step.precondition == tree.ALWAYS else f"{action} IF {step.precondition}"
        tests.append(self._conditions.holds(step.precondition, CodeScope()))
        return [repr(comment), *where(tests, [f"return {result}"])]

    def _setters(self, key: str, output: Output) -> Iterator[tuple[str, list[str]]]:
        """Each term that rules set, with the calls that give their degrees."""
        for term in output.terms:
            rules = self._brain.output_rules
            if setters := [rule for rule in rules for n, t in rule.settings if (n.key, t.key) == (key, term)]:
                yield term, [f"{self._rule(rule)}(agent, scene)" for rule in setters]

    def _average(self, key: str, output: Output) -> Iterator[str]:
        setters = list(self._setters(key, output))
        yield from ["total: float = 0.0", "moment: float = 0.0"]
        if setters:
            yield "degree: float = 0.0"
        for name, (first, *degrees) in setters:
            constant, factors = linear_form(output.terms[name].formula) or (0.0, ())
            yield f"degree = {first}"
            yield from (f"degree = {_JOINS[str(output.aggregation)].format('degree', each)}" for each in degrees)
            yield from ["total += degree", f"moment += degree * {constant!r}"]
            for reading, factor in factors:
                value = self._conditions.number(reading, CodeScope())
                yield f"moment += degree * {float(factor)!r} * {value}"
        average = clamped("moment / total", output.low, output.high)
        yield f"return {average} if total > 0.0 else {float(output.default)!r}"

    def _centroid(self, key: str, output: Output) -> Iterator[str]:
        lines, slots, number = ["best: float = 0.0"], 0, list(self._brain.outputs).index(key)
        for name, degrees in self._setters(key, output):
            shape = self._conditions.term(Sense(output.name), output.terms[name])
            for place, degree in enumerate(degrees):
                if place and output.aggregation == "maximum":
                    yield f"agent._degrees[{slots - 1}] = max(agent._degrees[{slots - 1}], {degree})"
                    continue
                yield f"agent._degrees[{slots}] = {degree}"
                implied = "product" if output.implication == "product" else "min"
                height = f"{implied}({shape}(value), agent._degrees[{slots}])"
                lines.append(f"best = {_JOINS[str(output.aggregation)].format('best', height)}")
                slots += 1
        self.degrees = max(self.degrees, slots)
        lines.append("return best")
        name = self._add(f"height of {output.name}", "(agent: Agent, value: float) -> float", "", lines, key)
        self._heights += where([f"output == {number}"], [f"return {name}(agent, value)"])
        parameters = f"{float(output.low)!r}, {float(output.high)!r}, {output.samples}, {output.by == 'maximum'}"
        yield f"return _defuzzify(agent, {number}, {parameters}, {float(output.default)!r})"
