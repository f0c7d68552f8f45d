"""Reading one statement's tokens from left to right."""

import math
from collections.abc import Iterable, Sequence

from cunning.base.errors import CunningError, Place
from cunning.base.names import closest, shorten
from cunning.language.expressions import Name
from cunning.language.tokens import Token

_MAX_LOOKAHEAD = 3
_SYMBOL_HINTS = {
    "&": "write AND",
    "|": "write OR",
    "!": "write NOT",
    "%": "write the bare number",
    "(": "a class goes in square brackets, as in health[enemy]",
    ",": "leave the comma out",
    ";": "a statement ends with its line",
    "/": "a comment starts with #",
    '"': "close the quotes on the same line",
    "`": "remove the lines of ``` that were copied with it",
    "'": 'text goes in double quotes (")',
}


class Cursor:
    def __init__(self, file: str, tokens: list[Token]) -> None:
        last = tokens[-1]
        self._file = file
        end = Token("end", "", "", last.line, last.column + len(last.text), last.end)
        self._tokens = tokens + [end] * (1 + _MAX_LOOKAHEAD)
        self._position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[self._position + ahead]

    @property
    def previous(self) -> Token:
        return self._tokens[max(self._position - 1, 0)]

    def contains(self, key: str) -> bool:
        return key in [token.key for token in self._tokens]

    def place(self, token: Token | None = None) -> Place:
        token = token or self.peek()
        return Place(self._file, token.line, token.column)

    def take(self) -> Token:
        token = self._tokens[self._position]
        self._position += token.kind != "end"
        return token

    def accept(self, *keys: str) -> bool:
        found = self._tokens[self._position].key in keys
        self._position += found
        return found

    def expect(self, word: str, purpose: str = "") -> None:
        if not self.accept(word.lower()):
            raise self.unexpected(f"'{word}' {purpose}".strip(), [word])

    def name(self, what: str) -> Name:
        token = self.peek()
        if token.kind == "keyword":
            raise CunningError(f"expected {what}, found the reserved word '{token.text}'", self.place())
        if token.kind != "name":
            raise self.unexpected(what)
        self._position += 1
        if self.peek().key == "-" and self.peek().start == token.end and self.peek(1).kind == "name":
            joined = shorten(f"{token.text}_{self.peek(1).text}")
            raise CunningError(f"a name cannot hold a hyphen; write '{joined}'", self.place(token))
        return Name(token.key, token.text, Place(self._file, token.line, token.column))

    def names(self, what: str) -> list[Name]:
        found = [self.name(what)]
        while self.accept(","):
            found.append(self.name(what))
        if self.peek().kind == "name":
            raise self.space_in_name_error(found[-1], ", or put a comma between two names")
        return found

    def one_of(self, words: Sequence[str]) -> str:
        if self.peek().key not in words:
            raise self.unexpected(" or ".join(f"'{word}'" for word in words), words)
        return self.take().key

    def at_number(self, ahead: int = 0) -> bool:
        return self.peek(ahead + (self.peek(ahead).key in ("-", "+"))).kind == "number"

    def number(self, what: str, low: float = -math.inf, high: float = math.inf) -> float:
        if not self.at_number():
            raise self.unexpected(what)
        first = self.take()
        digits = self.take() if first.kind == "symbol" else first
        written = digits.key if digits is first else first.key + digits.key
        number = float(written)
        if self.peek().key == "," and (decimals := self.peek(1)).kind == "number" and decimals.start == digits.end + 1:
            example = f"{shorten(written)}.{shorten(decimals.key)}"
            message = f"a number cannot hold a comma; write a decimal with a point, as in {example}"
        elif abs(number) > 1e300:
            message = f"the number {shorten(written)} is too large"
        elif not low <= number <= high:
            allowed = f"lie in {low:g}..{high:g}" if high < math.inf else f"be {low:g} or more"
            message = f"{what} must {allowed}, and {shorten(written)} does not"
        else:
            return number
        raise CunningError(message, self.place(first))

    def text(self, what: str) -> str:
        if self.peek().kind != "text":
            raise self.unexpected(f"{what} in double quotes")
        return self.take().text[1:-1]

    def finish(self, could_follow: Iterable[str] = ()) -> None:
        if self.peek().kind != "end":
            raise self.unexpected("the end of the line", could_follow)

    def space_in_name_error(self, first: Name, alternative: str = "") -> CunningError:
        joined = shorten(f"{first}_{self.peek().text}")
        return CunningError(
            f"a name cannot hold a space; write '{joined}' or '{joined.replace('_', '')}'{alternative}", first.place
        )

    def unexpected(self, wanted: str, words: Iterable[str] = ()) -> CunningError:
        token = self.peek()
        found = "the end of the line" if token.kind == "end" else f"'{shorten(token.text)}'"
        hint = f"; {_SYMBOL_HINTS[token.key]}" if token.key in _SYMBOL_HINTS else ""
        if token.kind == "name" and (likely := closest(token.text, words)):
            hint = f"; did you mean '{likely}'?"
        return CunningError(f"expected {wanted}, found {found}{hint}", self.place())
