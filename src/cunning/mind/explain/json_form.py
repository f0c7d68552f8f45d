"""A trace as plain data. JSON has no NaN or infinity, so such a `value` is null, and its `shown` says which it is."""

import math
from collections.abc import Sequence
from typing import Any

from cunning.language.expressions import show
from cunning.language.rules import Rule
from cunning.mind.explain.attempts import Refusal
from cunning.mind.explain.bindings import Binding
from cunning.mind.explain.parts import Part, Visit
from cunning.mind.explain.preparation_trace import Derived, Update
from cunning.mind.explain.sequence_trace import StepTrace
from cunning.mind.explain.text import MAX_SHOWN, MAX_TARGETS_SHOWN
from cunning.mind.explain.trace import CandidateTrace, Trace
from cunning.mind.tables import NONE

Json = dict[str, Any]


class JsonForm:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def whole(self) -> Json:
        trace = self._trace
        return {
            "chosen": self._chosen(),
            "ranking": [self._candidate(trace.candidate(rank)) for rank in range(trace.candidate_count)],
            "dropped": list(map(self._candidate, trace.dropped)),
            "unfired": [self._unfired(index, rank < MAX_SHOWN) for rank, index in enumerate(trace.unfired)],
            "previous_sequence": self._sequence(),
            "cooldowns": [
                {"name": name, "file": place.file, "line": place.line, "seconds_left": left}
                for name, place, left in trace.attempts.cooldowns()
            ],
            "memory": {
                each.name: {"before": _finite(each.before), "after": _finite(each.after)}
                for each in trace.preparation.memories
            },
            "updates": list(map(self._update, trace.preparation.updates)),
            "derived": list(map(self._derived, trace.derived)),
        }

    def _reference(self, row: int) -> Json | None:
        if row == NONE:
            return None
        group, position = self._trace.scene.locations[row]
        return {"class": self._trace.layout.classes[group], "index": position}

    def _chosen(self) -> Json | None:
        trace = self._trace
        if not (chosen := trace.chosen):
            return None
        rule, taken = trace.compiled.rules[chosen.index], chosen.taken
        was_matched = not (trace.continues or rule.columns)
        return _place(rule) | {
            "condition": self._binding(trace.binding(chosen.index, chosen.row)) if was_matched else None,
            "through": list(taken.through),
            "replaced": str(taken.own.action) if taken.replacement else None,
            "arguments": {name: self._part(part) for name, part in taken.arguments.items()},
            "step": _step(chosen.step),
            "continues": trace.continues,
        }

    def _candidate(self, candidate: CandidateTrace) -> Json:
        trace, rule = self._trace, self._trace.compiled.rules[candidate.index]
        return _place(rule) | {
            "behavior": trace.layout.behavior_name(rule),
            "target": self._reference(candidate.row),
            "match": candidate.match,
            "score": candidate.score,
            "rule_score": trace.own_score(candidate),
            "evidence": [
                _place(each.binding.rule) | {"amount": each.amount, "weight": each.weight} | self._binding(each.binding)
                for each in trace.evidence_on(candidate)
            ],
            "verdict": candidate.verdict,
            "passed_over": self._refusals(trace.refusals(candidate)),
        }

    def _unfired(self, index: int, with_targets: bool) -> Json:
        rule = self._trace.compiled.rules[index]
        rows = self._trace.probe.rows_of(rule.target)[: MAX_TARGETS_SHOWN if with_targets else 0]
        targets = [{"target": self._reference(row)} | self._binding(self._trace.binding(index, row)) for row in rows]
        return _place(rule) | {"targets": targets}

    def _sequence(self) -> Json | None:
        if not (sequence := self._trace.sequence):
            return None
        return {
            "name": sequence.name,
            "target": self._reference(sequence.row),
            "ending": sequence.ending_name,
            "step": _step(sequence.step),
            "passed_over": self._refusals(sequence.attempt.refusals),
        }

    def _update(self, update: Update) -> Json:
        settings = [
            {"memory": each.memory, "shown": each.shown, "parts": list(map(self._part, each.parts))}
            for each in update.settings
        ]
        return _place(update.binding.rule) | {"ran": bool(settings), "sets": settings} | self._binding(update.binding)

    def _derived(self, derived: Derived) -> Json:
        define = derived.define
        names = {"name": define.name.text, "class": define.variable.group.text, "text": show(define.value)}
        return names | self._visits(derived.visits, derived.class_size)

    def _refusals(self, refusals: Sequence[Refusal]) -> list[Json]:
        return [
            {"action": each.action, "reason": each.reason}
            | {"through": list(each.through), "seconds_left": each.seconds_left}
            | {"parts": list(map(self._part, each.parts))}
            for each in refusals
        ]

    def _binding(self, binding: Binding) -> Json:
        return {
            "match": _finite(binding.match),
            "variables": {variable: self._reference(row) for variable, row in binding.rows.items()},
            "clauses": list(map(self._part, binding.clauses)),
        }

    def _part(self, part: Part) -> Json:
        own = {"text": show(part.node), "value": _finite(part.value), "shown": part.shown}
        loop = {} if part.class_size is None else self._visits(part.visits, part.class_size)
        return own | {"parts": list(map(self._part, part.parts))} | loop

    def _visits(self, visits: Sequence[Visit], class_size: int) -> Json:
        objects = [
            {"object": self._reference(each.row), "value": _finite(each.value), "shown": each.shown}
            | {"counted": each.is_counted, "parts": list(map(self._part, each.parts))}
            for each in visits
        ]
        return {"objects": objects, "object_count": class_size}


def _place(rule: Rule) -> Json:
    return {"file": rule.place.file, "line": rule.place.line, "name": rule.name}


def _step(step: StepTrace | None) -> Json | None:
    if step is None:
        return None
    return {"number": step.number, "of": step.count, "text": step.line, "seconds": _finite(step.seconds)}


def _finite(value: float | str) -> float | str | None:
    return value if isinstance(value, str) or math.isfinite(value) else None
