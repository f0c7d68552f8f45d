"""A config file's bytes as text. OpenKore wants UTF-8, and many of its users' files are older than that wish."""

import codecs
import re
from pathlib import Path

from cunning.base.errors import CunningError, Place, Problem
from cunning.base.files.text import TextFile, read_bytes
from cunning.base.names import shorten

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_NOT_ASCII_LINES = re.compile(rb"^.*[\x80-\xff].*$", re.MULTILINE)
_LEGACY = {  # those of the countries where the game is played
    "cp1252": "Windows-1252 (Western European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp874": "Windows-874 (Thai)",
    "cp950": "Big5 (Traditional Chinese)",
    "gbk": "GBK (Simplified Chinese)",
    "cp932": "Shift JIS (Japanese)",
    "cp949": "EUC-KR (Korean)",
}


def read_config_text(path: Path, encoding: str | None) -> tuple[TextFile, Problem | None]:
    """All that stands before the first line that OpenKore refuses, and why it does.

    `encoding` is for a file that is not UTF-8, so that files of both kinds may include each other.
    """
    raw, chosen = read_bytes(path), "utf-8"
    named = _codec(encoding) if encoding else chosen
    if _wide_encoding(raw) or not _decodes(raw, chosen):
        chosen = named
    if chosen == "utf-16" and raw.startswith(codecs.BOM_UTF16_BE):
        chosen = "utf-16-be"  # which keeps the mark as text, and so writes it back
    try:
        text, cause = raw.decode(chosen), None
    except UnicodeDecodeError as error:
        text = raw[: error.start].decode(chosen)
        cause = _not_utf8(raw) if chosen == "utf-8" else f"this is not {chosen} text; try another --encoding"
    if control := _CONTROL.search(text):
        text = text[: control.start()]
        cause = f"OpenKore refuses a file with a control character (0x{ord(control[0]):02x}), even in a comment"
        cause = _not_utf8(raw) if chosen == "utf-8" and _wide_encoding(raw) else f"{cause}; remove it"
    if cause is None:
        return TextFile(path, text, chosen), None
    before, line_end, begun = text.rpartition("\n")
    return TextFile(path, before + line_end, chosen), Problem(
        cause, Place(str(path), text.count("\n") + 1, len(begun) + 1)
    )


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise CunningError(f"unknown encoding '{shorten(encoding)}'; common ones are {', '.join(_LEGACY)}") from None
    return codecs.lookup(encoding).name


def _decodes(raw: bytes, encoding: str) -> bool:
    try:
        raw.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _wide_encoding(raw: bytes) -> str | None:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return next((name for name, at in (("utf-16-le", 1), ("utf-16-be", 0)) if raw[at:8:2] == bytes(4)), None)


def _not_utf8(raw: bytes) -> str:
    if wide := _wide_encoding(raw):
        return (
            f"this is {wide.upper()}, which OpenKore cannot load; save it as UTF-8, or read it with --encoding {wide}"
        )
    likely = _likely_legacy(b"\n".join(_NOT_ASCII_LINES.findall(raw)))
    return (
        f"this is not UTF-8, and looks like {_LEGACY[likely]}, which OpenKore loads only on a system set to that; "
        f"save it as UTF-8, or read it with --encoding {likely}"
    )


def _likely_legacy(sample: bytes) -> str:
    """Accents stand among plain letters, while other scripts come in runs. Only those need a closer look."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if max(map(len, runs), default=0) <= 3 and _decodes(sample, "cp1252") and not re.search(rb"[\x80-\x90]", sample):
        return "cp1252"
    letters = b"".join(runs)
    if sum(letter >= 0xE0 for letter in letters) > 0.8 * len(letters):  # small Cyrillic letters, however few
        return "cp1251"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=list(_LEGACY), threshold=1.0).best()
    return best.encoding if best and best.encoding in _LEGACY else "cp1252"
