"""Tables of inputs: fuzzylite's FLD, and CSV as spreadsheets save it."""

import csv
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cunning.base.caching import cached_property
from cunning.base.errors import CunningError, Place
from cunning.base.files.decimals import PLAIN_NUMBER, marks_shown, number_in
from cunning.base.files.text import INVISIBLE_SPACES, LINE_END, read_text
from cunning.base.names import closest, fold, shorten

_MAX_BYTES = 256 << 20
_MAX_TITLE_ROWS = 50
_SEPARATORS = ("\t", ";", "|", ",", None)  # None is any space
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_TOTAL = re.compile(  # as spreadsheets label such a row, in the commonest languages
    r"(grand |sub-?)?totals?|sum|summe|gesamt(ergebnis|summe)?|totale|totaal|razem|итого|всего|合計|合计|総計|总计|합계"
)
_MAYBE_TOTAL = re.compile(r"total .*|.* total|average|mean")  # a character or a level may have such a name


@dataclass(frozen=True)
class InputTable:
    file: str
    separator: str | None
    lines: list[int]  # of each row
    columns: dict[str, Sequence[str]]  # the cells, by the folded name that was asked for
    totals: list[int]  # the lines that were left out, as they are labelled as totals

    def place(self, row: int) -> Place:
        return Place(self.file, self.lines[row], 1)

    def numbers(self, name: str) -> list[float]:
        """A column's. Its other cells show whether 1.800 has a decimal point, or a point between its thousands."""
        cells = self.columns[fold(name)]
        if self._is_plain:
            with suppress(ValueError):
                return list(map(float, cells))
        own = marks_shown(cells)
        # Other columns, or the separator, can only confirm that a mark is decimal. Semicolons go with decimal commas.
        usual = self._marks or {"," if self.separator == ";" else "."}
        numbers = []
        for row, cell in enumerate(cells):
            try:
                numbers.append(number_in(cell, own or usual, may_group=bool(own)))
            except ValueError as fault:
                raise CunningError(f"{name} {fault}", self.place(row)) from None
        return numbers

    @cached_property
    def _is_plain(self) -> bool:
        return self.separator != ";" and not any(re.search(r"[,_]|\.\d+\.", " ".join(c)) for c in self.columns.values())

    @cached_property
    def _marks(self) -> set[str]:
        return {mark for cells in self.columns.values() for mark in marks_shown(cells)}


def read_table(path: Path, names: Sequence[str], needed: Collection[str], labels: Collection[str] = ()) -> InputTable:
    """The columns that are `needed`. They go by a header in any order, or without one are the `names` in turn.

    `labels` are folded words that are data, though they may look like the label of a totals row.
    """
    lines = LINE_END.split(re.sub(f"[{INVISIBLE_SPACES}]", "", read_text(path, _MAX_BYTES).text))
    first, separator, header = _opening(lines, names, needed, str(path))
    if separator:
        _join_broken_cells(lines, first, separator)
    kept = [at for at in range(first, len(lines)) if (line := lines[at].strip(' \t,;|"')) and not _is_comment(line)]
    positions = {fold(name): header.index(fold(name)) for name in needed}
    by_line = {at: _cells(lines[at], separator) for at in kept}
    totals = _labelled_totals(by_line, labels)
    kept = [at for at in kept if at not in totals]
    rows = [by_line[at] for at in kept]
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
    table = InputTable(str(path), separator, [at + 1 for at in kept], columns, sorted(at + 1 for at in totals))
    label = _label(rows[-1]) if len(rows) > 2 else ""
    if not totals and ((_MAYBE_TOTAL.fullmatch(label) and label not in labels) or _ends_with_sums(table, rows)):
        message = (
            "this row looks like totals of those above; label it 'Total' or remove it, or if it is data, move it up"
        )
        raise CunningError(message, table.place(-1))
    return table


def _label(cells: list[str]) -> str:
    """A row's first cell that is not empty, folded."""
    return fold(next(filter(None, map(str.strip, cells)), "")).rstrip(": ")


def _labelled_totals(rows: dict[int, list[str]], labels: Collection[str]) -> set[int]:
    words = {at: word for at, cells in rows.items() if (word := _label(cells))[:1].isalpha() and word not in labels}
    totals = {at for at, word in words.items() if _TOTAL.fullmatch(word)}
    if not totals or next(iter(rows)) in totals:  # in the first row, it is a value of that column
        return set()
    last = max(totals)
    subtotals = {at for at, word in words.items() if word.endswith(" total")}
    return totals | subtotals | {at for at, word in words.items() if at >= last - 1 and _MAYBE_TOTAL.fullmatch(word)}


def _ends_with_sums(table: InputTable, rows: list[list[str]]) -> bool:
    """Whether the last row is one of totals with no label that we know. 1, 2 and 3 are not enough to tell."""
    terms = []
    for name, cells in table.columns.items() if len(rows) > 2 else ():
        try:
            *above, last = table.numbers(name)
        except CunningError:
            if cells[-1].strip():  # a label or a flag, which a totals row would not have
                return False
            continue
        if not (math.isfinite(last) and math.isclose(sum(above), last, rel_tol=1e-9)):
            return False
        terms.append(sum(number != 0 for number in above))
    has_gaps = len(rows) > 2 and any(a.strip() and not b.strip() for a, b in zip(*rows[-2:], strict=False))
    return max(terms, default=0) >= (2 if has_gaps else 3)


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
    openings = [(at, line) for at, line in enumerate(lines[:1000]) if line.strip()][:_MAX_TITLE_ROWS]
    for at, line in openings:
        splits = {mark: _cells(line.lstrip("# "), mark) for mark in _SEPARATORS if mark is None or mark in line}
        for separator, cells in splits.items():
            if wanted <= set(header := [fold(cell.strip()) for cell in cells]) and (wanted or names):
                return at + 1, separator, header
        if _is_comment(line.lstrip()):
            continue
        for separator, cells in splits.items():
            if all(PLAIN_NUMBER.fullmatch(cell.strip()) for cell in cells):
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
