"""One brain's derived senses and WHEN lines, and its memory and timers in a snapshot."""

import zlib
from collections.abc import Iterator

from cunning.export.brain_context import BrainContext
from cunning.export.conditions import Conditions
from cunning.export.matches import Matches
from cunning.export.snippets import CONTEXT, CodeScope, where
from cunning.language import expressions as tree
from cunning.language.declarations import Define
from cunning.language.preparation import preparation_of
from cunning.language.rules import Rule

SNAPSHOT_HEAD = 33  # the numbers before a snapshot's pairs, as in `runtime.snapshots`


def id_of(text: str) -> float:
    return float(zlib.crc32(text.encode()))


class MemoryCode:
    """Each public method gives this brain's lines in one of the functions that the runtime calls."""

    def __init__(self, brain: BrainContext, conditions: Conditions, matches: Matches) -> None:
        self._brain, self._model, self._conditions, self._matches = brain, brain.model, conditions, matches

    def preparation(self) -> Iterator[str]:
        for each in preparation_of(self._model):
            yield from [self._define(each)] if isinstance(each, Define) else where(["updates"], [self._update(each)])

    def starts(self) -> Iterator[str]:
        for key, memory in self._model.memories.items():
            start = self._brain.names.memory_label(memory, memory.labels[0]) if memory.labels else float(memory.start)
            yield f"{self._brain.memory(key)} = {start}"

    def writes(self) -> Iterator[str]:
        """Pairs of an id and a value, so that a snapshot outlives an edit to the brain. A label's value is its id."""
        at = SNAPSHOT_HEAD
        for key, memory in self._model.memories.items():
            place = self._brain.memory(key)
            yield f"numbers[{at}] = {self._memory_id(key)}"
            for label in memory.labels:
                test = f"{place} == {self._brain.names.memory_label(memory, label)}"
                yield from where([test], [f"numbers[{at + 1}] = {id_of(label.key)}"])
            if not memory.labels:
                yield f"numbers[{at + 1}] = _saved_number({place})"
            at += 2
        for key, timer in self._brain.timers.items():
            yield from [f"numbers[{at}] = {id_of(f'timer {key}')}", f"numbers[{at + 1}] = agent._timer_starts[{timer}]"]
            at += 2

    def reads(self) -> Iterator[str]:
        for key, memory in self._model.memories.items():
            place = self._brain.memory(key)
            lines = [] if memory.labels else [f"{place} = _restored_number(value)"]
            for label in memory.labels:
                setting = f"{place} = {self._brain.names.memory_label(memory, label)}"
                lines += where([f"value == {id_of(label.key)}"], [setting])
            yield from where([f"key == {self._memory_id(key)}"], lines)
        for key, timer in self._brain.timers.items():
            yield from where([f"key == {id_of(f'timer {key}')}"], [f"agent._timer_starts[{timer}] = value"])

    def _memory_id(self, key: str) -> float:
        return id_of(f"{'label' if self._model.memories[key].labels else 'number'} {key}")

    def _define(self, define: Define) -> str:
        brain, (key, group), scope, name = self._brain, define.key, CodeScope(has_own_logic=True), "target"
        if not define.variable.is_self:
            scope, name = brain.bind(scope, define.variable)
        if isinstance(define.value, tree.Expression):
            value = self._conditions.truth(define.value, scope)
        else:
            value = self._conditions.formulas.number(define.value, scope)
        lines = brain.each(group, name, [f"{brain.derived(key, group, f'{brain.things(group)}[index]')} = {value}"])
        comment = f"define {define} = {tree.show(define.value)}"
        return f"{brain.add(f'derive {define}', f'({CONTEXT}) -> None', comment, lines)}(agent, scene)"

    def _update(self, rule: Rule) -> str:
        if rule.variables:
            test = f"_holds({self._matches.binder(rule)}(agent, scene, scene.self))"
        else:
            test = self._conditions.reaches_half(rule.condition, CodeScope())
        lines = where([test], self._matches.as_bound(rule, CodeScope(), lambda scope: self._assignments(rule, scope)))
        comment = f"{rule.source.name}, line {rule.place.line}: {rule.text}"
        return (
            f"{self._brain.add(f'when line {rule.place.line}', f'({CONTEXT}) -> None', comment, lines)}(agent, scene)"
        )

    def _assignments(self, rule: Rule, scope: CodeScope) -> list[str]:
        """All the values are worked out before any is stored."""
        names, values, stores = self._brain.names, [], list[str]()
        for number, assignment in enumerate(rule.assignments):
            memory, place = self._model.memories[assignment.memory.key], self._brain.memory(assignment.memory.key)
            if assignment.label:
                stores[:0] = [f"{place} = {names.memory_label(memory, assignment.label)}"]
            else:
                name = names.name("local", ("new", memory.name, number), f"new {memory.name}")
                values.append(f"{name}: float = {self._conditions.formulas.number(assignment.value, scope)}")
                stores[:0] = where([f"is_number({name})"], [f"{place} = {name}"])
        return values + stores
