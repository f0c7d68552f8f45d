"""One file's text in the editor: what was typed, what it began from, and how it is marked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from cunning.errors import Problem
from cunning.files.text import LINE_END
from cunning.language.tokens import statements

_MOST_COLOURED = 200_000  # characters


def plain(text: str) -> str:
    """The editor knows one line end."""
    return LINE_END.sub("\n", text)


@dataclass
class Draft:
    base: str  # as saved, with its own line ends
    typed: str

    @property
    def is_changed(self) -> bool:
        return self.typed != plain(self.base)

    @property
    def text(self) -> str:
        """Each line ends as it did, and a new one as most do."""
        ends = LINE_END.findall(self.base)
        own, usual = (
            dict(zip(LINE_END.split(self.base), ends, strict=False)),
            Counter(ends or "\n").most_common(1)[0][0],
        )
        *lines, last = self.typed.split("\n")
        return "".join(line + (own.get(line, usual) if line else usual) for line in lines) + last


def decorations(text: str, problems: Sequence[Problem]) -> Iterator[dict[str, Any]]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for problem in problems:
        if problem.place and 0 < (line := problem.place.line) <= len(lines):
            yield {"kind": "line", "line": line, "class": f"has-{problem.severity}"}
            note = {"position": starts[line] - 1, "text": problem.message, "class": f"note-{problem.severity}"}
            yield {"kind": "widget"} | note
    if len(text) > _MOST_COLOURED:
        return
    code_ends = starts[:]
    for statement in statements(text):
        for token in statement:
            code_ends[token.line - 1] = token.end
            opens = token is statement[0] and token.kind == "name" and token.column == 1
            if (kind := "keyword" if opens else token.kind) in ("keyword", "number", "text"):
                yield {"kind": "mark", "from": token.start, "to": token.end, "class": f"token-{kind}"}
    for end, next_start in zip(code_ends, starts[1:], strict=False):
        if (start := text.find("#", end, next_start)) >= 0:
            yield {"kind": "mark", "from": start, "to": next_start - 1, "class": "token-comment"}
