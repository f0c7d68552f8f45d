"""What a rule's behavior would do on a target: the steps that it passes over, why, and the one that it takes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cunning.base.errors import Place
from cunning.language import expressions as tree
from cunning.language.behaviors import Action, Replacement, Step
from cunning.mind.explain.parts import Part, PartReader, show_value, values_seen
from cunning.mind.explain.probe import Context
from cunning.mind.ranking import rounded
from cunning.mind.tables import NONE


@dataclass(frozen=True)
class Refusal:
    action: str  # or a `do` line, or all that a rule concludes
    reason: str
    through: tuple[str, ...] = ()  # the behaviors that `do` lines led through
    parts: tuple[Part, ...] = ()  # what its test read
    seconds_left: float | None = None  # of a cooldown
    steps: Sequence[int] = ()  # that it rules out, in the tables
    is_over: bool = False  # a stage of a sequence that is not blocked, but done with

    @property
    def label(self) -> str:
        return self.action + show_path(self.through)


@dataclass(frozen=True)
class Attempt:
    refusals: list[Refusal]
    step: int = NONE  # in the tables
    stage: int = NONE  # of a sequence, in the tables: where it stopped, or one past its last


@dataclass(frozen=True)
class Taken:
    """The action that an attempt came to."""

    own: Step  # the behavior's
    replacement: Replacement | None
    action: Action  # with the values of its computed arguments
    arguments: dict[str, Part]  # the computed ones

    @property
    def through(self) -> tuple[str, ...]:
        return _path(self.own.callers)


def show_path(through: Sequence[str]) -> str:
    return f" (through {', '.join(f'do {name}' for name in through)})" if through else ""


def show_line(line: Step) -> str:
    """A sequence's line, with what makes it last."""
    lasts = "" if line.duration is None else f" FOR {tree.show(line.duration)}"
    return _name_of(line) + lasts + ("" if line.until is None else f" UNTIL {line.until}")


def _name_of(line: Step) -> str:
    return f"do {line.action}" if line.calls else str(line.action)


def _path(callers: Sequence[Step]) -> tuple[str, ...]:
    return tuple(caller.action.name.text for caller in callers)


