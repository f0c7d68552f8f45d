"""A priest's script: the part of a config that says how it supports its knight.

It is built only from names that we know and from numbers, never from a user's text. So whatever else the config
holds, passwords above all, cannot get into anything that is made from it.
"""

import re
from dataclasses import dataclass, field

from cunning.base.errors import Place, Problem
from cunning.base.names import shorten
from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.config import Config, ConfigEntry
from cunning.language.formats.openkore.masking import can_show_key, can_show_value, looks_secret
from cunning.language.formats.openkore.ranges import plain_number, read_number, read_range
from cunning.language.formats.openkore.skills import HEAL, Skill, find_skill, listed
from cunning.language.formats.openkore.statuses import GIVEN_BY

GEMSTONE = "Blue Gemstone"
EVOLVED = "A support priest's script, evolved by Cunning."


@dataclass(frozen=True)
class Cast:
    """One skill block, as the hunt plays it."""

    family: str
    skill: Skill
    level: int
    attributes: dict[str, str]  # each in one spelling, and only those that matter
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Script:
    settings: dict[str, float]  # every switch and amount
    casts: tuple[Cast, ...]  # in the order in which they are tried
    ignored: tuple[str, ...] = field(default=(), compare=False)  # keys that are set, and that the hunt does not read
    left_out: tuple[Problem, ...] = field(default=(), compare=False)  # warnings of what it cannot play

    def is_smart(self, cast: Cast) -> bool:
        """Whether OpenKore chooses its level."""
        return cast.skill == HEAL and bool(self.settings[known.SMART_HEAL]) and "noSmartHeal" not in cast.attributes

    def lines_of(self, cast: Cast) -> list[str]:
        needs_no_level = self.is_smart(cast) and cast.level == cast.skill.highest
        own = ({} if needs_no_level else {"lvl": str(cast.level)}) | cast.attributes
        return [f"{cast.family} {cast.skill.handle} {{", *(f"\t{name} {value}" for name, value in own.items()), "}"]

    def text(self, heading: str) -> str:
        lines = [f"# {line}" for line in heading.splitlines()]
        lines += ["", *(f"{key} {plain_number(value)}" for key, value in self.settings.items())]
        for cast in self.casts:
            lines += ["", *self.lines_of(cast)]
        return "\n".join([*lines, ""])


class _NeverCastError(Exception):
    """A block that the hunt leaves out, and why."""


def script_of(config: Config) -> Script:
    settings = {key: float(config.is_on(key)) for key in known.SWITCHES}
    settings |= {key: read_number(config.get(key)) for key in known.AMOUNTS}
    casts, left_out = [], config.line_end_warnings
    read = {*settings, "partySkillDistance", "followTarget"}
    for family in known.FAMILIES:
        for header in config.numbered(family):
            read |= {header.key, *(entry.key for name, entry in config.attributes(header).items() if _is_read(name))}
        for header in config.enabled(family):
            try:
                casts.append(_cast(config, family, header))
            except _NeverCastError as reason:
                left_out.append(Problem(f"the hunt leaves this block out: {reason}", header.line.place, "warning"))
    ignored = [key for key in config.last if key not in read and config.is_on(key) and _is_safe_to_list(config, key)]
    return Script(settings, tuple(casts), tuple(ignored), tuple(left_out))


def _is_read(attribute: str) -> bool:
    return attribute in known.KNOWN and (attribute == "target" or attribute not in known.HARMLESS)


def _is_safe_to_list(config: Config, key: str) -> bool:
    return can_show_key(config, config.last[key]) and not looks_secret(key)


def _cast(config: Config, family: str, header: ConfigEntry) -> Cast:
    if (skill := find_skill(header.value or "")) is None:
        named = f"skill '{shorten(header.value or '')}'" if can_show_value(header) else "such skill"
        raise _NeverCastError(f"its priest has no {named}")
    given = {
        name: entry.value
        for name, entry in config.attributes(header).items()
        if entry.value is not None and (family == known.PARTY or not known.is_for_party(name))
    }
    if family == known.PARTY:
        given["dist"] = distance_of(config, given)
        if not _serves_knight(given.get("target", "0"), config.get("followTarget")):
            raise _NeverCastError("its target does not name the knight, who is the followTarget")
    attributes = {}
    for name, value in given.items():
        if (value not in ("", "0") or name in known.ZERO_COUNTS) and (kept := _normalize_value(name, value)):
            attributes[name] = kept
    level = int(read_number(given.get("lvl")))
    return Cast(family, skill, level if 0 < level < skill.highest else skill.highest, attributes, header.line.place)


def _serves_knight(target: str, followed: str | None) -> bool:
    """Where nobody is followed, any player's name is taken for the knight's."""
    names = [name.lower() for name in listed(target)]
    if target == "0":
        return True
    if followed:
        return followed.strip().lower() in names
    return any(not name.isdecimal() and not name.startswith("@") for name in names)


def distance_of(config: Config, given: dict[str, str]) -> str:
    if "dist" in given and "maxDist" in given:
        return f"{given['dist']}..{given['maxDist']}"
    choices = (given.get("dist"), config.get("partySkillDistance"))
    return next((choice for choice in choices if choice and choice != "0"), known.DEFAULT_DISTANCE)


def _normalize_value(name: str, value: str) -> str | None:
    """The value in its one standard spelling, or None if the attribute makes no difference."""
    if name in known.VITALS:
        return str(read_range(value.removesuffix("%"))) + ("%" if value.endswith("%") else "")
    if name in known.RANGES:
        return str(read_range(value))
    if name in known.FLAGS or name in known.OPTIONS:
        return "1" if name in known.OPTIONS or read_number(value) > 0 else None
    if name in known.TIMEOUTS:
        return plain_number(seconds) if (seconds := read_number(value)) > 0 else None
    if name in known.STATUS_LISTS:
        handles = dict.fromkeys(str(GIVEN_BY[status].status) for status in listed(value) if status in GIVEN_BY)
        if not handles and name.endswith("StatusActive"):
            raise _NeverCastError(f"it has none of the statuses in {name}")
        return ", ".join(handles) or None
    if name == "inInventory":
        if not (found := re.fullmatch(rf"{GEMSTONE}(?:\s+([<>]=? *[0-9]+))?", value, re.IGNORECASE)):
            quoted = "; remove the quotes, which OpenKore takes as part of the name" if '"' in value else ""
            raise _NeverCastError(f"its priest carries no item but {GEMSTONE}{quoted}")
        return f"{GEMSTONE} {read_range(found[1] or '> 0')}"
    if known.is_untestable(name):
        raise _NeverCastError(f"it cannot test {name if name in known.KNOWN else 'a homunculus or mercenary'}")
    return None
