"""What the hunt offers a priest's brain."""

from enum import IntEnum
from typing import NamedTuple

from cunning.base.names import fold
from cunning.language.declarations import SenseKind
from cunning.language.expressions import AXES
from cunning.language.formats.openkore import skills
from cunning.language.vocabulary import OfferedSense, Vocabulary
from cunning.worlds.hunt.ground import UNTOLD, HuntingGround

CLASSES = ("self", "friend", "enemy")
REWARD_MEASURES = ("Experience", "HealingDone", "DamageSuffered", "SPSpent")
SKILL_COUNT = len(skills.SKILLS)
SMART = 0  # in place of Heal's level: the lowest that covers the wounds


class ActionCode(IntEnum):
    """The skills, in the order of `language.formats.openkore.skills`, and then the moves."""

    HEAL = 0
    BLESSING = 1
    INCREASE_AGI = 2
    KYRIE = 3
    MAGNIFICAT = 4
    IMPOSITIO = 5
    ANGELUS = 6
    RESURRECTION = 7
    FOLLOW = 8
    FLEE = 9
    SIT = 10
    REST = 11


class SenseCode(IntEnum):
    """How a sense is read. Monsters have the first six. The last two are each the first of one for each skill."""

    DISTANCE = 0
    HEALTH = 1
    HP = 2
    X = 3
    Y = 4
    Z = 5
    MANA = 6
    SP = 7
    DELTA_HP = 8
    AGGRESSIVES = 9
    PARTY_AGGRESSIVES = 10
    SITTING = 11
    DEAD = 12
    IN_TOWN = 13
    RESTING = 14
    FOLLOWING = 15
    IDLE = 16
    GEMSTONES = 17
    CROWD = 18
    WALKING = 19
    SEATED = 20
    TOLD = 21
    STATUS = 22
    SINCE = 30


class HuntAction(NamedTuple):
    text: str
    code: int
    level: int = 0
    on_self: bool = False


HABITS = ("Crowd", "Walking", "Seated")  # what shows a knight's style

_ANYONE, _PLAYERS, _PRIEST, _KNIGHT = CLASSES, CLASSES[:2], CLASSES[:1], CLASSES[1:2]
_SENSES: list[tuple[str, int, SenseKind, tuple[str, ...]]] = [
    ("Distance", SenseCode.DISTANCE, "number", _ANYONE),
    ("Health", SenseCode.HEALTH, "number", _ANYONE),
    ("HP", SenseCode.HP, "number", _ANYONE),
    ("Mana", SenseCode.MANA, "number", _PRIEST),
    ("SP", SenseCode.SP, "number", _PRIEST),
    ("DeltaHP", SenseCode.DELTA_HP, "number", _PLAYERS),
    ("Aggressives", SenseCode.AGGRESSIVES, "number", _PLAYERS),
    ("PartyAggressives", SenseCode.PARTY_AGGRESSIVES, "number", _PLAYERS),
    ("Sitting", SenseCode.SITTING, "flag", _PLAYERS),
    ("Dead", SenseCode.DEAD, "flag", _PLAYERS),
    ("InTown", SenseCode.IN_TOWN, "flag", _PLAYERS),
    ("Resting", SenseCode.RESTING, "flag", _PLAYERS),
    ("Following", SenseCode.FOLLOWING, "flag", _PRIEST),
    ("Idle", SenseCode.IDLE, "number", _PRIEST),
    ("Gemstones", SenseCode.GEMSTONES, "number", _PRIEST),
    *((name, SenseCode[name.upper()], "number", _KNIGHT) for name in HABITS),
    ("Told", SenseCode.TOLD, "label", _KNIGHT),
    *((skill.action, SenseCode.STATUS + i, "flag", _PLAYERS) for i, skill in enumerate(skills.SKILLS) if skill.status),
    *((f"Since{skill.action}", SenseCode.SINCE + i, "number", _PLAYERS) for i, skill in enumerate(skills.SKILLS)),
    *((axis, SenseCode[axis.upper()], "number", _ANYONE) for axis in AXES),
]
SENSE_CODES = {fold(name): int(code) for name, code, _, _ in _SENSES}


def _actions() -> list[HuntAction]:
    actions = [HuntAction(move.name.title(), move.value) for move in ActionCode if move >= SKILL_COUNT]
    for code, skill in enumerate(skills.SKILLS):
        actions.append(HuntAction(skill.action, code, skill.highest))
        for level in range(SMART if skill == skills.HEAL else 1, skill.highest + 1):
            argument = f"level {level or 'smart'}"
            actions.append(HuntAction(f"{skill.action}({argument})", code, level))
            if not skill.is_party_wide:
                actions.append(HuntAction(f"{skill.action}({argument}, on self)", code, level, on_self=True))
    return actions


ACTIONS = {fold(action.text): action for action in _actions()}


def paper_measures(exp_per_hour: float, deaths: float) -> dict[str, float]:
    """The score is the paper's fitness. It divides by deaths, so no deaths count as one."""
    return {"score": exp_per_hour / max(deaths, 1) ** 2, "exp_per_hour": exp_per_hour, "deaths": deaths}


def vocabulary_of(ground: HuntingGround) -> Vocabulary:
    labels = (UNTOLD, *ground.styles)
    senses = {
        fold(name): OfferedSense(name, kind, classes, labels if kind == "label" else ())
        for name, _, kind, classes in _SENSES
    }
    return Vocabulary(CLASSES, senses, {key: action.text for key, action in ACTIONS.items()}, REWARD_MEASURES)
