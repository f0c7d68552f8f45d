"""The names in OpenKore's stock config. It has some 600 keys, so most are known by how they start."""

import re

from cunning.language.formats.openkore.attributes import FAMILIES

SKILL_AND_ITEM_BLOCKS = (*FAMILIES, "useSelf_item", "attackSkillSlot", "attackComboSlot", "monsterSkill")
BLOCKS = (
    *SKILL_AND_ITEM_BLOCKS,
    *("equipAuto", "autoSwitch", "buyAuto", "getAuto", "doCommand", "autoBreakTime", "autoConfChange", "teleportAuto"),
    "avoidObstaclesDefaultPortals",
)
LOGIN_KEYS = (
    *("master", "server", "username", "password", "loginPinCode", "char", "otpSeed", "macAddress", "bindIp"),
    *("adminPassword", "secureAdminPassword", "callSign", "storageAuto_password", "storageEncryptKey", "XKore_ID"),
)

_GAMEPLAY = """allowedMaps attack autoMakeArrows autoMoveOnDeath autoPoison autoResponse autoRestart autoSleep autoSpell
autoSwitch autoTalkCont avoid buyerShop cachePlayerNames cartMaxWeight clientSight dc deal follow homunculus items
lockMap memo mercenary partyAuto partySkill pet portal repairAuto route runFromTarget saveMap sellAuto shop sit
skillsAddAuto sleepTime statsAdd tankMode tankersList teleportAuto useSelf"""
_OTHER = """EdenPortalExit XKore beepDomains debug forceMapIP friendlyAID github log monster npc pause poseidon show
squelchDomains storageAuto verbose wx"""


def _starting_with(stems: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(stems.split())})(?:[A-Z_][A-Za-z_]*)?[0-9]?")


_GAMEPLAY_KEY, _OTHER_KEY = _starting_with(_GAMEPLAY), _starting_with(_OTHER)


def is_plain_word(name: str) -> bool:
    """Most keys are not: they have capitals or underscores inside."""
    return name.isalpha() and (name.islower() or name.istitle() or name.isupper())


def is_gameplay_key(name: str) -> bool:
    return _GAMEPLAY_KEY.fullmatch(name) is not None


def is_stock_key(name: str) -> bool:
    return name in LOGIN_KEYS or name in BLOCKS or is_gameplay_key(name) or _OTHER_KEY.fullmatch(name) is not None
