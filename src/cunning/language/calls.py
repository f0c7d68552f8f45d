"""Writes out each `do` line as the actions that it stands for, so that nothing after the checker meets one."""

from dataclasses import replace

from cunning.base.errors import Problems
from cunning.language.behaviors import Behavior, Stage, Step
from cunning.language.expressions import Name, walk
from cunning.language.limits import MAX_CALL_DEPTH, MAX_CALLED_PARTS
from cunning.language.model import BrainModel


def expand_calls(model: BrainModel, problems: Problems) -> None:
    """Fills in each behavior's `steps`, and each sequence's `stages`."""
    expander = _Expander(model, problems)
    for behavior in model.behaviors.values():
        behavior.steps, behavior.stages = [], []
        for line in behavior.lines:
            first = len(behavior.steps)
            own = replace(line, cooldown=None, duration=None, until=None) if behavior.is_sequence else line
            behavior.steps += expander.steps_of(own, (), (behavior,))
            if behavior.is_sequence:
                behavior.stages.append(Stage(line, range(first, len(behavior.steps))))


class _Expander:
    def __init__(self, model: BrainModel, problems: Problems) -> None:
        self._model, self._problems, self._parts = model, problems, 0
        self._in_cycles: set[Name] = set()
        self._is_too_deep = False

    def steps_of(self, line: Step, callers: tuple[Step, ...], inside: tuple[Behavior, ...]) -> list[Step]:
        if callers and not self._has_room(line, callers):
            return []
        if not line.calls:
            return [replace(line, callers=callers) if callers else line]
        if (called := self._called_by(line, inside)) is None:
            return []
        return [step for own in called.lines for step in self.steps_of(own, (*callers, line), (*inside, called))]

    def _has_room(self, line: Step, callers: tuple[Step, ...]) -> bool:
        if self._parts > MAX_CALLED_PARTS:
            return False
        self._parts += sum(1 for step in (*callers, line) for root in step.expressions() for _ in walk(root))
        if self._parts > MAX_CALLED_PARTS:
            message = f"written out, the 'do' lines are over the limit of {MAX_CALLED_PARTS:,} actions and clauses"
            self._problems.error(message, callers[0].action.name.place)
        return True

    def _called_by(self, line: Step, inside: tuple[Behavior, ...]) -> Behavior | None:
        name, behaviors = line.action.name, self._model.behaviors
        if (called := behaviors.get(name.key)) is None:
            self._problems.unknown("behavior", name.text, (each.name.text for each in behaviors.values()), name.place)
            return None
        if called.is_sequence:
            fault = f"{name} is a sequence, which only a rule can start"
        elif line.action.arguments:
            fault = f"{name} is a behavior, and only actions take arguments"
        elif name in (path := [each.name for each in inside]):
            if self._in_cycles.issuperset(cycle := path[path.index(name) :]):
                return None  # reported already, from another of its behaviors
            self._in_cycles.update(cycle)
            fault = f"a cycle: 'do {name}' leads back to {inside[-1].name}"
        elif len(inside) > MAX_CALL_DEPTH:
            if self._is_too_deep:
                return None
            self._is_too_deep = True
            fault = f"'do' is over the limit of {MAX_CALL_DEPTH} behaviors, one inside another"
        else:
            return called
        self._problems.error(fault, name.place)
        return None
