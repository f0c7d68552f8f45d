"""Warnings about blocks that OpenKore does not play as their author meant."""

import math
import re

from cunning.base.errors import Problems
from cunning.base.names import closest
from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.config import Config, ConfigEntry
from cunning.language.formats.openkore.ranges import Range, plain_number, read_number, read_range
from cunning.language.formats.openkore.skills import HEAL, RESURRECTION, SKILLS, STATUSES, Skill, find_skill, listed
from cunning.language.formats.openkore.statuses import GIVEN_BY

NUMBER_AS_NAME = "OpenKore takes this number for a player's name, and not for a place in the party; write the name"

_TYPO_SIMILARITY = 0.88
_AFTER_ANY_CAST = "EFST_POSTDELAY"
# With no other attribute than these, a block is eligible nearly all the time.
_NO_TRIGGER = (*known.FLAGS, *known.OPTIONS, *known.FOLDED, *known.HARMLESS, "sp", "dist")


def lint_block(config: Config, family: str, header: ConfigEntry, problems: Problems) -> None:
    given = {
        name: entry
        for name, entry in config.attributes(header).items()
        if config.is_on(entry.key) or (name in known.ZERO_COUNTS and entry.value == "0")
    }
    mistakes = {
        name: mistake for name, entry in given.items() if (mistake := _mistake_in(name, entry.value or "", family))
    }
    for name, mistake in mistakes.items():
        problems.warn(mistake, given[name].line.place)
    skill, names = find_skill(header.value or ""), [name for own in SKILLS for name in (*own.names, own.handle)]
    if not skill and (likely := closest(header.value or "", names, _TYPO_SIMILARITY)):
        problems.warn(f"a misspelt skill is never cast; did you mean '{likely}'?", header.line.place)
    if family not in known.FAMILIES:
        return
    if family == known.PARTY:
        _lint_distance(config, header, given, problems)
    is_on_caster = family == known.OWN or "isSelfSkill" in given or bool(skill and skill.is_party_wide)
    tests_caster = not is_on_caster and _lint_tests_of_caster(header, skill, given, problems)
    is_explained = tests_caster or any(name not in _NO_TRIGGER for name in mistakes)
    if skill and not is_explained:
        _lint_recasting(header, skill, family, is_on_caster, given, problems)
    if skill == HEAL and "lvl" in given and config.is_on(known.SMART_HEAL) and "noSmartHeal" not in given:
        problems.warn(
            f"{known.SMART_HEAL} overrides this level with the lowest that covers the wounds; "
            "to keep it, add 'noSmartHeal 1' to the block",
            given["lvl"].line.place,
        )


def _mistake_in(name: str, value: str, family: str) -> str | None:
    if family == known.OWN and name in known.KNOWN and known.is_for_party(name):
        return f"OpenKore reads this only in a {known.PARTY}, and ignores it here"
    if name in known.VITALS or name in known.RANGES:
        return _mistake_in_range(name, value)
    if name in known.STATUS_LISTS:
        return next(filter(None, map(_mistake_in_status, listed(value))), None)
    if name == "lvl" and read_number(value) < 1:
        return "this is no level; write a number from 1"
    if name == "target" and family == known.PARTY and any(player.isdecimal() for player in listed(value)):
        return NUMBER_AS_NAME
    if family not in known.FAMILIES or name in known.KNOWN or known.is_untestable(name) or re.search("Dist|\t", name):
        return None
    readable = [other for other in known.KNOWN if family == known.PARTY or not known.is_for_party(other)]
    if likely := closest(name, readable, _TYPO_SIMILARITY):
        return f"OpenKore ignores an attribute that it does not know; did you mean '{likely}'?"
    return None


def _mistake_in_status(status: str) -> str | None:
    if status in GIVEN_BY:
        return None
    if likely := closest(status, STATUSES, _TYPO_SIMILARITY):
        return f"a misspelt status is never present; did you mean '{likely}'? Case matters"
    if (skill := find_skill(status)) and skill.status:
        return f"this names a skill, so it is never present as a status; that skill gives {skill.status}"
    return None


