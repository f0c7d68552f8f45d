"""Phrases that the text of an explanation shares with "why not" and the inspector."""

import math
from pathlib import Path

from cunning.base.errors import Place
from cunning.language.expressions import show_number
from cunning.language.rules import Rule
from cunning.mind.explain.parts import show_value
from cunning.mind.explain.preparation_trace import Remembered, Setting
from cunning.mind.explain.trace import CandidateTrace, Trace


def show_degree(number: float) -> str:
    """A truth, a match or a score. One that reads a missing sense is unknown."""
    return "?" if math.isnan(number) else show_number(float(f"{number:.3g}") + 0.0)


def line_of(trace: Trace, place: Place) -> str:
    is_included = place.file != str(trace.layout.model.path)
    return f"{Path(place.file).name} line {place.line}" if is_included else f"line {place.line}"


def where(trace: Trace, rule: Rule) -> str:
    return f'"{rule.name}", {line_of(trace, rule.place)}' if rule.name else line_of(trace, rule.place)


def score_as_sum(trace: Trace, candidate: CandidateTrace) -> str:
    """As `0.45 = 0.55 from its rule + 0.3 (line 8) - 0.4 (line 9)`. Empty if no evidence bears on it."""
    terms = [
        f" {'+' if rule.evidence > 0 else '-'} {show_degree(abs(each.amount))} ({where(trace, rule)})"
        for each in trace.evidence_on(candidate)
        for rule in [each.binding.rule]
    ]
    own = show_degree(trace.own_score(candidate))
    return f"{show_degree(candidate.score)} = {own} from its rule{''.join(terms)}" if terms else ""


def show_memory(memory: Remembered) -> str:
    before, after = (each if isinstance(each, str) else show_value(each) for each in (memory.before, memory.after))
    return after if memory.before == memory.after else f"{after}, and was {before}"


def show_setting(setting: Setting) -> str:
    if setting.shown is None:
        return f"leaves {setting.memory} as it is, as the value is no number"
    return f"sets {setting.memory} to {setting.shown}"
