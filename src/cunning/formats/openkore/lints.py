"""Warnings of what OpenKore reads otherwise than its user meant. None quotes a line, which may hold a password."""

import re

from cunning.errors import Problems
from cunning.formats.openkore import attributes as known
from cunning.formats.openkore.config import Config, Entry, is_secret
from cunning.formats.openkore.ranges import plain_number, read_number, read_range
from cunning.formats.openkore.skills import HEAL, SKILLS, STATUSES, find_skill, listed
from cunning.names import closest, shorten

_OTHER_FAMILIES = ("useSelf_item", "attackSkillSlot", "monsterSkill", "equipAuto", "doCommand")
_LIKELY_SLIP = 0.88
_PAIRS = {
    ("sitAuto_hp_lower", "sitAuto_hp_upper"): "each rest ends as it begins",
    ("sitAuto_sp_lower", "sitAuto_sp_upper"): "each rest ends as it begins",
    ("followDistanceMin", "followDistanceMax"): "it aims for a place from which it would set out again",
}
_KEYS = (*known.SWITCHES, *known.AMOUNTS, *known.FAMILIES, "followTarget")
_NEARLY_A_KEY = 0.93  # OpenKore has hundreds more, and some are much alike


def lint_config(config: Config, problems: Problems) -> None:
    for warning in config.run_together:
        problems.warn(warning.message, warning.place)
    for line in config.comment_openings:
        if line.text.endswith("*/"):
            problems.warn(
                "a /* comment ends only on a later line, so this hides what follows; use # instead", line.place
            )
    for entry in config.entries:
        if slip := _slip_in(entry):
            problems.warn(slip, entry.line.place)
    for family in (*known.FAMILIES, *_OTHER_FAMILIES):
        for header in config.numbered(family):
            if config.is_on(header.key) and not config.is_on(f"{header.key}_disabled"):
                _lint_block(config, family, header, problems)
    _lint_amounts(config, problems)


def _lint_amounts(config: Config, problems: Problems) -> None:
    words = [key for key in known.AMOUNTS if config.is_on(key) and not re.match(r"\s*[-+.0-9]", config.get(key) or "")]
    for key in words:
        problems.warn("this is no number, so OpenKore takes it as 0", config.last[key].line.place)
    for (lower, upper), effect in _PAIRS.items():
        if upper not in words and read_number(config.get(lower)) > read_number(config.get(upper)):
            written = config.last.get(lower) or config.last[upper]  # an absent one counts as 0
            problems.warn(f"{lower} is above {upper}, so {effect}", written.line.place)


def _slip_in(entry: Entry) -> str | None:
    text = entry.line.text
    if re.search(r"\s#" if is_secret(entry.key) else "#", text):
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
    is_a_key = entry.block in (None, entry.key) and name not in _KEYS and not re.search(r"_[0-9]", name)
    if is_a_key and (likely := closest(name, _KEYS, _NEARLY_A_KEY)):
        return f"OpenKore ignores a key that it does not know; did you mean '{likely}'? Case matters"
    return None


def _lint_block(config: Config, family: str, header: Entry, problems: Problems) -> None:
    given = {name: entry for name, entry in config.attributes(header).items() if config.is_on(entry.key)}
    for name, entry in given.items():
        if slip := _slip_in_attribute(name, entry.value or "", family in known.FAMILIES):
            problems.warn(slip, entry.line.place)
    names = [name for skill in SKILLS for name in (*skill.names, skill.handle)]
    if not find_skill(header.value or "") and (likely := closest(header.value or "", names, _LIKELY_SLIP)):
        problems.warn(f"a misspelt skill is never cast; did you mean '{likely}'?", header.line.place)
    if family == known.PARTY:
        _lint_party_skill(config, header, given, problems)
    is_heal = family in known.FAMILIES and find_skill(header.value or "") == HEAL
    if is_heal and "lvl" in given and config.is_on(known.SMART_HEAL) and "noSmartHeal" not in given:
        problems.warn(
            f"{known.SMART_HEAL} overrides this level with the lowest that covers the wounds; "
            "to keep it, add 'noSmartHeal 1' to the block",
            given["lvl"].line.place,
        )


def _slip_in_attribute(name: str, value: str, is_a_priests: bool) -> str | None:
    if name in known.VITALS or name in known.RANGES:
        return _slip_in_range(name, value)
    if name == "lvl" and read_number(value) < 1:
        return "this is no level; write a number from 1"
    for status in listed(value) if name in known.STATUS_LISTS else ():
        if status not in STATUSES and (likely := closest(status, STATUSES, _LIKELY_SLIP)):
            return f"a misspelt status is never present; did you mean '{likely}' by '{shorten(status)}'? Case matters"
    is_unknown = is_a_priests and name not in known.KNOWN and not known.is_untestable(name) and "Dist" not in name
    if is_unknown and "\t" not in name and (likely := closest(name, known.KNOWN, _LIKELY_SLIP)):
        return f"OpenKore ignores an attribute that it does not know; did you mean '{likely}'?"
    return None


def _slip_in_range(name: str, value: str) -> str | None:
    found = read_range(value)
    if not found.is_understood:
        return f"OpenKore cannot read this condition, and takes it as '{name} > 0'; write it as 3, 1..8, < 70 or >= 2"
    if re.search("=[<>]|<>", value) or (found.sign in "<=>=" and len(re.findall("[<>]", value)) > 1):
        return f"OpenKore reads this as '{name} {found}'; write >= or <=, and two limits as 10..50"
    if found.sign == ".." and found.number > found.upper:
        return "this range runs backwards, so it never holds"
    largest = found.upper if found.sign == ".." else found.number
    if value.endswith("%") and found.sign in (">", ">=", "=") and found.number > 100:
        return "nothing is above 100%, so this never holds"
    # SP is often compared with a skill's cost on purpose, and few of those are round.
    is_like_a_share = "%" in value or (0 < largest <= 100 and (name != "sp" or largest % 10 == 0))
    if name in known.VITALS and not value.endswith("%") and is_like_a_share:
        return f"this means {plain_number(largest)} points; for a percentage, end it with %, as in '{name} {found}%'"
    return None


def _lint_party_skill(config: Config, header: Entry, given: dict[str, Entry], problems: Problems) -> None:
    skill, name = find_skill(header.value or ""), (header.value or "").lower()
    if "dist" in given and config.get(f"{header.key}_maxDist") is None:
        found = read_range(given["dist"].value or "")
        if found.sign == "=":
            cells = plain_number(found.number)
            problems.warn(
                f"without maxDist this means exactly {cells} cells away; write 'dist 0..{cells}'",
                given["dist"].line.place,
            )
    if "isSelfSkill" in given or (skill and skill.is_for_all):
        return
    own = given.get("whenStatusInactive")
    is_its_status = own and any(s.lower() == name or (skill and STATUSES.get(s) == skill) for s in listed(own.value))
    if own and is_its_status and "target_whenStatusInactive" not in given:
        problems.warn(
            "this tests the caster's status, not the target's; did you mean target_whenStatusInactive?", own.line.place
        )
    if skill == HEAL and "hp" in given and "target_hp" not in given and "<" in (given["hp"].value or ""):
        problems.warn("this tests the caster's HP, not the target's; did you mean target_hp?", given["hp"].line.place)
