"""TOML and JSON files, read leniently, with a line and column for any key in them."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cunning.base.caching import cached_property
from cunning.base.errors import CunningError, Place
from cunning.base.files.key_offsets import STRING, KeyPath, json_offsets, repeated_json_key, toml_offsets
from cunning.base.files.text import INVISIBLE_SPACES, LINE_END, MAX_BYTES, TextFile, read_text
from cunning.base.files.versions import require_format
from cunning.base.names import fold, shorten

_LOOSE_SPELLING = re.compile(  # skips escaped quotes, or an unclosed string would take quadratic time
    rf"{STRING}|\\[\\\"]|#[^\n]*|(?P<space>[^\S\n ]|[{INVISIBLE_SPACES}])|\b(?P<word>(?i:true|false|null))\b"
)
_CODE_FENCE_ADVICE = "remove the lines of ``` that were copied with it"
# A run's keys include the names of files and measures, which may differ in letter case alone.
_CASE_SENSITIVE_KINDS = ("run", "evolution", "manager")


class RepeatedKeyError(Exception):
    def __init__(self, key: str) -> None:
        super().__init__(f"the key '{shorten(key)}' is given twice (letter case does not count); keep one")
        self.key = key


@dataclass(frozen=True)
class Document:
    file: TextFile
    content: dict[str, Any]
    is_json: bool

    def place(self, *keys: str | int) -> Place:
        """Where the entry under these keys is written, or else the nearest one around it."""
        path = tuple(fold(key) if isinstance(key, str) else key for key in keys)
        while path and path not in self._offsets:
            path = path[:-1]
        return self.file.place_at(self._offsets.get(path, 0))

    @cached_property
    def _offsets(self) -> dict[KeyPath, int]:
        return (json_offsets if self.is_json else toml_offsets)(self.file.text)


def read_toml(path: Path, kind: str) -> Document:
    return parse_toml(read_text(path), kind)


def parse_toml(file: TextFile, kind: str) -> Document:
    file = _normalize_text(file)
    try:
        content = tomllib.loads(file.text)
    except (ValueError, RecursionError) as error:
        raise _toml_error(file, error) from None
    document = Document(file, content, is_json=False)
    if found := _repeated_in(content):
        table, key = found
        raise CunningError(str(RepeatedKeyError(key)), document.place(*table, key))
    return _check_format(document, kind)


def read_json(path: Path, kind: str, max_bytes: int = MAX_BYTES) -> Document:
    file = read_text(path, max_bytes)
    parse = partial(
        json.loads, object_pairs_hook=without_repeats if kind in _CASE_SENSITIVE_KINDS else _without_folded_repeats
    )
    try:
        try:
            content = parse(file.text)
        except json.JSONDecodeError:  # only now, as tidying a large file takes longer than reading it
            content = parse((file := _normalize_text(file)).text)
    except RepeatedKeyError as error:
        raise CunningError(str(error), file.place_at(repeated_json_key(file.text, error.key))) from None
    except json.JSONDecodeError as error:
        raise CunningError(f"this is not valid JSON: {_json_cause(error)}", file.place_at(error.pos)) from None
    except (ValueError, RecursionError) as error:
        raise CunningError(_limit_message(error), file.place_at(0)) from None
    if not isinstance(content, dict):
        raise CunningError(f"a {kind} file holds one JSON object, in curly brackets", file.place_at(0))
    return _check_format(Document(file, content, is_json=True), kind)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `json.loads`, which would keep the last of two equal keys."""
    if len(table := dict(pairs)) < len(pairs):
        raise RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return table


def _without_folded_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if (key := repeated_key(key for key, _ in pairs)) is not None:
        raise RepeatedKeyError(key)
    return dict(pairs)


def repeated_key(keys: Iterable[str]) -> str | None:
    """The first key that repeats an earlier one, in any letter case."""
    seen: set[str] = set()
    for key in keys:
        if (folded := fold(key)) in seen:
            return key
        seen.add(folded)
    return None


def _repeated_in(content: dict[str, Any]) -> tuple[KeyPath, str] | None:
    pending: list[tuple[KeyPath, Any]] = [((), content)]
    for path, value in pending:
        if isinstance(value, dict) and (key := repeated_key(value)) is not None:
            return path, key
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        pending += [((*path, key), entry) for key, entry in entries if isinstance(entry, dict | list)]
    return None


def _check_format(document: Document, kind: str) -> Document:
    """Check the version before anything else: a newer file may differ in every other way."""
    for key, value in list(document.content.items()):
        if fold(key) == "format" and not isinstance(value, list):  # a list is a scene's class of that name
            try:
                require_format(kind, document.content.pop(key), Place(""))
            except CunningError as error:
                raise CunningError(error.problems[0].message, document.place(key)) from None
    return document


def _normalize_text(file: TextFile) -> TextFile:
    """Normalizes line ends, spaces and true/false/null outside strings, keeping every line and column."""

    def plain(found: re.Match[str]) -> str:
        return " " if found["space"] else found[0].lower() if found["word"] else found[0]

    return TextFile(file.path, _LOOSE_SPELLING.sub(plain, LINE_END.sub("\n", file.text)))


def _json_cause(error: json.JSONDecodeError) -> str:
    here, before = error.doc[error.pos : error.pos + 1], error.doc[: error.pos].rstrip()[-1:]
    if here == "`":
        return _CODE_FENCE_ADVICE
    if not before and here not in ("/", "#"):
        return "it must start with '{'" if here else "the file is empty"
    if here in ("}", "]") and before == ",":
        return "remove the comma before this bracket"
    if here in ("'", "\u201c", "\u201d"):
        return 'use straight double quotes (")'
    if here in ("/", "#"):
        return "JSON has no comments"
    if here.isdigit() and before == ",":
        return "write a decimal with a point, not a comma"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")


def _toml_error(file: TextFile, error: Exception) -> CunningError:
    if not isinstance(error, tomllib.TOMLDecodeError):
        return CunningError(_limit_message(error), file.place_at(0))
    cause, _, position = str(error).partition(" (at ")
    numbers = [int(number) for number in re.findall(r"\d+", position)]
    place = Place(str(file.path), *numbers) if numbers else file.place_at(len(file.text))
    hint = '; text goes in straight double quotes (")' if cause == "Invalid value" else ""
    if numbers and re.search(r"=\s*-?\d+,\d", file.text.split("\n")[numbers[0] - 1]):
        hint = "; write a decimal with a point, not a comma"
    if numbers and file.text.split("\n")[numbers[0] - 1].lstrip().startswith("```"):
        hint = f"; {_CODE_FENCE_ADVICE}"
    if cause.startswith(("Cannot overwrite", "Cannot declare")):
        hint = "; a key may stand once, and each of several tables of one name is headed by [[double brackets]]"
    if "\\" in cause or "hex" in cause:
        hint = "; write paths with forward slashes"
    return CunningError(f"this is not valid TOML: {cause[0].lower()}{cause[1:]}{hint}", place)


def _limit_message(error: Exception) -> str:
    return "brackets are nested too deeply" if isinstance(error, RecursionError) else "a number has too many digits"
