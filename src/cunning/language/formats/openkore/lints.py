"""Warnings about lines that OpenKore does not read as meant. None quotes a line, as it may hold a password."""

import re

from cunning.base.errors import Problems
from cunning.base.names import closest
from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore import keys
from cunning.language.formats.openkore.block_lints import NUMBER_AS_NAME, lint_block
from cunning.language.formats.openkore.config import Config, ConfigEntry
from cunning.language.formats.openkore.masking import looks_secret
from cunning.language.formats.openkore.ranges import read_number
from cunning.language.formats.openkore.skills import find_skill

_LINTED_BLOCKS = (*known.FAMILIES, "useSelf_item", "attackSkillSlot", "monsterSkill", "equipAuto", "doCommand")
_PAIRS = {
    ("sitAuto_hp_lower", "sitAuto_hp_upper"): "each rest ends as it begins",
    ("sitAuto_sp_lower", "sitAuto_sp_upper"): "each rest ends as it begins",
    ("followDistanceMin", "followDistanceMax"): "it aims for a place from which it would set out again",
}
_KEYS = (*known.SWITCHES, *known.AMOUNTS, *known.FAMILIES, "followTarget")
_KEY_TYPO_SIMILARITY = 0.93  # OpenKore has hundreds more, and some are much alike
_BLOCK_TYPO_SIMILARITY = 0.8


def lint_config(config: Config, problems: Problems) -> None:
    for warning in config.line_end_warnings:
        problems.warn(warning.message, warning.place)
    for line in config.comment_openings:
        if line.text.endswith("*/"):
            problems.warn(
                "a /* comment ends only on a later line, so this hides what follows; use # instead", line.place
            )
    for entry in config.entries:
        if mistake := _mistake_in(entry):
            problems.warn(mistake, entry.line.place)
    for include in config.includes:
        if include.creates and include.line.file is config.files[0]:
            loss = "drops this line's path when it saves" if include.path else "dropped this line's path when it saved"
            problems.warn(f"OpenKore {loss} the config; write a plain !include, with the path", include.line.place)
    for family in _LINTED_BLOCKS:
        for header in config.enabled(family):
            lint_block(config, family, header, problems)
    if config.is_on("followTarget") and (config.get("followTarget") or "").isdecimal():
        problems.warn(NUMBER_AS_NAME, config.last["followTarget"].line.place)
    _lint_amounts(config, problems)


def _lint_amounts(config: Config, problems: Problems) -> None:
    words = [key for key in known.AMOUNTS if config.is_on(key) and not re.match(r"\s*[-+.0-9]", config.get(key) or "")]
    for key in words:
        problems.warn("this is no number, so OpenKore takes it as 0", config.last[key].line.place)
    for key in ("sitAuto_hp_upper", "sitAuto_sp_upper"):
        if read_number(config.get(key)) > 100:
            problems.warn("this is a percentage, so a rest would never end", config.last[key].line.place)
    for (lower, upper), effect in _PAIRS.items():
        if upper not in words and read_number(config.get(lower)) > read_number(config.get(upper)):
            written = config.last.get(lower) or config.last[upper]  # an absent one counts as 0
            problems.warn(f"{lower} is above {upper}, so {effect}", written.line.place)


def _mistake_in(entry: ConfigEntry) -> str | None:
    text = entry.line.text
    if re.search(r"\s#" if looks_secret(entry.key) else "#", text):
        return (
            "OpenKore has no inline comments: the # and what follows are part of the value; put it on a line of its own"
        )
    if text == "{":
        return "a block's { must end the line that names it; here it opens a nameless block"
    if text == "}":
        return "this } closes no block, and is read as a key"
    if entry.block not in (None, entry.key) and text.endswith("{"):
        return "blocks do not nest; close the one above with a line that is just '}'"
    if "\t" in entry.key:
        return "only a space divides a key from its value, and here a tab does; OpenKore will not find this key"
    if text.startswith((";", "//")):
        return "only # starts a comment; this line is read as a key"
    if re.match(r"\w+(=| =\s|:\s)", text) and entry.block is None:
        return "only a space divides a key from its value; remove the = or the colon"
    name = re.split(r"[\s{]", text)[0]
    if entry.key == entry.block:
        return _mistake_in_header(name, entry.value or "")
    is_a_key = entry.block is None and name not in _KEYS and not re.search(r"_[0-9]", name)
    if is_a_key and (likely := closest(name, _KEYS, _KEY_TYPO_SIMILARITY)):
        return f"OpenKore ignores a key that it does not know; did you mean '{likely}'? Case matters"
    return None


def _mistake_in_header(name: str, value: str) -> str | None:
    """Plugins add blocks, so an unknown one is a mistake only if it is like one of OpenKore's, or names a skill."""
    if name in keys.BLOCKS:
        return None
    if likely := closest(name, keys.BLOCKS, _BLOCK_TYPO_SIMILARITY):
        return f"OpenKore ignores a block that it does not know; did you mean '{likely}'? Case matters"
    if find_skill(value) and not value.isdecimal():
        return f"OpenKore ignores a block that it does not know; did you mean '{known.OWN}' or '{known.PARTY}'?"
    return None
