"""A brain's own cases file: where it lies, how a case is added to it, and the scene files that it names."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cunning.base.errors import CunningError, Place
from cunning.base.files.documents import parse_toml
from cunning.base.files.key_offsets import STRING
from cunning.base.files.text import LINE_END, MAX_BYTES, TextFile, find_beside, read_text
from cunning.base.files.versions import FORMATS
from cunning.base.names import fold
from cunning.language.model import BrainModel

CASES_SUFFIX = ".cases.toml"
CASES_HEADING = f"format = {FORMATS['cases']}\n"
_SCENE_NAME = re.compile(rf"(\bscene[\"']?\s*=\s*)({STRING})", re.IGNORECASE)
_BARE_KEY = re.compile(r"(?!(?i:true|false|null)\b)[A-Za-z0-9_]+")


def cases_path(brain: BrainModel) -> Path:
    return find_beside(brain.path.parent, brain.path.stem + CASES_SUFFIX)


def case_text(case: Mapping[str, Any]) -> str:
    """A `[[case]]` with a line for each object of its scene, and for each part of its state."""
    lines = ["[[case]]"]
    for key, value in case.items():
        if key not in ("scene", "state") or not value:
            lines.append(f"{key} = {_value(value)}")
            continue
        for name, part in value.items():
            is_long = isinstance(part, list) and len(part) > 1
            text = "[\n" + "".join(f"  {_value(each)},\n" for each in part) + "]" if is_long else _value(part)
            lines.append(f"{key}.{_key(name)} = {text}")
    return "\n".join([*lines, ""])


def with_case(path: Path, text: str) -> bytes:
    """The bytes of the file with this case added. All that it holds stays, as do its encoding and line ends."""
    file = read_text(path) if path.exists() else TextFile(path, CASES_HEADING)
    line_end = Counter(LINE_END.findall(file.text) or ["\n"]).most_common(1)[0][0]
    gap = "\n" if not file.text or LINE_END.match(file.text[-1]) else "\n\n"
    whole = file.text + (gap + _escaped_for(text, file.encoding)).replace("\n", line_end)
    parse_toml(file, "cases")
    try:
        parse_toml(TextFile(path, whole), "cases")
    except CunningError:
        raise CunningError("no case can be added, unless each is headed by [[case]]", Place(str(path))) from None
    if len(content := file.encode(whole)) > MAX_BYTES:
        raise CunningError(f"another case would take it over the limit of {MAX_BYTES >> 20} MB", Place(str(path)))
    return content


def scenes_named(file: TextFile) -> dict[str, Path]:
    """The scene files of a cases file, by how it writes their names."""
    names, pending = [], list[Any]([parse_toml(file, "cases").content])
    for table in pending:
        for key, value in table.items() if isinstance(table, dict) else ():
            if fold(key) in ("case", "timeline") and isinstance(value, list):
                pending += value
            elif fold(key) == "scene" and isinstance(value, str):
                names.append(value)
    return {name: find_beside(file.path.parent, name).resolve() for name in names}


def with_scenes_moved(text: str, names: Mapping[str, str]) -> str:
    def moved(found: re.Match[str]) -> str:
        try:
            return found[1] + _string(names[tomllib.loads(f"name = {found[2]}")["name"]])
        except (KeyError, ValueError):  # it has not moved, or it is in a comment
            return found[0]

    return _SCENE_NAME.sub(moved, text)


def _value(value: Any) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        entries = ", ".join(f"{_key(key)} = {_value(entry)}" for key, entry in value.items())
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    text = repr(value)
    return text if text == "-0.0" else text.removesuffix(".0")


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _string(name)


def _string(text: str) -> str:
    """Whatever is not printable is escaped, so that a name cannot end its line."""
    whole = text.encode(errors="replace").decode()
    return '"' + "".join("\\" + c if c in '"\\' else c if c.isprintable() else _escape(c) for c in whole) + '"'


def _escaped_for(text: str, encoding: str) -> str:
    """Beyond ASCII a case has characters only in strings, where an escape can stand for one."""
    return "".join(
        c if c.isascii() or c.encode(encoding, "replace").decode(encoding) == c else _escape(c) for c in text
    )


def _escape(character: str) -> str:
    return f"\\u{code:04X}" if (code := ord(character)) <= 0xFFFF else f"\\U{code:08X}"
