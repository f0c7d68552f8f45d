"""How names are compared, and how a misspelt one is matched with the one that was meant."""

import difflib
import unicodedata
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from itertools import islice

_MAX_SHOWN_LENGTH = 60
_MAX_COMPARED = 2000  # difflib is slow, and a file may hold a hundred thousand names
_MAX_LISTED = 14
_TYPO_SIMILARITY = 0.75  # one wrong letter in four


def fold(name: str) -> str:
    """The form in which names are compared: NFKC, then casefold."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def name_of(key: object) -> str:
    """A caller's key or label as text. That of an enum member is its value if that is text, or else its name."""
    if isinstance(key, Enum):
        return key.value if isinstance(key.value, str) else str(key.name)
    return str(key)


@lru_cache(maxsize=4096)
def is_near_miss(name: str, wanted: str) -> bool:
    """Whether one folded name is the other's plural, or differs from it by a typo."""
    if name == wanted or abs(len(name) - len(wanted)) > 2:
        return False
    short, long = sorted((name, wanted), key=len)
    plurals = (f"{short}s", f"{short}es", f"{short[:-1]}ies", f"{short[:-1]}ves")
    return long in plurals or difflib.SequenceMatcher(None, name, wanted).ratio() >= _TYPO_SIMILARITY


def shorten(text: str) -> str:
    """A user's text, made fit to quote in a one-line message."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:_MAX_SHOWN_LENGTH])
    return shown + "..." if len(text) > _MAX_SHOWN_LENGTH else shown


def closest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {fold(other[:_MAX_SHOWN_LENGTH]): other for other in islice(known, _MAX_COMPARED)}
    found = difflib.get_close_matches(fold(name[:_MAX_SHOWN_LENGTH]), spellings, n=1, cutoff=cutoff)
    return spellings[found[0]] if found else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else the choices."""
    choices = list(islice(known, _MAX_COMPARED))
    if likely := closest(name, choices):
        return f"; did you mean '{shorten(likely)}'?"
    if not choices:
        return ""
    more = ", ..." if len(choices) > _MAX_LISTED else ""
    return f"; choose from {', '.join(map(shorten, choices[:_MAX_LISTED]))}{more}"
