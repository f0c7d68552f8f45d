"""Tables of inputs: fuzzylite's FLD, and CSV as spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from cunning.errors import CunningError, Place
from cunning.files.text import INVISIBLE_SPACES, LINE_END, read_text
from cunning.names import closest, fold, shorten

_MOST_BYTES = 256 << 20
_MOST_TITLE_ROWS = 50
_SEPARATORS = ("\t", ";", "|", ",", None)  # None is any space
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    file: str
    separator: str | None
    lines: list[int]  # of each row
    columns: dict[str, Sequence[str]]  # the cells, by the folded name that was asked for

    def place(self, row: int) -> Place:
        return Place(self.file, self.lines[row], 1)


def read_table(path: Path, names: Sequence[str], needed: Collection[str]) -> Table:
    """The columns that are `needed`. They go by a header in any order, or without one are the `names` in turn."""
    lines = LINE_END.split(re.sub(f"[{INVISIBLE_SPACES}]", "", read_text(path, _MOST_BYTES).text))
    first, separator, header = _opening(lines, names, needed, str(path))
    if separator:
        _join_broken_cells(lines, first, separator)
    kept = [at for at in range(first, len(lines)) if (line := lines[at].strip(' \t,;|"')) and not _is_comment(line)]
    rows = [_cells(lines[at], separator) for at in kept]
    positions = {fold(name): header.index(fold(name)) for name in needed}
    for name in (name for name in needed if header.count(fold(name)) > 1):
        raise CunningError(f"two columns are called '{name}'", Place(str(path), first, 1))
    fewest, most = max(positions.values(), default=0) + 1, len(header)
    for at, cells in zip(kept, rows, strict=True):
        if len(cells) < fewest or (len(cells) > most and "".join(cells[most:]).strip()):
            advice = (
                "; in a file with commas, write a decimal with a point"
                if separator == "," and len(cells) > most
                else ""
            )
            raise CunningError(f"this row has {len(cells)} values, not {most}{advice}", Place(str(path), at + 1, 1))
    columns: dict[str, Sequence[str]] = {name: [cells[at] for cells in rows] for name, at in positions.items()}
    return Table(str(path), separator, [at + 1 for at in kept], columns)


def number_in(cell: str, separator: str | None) -> float:
    """A ValueError says what is wrong."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(text):  # with decimals too, the mark of thousands is plain to see
        return float(text.replace(grouped["mark"], "").replace(",", "."))
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"is '{shorten(text)}', but must be a plain number" if text else "is empty")
    if separator != ";" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"is '{text}', which could be a decimal or thousands; write it without the comma")
    return float(text.replace(",", "."))


def _join_broken_cells(lines: list[str], first: int, separator: str) -> None:
    """A spreadsheet's cell may hold line ends. Its row moves to its first line, and leaves the others blank."""
    mark = re.escape(separator)
    leaves_open = re.compile(rf'(?:(?:"(?:[^"]|"")*+"|[^"{mark}]*+){mark})*+"(?:[^"]|"")*+')
    start = None  # of the row whose cell is open
    for at in (at for at in range(first, len(lines)) if '"' in lines[at]):
        is_open = leaves_open.fullmatch(lines[at] if start is None else f'"{lines[at]}')
        if start is None and is_open:
            start = at
        elif start is not None and not is_open:
            if re.match(rf'(?:[^"]|"")*+"(?:{mark}|$)', lines[at]):  # or the first quote was a stray one
                lines[start : at + 1] = [" ".join(lines[start : at + 1]), *[""] * (at - start)]
            start = None


def _is_comment(line: str) -> bool:
    return line[0] == "#" and not _SPREADSHEET_ERROR.match(line)


def _cells(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line.strip()], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:  # a cell of absurd length, which is no number either way
        return line.split(separator)


def _opening(
    lines: list[str], names: Sequence[str], needed: Collection[str], file: str
) -> tuple[int, str | None, list[str]]:
    """The first line of rows, the separator, and the columns' folded names."""
    wanted = {fold(name) for name in needed}
    words: list[tuple[int, list[str]]] = []  # the lines that might have been meant as a header
    openings = [(at, line) for at, line in enumerate(lines[:1000]) if line.strip()][:_MOST_TITLE_ROWS]
    for at, line in openings:
        splits = {mark: _cells(line.lstrip("# "), mark) for mark in _SEPARATORS if mark is None or mark in line}
        for separator, cells in splits.items():
            if wanted <= set(header := [fold(cell.strip()) for cell in cells]) and (wanted or names):
                return at + 1, separator, header
        if _is_comment(line.lstrip()):
            continue
        for separator, cells in splits.items():
            if all(_NUMBER.fullmatch(cell.strip()) for cell in cells):
                if words:
                    raise _no_header(words, needed, file)
                if len(cells) < len(names) or (separator == "," and len(names) == 1):
                    message = f"put a header above the rows, or give each the values of {', '.join(names)}"
                    raise CunningError(message, Place(file, at + 1, 1))
                return at, separator, [*map(fold, names), *[""] * (len(cells) - len(names))]
        words.append((at, max(splits.values(), key=len)))
    if not words:
        raise CunningError("this table is empty", Place(file))
    raise _no_header(words, needed, file)


def _no_header(words: list[tuple[int, list[str]]], needed: Collection[str], file: str) -> CunningError:
    if not needed:
        return CunningError("the outputs read no sense, so there is no column to look for", Place(file))

    def missing(cells: list[str]) -> list[str]:
        return [name for name in needed if fold(name) not in (fold(cell.strip()) for cell in cells)]

    at, cells = min(words, key=lambda line: (len(missing(line[1])), not closest(missing(line[1])[0], line[1])))
    name = missing(cells)[0]
    hint = f"; it has '{shorten(likely)}', which may be meant" if (likely := closest(name, cells)) else ""
    return CunningError(f"the header has no column '{name}'{hint}", Place(file, at + 1, 1))
