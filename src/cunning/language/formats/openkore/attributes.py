"""The keys and block attributes of a priest's config, by what the hunt makes of them."""

FAMILIES = OWN, PARTY = "useSelf_skill", "partySkill"  # in the order in which OpenKore tries them

SMART_HEAL = "useSelf_skill_smartHeal"
SWITCHES = ("follow", "followSitAuto", "sitAuto_idle", SMART_HEAL)
AMOUNTS = (
    "followDistanceMin",
    "followDistanceMax",
    "sitAuto_hp_lower",
    "sitAuto_hp_upper",
    "sitAuto_sp_lower",
    "sitAuto_sp_upper",
)
DEFAULT_DISTANCE = "0..8"

# Attributes, each with the sense that it tests. VITALS have two: in points, and in percent if the value ends in %.
VITALS = {"hp": ("HP", "Health"), "sp": ("SP", "Mana"), "target_hp": ("HP[target]", "Health[target]")}
RANGES = {
    "aggressives": "Aggressives",
    "partyAggressives": "PartyAggressives",
    "target_aggressives": "Aggressives[target]",
    "target_deltaHp": "DeltaHP[target]",
    "dist": "Distance[target]",
}
ZERO_COUNTS = ("aggressives", "partyAggressives")  # in any other, 0 means no condition
FLAGS = {
    "stopWhenHit": "Aggressives = 0",
    "notWhileSitting": "NOT Sitting",
    "notInTown": "NOT InTown",
    "inLockOnly": "NOT InTown",
    "inTown": "InTown",
    "target_notWhileSitting": "NOT Sitting[target]",
    "target_dead": "Dead[target]",
}
STATUS_LISTS = ("whenStatusActive", "whenStatusInactive", "target_whenStatusActive", "target_whenStatusInactive")
TIMEOUTS = ("timeout", "target_timeout")
OPTIONS = ("noSmartHeal", "isSelfSkill")
FOLDED = ("lvl", "maxDist", "disabled", "inInventory")  # read, but not kept as they stand

# These change nothing for a priest whose party is one knight.
HARMLESS = (
    "target",
    "notPartyOnly",
    "inParty",
    "whenFollowing",
    "notWhileCasting",
    "minCastTime",
    "maxCastTime",
    "smartEncore",
)

# Conditions that OpenKore tests, on things that the hunt lacks. Any other attribute OpenKore itself ignores.
_OF_THE_CASTER = """amuletType ap cartActive defendMonsters inCart inCartID inInventoryID inMap inQueue manualAI
maxBase minBase monsters monstersCount nearPortal notInMap notInParty notInQueue notMonsters notOnAction
notWhileBeingCasted onAction onlyWhenSafe spirit weight whenEquipped whenFlag whenGround whenIdle
whenNearPartyMemberCasting whenNoNearPartyMemberCasting whenNotEquipped whenNotFlag whenNotGround whenNotIdle
whenNotPermitSkill whenPartyMembersNear whenPermitSkill whenWater whileBeingCasted whileCasting zeny"""
_OF_THE_TARGET = """defendMonsters dist isGuild isJob isNotGuild isNotJob isNotMyDevotee monsters notWhileBeingCasted
spirit whenGround whenNotGround whenShieldEquipped whenWeaponEquipped whileBeingCasted"""
_UNTESTABLE = (*_OF_THE_CASTER.split(), *(f"target_{name}" for name in _OF_THE_TARGET.split()))

KNOWN = (*VITALS, *RANGES, *FLAGS, *STATUS_LISTS, *TIMEOUTS, *OPTIONS, *FOLDED, *HARMLESS, *_UNTESTABLE)


def is_untestable(attribute: str) -> bool:
    return attribute in _UNTESTABLE or attribute.startswith(("homunculus", "mercenary"))


def is_for_party(attribute: str) -> bool:
    """OpenKore reads it only in a `partySkill`."""
    return attribute.startswith("target") or attribute in ("dist", "maxDist", "isSelfSkill", "notPartyOnly")
