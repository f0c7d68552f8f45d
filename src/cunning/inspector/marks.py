"""How the editor marks a brain's text: its colours and its problems."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from cunning.base.errors import Problem
from cunning.language.tokens import statements

_MAX_COLOURED = 200_000  # characters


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
        for token in statement:
            code_ends[token.line - 1] = token.end
            opens = token is statement[0] and token.kind == "name" and token.column == 1
            if (kind := "keyword" if opens else token.kind) in ("keyword", "number", "text"):
                yield Mark("span", f"token-{kind}", token.start, token.end)
    for end, next_start in zip(code_ends, starts[1:], strict=False):
        if (start := text.find("#", end, next_start)) >= 0:
            yield Mark("span", "token-comment", start, next_start - 1)
