"""A snapshot of the game, delta-compressed: the server sends only its difference from an earlier one."""

import struct
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from cunning.papers.quake.engine.bits import BitReader, DamagedPacket

_FLOAT = 0
_NO_ENTITY = 1023
_AS_FLOAT = struct.Struct("<f").unpack

# Each field's width in bits, in the order of the wire. A negative one is signed.
_ENTITY_WIDTHS = (
    *(32, 0, 0, 0, 0, 0, 0, 0, 0, 10, 0, 8, 8, 8, 8, 10, 8, 19, 10, 8, 8, 0, 32, 8, 0, 0, 0, 24, 16, 8),
    *(10, 8, 8, 0, 0, 0, 8, 0, 32, 32, 32, 0, 0, 0, 0, 32, 0, 0, 0, 32, 16),
)
_PLAYER_WIDTHS = (
    *(32, 0, 0, 8, 0, 0, 0, 0, -16, 0, 0, 8, -16, 16, 8, 4, 8, 8, 8, 16, 10, 4, 16, 10, 16, 16, 16, 8, -8, 8),
    *(8, 8, 8, 8, 8, 16, 16, 12, 8, 8, 8, 5, 0, 0, 0, 0, 10, 16),
)
_ARRAY_WIDTHS = (-16, -16, -16, 32)

Fields = list[Any]


class Entity(IntEnum):
    """The fields that we read."""

    X = 1
    Y = 2
    VX = 3
    VY = 4
    Z = 5
    VZ = 7
    TYPE = 11
    GROUND = 15
    FLAGS = 17
    WEAPON = 19


class PlayerState(IntEnum):
    X = 1
    Y = 2
    VX = 4
    VY = 5
    YAW = 6
    WEAPON_TIME = 8
    Z = 9
    VZ = 10
    MOVE_FLAGS = 19
    GROUND = 20
    FLAGS = 22
    YAW_OFFSET = 26
    MOVE_TYPE = 34
    PITCH_OFFSET = 35
    WEAPON = 41


class Snapshot(NamedTuple):
    time: int
    flags: int
    player: Fields
    stats: Fields
    persistent: Fields  # what a respawn leaves as it was
    ammo: Fields
    powerups: Fields
    entities: dict[int, Fields]

    @property
    def is_in_the_world(self) -> bool:
        return not self.flags & 2


NO_SNAPSHOT = Snapshot(0, 2, [0] * len(_PLAYER_WIDTHS), [0] * 16, [0] * 16, [0] * 16, [0] * 16, {})
_NOTHING: Fields = [0] * len(_ENTITY_WIDTHS)


def read_snapshot(
    bits: BitReader, sequence: int, earlier: Mapping[int, Snapshot], baselines: Mapping[int, Fields]
) -> Snapshot | None:
    """None if the one that it builds on was lost."""
    time, distance, flags = bits.number(32), bits.number(8), bits.number(8)
    base = earlier.get(sequence - distance) if distance else NO_SNAPSHOT
    if base is None:
        return None
    for _ in range(bits.number(8)):
        bits.number(8)
    player = _changed(bits, base.player, _PLAYER_WIDTHS)
    stats, persistent, ammo, powerups = arrays = base[3:7]
    if bits.flag():
        stats, persistent, ammo, powerups = (_array(bits, *each) for each in zip(arrays, _ARRAY_WIDTHS, strict=True))
    entities = base.entities.copy()
    while (number := bits.number(10)) != _NO_ENTITY:
        if (entity := read_entity(bits, entities.get(number) or baselines.get(number))) is None:
            entities.pop(number, None)
        else:
            entities[number] = entity
    return Snapshot(time, flags, player, stats, persistent, ammo, powerups, entities)


def read_entity(bits: BitReader, before: Fields | None) -> Fields | None:
    """None if it has gone."""
    if bits.flag():
        return None
    return _changed(bits, before or _NOTHING, _ENTITY_WIDTHS) if bits.flag() else before or _NOTHING


def _changed(bits: BitReader, before: Fields, widths: tuple[int, ...]) -> Fields:
    """Each field has a flag for whether it has changed, and an entity's another for whether it is not 0."""
    if (count := bits.number(8)) > len(widths):
        raise DamagedPacket(f"it lists {count} fields, and there are only {len(widths)}")
    fields, index, has_zero_flag = before.copy(), 0, widths is _ENTITY_WIDTHS
    while (index := index + bits.skip(count - index)) < count:
        if has_zero_flag and not bits.flag():
            fields[index] = 0
        else:
            fields[index] = _float(bits) if widths[index] == _FLOAT else bits.number(widths[index])
        index += 1
    return fields


def _float(bits: BitReader) -> float:
    if not bits.flag():
        return bits.number(13) - 4096
    value: float = _AS_FLOAT(bits.number(32).to_bytes(4, "little"))[0]
    if not abs(value) < 1e30:
        raise DamagedPacket("a position or an angle is no number")
    return value


def _array(bits: BitReader, before: Fields, width: int) -> Fields:
    mask = bits.number(16) if bits.flag() else 0
    return [bits.number(width) if mask >> at & 1 else value for at, value in enumerate(before)] if mask else before
