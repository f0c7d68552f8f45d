"""What the shooter, and the real engine, offer a brain."""

from enum import IntEnum

from cunning.base.names import fold
from cunning.language.vocabulary import OfferedSense, Vocabulary
from cunning.worlds.shooter.arsenal import WEAPON_STATS, Weapon

MAX_PER_SIDE, MAX_ITEMS = 8, 128
CLASSES = ("self", "enemy", "friend")
MEASURES = ("DamageDone", "DamageSuffered", "Kills", "Deaths", "Supplies", "Weapons")


class Move(IntEnum):
    """The paper's nine, and two of ours."""

    Stay = 0
    TowardTarget = 1
    FromTarget = 2
    TowardCover = 3
    FromCover = 4
    TowardTargetAndCover = 5
    TowardTargetFromCover = 6
    FromTargetToCover = 7
    FromTargetAndCover = 8
    Fetch = 9
    Strafe = 10


class WeaponAction(IntEnum):
    """A weapon's own number stands for changing to it."""

    IDLE = 0
    SHOOT = 20
    NEXT = 21
    BEST = 22


class SenseCode(IntEnum):
    Health = 0
    Weapon = 1
    Distance = 2
    Visible = 3
    LastSeen = 4
    Armour = 5
    Ammo = 6
    BeingShot = 7
    CoverDistance = 8
    ItemDistance = 9
    ItemWorth = 10
    Armed = 11
    BestWeapon = 12
    Loaded = 13
    Shells = 14
    Rockets = 15
    Bolts = 16
    Slugs = 17
    Cells = 18
    x = 19
    y = 20
    z = 21


SENSE_COUNT, MOVE_COUNT = len(SenseCode), len(Move)
WEAPON_LABELS = tuple(weapon.name.lower() for weapon in Weapon)

_FLAGS = (SenseCode.Visible, SenseCode.BeingShot, SenseCode.Armed, SenseCode.BestWeapon, SenseCode.Loaded)
_OWNERS = {
    SenseCode.Health: CLASSES,
    SenseCode.Weapon: CLASSES,
    SenseCode.Distance: ("enemy", "friend"),
    SenseCode.Visible: ("enemy",),
    SenseCode.LastSeen: ("enemy",),
    SenseCode.x: CLASSES,
    SenseCode.y: CLASSES,
    SenseCode.z: CLASSES,
}


def _sense(code: SenseCode) -> OfferedSense:
    owners = _OWNERS.get(code, ("self",))
    if code == SenseCode.Weapon:
        return OfferedSense(code.name, "label", owners, WEAPON_LABELS)
    return OfferedSense(code.name, "flag" if code in _FLAGS else "number", owners)


_ACTIONS = {move.name: (int(move), int(WeaponAction.IDLE)) for move in Move} | {
    f"{move.name}(hands {weapon_action.name.lower()})": (int(move), int(weapon_action))
    for move in Move
    for weapon_action in (*WeaponAction, *WEAPON_STATS)
}
ACTIONS = {fold(text): action for text, action in _ACTIONS.items()}
SENSE_CODES = {fold(code.name): code for code in SenseCode}
VOCABULARY = Vocabulary(
    CLASSES, {key: _sense(code) for key, code in SENSE_CODES.items()}, {fold(text): text for text in _ACTIONS}, MEASURES
)
