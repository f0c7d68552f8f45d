"""One brain's numeric outputs and potential fields."""

import math
from collections.abc import Iterator

from cunning.export.brain_context import BrainContext
from cunning.export.conditions import Conditions
from cunning.export.rule_code import RuleCode
from cunning.export.snippets import CONTEXT, CodeScope, clamped, where
from cunning.language import expressions as tree
from cunning.language.arithmetic import LinearForm, constant_value, linear_form, split_scale
from cunning.language.declarations import Output, Sense, Steering, Term

_JOINS = {"maximum": "max({}, {})", "sum": "_algebraic_sum({}, {})", "total": "{} + {}"}


class OutputCode:
    """Each public method gives this brain's lines in one of the functions that the runtime calls."""

    def __init__(self, brain: BrainContext, conditions: Conditions, rules: RuleCode) -> None:
        self._brain, self._model, self._conditions, self._rules = brain, brain.model, conditions, rules
        self._formulas = conditions.formulas
        self._heights: list[str] = []
        self._calls: dict[str, str] = {}
        self.degrees = 1  # how many an output needs at once

    def outputs(self) -> Iterator[str]:
        """Call this first."""
        for key, output in self._model.outputs.items():
            lines = list(self._average(key, output) if output.by == "average" else self._centroid(key, output))
            name = self._brain.add(f"output {output.name}", f"({CONTEXT}) -> float", f"output {output.name}", lines)
            self._calls[key] = call = f"{name}(agent, scene)"
            yield self._setting(key, f"_finite({call})" if self._may_be_infinite(output) else call)

    def heights(self) -> list[str]:
        return self._heights

    def fields(self) -> Iterator[str]:
        if any(steering.reads_outputs for steering in self._model.steering):
            yield from (self._setting(key, call) for key, call in self._calls.items())
        for steering in self._model.steering:
            name = f"steer {'toward' if steering.attracts else 'away from'} {steering.group}"
            comment = name if steering.condition == tree.ALWAYS else f"{name} IF {steering.condition}"
            lines = self._brain.each(steering.group.key, "target", self._pull(steering))
            yield f"{self._brain.add(name, f'({CONTEXT}) -> None', comment, lines)}(agent, scene)"

    def _setting(self, key: str, value: str) -> str:
        return f"agent._choice.outputs.{self._brain.names.output(key)} = {value}"

    def _pull(self, steering: Steering) -> list[str]:
        scope, (scale, factor) = CodeScope(target_group=steering.group.key), split_scale(steering.strength)
        factors = [repr(scale)]
        if factor is not None:
            factors.append(f"_strength({self._formulas.number(factor, scope)})")
        if steering.condition != tree.ALWAYS:
            factors.append(self._conditions.truth(steering.condition, scope))
        call = f"_pull(agent, scene.self, target, {steering.attracts}, {{}}, {{}}, {' * '.join(factors)})"
        radius, spread = (self._formulas.number(size, scope) for size in (steering.radius, steering.spread))
        if None not in (constant_value(steering.radius), constant_value(steering.spread)):
            return [call.format(radius, spread)]
        pull = where(
            ["is_number(radius)", "is_number(spread)"], [call.format("_strength(radius)", "_strength(spread)")]
        )
        return [f"radius: float = {radius}", f"spread: float = {spread}", *pull]

    def _setters(self, key: str, output: Output) -> Iterator[tuple[Term, list[str]]]:
        """Each term that rules set, with the calls that give their degrees."""
        rules = self._model.output_rules
        for name, term in output.terms.items():
            if setters := [rule for rule in rules for n, t in rule.settings if (n.key, t.key) == (key, name)]:
                yield term, list(map(self._rules.degree, setters))

    def _sum_of_senses(self, term: Term) -> LinearForm | None:
        form = linear_form(term.formula)
        return form if form and all(self._formulas.is_sensed(reading) for reading, _ in form[1]) else None

    def _has_formulas(self, output: Output) -> bool:
        return output.by == "average" and not all(map(self._sum_of_senses, output.terms.values()))

    def _may_be_infinite(self, output: Output) -> bool:
        return self._has_formulas(output) and math.isinf(output.high - output.low)

    def _average(self, key: str, output: Output) -> Iterator[str]:
        setters, has_formulas = list(self._setters(key, output)), self._has_formulas(output)
        yield from ["total: float = 0.0", "moment: float = 0.0"]
        if setters:
            yield "degree: float = 0.0"
        for term, (first, *degrees) in setters:
            yield f"degree = {first}"
            yield from (f"degree = {_JOINS[str(output.aggregation)].format('degree', each)}" for each in degrees)
            if form := self._sum_of_senses(term):
                yield from ["total += degree", f"moment += degree * {form[0]!r}"]
                for reading, factor in form[1]:
                    yield f"moment += degree * {float(factor)!r} * {self._formulas.read(reading, CodeScope())}"
            else:
                adding = where(["is_number(value)"], ["total += degree", "moment += degree * value"])
                value = f"value: float = {self._formulas.number(term.formula, CodeScope())}"
                yield from where(["degree > 0.0"], [value, *adding])
        test = "total > 0.0 and is_number(moment)" if has_formulas else "total > 0.0"
        yield f"return {clamped('moment / total', output.low, output.high)} if {test} else {float(output.default)!r}"

    def _centroid(self, key: str, output: Output) -> Iterator[str]:
        lines, slots, number = ["best: float = 0.0"], 0, list(self._model.outputs).index(key)
        for term, degrees in self._setters(key, output):
            shape = self._conditions.membership(Sense(output.name), term, "value")
            for place, degree in enumerate(degrees):
                if place and output.aggregation == "maximum":
                    yield f"agent._degrees[{slots - 1}] = max(agent._degrees[{slots - 1}], {degree})"
                    continue
                yield f"agent._degrees[{slots}] = {degree}"
                height = f"{'product' if output.implication == 'product' else 'min'}({shape}, agent._degrees[{slots}])"
                lines.append(f"best = {_JOINS[str(output.aggregation)].format('best', height)}")
                slots += 1
        self.degrees = max(self.degrees, slots)
        lines.append("return best")
        name = self._brain.add(f"height of {output.name}", "(agent: Agent, value: float) -> float", "", lines)
        self._heights += where([f"output == {number}"], [f"return {name}(agent, value)"])
        parameters = f"{float(output.low)!r}, {float(output.high)!r}, {output.samples}, {output.by == 'maximum'}"
        yield f"return _defuzzify(agent, {number}, {parameters}, {float(output.default)!r})"
