"""OpenKore's conditions on a number, such as `< 70%` and `1..8`."""

import math
import re
from dataclasses import dataclass

from cunning.language.expressions import show_number

_NUMBER = r"(-?[0-9]+(?:\.[0-9]+)?)"
_BETWEEN = re.compile(rf"(?<![0-9]){_NUMBER}%?\s*(?:-|\.\.)\s*{_NUMBER}")
_SIGNS = (">", ">=", "<", "<=")  # in the order in which they are looked for
_MAX_NUMBER = 1e15


@dataclass(frozen=True)
class Range:
    sign: str  # one of the four, `=`, or `..` for both ends
    number: float
    upper: float = math.nan
    is_understood: bool = True  # if not, OpenKore takes it as `> 0`

    def holds(self, quantity: float) -> bool:
        if self.sign == "..":
            return self.number <= quantity <= self.upper
        return ("<" if quantity < self.number else ">" if quantity > self.number else "=") in self.sign

    def on(self, reading: str) -> str:
        """As a brain's condition."""
        if self.sign == "..":
            return f"{reading} >= {show_number(self.number)} AND {reading} <= {show_number(self.upper)}"
        return f"{reading} {self.sign} {show_number(self.number)}"

    def __str__(self) -> str:
        number = plain_number(self.number)
        if self.sign in ("..", "="):  # a bare 0 would mean no condition at all
            return f"{number}..{plain_number(self.upper) if self.sign == '..' else number}"
        return f"{self.sign} {number}"


def read_range(text: str) -> Range:
    if between := _BETWEEN.search(text):
        return Range("..", _clamp(between[1]), _clamp(between[2]))
    for sign in _SIGNS:
        if found := re.search(rf"{sign}\s*{_NUMBER}", text):
            return Range(sign, _clamp(found[1]))
    found = re.match(_NUMBER, text)
    return Range("=", _clamp(found[1])) if found else Range(">", 0.0, is_understood=False)


def read_number(text: str | None) -> float:
    """As Perl reads one: whatever number the text starts with, or else 0."""
    found = re.match(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?", text or "")
    return _clamp(found[0]) if found else 0.0


def plain_number(number: float) -> str:
    """Never with an exponent, which a range cannot hold."""
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _clamp(digits: str) -> float:
    return min(max(float(digits), -_MAX_NUMBER), _MAX_NUMBER)
