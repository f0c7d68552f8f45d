"""Text files in the encodings and line ends that editors save."""

import codecs
import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path

from cunning.base.errors import CunningError, Place
from cunning.base.names import closest, fold

MAX_BYTES = 2 * 1024 * 1024

LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")
INVISIBLE_SPACES = "\u200b\u2060\ufeff\x1a"  # zero-width ones, a stray byte-order mark, and DOS's end of file

_MARKS = (  # UTF-32 first: its little-endian mark starts like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_OFFICE_FILES = {
    b"PK\x03\x04": "a workbook, a Word document or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "rich text (RTF)",
}
_ESCAPES = str.maketrans({"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r"})  # as in "teams\new.brain"
_LONGEST_PATH = 4096


@dataclass(frozen=True)
class TextFile:
    """A file's text with its line ends untouched, and what it takes to save it the same way."""

    path: Path
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)

    def place_at(self, offset: int) -> Place:
        lines = LINE_END.split(self.text[:offset])
        return Place(str(self.path), len(lines), len(lines[-1]) + 1)


def read_text(path: Path, most_bytes: int = MAX_BYTES) -> TextFile:
    raw = read_bytes(path, most_bytes)
    for kind in (kind for start, kind in _OFFICE_FILES.items() if raw.startswith(start)):
        raise CunningError(f"this is {kind}; save it as plain text, or a table as CSV", Place(str(path)))
    mark, encoding = next(((m, e) for m, e in _MARKS if raw.startswith(m)), (b"", _unmarked_encoding(raw)))
    body = raw[len(mark) :]
    try:
        file = TextFile(path, body.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        readable = TextFile(path, body[: error.start].decode(encoding))
        raise CunningError(
            f"this is not UTF-8 or UTF-16 text (byte 0x{body[error.start]:02x}); "
            "if it is in an older encoding such as Windows-1252, save it as UTF-8",
            readable.place_at(len(readable.text)),
        ) from None
    if "\0" in file.text:
        raise CunningError("this is not a text file: it holds a NUL byte", file.place_at(file.text.index("\0")))
    return file


def find_beside(folder: Path, written: str) -> Path:
    """The file that another file names, as Windows would find it: either slash, any letter case."""
    if len(written) > _LONGEST_PATH:  # no system has such a file
        return folder / written
    path = folder
    for part in Path(written.replace("\\", "/")).parts:
        names = _names_in(path)
        path /= part if part in names else next((name for name in names if fold(name) == fold(part)), part)
    return path


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in folder.iterdir())
    except (OSError, ValueError):
        return []


def read_bytes(path: Path, most_bytes: int = MAX_BYTES) -> bytes:
    place = Place(str(path))
    if (written := place.file.translate(_ESCAPES)) != place.file and not os.path.lexists(path):
        raise CunningError("no such file; a backslash in quotes is an escape, so write forward slashes", Place(written))
    try:
        if not stat.S_ISREG((status := path.stat()).st_mode):  # a pipe or a device might never end
            raise CunningError(
                "this is a folder, not a file" + _team_hint(path) if path.is_dir() else "this is not a plain file",
                place,
            )
        with path.open("rb") as stream:
            raw = stream.read(most_bytes + 1) if status.st_size <= most_bytes else b""
    except FileNotFoundError:
        likely = closest(path.name, _names_in(path.parent), cutoff=0.8 if path.suffix else 0.6)
        raise CunningError("no such file" + (f"; did you mean '{likely}'?" if likely else ""), place) from None
    except (OSError, ValueError) as error:
        raise CunningError(f"cannot read this file: {getattr(error, 'strerror', error)}", place) from None
    if max(len(raw), status.st_size) > most_bytes:
        raise CunningError(f"the file is over the limit of {most_bytes >> 20} MB", place)
    return raw


def _team_hint(folder: Path) -> str:
    return "; name one of its brains, or use cunning.load_team" if "team.toml" in _names_in(folder) else ""


def _unmarked_encoding(raw: bytes) -> str:
    """UTF-16 without a mark shows in the zero bytes beside its spaces, digits and line ends."""
    head = raw[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 10 < len(head) or even == odd:
        return "utf-8"
    return "utf-16-be" if even > odd else "utf-16-le"