class Attempts:
    """It follows `mind.steps`, and leaves each test to the evaluator."""

    def __init__(self, reader: PartReader, reasons: Sequence[str]) -> None:
        self._reader, self._probe, self._reasons = reader, reader.probe, reasons
        self._compiled, self._tables = self._probe.compiled, self._probe.compiled.tables
        self._attempts: dict[tuple[int, int], Attempt] = {}

    def of_rule(self, rule_index: int, row: int) -> Attempt:
        if (rule_index, row) not in self._attempts:
            self._attempts[rule_index, row] = self._of_rule(rule_index, row)
        return self._attempts[rule_index, row]

    def _of_rule(self, rule_index: int, row: int) -> Attempt:
        record, rule = self._tables.rules[rule_index], self._compiled.rules[rule_index]
        steps, on_target = range(record.first_step, record.last_step), self._on_target(rule_index, row)
        if rule.cooldown is not None and self._probe.failed_test(record.cooldown_test, on_target) is not None:
            refusal = self._cooldown(str(rule.conclusion), rule.cooldown_test, on_target)
            return Attempt([replace(refusal, reason=f"its rule is {refusal.reason}", steps=steps)])
        if record.first_stage < record.last_stage:
            return self._enter(range(record.first_stage, record.last_stage), on_target)
        return self._first_usable(steps, row, self._context(rule_index, row))

    def following(self, rule_index: int, row: int, stage: int, seconds: float) -> Attempt:
        """Of a sequence that has been at that stage for so long."""
        record, context = self._tables.stages[stage], self._on_target(rule_index, row)
        if not (over := self._why_over(stage, seconds, context) if record.lasts else ("it has been given", ())):
            return replace(self._first_usable(range(record.first_step, record.last_step), row, context), stage=stage)
        attempt = self._enter(range(stage + 1, self._tables.rules[rule_index].last_stage), context)
        return replace(attempt, refusals=[self._of_stage(stage, f"over, as {over[0]}", over[1]), *attempt.refusals])

    def taken(self, rule_index: int, row: int, step: int) -> Taken:
        own = final = self._compiled.steps[step]
        context, replacement = self._context(rule_index, row), None
        if (swap := self.swap_of(rule_index, row, step).step) != NONE:
            final, context = self._compiled.steps[swap], self._on_target(rule_index, row)
            replacement = next(each for each in self._probe.layout.model.replacements if each.step is final)
        computed = {name: self._reader.part(formula, context) for name, formula in final.action.computed.items()}
        values = tuple((n, round(computed[n].value, 4) if n in computed else v) for n, v in final.action.arguments)
        arguments = {name.text: part for name, part in computed.items()}
        return Taken(own, replacement, Action(final.action.name, values), arguments)

    def swap_of(self, rule_index: int, row: int, step: int) -> Attempt:
        """Among the replacements of a step."""
        swaps = range(self._tables.steps[step].first_replacement, self._tables.steps[step].last_replacement)
        return self._first_usable(swaps, row, self._on_target(rule_index, row))

    def obstacle(self, rule_index: int, row: int, step: int) -> Refusal | None:
        """What would block a step of a rule's behavior, if it came to that one."""
        return self._refusal(step, row, self._context(rule_index, row))

    def lasts(self, rule_index: int, row: int, stage: int, seconds: float) -> str:
        """What keeps a stage going, in words."""
        line, context, found = self._compiled.stages[stage].line, self._on_target(rule_index, row), []
        if line.duration is not None:
            duration = self._probe.value(line.duration, context)
            found.append(f"{show_value(rounded(duration - seconds))} s left" if duration < math.inf else "no end")
        if line.until is not None:
            found.append(f"not yet {line.until}{_in_brackets(self._reader.inside(line.until, context))}")
        return "; ".join(found)

    def cooldowns(self) -> Iterator[tuple[str, Place, float]]:
        """The name, place and seconds left of each that is running, unless its length depends on a target."""
        model = self._probe.layout.model
        tests = {rule.cooldown_test: (f"the rule for {rule.conclusion}", rule.place) for rule in model.rules}
        for line in model.lines():
            tests.setdefault(line.cooldown_test, (_name_of(line), line.action.name.place))
        for test, (name, place) in tests.items():
            is_general = test != tree.ALWAYS and not tree.free_variables(test)
            if is_general and (left := self._cooldown(name, test, self._probe.of_self).seconds_left):
                yield name, place, left

    def _on_target(self, rule_index: int, row: int) -> Context:
        group = self._probe.layout.groups[self._compiled.rules[rule_index].target.group.key]
        return self._probe.of_self.with_target(group, row)

    def _context(self, rule_index: int, row: int) -> Context:
        if not self._tables.rules[rule_index].binds:
            return self._on_target(rule_index, row)
        return replace(self._probe.best_binding(rule_index, row)[1].with_own_logic(False), distinct=False)

    def _enter(self, stages: range, context: Context) -> Attempt:
        skipped: list[Refusal] = []
        for stage in stages:
            record, line = self._tables.stages[stage], self._compiled.stages[stage].line
            steps = range(record.first_step, record.last_step)
            if over := self._why_over(stage, 0.0, context):
                skipped.append(self._of_stage(stage, f"skipped, as {over[0]}", over[1]))
            elif self._probe.failed_test(record.cooldown_test, context) is not None:
                refusal = replace(self._cooldown(_name_of(line), line.cooldown_test, context), steps=steps)
                return Attempt([*skipped, refusal], NONE, stage)
            else:
                attempt = self._first_usable(steps, context.rows[-1], context)
                return Attempt(skipped + attempt.refusals, attempt.step, stage)
        return Attempt(skipped, NONE, stages.stop)

    def _why_over(self, stage: int, seconds: float, context: Context) -> tuple[str, tuple[Part, ...]] | None:
        line = self._compiled.stages[stage].line
        if line.duration is not None and not seconds < (duration := self._probe.value(line.duration, context)):
            parts = self._reader.inside(line.duration, context)
            why = f"its {show_value(duration)} s have passed" if duration > 0 else f"its FOR is {show_value(duration)}"
            return why + _in_brackets(parts), parts
        if line.until is None or self._probe.failed_test(self._tables.stages[stage].until_test, context) is not None:
            return None
        parts = self._reader.inside(line.until, context)
        return f"{line.until} holds{_in_brackets(parts)}", parts

    def _of_stage(self, stage: int, reason: str, parts: tuple[Part, ...]) -> Refusal:
        record, line = self._tables.stages[stage], self._compiled.stages[stage].line
        steps = range(record.first_step, record.last_step)
        return Refusal(_name_of(line), reason, parts=parts, steps=steps, is_over=True)

    def _first_usable(self, steps: range, row: int, context: Context) -> Attempt:
        refusals: list[Refusal] = []
        for step in steps:
            if (refusal := self._refusal(step, row, context)) is None:
                return Attempt(refusals, step)
            is_repeat = refusals and (refusals[-1].label, refusals[-1].reason) == (refusal.label, refusal.reason)
            if is_repeat:  # a `do` line that fails, fails for each action behind it
                refusal = replace(refusal, steps=range(refusals.pop().steps[0], step + 1))
            refusals.append(refusal)
        return Attempt(refusals)

    def _refusal(self, index: int, row: int, context: Context) -> Refusal | None:
        step, action, blocked = self._compiled.steps[index], self._tables.steps[index].action, self._probe.frame.blocked
        own = Refusal(str(step.action), "", _path(step.callers), steps=(index,))
        if code := blocked[0, action]:
            return replace(own, reason=f"unusable: {self._reasons[code]}")
        if code := blocked[1 + row, action]:
            return replace(own, reason=f"the target is immune: {self._reasons[code]}")
        if (failed := self._probe.failed_test(self._tables.steps[index].first_test, context)) is None:
            return None
        test = self._compiled.tests[failed]
        leaf = test.operand if isinstance(test, tree.Not) else test
        for depth, line in enumerate((*step.callers, step)):
            refusal = replace(own, action=_name_of(line), through=own.through[:depth])
            if line.cooldown_test == test:
                return replace(self._cooldown(refusal.action, test, context), through=refusal.through, steps=own.steps)
            for conjunct in tree.conjuncts(line.precondition):
                if any(part is leaf for part, _ in tree.walk(conjunct)):
                    return self._needs(refusal, conjunct, context)
        return self._needs(own, test, context)  # a computed argument is no number

    def _needs(self, refusal: Refusal, condition: tree.Expression, context: Context) -> Refusal:
        part = self._reader.part(condition, context)
        return replace(refusal, reason=f"needs {condition}" + (part.seen and f", but {part.seen}"), parts=(part,))

    def _cooldown(self, name: str, test: tree.Expression, context: Context) -> Refusal:
        assert isinstance(test, tree.Compare)
        since, length = self._probe.value(test.left, context), self._probe.value(test.right, context)
        parts = self._reader.inside(test.right, context)
        if not since < length < math.inf:
            return Refusal(name, f"on cooldown, as its EVERY is {show_value(length)}{_in_brackets(parts)}", parts=parts)
        left = rounded(length - since)
        reason = f"on cooldown, with {show_value(left)} s left of {show_value(length)}{_in_brackets(parts)}"
        return Refusal(name, reason, parts=parts, seconds_left=left)


def _in_brackets(parts: Sequence[Part]) -> str:
    return f" ({seen})" if (seen := values_seen(parts)) else ""
