"""Putting a script into a user's config. All else in it stays as it is: comments, order, line ends and encoding."""

import re
from dataclasses import replace
from pathlib import Path

from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.blocks import SkillBlock, skill_blocks, with_old_attributes
from cunning.language.formats.openkore.config import Config, Line, parse_config, read_config
from cunning.language.formats.openkore.ranges import plain_number
from cunning.language.formats.openkore.recognition import require_config
from cunning.language.formats.openkore.script import EVOLVED, script_of
from cunning.language.writer import Edit, apply_edits


def apply_script(source: Config, path: Path) -> bool:
    """Returns whether the file had to change."""
    config = require_config(read_config(path)).require_loadable()
    if config.files[0].text.startswith(f"# {EVOLVED}"):
        raise CunningError("this is an evolved script; name it first, and your own config second", Place(str(path)))
    content = _with_script(config, source)
    if is_changed := content != path.read_bytes():
        write_file(path.resolve(), content)
    return is_changed


def _with_script(config: Config, source: Config) -> bytes:
    """The config's new content. Replaced lines are commented out, and blocks that the hunt leaves out stay."""
    file, old, settings = config.files[0], script_of(config).settings, script_of(source).settings
    line_end = "\r\n" if "\r\n" in file.text else "\n"
    edits: list[Edit] = []
    appended: list[str] = []
    for key, value in settings.items():
        if value == old[key]:
            continue
        is_renewal = key == known.SMART_HEAL and source.get(key) == "2"
        entry, setting = config.last.get(key), f"{key} {2 if is_renewal else plain_number(value)}"
        if entry and entry.line.file is file and entry.block is None:
            edits.append((_span_of(entry.line), f"#{entry.line.text}{line_end}{setting}"))
        else:
            appended.append(setting)
    wanted = {}
    for family in known.FAMILIES:
        wanted[family] = with_old_attributes(skill_blocks(source, family), skill_blocks(config, family))
        replaced = _replaced(config, family, wanted[family])
        if wanted[family] == replaced:
            continue
        lines = [line for block in replaced for line in config.blocks.get(block.header.key, ())]
        added = [text for block in wanted[family] for text in (*block.lines(), "")]
        for line in (line for line in lines if line.file is file):
            edits.append(((line.start, line.start), line_end.join([*added, "#"])))
            added = []
        if added:
            appended += ["", *added[:-1]]
    text = apply_edits(file.text, edits)
    if appended:
        if text and not text.endswith("\n"):
            text += line_end
        text += line_end.join([*appended, ""])
    _require_effect(parse_config(replace(file, text=text)).require_loadable(), settings, wanted)
    return file.encode(text)


def _replaced(config: Config, family: str, new: list[SkillBlock]) -> list[SkillBlock]:
    """The blocks that the hunt plays, and those that the new ones would repeat."""
    return [block for block in skill_blocks(config, family) if block.is_played or block in new]


def _span_of(line: Line) -> tuple[int, int]:
    found = re.search(r"[^\s\ufeff](.*[^\s\ufeff])?", line.written)
    assert found
    return line.start + found.start(), line.start + found.end()


def _require_effect(edited: Config, settings: dict[str, float], wanted: dict[str, list[SkillBlock]]) -> None:
    found = {family: _replaced(edited, family, blocks) for family, blocks in wanted.items()}
    if found != wanted or script_of(edited).settings != settings:
        lines = (block.header.line for blocks in found.values() for block in blocks)
        stray = next((line.place for line in lines if line.file is not edited.files[0]), None)
        cause = (
            "remove the line that includes this file"
            if stray
            else "close any /* comment, and write no skill as flat keys"
        )
        raise CunningError(
            f"the script would not take effect, so nothing was changed; {cause}", stray or Place(str(edited.path))
        )
