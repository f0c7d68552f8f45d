"""What of a config may be shown. Plugins keep passwords under keys of their own, so all is hidden but what is known
to be harmless."""

import re

from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore import keys
from cunning.language.formats.openkore.config import Config, ConfigEntry

HIDDEN = "(hidden)"

_SECRET_WORD = re.compile(r"(?i)pass(?!ive)|pw|pin|(?<!n)otp|crypt|secret|token|key|code|auth|login|user|webhook|proxy")
_NAME = re.compile(r"[A-Za-z][A-Za-z_]{0,79}")
_NUMBERS = re.compile(r"(?:[<>]=? *)?-?[0-9.]+%?(?: *(?:\.\.|-) *[0-9.]+%?)?")
_WORDS = re.compile(r"(?:[\w ,'()\[\]+@-]|[^\x00-\x7f]|[<>]=?)+")
_MAX_SHOWN = 200  # letters of a value
_NAMING_KEYS = ("followTarget", "lockMap", "saveMap", "allowedMaps", "tankModeTarget")
_NAMING_ATTRIBUTES = (*known.STATUS_LISTS, "target", "monsters", "notMonsters", "inInventory", "inMap", "notInMap")


def masked_values(config: Config) -> dict[str, str | None]:
    """The flat map, fit to show. A key that cannot be shown is replaced by its place."""
    masked: dict[str, str | None] = {}
    for key, entry in config.last.items():
        if can_show_key(config, entry):
            masked[key] = entry.value if entry.value is None or can_show_value(entry) else HIDDEN
        else:
            masked[f"(the key at {entry.line.place})"] = HIDDEN
    return masked


def looks_secret(key: str) -> bool:
    return _SECRET_WORD.search(key) is not None


def can_show_key(config: Config, entry: ConfigEntry) -> bool:
    """A typo can put a password into a key: `password=hunter2`, or `hunter2` on a line of its own."""
    block, name = _parts(entry)
    if entry.line.has_stray_line_end:
        return False
    if block and block not in keys.BLOCKS and not _looks_like_key(block, config.last.get(entry.block or "", entry)):
        return False
    if not name or name in keys.LOGIN_KEYS or (block and name in known.KNOWN):
        return True
    is_stock = keys.is_stock_key(name) or (block in keys.BLOCKS and _NAME.fullmatch(name) is not None)
    return (is_stock and not looks_secret(name)) or _looks_like_key(name, entry)


def can_show_value(entry: ConfigEntry) -> bool:
    (block, name), value = _parts(entry), entry.value or ""
    if entry.line.has_stray_line_end or len(value) > _MAX_SHOWN:
        return False
    if looks_secret(f"{block} {name}") or name in keys.LOGIN_KEYS:
        return False
    if block in keys.SKILL_AND_ITEM_BLOCKS:
        takes_numbers, takes_names = not name or name in known.KNOWN, not name or name in _NAMING_ATTRIBUTES
    else:
        takes_numbers, takes_names = not block and keys.is_gameplay_key(name), not block and name in _NAMING_KEYS
    if re.fullmatch("[0-9]", value) or (takes_numbers and _NUMBERS.fullmatch(value.strip())):
        return True
    return takes_names and _WORDS.fullmatch(value) is not None and not re.search(r"(?i)password|pincode", value)


def _parts(entry: ConfigEntry) -> tuple[str, str]:
    """The name of its block and its own, either of which may be empty. Also for a block written as flat keys."""
    if found := re.fullmatch(r"(.+?)_[0-9]{1,3}(?:_(.*))?", entry.key):
        return found[1], found[2] or ""
    return "", entry.key


def _looks_like_key(name: str, entry: ConfigEntry) -> bool:
    """Whether an unknown name looks like a plugin's key, and not like a password."""
    if not _NAME.fullmatch(name) or entry.value is None or entry.value.lstrip().startswith("#"):
        return False
    return not keys.is_plain_word(name) or len(entry.value) == 1 or _SECRET_WORD.fullmatch(name) is not None
