"""How the editor marks a brain's text: its colours and its problems."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from cunning.base.errors import Problem
from cunning.language.tokens import Token, sets_at, statements

_MAX_COLOURED = 200_000  # characters
_OPTIONS = ("every", "for", "until", "urgent", "within", "locked", "distinct", "as")
_FUNCTIONS = ("min", "max", "abs", "sqrt", "clamp", "distance", "since", "elapsed")
_OVER_A_CLASS = ("any", "no", "count", "sum", "mean", "min", "max", "average", "minimum", "maximum")
_BEFORE_A_NAME = ("very", "somewhat", "extremely", "seldom", "do", "prefer", "avoid", "set", "every", "for", "until")


@dataclass(frozen=True)
class Mark:
    kind: Literal["span", "line", "note"]
    css: str
    start: int
    end: int = 0  # of a span
    text: str = ""  # of a note


def marks_of(text: str, problems: Sequence[Problem], highlighted: int | None = None) -> list[Mark]:
    """`highlighted` is a line. Offsets count UTF-16 units, as the browser does: an emoji takes two."""
    wide = [offset for offset, character in enumerate(text) if character > "\uffff"]
    return [
        replace(mark, start=mark.start + bisect_left(wide, mark.start), end=mark.end + bisect_left(wide, mark.end))
        for mark in _marks(text, problems, highlighted)
    ]


def _marks(text: str, problems: Sequence[Problem], highlighted: int | None) -> Iterator[Mark]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    if highlighted and highlighted <= len(lines):
        yield Mark("line", "highlighted", starts[highlighted - 1])
    for problem in problems:
        if problem.place and 0 < (line := problem.place.line) <= len(lines):
            yield Mark("line", f"has-{problem.severity}", starts[line - 1])
            yield Mark("note", f"note-{problem.severity}", starts[line] - 1, text=problem.message)
    if len(text) > _MAX_COLOURED:
        return
    code_ends = starts[:]
    for statement in statements(text):
        for at, token in enumerate(statement):
            code_ends[token.line - 1] = token.end
            kind = "keyword" if token.kind == "name" and _is_keyword(statement, at) else token.kind
            if kind in ("keyword", "number", "text"):
                yield Mark("span", f"token-{kind}", token.start, token.end)
    for end, next_start in zip(code_ends, starts[1:], strict=False):
        if (start := text.find("#", end, next_start)) >= 0:
            yield Mark("span", "token-comment", start, next_start - 1)


def _is_keyword(statement: list[Token], at: int) -> bool:
    """Most words of the language are known by their position. The text may be half typed, so it is not parsed."""
    word, following = statement[at].key, statement[at + 1 : at + 3]
    first, second = (*(token.key for token in following), "", "")[:2]
    names_something = bool(following) and following[0].kind == "name" and first not in _OPTIONS
    if at == 0:
        return statement[0].column == 1 or (word == "do" and names_something)
    before = statement[at - 1]
    if word in ("prefer", "avoid"):
        return before.key in ("then", "always") and names_something
    if word in _OPTIONS:
        is_named = before.key in _BEFORE_A_NAME or (at == 1 and before.column == 1)
        ends_something = before.kind in ("name", "number", "text") or before.key in (")", "]")
        return ends_something and not is_named and first != "["
    if first == "(":
        return word in _FUNCTIONS
    return sets_at(statement, at) or (word in _OVER_A_CLASS and names_something and second in ("(", "["))
