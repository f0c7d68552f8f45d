"""Putting a script into a user's config. All else in it stays as it is: comments, order, line ends and encoding."""

import re
from dataclasses import replace
from pathlib import Path

from cunning.errors import CunningError, Place
from cunning.files.atomic import write_file
from cunning.formats.openkore import attributes as known
from cunning.formats.openkore.config import Config, Line, parse_config, read_config
from cunning.formats.openkore.ranges import plain_number
from cunning.formats.openkore.script import EVOLVED, Script, script_of
from cunning.language.reader import opens_like_a_brain
from cunning.language.writer import Edit, apply_edits


def apply_script(script: Script, path: Path, encoding: str | None) -> bool:
    """Returns whether the file had to change."""
    config = read_config(path, encoding).whole()
    if config.entries and opens_like_a_brain(config.files[0].text):
        raise CunningError("this is a brain, and not an OpenKore config", Place(str(path)))
    if config.files[0].text.startswith(f"# {EVOLVED}"):
        raise CunningError("this is an evolved script; name it first, and your own config second", Place(str(path)))
    content = _with_script(config, script, encoding)
    if is_changed := content != path.read_bytes():
        write_file(path.resolve(), content)
    return is_changed


def _with_script(config: Config, script: Script, encoding: str | None) -> bytes:
    """The config's own file. What the script replaces is commented out, and blocks of other skills stay."""
    file, old = config.files[0], script_of(config)
    line_end = "\r\n" if "\r\n" in file.text else "\n"
    edits: list[Edit] = []
    appended: list[str] = []
    for key, value in script.settings.items():
        entry = config.last.get(key)
        if value == old.settings[key]:
            continue
        if entry and entry.line.file is file and entry.block is None:
            edits.append((_span_of(entry.line), f"#{entry.line.text}{line_end}{key} {plain_number(value)}"))
        else:
            appended.append(f"{key} {plain_number(value)}")
    for family in known.FAMILIES:
        wanted, replaced = ([cast for cast in s.casts if cast.family == family] for s in (script, old))
        if wanted == replaced:
            continue
        places = {cast.place for cast in replaced}
        lines = [line for block in config.blocks.values() if block[0].place in places for line in block]
        added = [text for cast in wanted for text in (*script.lines_of(cast), "")]
        for line in (line for line in lines if line.file is file):
            start = line.start + line.written.startswith("\ufeff")
            edits.append(((start, start), line_end.join([*added, "#"])))
            added = []
        appended += ["", *added[:-1]] if added else []
    text = apply_edits(file.text, edits)
    if appended:
        text += line_end * (not text.endswith("\n") and bool(text)) + line_end.join([*appended, ""])
    _require_effect(parse_config(replace(file, text=text), encoding=encoding), script)
    return file.encode(text)


def _span_of(line: Line) -> tuple[int, int]:
    found = re.search(r"[^\s\ufeff](.*[^\s\ufeff])?", line.written)
    assert found
    return line.start + found.start(), line.start + found.end()


def _require_effect(edited: Config, script: Script) -> None:
    found = script_of(edited.whole())
    if found != script:
        stray = next((cast.place for cast in found.casts if cast.place and cast.place.file != str(edited.path)), None)
        cause = (
            "remove the line that includes this file"
            if stray
            else "close any /* comment, and write no skill as flat keys"
        )
        raise CunningError(
            f"the script would not take effect, so nothing was changed; {cause}", stray or Place(str(edited.path))
        )
