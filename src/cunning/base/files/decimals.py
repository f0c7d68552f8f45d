"""Numbers as spreadsheets write them: with a decimal point or comma, and with marks between their thousands."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from cunning.base.names import shorten

PLAIN_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*((?!(?P=mark))(?P<point>[.,])\d+)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[,.])\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way."""
    marks = set()
    for text in map(_normalize, cells):
        if _AMBIGUOUS.fullmatch(text):
            continue
        if grouped := _GROUPED.fullmatch(text):
            marks.add(grouped["point"] or _OTHER_MARK.get(grouped["mark"], ""))
        elif PLAIN_NUMBER.fullmatch(text):
            marks.update(mark for mark in _OTHER_MARK if mark in text)
    return marks - {""}


def may_be_thousands(cells: Iterable[str]) -> bool:
    """Whether a column is like 1.250 beside 800. Written with three decimals, the second would be 800.000."""
    forms = set()
    for text in map(_normalize, cells):
        if not (_AMBIGUOUS.fullmatch(text) or re.fullmatch(r"[-+]?\d{1,3}", text)):
            return False
        forms.add("." in text)
    return len(forms) == 2


def parse_number(cell: str, marks: Collection[str] = ".", may_group: bool = False) -> float:
    """A ValueError says what is wrong.

    1.800 is 1.8 if the point is the only decimal mark, and 1800 if the comma is and the number `may_group`.
    """
    text = _normalize(cell)
    if found := _AMBIGUOUS.fullmatch(text):
        as_decimal, as_whole = float(text.replace(",", ".")), float(text.replace(found["mark"], ""))
        if len(marks) == 1 and (may_group or found["mark"] in marks):
            return as_decimal if found["mark"] in marks else as_whole
        raise ValueError(f"is '{text}', which could be a decimal or thousands; write {as_whole:g}, or {text}0")
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped["mark"], "").replace(",", "."))
    if not PLAIN_NUMBER.fullmatch(text):
        raise ValueError(f"is '{shorten(text)}', but must be a plain number" if text else "is empty")
    return float(text.replace(",", "."))


def _normalize(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
