"""Writing a model back. Only the edited characters change, so that what was learned is a small diff."""

from collections.abc import Iterable

from cunning.language.expressions import show_number
from cunning.language.model import Rule, Span

WEIGHT_DECIMALS = 3

Edit = tuple[Span, str]


def writable_weight(rule: Rule, weight: float) -> float:
    """The weight as it will stand in the file: rounded, within bounds, and untouched if it did not move."""
    if weight == rule.weight:
        return rule.weight
    return min(max(round(weight, WEIGHT_DECIMALS), rule.bounds[0]), rule.bounds[1])


def weight_edit(rule: Rule, weight: float) -> Edit:
    start, end = rule.weight_span
    return rule.weight_span, show_number(weight) if end > start else f" WITH {show_number(weight)}"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for (start, end), replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]])
