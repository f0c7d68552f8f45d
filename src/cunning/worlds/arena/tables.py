"""The arena's data as one record, which the kernels only read. Times are in ticks; fields are named as in the files."""

from enum import IntEnum
from typing import Annotated

from cunning.base.kernel.records import Array, Record
from cunning.worlds.arena.limits import (
    MAX_ABILITIES,
    MAX_AURAS,
    MAX_CLASSES,
    MAX_EFFECTS,
    MAX_FORMS,
    MAX_RESOURCES,
)

PHYSICAL, BLEED = 0, 1  # schools


class Aim(IntEnum):
    ENEMY = 0
    FRIEND = 1
    SELF = 2


class Control(IntEnum):
    NONE = 0
    DISABLE = 1
    FEAR = 2
    ROOT = 3
    SILENCE = 4


class EffectKind(IntEnum):
    DAMAGE = 0
    HEAL = 1
    HEAL_SHARE = 2
    APPLY = 3
    REFRESH = 4
    GAIN = 5
    COMBO = 6
    INTERRUPT = 7
    DISPEL = 8
    MOVE_TO = 9
    MOVE_BEHIND = 10
    MOVE_BACK = 11
    BURN = 12
    TRAP = 13
    SHIFT = 14


class Quantity(Record):
    resource: int
    amount: float  # 0 where there is none


class EffectRecord(Record):
    kind: int
    on_self: bool
    subject: int  # the aura, resource or form
    amount: float
    per_combo: float
    chance_per_combo: float
    against_bleeding: float
    like_a_bleed: bool
    damage_share: float
    distance: float
    arms_in: int
    lasts: int


class AbilityRecord(Record):
    family: int  # shared by the forms of one ability, as is the cooldown
    form: int  # NONE: any
    aim: int
    cost: Quantity
    cooldown: int
    gcd: int
    cast: int
    channel: int
    pulses: int
    range: float
    min_range: float
    area: bool
    melee: bool
    school: int
    spell: bool
    engages: bool
    finisher: bool
    behind: bool
    needs_stealth: bool
    keeps_stealth: bool
    needs_combat: bool
    needs_no_combat: bool
    while_controlled: bool
    moves: bool
    hides: bool
    not_during: int
    barred_by: int
    beasts_only: bool
    health_at_most: float
    category: int  # for diminishing returns, if crowd control is all that it does; else NONE
    duration: int  # of its longest aura
    effect_count: int
    effects: Annotated[Array[EffectRecord], MAX_EFFECTS]


class AuraRecord(Record):
    duration: int
    duration_per_combo: int
    stacks: int
    one_target: bool
    ends_on_shift: bool
    control: int
    category: int
    breaks_after: float  # negative: never
    dispellable: bool
    every: int  # 0: it does not tick
    school: int
    tick_damage: float
    tick_damage_per_combo: float
    tick_heal: float
    caster_gains: Quantity
    spends: Quantity
    heal_share_per_spent: float
    absorbs: float
    refunds: Quantity
    refunds_every: int
    mends: float
    charges: int
    jumps: float
    speed: float
    haste: float
    damage_taken: float
    bleeds_taken: float
    physical_done: float
    weapon_done: float
    armour: float
    health: float
    lifts_health_to: float
    cost_factor: Quantity  # its resource is NONE where there is none
    quickens: int
    stealth: bool
    reveals: bool
    untouchable: bool
    deflects: bool


class WeaponRecord(Record):
    damage: float
    every: int
    range: float
    min_range: float
    gains: Quantity
    critical_gains: float


class FormRecord(Record):
    label: int
    shift: int  # the ability that enters it; NONE if that is free
    power: int
    weapon: WeaponRecord
    beast: bool
    speed: float
    health_factor: float
    armour_factor: float
    enters_with: Quantity  # its resource is NONE where there is none


class PoolRecord(Record):
    most: float
    start: float
    regain: float  # a tick
    idle_loss: float


class ClassRecord(Record):
    role: int
    health: float
    armour: float
    dodge: float
    critical: float
    pools: Annotated[Array[PoolRecord], MAX_RESOURCES]
    forms: Annotated[Array[FormRecord], MAX_FORMS]


class ArenaTables(Record):
    damage_factor: float
    time_limit: int
    run_speed: float
    fear_speed: float
    melee_range: float
    stealth_seen_within: float
    combat_lasts: int
    armour_constant: float
    typical_armour_factor: float
    critical: float
    spell_critical: float
    dodge_refund: float
    most_combo_points: int
    longest_control: int
    diminishing_resets: int
    start_distance: float
    resource_count: int
    classes: Annotated[Array[ClassRecord], MAX_CLASSES]
    abilities: Annotated[Array[AbilityRecord], MAX_ABILITIES]
    auras: Annotated[Array[AuraRecord], MAX_AURAS]
