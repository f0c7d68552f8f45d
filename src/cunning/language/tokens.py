"""Brain text to statements, each a list of tokens."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from cunning.files.text import INVISIBLE_SPACES, LINE_END
from cunning.language.limits import MOST_NESTING
from cunning.names import fold

Kind = Literal["name", "keyword", "number", "text", "symbol", "end"]

# Every other word of the language is known by its position, and so stays free as a name.
RESERVED = frozenset({"if", "then", "and", "or", "not", "is", "with"})
_CONTINUING = frozenset({"and", "or", "then", "with"})

# Full-width forms, the minus sign and curly quotes. One character for one, so offsets hold.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u2212\u201c\u201d", '-""')

_IN_LINE = r"^\n\r\x85\u2028\u2029"
_TOKEN = re.compile(
    rf"""(?P<newline>{LINE_END.pattern})
    |(?P<skip>[^\S\n\r\x85\u2028\u2029]+|[{INVISIBLE_SPACES}]|\#[{_IN_LINE}]*)
    |(?P<number>(?:[0-9]+(?:\.[0-9]+|\.(?!\.))?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<text>"[{_IN_LINE}"]*")
    |(?P<name>(?:\w|[^\x00-\x7f\s{INVISIBLE_SPACES}])+)
    |(?P<symbol>\.\.|[<>!=]=|.)""",
    re.VERBOSE,
)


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


def statements(text: str) -> Iterator[list[Token]]:
    statement: list[Token] = []
    open_brackets = 0
    for line in _lines(text):
        # A rule or block ends even an unclosed bracket, so that one slip does not hide the errors below it.
        continues = line[0].key in _CONTINUING or (open_brackets > 0 and not _opens_block(line))
        if statement and not continues:
            yield statement
            statement, open_brackets = [], 0
        statement += line
        open_brackets += sum((token.key in ("(", "[")) - (token.key in (")", "]")) for token in line)
    if statement:
        yield statement


def _opens_block(line: list[Token]) -> bool:
    declares = line[0].key in ("sense", "output", "behavior", "behaviour") and len(line) > 1 and line[1].kind == "name"
    return declares or line[0].key == "if"


def _lines(text: str) -> Iterator[list[Token]]:
    tokens: list[Token] = []
    line, line_start, depth = 1, 0, 0
    for found in _TOKEN.finditer(text.translate(_PLAIN)):
        kind = found.lastgroup
        if kind == "newline":
            if tokens:
                yield tokens
            tokens, line, line_start, depth = [], line + 1, found.end(), 0
        elif kind != "skip" and depth <= MOST_NESTING + 1:  # the parser refuses the line before it needs the rest
            start, key = found.start(), fold(found[0])
            depth += (key == "(") - (key == ")")
            if kind == "name":
                kind = "keyword" if key in RESERVED else "name" if _is_name(key) else "symbol"
            tokens.append(Token(cast(Kind, kind), key, text[start : found.end()], line, start - line_start + 1, start))
    if tokens:
        yield tokens


def _is_name(key: str) -> bool:
    return key.replace("\u200c", "").replace("\u200d", "").isidentifier()  # Persian and Indic words hold joiners