def _mistake_in_range(name: str, value: str) -> str | None:
    found = read_range(value)
    if not found.is_understood:
        return f"OpenKore cannot read this condition, and takes it as '{name} > 0'; write it as 3, 1..8, < 70 or >= 2"
    if re.search("=[<>]|<>", value) or (found.sign in "<=>=" and len(re.findall("[<>]", value)) > 1):
        return f"OpenKore reads this as '{name} {found}'; write >= or <=, and two limits as 10..50"
    if found.sign == ".." and found.number > found.upper:
        return "this range runs backwards, so it never holds"
    if name != "target_deltaHp" and not _can_hold(found, math.inf):
        return "this is never below 0, so the condition never holds"
    if name not in known.VITALS:
        return None
    if value.endswith("%"):
        return None if _can_hold(found, 100) else "nothing is above 100%, so this never holds"
    largest = found.upper if found.sign == ".." else found.number
    # SP is often compared with a skill's cost on purpose, and few of those are round.
    looks_like_percent = "%" in value or (0 < largest <= 100 and (name != "sp" or largest % 10 == 0))
    if not looks_like_percent or not _can_hold(found, 100):
        return None
    if largest == found.number and found.sign in ("=", "..") and largest > 0:  # a percentage is not rounded
        points = plain_number(largest)
        return f"this means exactly {points} points; for a percentage, write a limit such as '{name} < {points}%'"
    return f"this means {plain_number(largest)} points; for a percentage, end it with %, as in '{name} {found}%'"


def _can_hold(found: Range, highest: float) -> bool:
    """Whether it holds for some quantity from 0 to `highest`."""
    return any(found.holds(quantity) for quantity in (0, highest, min(max(found.number, 0), highest)))


def _lint_distance(config: Config, header: ConfigEntry, given: dict[str, ConfigEntry], problems: Problems) -> None:
    if "dist" not in given:
        return
    found, place = read_range(given["dist"].value or ""), given["dist"].line.place
    farthest = config.get(f"{header.key}_maxDist")
    if found.sign != "=" or found.number < 0:
        return
    if farthest is None:
        cells = plain_number(found.number)
        problems.warn(f"without maxDist this means exactly {cells} cells away; write 'dist 0..{cells}'", place)
    elif farthest.isdecimal() and found.number > read_number(farthest):
        problems.warn("dist is above maxDist, so nobody is ever in range", place)


def _lint_tests_of_caster(
    header: ConfigEntry, skill: Skill | None, given: dict[str, ConfigEntry], problems: Problems
) -> bool:
    """Returns whether it warned."""
    own, name = given.get("whenStatusInactive"), (header.value or "").lower()
    is_its_status = own and any(s.lower() == name or (skill and GIVEN_BY.get(s) == skill) for s in listed(own.value))
    if own and is_its_status and "target_whenStatusInactive" not in given:
        problems.warn(
            "this tests the caster's status, not the target's; did you mean target_whenStatusInactive?", own.line.place
        )
        return True
    if skill == HEAL and "hp" in given and "target_hp" not in given and "<" in (given["hp"].value or ""):
        problems.warn("this tests the caster's HP, not the target's; did you mean target_hp?", given["hp"].line.place)
        return True
    return False


def _lint_recasting(
    header: ConfigEntry,
    skill: Skill,
    family: str,
    is_on_caster: bool,
    given: dict[str, ConfigEntry],
    problems: Problems,
) -> None:
    """Warns of a block that goes on being cast when its work is done."""
    if skill == RESURRECTION:
        if family == known.PARTY and "target_dead" not in given:
            problems.warn("without 'target_dead 1' this is cast only on the living", header.line.place)
        return
    prefix = "" if is_on_caster else "target_"
    guard_names = dict.fromkeys((f"{prefix}whenStatusInactive", "target_whenStatusInactive"))
    guards = [
        given[name] for name in guard_names if name in given and set(listed(given[name].value)) - {_AFTER_ANY_CAST}
    ]
    if skill.status and guards:
        if not any(GIVEN_BY.get(status) == skill for guard in guards for status in listed(guard.value)):
            problems.warn(
                f"{skill.handle} gives {skill.status}, which this does not name, so it is cast again while that lasts",
                guards[0].line.place,
            )
    elif not any(_is_trigger(name) for name in given):
        advice = f"{prefix}whenStatusInactive {skill.status}" if skill.status else f"{prefix}hp < 70%"
        problems.warn(
            f"no condition or timeout ends this, so it is cast over and over; add '{advice}'", header.line.place
        )


def _is_trigger(name: str) -> bool:
    is_read = name in known.KNOWN or known.is_untestable(name)
    return is_read and name not in _NO_TRIGGER and not name.endswith("whenStatusInactive")
