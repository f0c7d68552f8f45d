"""The terms and rules of an FLL engine, each as a line of brain text."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from cunning.base.errors import CunningError, Place
from cunning.base.names import fold, shorten
from cunning.language.expressions import show_number
from cunning.language.tokens import RESERVED

T = TypeVar("T")

_HEDGES = ("not", "very", "somewhat", "extremely", "seldom")
_DIRECT_SHAPES = {
    "gaussian": "gaussian",
    "bell": "bell",
    "sigmoid": "sigmoid",
    "sshape": "s_curve",
    "zshape": "z_curve",
}
_PARAMETER_COUNTS = {
    "Triangle": 3,
    "Trapezoid": 4,
    "Ramp": 2,
    "Rectangle": 2,
    "Binary": 2,
    "Discrete": None,
    "Gaussian": 2,
    "Bell": 3,
    "Sigmoid": 2,
    "SShape": 2,
    "ZShape": 2,
    "Constant": 1,
    "Linear": None,
}


@dataclass(frozen=True)
class FllLine:
    """One `key: value` line."""

    key: str
    words: list[str]
    place: Place

    def unsupported(self, what: str, supported: str = "") -> CunningError:
        alternatives = f"; Cunning has {supported}" if supported else ""
        return CunningError(f"{shorten(what)} is not supported{alternatives}", self.place)

    def numbers(self, words: Sequence[str], count: int | None) -> list[float]:
        found = [parse_number(self, word) for word in words]
        if count not in (None, len(found)) or any(map(math.isnan, found)):
            raise CunningError(f"expected {count or 'only'} number{'' if count == 1 else 's'} here", self.place)
        return found


class NameMap(dict[str, T]):
    """A mapping by name. FLL is case-sensitive, but its users often are not."""

    def __init__(self) -> None:
        super().__init__()
        self._spellings: dict[str, set[str]] = {}

    def __setitem__(self, name: str, value: T) -> None:
        super().__setitem__(name, value)
        self._spellings.setdefault(fold(name), set()).add(name)

    def find(self, name: str, what: str) -> T:
        """The exact name, or else the only one that differs from it in letter case alone."""
        alike = {name} if name in self else self._spellings.get(fold(name), set())
        if len(alike) != 1:
            raise UnknownNameError(what, name, self)
        return self[min(alike)]


class UnknownNameError(Exception):
    """Its arguments are those of `Problems.unknown`, which knows when a hint is worth its time."""


@dataclass
class FllVariable:
    name: str
    line: int
    terms: NameMap[str] = field(default_factory=NameMap)  # from the FLL name to the name in the brain
    _taken: set[str] = field(default_factory=lambda: {*RESERVED, *_HEDGES, "else"})

    def add_term(self, name: str) -> str:
        """FLL's names may hold dots, start with a digit, or differ only in case. Callers never see a term's name."""
        usable = re.sub(r"\W", "_", name)
        usable = usable if usable.isidentifier() else f"_{usable}"
        while fold(usable) in self._taken:
            usable += "_"
        self._taken.discard(fold(self.terms.get(name, "")))
        self._taken.add(fold(usable))
        self.terms[name] = usable
        return usable


def parse_number(entry: FllLine, word: str = "nan") -> float:
    try:
        return float(word.replace("\u2212", "-"))
    except ValueError:
        advice = "; write a decimal with a point, not a comma" if re.fullmatch(r"-?\d+,\d+", word) else ""
        raise CunningError(f"'{shorten(word)}' is not a number{advice}", entry.place) from None


def shape_text(entry: FllLine, inputs: Collection[str], of_output: bool) -> str:
    kind = next((kind for kind in _PARAMETER_COUNTS if fold(kind) == fold(entry.words[1])), None)
    if kind is None:
        raise entry.unsupported(f"the term {entry.words[1]}", ", ".join(_PARAMETER_COUNTS))
    words, count = entry.words[2:], _PARAMETER_COUNTS[kind]
    has_height = len(words) % 2 == 1 if kind == "Discrete" else kind != "Constant" and len(words) - 1 == count
    if has_height and parse_number(entry, words.pop()) != 1:
        raise entry.unsupported("a term's height")
    numbers = entry.numbers(words, count)
    if kind == "Linear":
        return _linear(entry, numbers, inputs)
    if kind == "Constant":
        return _shape_line("constant", numbers) if of_output else _shape_line("points", [0, *numbers])
    if kind == "Discrete" or fold(kind) in _DIRECT_SHAPES:
        return _shape_line(_DIRECT_SHAPES.get(fold(kind), "points"), numbers)
    return _piecewise_linear(entry, kind, numbers)


def _piecewise_linear(entry: FllLine, kind: str, numbers: list[float]) -> str:
    first, last = numbers[0], numbers[-1]
    if kind in ("Ramp", "Binary"):
        if first == last:
            raise CunningError(f"a {kind}'s two numbers must differ", entry.place)
        return _shape_line(
            "rising" if last > first else "falling", sorted(numbers) if kind == "Ramp" else [first, first]
        )
    if kind == "Rectangle":
        numbers = sorted(2 * numbers)
    if numbers[0] == -math.inf:
        return "points 0 1" if numbers[-1] == math.inf else _shape_line("falling", numbers[-2:])
    if numbers[-1] == math.inf:
        return _shape_line("rising", numbers[:2])
    return _shape_line("triangle" if len(numbers) == 3 else "trapezoid", numbers)


def _linear(entry: FllLine, numbers: list[float], inputs: Collection[str]) -> str:
    if len(numbers) - len(inputs) not in (0, 1):
        raise CunningError(f"Linear takes a factor for each of the {len(inputs)} inputs, and a constant", entry.place)
    pairs = zip(numbers, inputs, strict=False)
    parts = (f" {'-' if factor < 0 else '+'} {show_number(abs(factor))} * {name}" for factor, name in pairs if factor)
    return f"linear {show_number(sum(numbers[len(inputs) :]))}{''.join(parts)}"


def _shape_line(shape: str, numbers: Iterable[float]) -> str:
    return " ".join([shape, *map(show_number, numbers)])


def rule_text(
    entry: FllLine, inputs: NameMap[FllVariable], outputs: NameMap[FllVariable]
) -> tuple[str, set[str], list[FllVariable]]:
    """The rule, which of `and` and `or` its condition has, and the outputs that it sets."""
    found = re.fullmatch(
        r"(?i)if (.+?) then (.+?)(?: with (\S+))?", " ".join(re.findall(r"[()]|[^() ]+", " ".join(entry.words)))
    )
    if found is None:
        raise CunningError("a rule reads: if ... then ..., and then perhaps: with 0.5", entry.place)
    pieces = [piece.strip() for piece in re.split(r"(?i)([()]|(?<!\S)(?:and|or)(?!\S))", found[1]) if piece.strip()]
    joins = {fold(piece) for piece in pieces} & {"and", "or"}
    condition = (
        piece.upper() if fold(piece) in (*joins, "(", ")") else _clause(entry, piece, inputs, outputs)
        for piece in pieces
    )
    settings = [_proposition(entry, piece, outputs, "output") for piece in re.split(r"(?i) and ", found[2])]
    if hedges := [hedge for _, hedges, _ in settings for hedge in hedges]:
        raise entry.unsupported(f"a hedge in a conclusion ({hedges[0]})")
    conclusion = " AND ".join(f"{variable.name} IS {term}" for variable, _, term in settings)
    weight = f" WITH {show_number(entry.numbers([found[3]], 1)[0])}" if found[3] else ""
    return f"IF {' '.join(condition)} THEN {conclusion}{weight}", joins, [variable for variable, _, _ in settings]


def _clause(entry: FllLine, text: str, inputs: NameMap[FllVariable], outputs: NameMap[FllVariable]) -> str:
    name, *rest = text.split()
    if name in outputs and name not in inputs:
        raise entry.unsupported(f"an output in a condition ({name})")
    if name in inputs and list(map(fold, rest)) == ["is", "any"]:
        return f"{name}[self] = {name}[self]"
    variable, hedges, term = _proposition(entry, text, inputs, "input")
    return " ".join([variable.name, "IS", *(hedge.replace("not", "NOT") for hedge in hedges), term])


def _proposition(
    entry: FllLine, text: str, variables: NameMap[FllVariable], kind: str
) -> tuple[FllVariable, list[str], str]:
    words = text.split()
    if len(words) < 3 or fold(words[1]) != "is":
        raise CunningError(f"expected 'variable is term', found '{shorten(text)}'", entry.place)
    variable, hedges = variables.find(words[0], kind), list(map(fold, words[2:-1]))
    if "any" in words[2:]:
        raise entry.unsupported("'any' with another hedge, or in a conclusion,")
    if unknown := [hedge for hedge in hedges if hedge not in _HEDGES]:
        raise entry.unsupported(f"the hedge '{unknown[0]}'", f"the hedges {', '.join(_HEDGES)} and any")
    return variable, hedges, variable.terms.find(words[-1], f"{variable.name} term")
