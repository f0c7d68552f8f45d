"""Turns the arena's data files into the record that the kernels read."""

from collections.abc import Iterable, Mapping
from typing import Any

from cunning.base.files.schema import Schema
from cunning.base.kernel.records import Record, assign, new_record
from cunning.base.names import fold
from cunning.mind.tables import NONE
from cunning.worlds.arena import schema
from cunning.worlds.arena.gamedata import GameData, Variant
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.tables import (
    AbilityRecord,
    Aim,
    ArenaTables,
    AuraRecord,
    ClassRecord,
    Control,
    EffectKind,
    EffectRecord,
)


def build_tables(data: GameData, start_distance: float) -> ArenaTables:
    return _TableBuilder(data).build(start_distance)


def ticks(seconds: float) -> int:
    return round(seconds / TICK)


def _index(name: str | None, keys: Iterable[str]) -> int:
    return NONE if name is None else list(keys).index(fold(name))


def _copy(record: Record, source: Schema, **computed: Any) -> None:
    """Copy numbers into the fields of the same name. Seconds become ticks where the field is an integer."""
    kinds = record.dtype.fields  # type: ignore[attr-defined]
    declared = type(source).model_fields
    for name, value in source:
        if name in kinds and name not in computed and isinstance(value, int | float):
            in_ticks = kinds[name][0].kind == "i" and declared[name].annotation is not int
            assign(record, **{name: ticks(value) if in_ticks else value})
    assign(record, **computed)


class _TableBuilder:
    def __init__(self, data: GameData) -> None:
        self._data = data
        self._resources, self._schools = list(data.resources), list(data.schools)
        self._categories = list(data.categories)

    def build(self, start_distance: float) -> ArenaTables:
        data, tables = self._data, new_record(ArenaTables)
        _copy(tables, data.rules, start_distance=start_distance, resource_count=len(self._resources))
        for index, aura in enumerate(data.auras.values()):
            self._aura(tables.auras[index], aura.value)
        for index, variant in enumerate(data.variants):
            self._ability(tables.abilities[index], variant)
        for index, key in enumerate(data.classes):
            self._class(tables.classes[index], key)
        return tables

    def _quantity(self, written: Mapping[str, float], absent: int = 0) -> tuple[int, float]:
        return next(((_index(name, self._resources), amount) for name, amount in written.items()), (absent, 0.0))

    def _aura(self, record: AuraRecord, aura: schema.Aura) -> None:
        _copy(
            record,
            aura,
            control=Control[(aura.control or "none").upper()],
            category=_index(aura.category, self._categories),
            breaks_after=-1 if aura.breaks_after is None else aura.breaks_after,
            school=_index(aura.school, self._schools),
            quickens=_index(aura.quickens, self._schools),
            cost_factor=self._quantity(aura.cost_factor, NONE),
            **{name: self._quantity(getattr(aura, name)) for name in ("caster_gains", "spends", "refunds")},
        )

    def _ability(self, record: AbilityRecord, variant: Variant) -> None:
        data, use = self._data, variant.use
        forms = data.classes[variant.owner].value.forms
        applied = [
            data.auras[fold(name)].value for e in use.effects if (name := e.apply or e.trap) and e.on == "target"
        ]
        only_controls = not any(effect.kind in ("damage", "interrupt", "move", "combo") for effect in use.effects)
        category = next((aura.category for aura in applied if aura.category), None) if only_controls else None
        max_points = data.rules.most_combo_points
        _copy(
            record,
            use,
            family=_index(variant.ability.name, data.abilities),
            form=_index(variant.form, forms),
            aim=Aim[use.target.upper()],
            cost=self._quantity(use.cost),
            melee=use.target == "enemy" and use.range <= data.rules.melee_range and not (use.spell or use.area),
            school=_index(use.school, self._schools),
            needs_combat=use.in_combat is True,
            needs_no_combat=use.in_combat is False,
            moves=any(effect.move for effect in use.effects),
            hides=any(aura.stealth for aura in applied),
            not_during=_index(use.not_during, data.auras),
            barred_by=_index(use.barred_by, data.auras),
            category=_index(category, self._categories),
            duration=ticks(max((a.duration + a.duration_per_combo * max_points for a in applied), default=0)),
            effect_count=len(use.effects),
        )
        for index, effect in enumerate(use.effects):
            self._effect(record.effects[index], effect, forms)

    def _effect(self, record: EffectRecord, effect: schema.Effect, forms: Iterable[str]) -> None:
        value = getattr(effect, effect.kind)
        subject, amount = NONE, value if isinstance(value, int | float) else 0.0
        if isinstance(value, dict):
            subject, amount = self._quantity(value)
        elif effect.kind in ("apply", "refresh", "trap", "shift"):
            subject = _index(value, forms if effect.shift else self._data.auras)
        kind = EffectKind[f"move_{value}".upper() if effect.move else effect.kind.upper()]
        amount = ticks(amount) if kind == EffectKind.INTERRUPT else amount
        _copy(record, effect, kind=kind, on_self=effect.on == "self", subject=subject, amount=amount)

    def _class(self, record: ClassRecord, key: str) -> None:
        data, kind = self._data, self._data.classes[key].value
        _copy(record, kind.body, role=_index(kind.body.role, data.roles))
        for name, pool in kind.resources.items():
            start = pool.most if pool.start is None else min(pool.start, pool.most)
            slot = record.pools[_index(name, self._resources)]
            _copy(slot, pool, start=start, regain=pool.regain * TICK, idle_loss=pool.idle_loss * TICK)
        shifts = {
            fold(effect.shift): row
            for row, variant in enumerate(data.variants)
            for effect in variant.use.effects
            if effect.shift and variant.owner == key
        }
        for index, (name, form) in enumerate(kind.forms.items()):
            _copy(
                record.forms[index],
                form,
                label=_index(name, data.forms),
                shift=shifts.get(name, NONE),
                power=_index(form.power, self._resources),
                enters_with=self._quantity(form.enters_with, NONE),
            )
            _copy(record.forms[index].weapon, form.weapon, gains=self._quantity(form.weapon.gains))
