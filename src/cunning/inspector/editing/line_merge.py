"""Differences between texts, line by line."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from cunning.base.files.text import LINE_END
from cunning.inspector.editing.draft import with_line_ends

_NUMBER = re.compile(r"(\s+WITH\s*)?(?<!\w)-?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[str, ...]  # in place of those
    is_of_numbers: bool  # it changes nothing else, in one line


def diff_lines(before: str, after: str) -> list[str]:
    """Each begins with + or -. Where as many lines come as go, each old one stands by its new one."""
    old, lines = LINE_END.split(before), list[str]()
    for hunk in _hunks(old, LINE_END.split(after)):
        gone, come = [f"-{line}" for line in old[hunk.start : hunk.end]], [f"+{line}" for line in hunk.lines]
        lines += (
            [line for pair in zip(gone, come, strict=True) for line in pair] if len(gone) == len(come) else gone + come
        )
    return [line for line in lines if line[1:].strip()]


def merge_lines(base: str, changed: str, own: str) -> tuple[str, list[str]]:
    """Make in `own` the changes that lead from `base` to `changed`, wherever `own` still has the lines of `base`.

    Returns the text, with the line ends of `own`, and the lines that could not be changed. Changes of more than
    numbers are made all or none, since a line that moves is two of them, and a new rule may need a new term.
    """
    old, lines = LINE_END.split(base), LINE_END.split(own)
    blocks = SequenceMatcher(None, old, lines, autojunk=False).get_matching_blocks()
    places = {i + step: j + step for i, j, size in blocks for step in range(size)} | {-1: -1, len(old): len(lines)}

    made = set(_hunks(old, lines))

    def place_of(hunk: _Hunk) -> int | None:
        if hunk.start < hunk.end:
            found = {places[at] - at if at in places else None for at in range(hunk.start, hunk.end)}
            return None if len(found) > 1 else places.get(hunk.start)
        nearby = {_shape(line) for own in made if own.start <= hunk.start <= own.end for line in own.lines}
        if any(line.strip() and _shape(line) in nearby for line in hunk.lines):  # it is there, with other numbers
            return None
        return places[hunk.start - 1] + 1 if hunk.start - 1 in places else places.get(hunk.start)

    wanted = {hunk: place_of(hunk) for hunk in _hunks(old, LINE_END.split(changed)) if hunk not in made}
    can_restructure = all(place is not None for hunk, place in wanted.items() if not hunk.is_of_numbers)
    refused: list[str] = []
    for hunk, place in reversed(wanted.items()):
        if place is not None and (hunk.is_of_numbers or can_restructure):
            lines[place : place + hunk.end - hunk.start] = hunk.lines
        else:
            refused[:0] = hunk.lines or old[hunk.start : hunk.end]
    return with_line_ends("\n".join(lines), own), refused


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    """Lines are aligned without their numbers, so that a run of lines whose numbers all changed still pairs up."""
    first, second = list(map(_shape, old)), list(map(_shape, new))
    hunks = []
    for change, i, j, k, m in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
        if change == "equal":
            hunks += [_Hunk(i + n, i + n + 1, (new[k + n],), True) for n in range(j - i) if old[i + n] != new[k + n]]
        else:
            hunks.append(_Hunk(i, j, tuple(new[k:m]), False))
    return hunks


def _shape(line: str) -> tuple[str, ...]:
    return tuple(_NUMBER.sub("", line).split())
