"""Writing a model back. Only the edited characters change, so that what was learned is a small diff."""

import math
from collections.abc import Iterable

from cunning.language.declarations import Span
from cunning.language.expressions import show_number
from cunning.language.rules import Parameter

WEIGHT_DECIMALS = 3

Edit = tuple[Span, str]


def decimals_of(parameter: Parameter) -> int:
    """Enough to tell a thousand values apart over its scale."""
    return max(WEIGHT_DECIMALS - math.floor(math.log10(parameter.scale)), 0)


def writable_value(parameter: Parameter, value: float) -> float:
    """The value as it will stand in the file: rounded, within bounds, and untouched if it did not move."""
    if value == parameter.value:
        return parameter.value
    low, high = parameter.bounds
    return min(max(round(value, decimals_of(parameter)), low), high) + 0.0  # the sum turns -0 into 0


def value_edit(parameter: Parameter, value: float) -> Edit:
    start, end = parameter.span
    return parameter.span, show_number(value) if end > start else f" WITH {show_number(value)}"


def show_change(parameter: Parameter, value: float, arrow: str = "->") -> str:
    """For a summary, and so with a digit less than in the file."""
    decimals = max(decimals_of(parameter) - 1, 0)
    return f"{parameter.value:.{decimals}f} {arrow} {value:.{decimals}f}"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for (start, end), replacement in sorted(edits):
        # In `WITH.5` or `number lead-2`, only the point or the sign keeps the number apart from the word.
        would_join = replacement[:1].isdigit() and start > 0 and (text[start - 1].isalnum() or text[start - 1] in "_.")
        pieces += [text[done:start], " " * would_join, replacement]
        done = end
    return "".join([*pieces, text[done:]])
