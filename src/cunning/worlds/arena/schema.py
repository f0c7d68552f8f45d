"""The arena's data files: its rules, classes and maps. Times are in seconds, and lengths in yards."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cunning.base.files.schema import Schema
from cunning.worlds.arena.limits import MAX_EFFECTS, MAX_FORMS, MAX_PILLARS, TICK

Amount = Annotated[float, Field(ge=0, le=1e9)]
Positive = Annotated[float, Field(gt=0, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
Period = Annotated[float, Field(ge=TICK, le=1e9)]
Count = Annotated[int, Field(ge=1, le=1000)]
Resource = Annotated[dict[str, Amount], Field(max_length=1)]  # as in { Energy = 35 }
AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class ArenaRules(Schema):
    damage_factor: Positive
    time_limit: Period
    run_speed: Positive
    fear_speed: Positive
    melee_range: Positive
    stealth_seen_within: Amount
    combat_lasts: Amount
    armour_constant: Positive
    typical_armour_factor: Positive
    critical: Positive
    spell_critical: Positive
    dodge_refund: Share
    most_combo_points: Count
    longest_control: Period
    diminishing_resets: Period


class AutoAttack(Schema):
    damage: Amount = 0
    every: Period = 1
    range: Amount = 5
    min_range: Amount = 0
    gains: Resource = {}
    critical_gains: Amount = 0


class Form(Schema):
    power: str | None = None
    weapon: AutoAttack = AutoAttack()
    beast: bool = False
    speed: Amount = 1
    health_factor: Positive = 1
    armour_factor: Amount = 1
    enters_with: Resource = {}


class BaseStats(Form):
    """A class that lists no forms uses these as its only form."""

    role: str
    health: Annotated[float, Field(ge=1, le=1e9)]
    armour: Amount = 0
    dodge: Share = 0
    critical: Share = 0


class Pool(Schema):
    most: Positive
    start: Amount | None = None
    regain: Amount = 0
    idle_loss: Amount = 0


EFFECT_KINDS = (
    *("damage", "heal", "heal_share", "apply", "refresh", "gain", "combo"),
    *("interrupt", "dispel", "move", "burn", "trap", "shift"),
)


class Effect(Schema):
    damage: Amount | None = None
    heal: Amount | None = None
    heal_share: Share | None = None
    apply: str | None = None
    refresh: str | None = None
    gain: Resource | None = None
    combo: Count | None = None
    interrupt: Amount | None = None
    dispel: Count | None = None
    move: Annotated[Literal["to", "behind", "back"], AnyCase] | None = None
    burn: Resource | None = None
    trap: str | None = None
    shift: str | None = None

    on: Annotated[Literal["target", "self"], AnyCase] = "target"
    per_combo: Amount = 0
    chance_per_combo: Share = 0
    against_bleeding: Amount = 1
    like_a_bleed: bool = False
    damage_share: Amount = 0
    distance: Amount = 0
    arms_in: Amount = 0
    lasts: Amount = 60

    @property
    def kind(self) -> str:
        return next(kind for kind in EFFECT_KINDS if getattr(self, kind) is not None)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in EFFECT_KINDS) != 1:
            raise ValueError(f"each effect needs exactly one of {', '.join(EFFECT_KINDS)}")
        return self


class Use(Schema):
    """An ability's settings, any of which one of its forms may replace."""

    target: Annotated[Literal["enemy", "friend", "self"], AnyCase] = "enemy"
    cost: Resource = {}
    cooldown: Amount = 0
    gcd: Amount = 1.5
    cast: Amount = 0
    channel: Amount = 0
    pulses: Annotated[int, Field(ge=2, le=100)] = 2
    range: Amount = 5
    min_range: Amount = 0
    area: bool = False
    school: str = "physical"
    spell: bool = False
    engages: bool = False
    finisher: bool = False
    behind: bool = False
    needs_stealth: bool = False
    keeps_stealth: bool = False
    in_combat: bool | None = None
    while_controlled: bool = False
    not_during: str | None = None
    barred_by: str | None = None
    beasts_only: bool = False
    health_at_most: Share = 1
    effects: Annotated[tuple[Effect, ...], Field(max_length=MAX_EFFECTS)] = ()


class Ability(Use):
    forms: tuple[str, ...] = ()
    in_form: dict[str, Use] = {}

    def as_used_in(self, changes: Use | None) -> Use:
        changed: dict[str, Any] = {key: getattr(changes, key) for key in changes.model_fields_set} if changes else {}
        return self.model_copy(update=changed)


class Aura(Schema):
    duration: Amount = 0  # with none, nor any per combo point, it lasts until something ends it
    duration_per_combo: Amount = 0
    stacks: Count = 1
    one_target: bool = False
    ends_on_shift: bool = False

    control: Annotated[Literal["disable", "fear", "root", "silence"], AnyCase] | None = None
    category: str | None = None
    breaks_after: Share | None = None
    dispellable: bool = False

    every: Period | None = None
    school: str = "physical"
    tick_damage: Amount = 0
    tick_damage_per_combo: Amount = 0
    tick_heal: Amount = 0
    caster_gains: Resource = {}
    spends: Resource = {}
    heal_share_per_spent: Share = 0

    absorbs: Amount = 0
    refunds: Resource = {}
    refunds_every: Amount = 0
    mends: Amount = 0
    charges: Count = 1
    jumps: Amount = 0

    speed: Amount = 1
    haste: Positive = 1
    damage_taken: Amount = 1
    bleeds_taken: Amount = 1
    physical_done: Amount = 1
    weapon_done: Amount = 1
    armour: Amount = 1
    health: Positive = 1
    lifts_health_to: Share = 0
    cost_factor: Resource = {}
    quickens: str | None = None
    stealth: bool = False
    reveals: bool = False
    untouchable: bool = False
    deflects: bool = False


class ClassFile(Schema):
    """With a body, a new class; without one, more abilities for a class that exists."""

    name: Annotated[str, Field(alias="class")]
    body: BaseStats | None = None
    resources: dict[str, Pool] = {}
    forms: Annotated[dict[str, Form], Field(max_length=MAX_FORMS)] = {}
    abilities: dict[str, Ability] = {}
    auras: dict[str, Aura] = {}


class Pillar(Schema):
    x: float
    y: float
    radius: Positive


class Map(Schema):
    radius: Annotated[float, Field(ge=10, le=1000)]
    start: Amount  # how far from the centre each team starts
    pillar: Annotated[tuple[Pillar, ...], Field(max_length=MAX_PILLARS)] = ()
