"""Splits brain text into statements, each a list of tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple, cast

from cunning.base.files.text import INVISIBLE_SPACES, LINE_END
from cunning.base.names import fold
from cunning.language.limits import MAX_NESTING

Kind = Literal["name", "keyword", "number", "text", "symbol", "end"]

# Every other word of the language is known by its position, and so stays free as a name.
RESERVED = frozenset({"if", "then", "and", "or", "not", "is", "with"})
_CONTINUATION_WORDS = frozenset({"and", "or", "then", "with"})

# Full-width forms, the minus sign and curly quotes. Each maps to one character, so offsets stay valid.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u2212\u201c\u201d", '-""')

_IN_LINE = r"^\n\r\x85\u2028\u2029"
_ASCII_SIGNS = r"\x00-/:-@\[-^`{-\x7f"  # all but letters, digits and the underscore
_KINDS = {
    "end": rf"{LINE_END.pattern}|\Z",
    "number": r"(?:[0-9]+(?:\.[0-9]+|\.(?!\.))?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "text": rf'"[{_IN_LINE}"]*"',
    "name": rf"[^{_ASCII_SIGNS}\s{INVISIBLE_SPACES}]++",
    "symbol": r"\.\.|[<>!=]=|.",
}
_SPACES = r"[^\S\n\r\x85\u2028\u2029]*+"
_SKIPPED = rf"{_SPACES}(?:(?:[{INVISIBLE_SPACES}]|\#[{_IN_LINE}]*){_SPACES})*+"
_TOKEN = re.compile(f"{_SKIPPED}(?:{'|'.join(f'(?P<{kind}>{pattern})' for kind, pattern in _KINDS.items())})")
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


class Token(NamedTuple):
    kind: Kind
    key: str  # folded
    text: str  # as written
    line: int
    column: int
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


new_token = partial(tuple.__new__, Token)  # in half the time of `Token(...)`


def statements(text: str) -> Iterator[list[Token]]:
    statement: list[Token] = []
    open_brackets = 0
    for line, opened in _lines(text):
        # A new rule or block closes any open bracket, so that one mistake does not hide the errors below it.
        continues = _continues(line) or (open_brackets > 0 and not _opens_block(line))
        if statement and not continues:
            yield statement
            statement, open_brackets = [], 0
        statement += line
        open_brackets += opened
    if statement:
        yield statement


def sets_at(tokens: Sequence[Token], at: int) -> bool:
    """Whether `SET name =` starts there."""
    return (
        tokens[at].key == "set" and len(tokens) > at + 2 and (tokens[at + 1].kind, tokens[at + 2].key) == ("name", "=")
    )


def _continues(line: list[Token]) -> bool:
    return line[0].key in _CONTINUATION_WORDS or (line[0].key == "set" and sets_at(line, 0))


def _opens_block(line: list[Token]) -> bool:
    first, names_something = line[0].key, len(line) > 1 and line[1].kind == "name"
    if first in ("define", "when"):
        return names_something and any(token.key == "=" for token in line)
    return first == "if" or (names_something and first in ("sense", "output", "behavior", "behaviour"))


def _lines(text: str) -> Iterator[tuple[list[Token], int]]:
    """Each with the number of brackets that it leaves open."""
    tokens: list[Token] = []
    line, before_line, opened, depth, is_too_deep = 1, -1, 0, 0, False
    classified: dict[str, tuple[Kind, str]] = {}  # a cache, as a brain has few distinct words
    for found in _TOKEN.finditer(text if text.isascii() else text.translate(_TO_ASCII)):
        group = found.lastgroup or ""
        start, end = found.span(group)
        if group == "end":
            if tokens:
                yield tokens, opened
            tokens, line, before_line, opened, depth, is_too_deep = [], line + 1, end - 1, 0, 0, False
        elif not is_too_deep:  # the parser refuses the line before it needs the rest
            word = text[start:end]
            kind, key = classified.get(word) or classified.setdefault(word, _classify(group, found[group]))
            if key in _BRACKETS:
                opened += _BRACKETS[key]
                depth += (key == "(") - (key == ")")
                is_too_deep = depth > MAX_NESTING + 1
            tokens.append(new_token((kind, key, word, line, start - before_line, start)))


def _classify(group: str, word: str) -> tuple[Kind, str]:
    key = fold(word)
    if group != "name":
        return cast(Kind, group), key
    return "keyword" if key in RESERVED else "name" if key.isidentifier() or _has_joiners(key) else "symbol", key


def _has_joiners(key: str) -> bool:
    return key.replace("\u200c", "").replace("\u200d", "").isidentifier()  # Persian and Indic words hold joiners
