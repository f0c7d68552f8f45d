"""The arena's classes, abilities and auras: the stock files and a team's own, joined and checked."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Generic, TypeVar

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.documents import Document, read_toml
from cunning.base.files.schema import validate
from cunning.base.names import fold, suggestion
from cunning.language.tokens import RESERVED
from cunning.worlds.arena import limits, schema

DATA = Path(__file__).parent / "data"
ANY_FORM = "any"
ROLES = ("Melee", "Range", "Healer")  # fixed, or the rules of other teams would overlook a new class
_MIN_GAP = 1.0  # yards that a pillar leaves free on every side

T = TypeVar("T", covariant=True)
V = TypeVar("V")


@dataclass(frozen=True)
class DataEntry(Generic[T]):
    name: str
    value: T
    document: Document = field(repr=False)
    keys: tuple[str, ...]

    def place(self, *keys: str) -> Place:
        return self.document.place(*self.keys, *keys)


@dataclass(frozen=True)
class CharacterClass:
    body: schema.BaseStats
    resources: dict[str, schema.Pool]  # by folded name, as are the forms
    forms: dict[str, schema.Form]
    spellings: dict[str, str]


@dataclass(frozen=True)
class Variant:
    """An ability in one of its forms: one row of the arena's table."""

    ability: DataEntry[schema.Ability]
    owner: str
    form: str | None  # None: whichever the character is in
    use: schema.Use


@dataclass
class GameData:
    rules: schema.ArenaRules
    classes: dict[str, DataEntry[CharacterClass]] = field(default_factory=dict)
    abilities: dict[str, DataEntry[schema.Ability]] = field(default_factory=dict)
    variants: list[Variant] = field(default_factory=list)
    auras: dict[str, DataEntry[schema.Aura]] = field(default_factory=dict)

    @property
    def resources(self) -> dict[str, str]:
        return {key: kind.value.spellings[key] for kind in self.classes.values() for key in kind.value.resources}

    @property
    def forms(self) -> dict[str, str]:
        return {key: kind.value.spellings[key] for kind in self.classes.values() for key in kind.value.forms}

    @property
    def roles(self) -> dict[str, str]:
        return _by_key(ROLES)

    @property
    def categories(self) -> dict[str, str]:
        return _by_key(aura.value.category for aura in self.auras.values())

    @property
    def schools(self) -> dict[str, str]:
        auras = [aura.value for aura in self.auras.values()]
        named = [*(v.use.school for v in self.variants), *(a.school for a in auras), *(a.quickens for a in auras)]
        return _by_key(["physical", "bleed", *named])


def read_game_data(additions: Iterable[Path] = ()) -> GameData:
    data = GameData(validate(schema.ArenaRules, read_toml(DATA / "rules.toml", "arena data")))
    problems = Problems()
    seen: list[object] = []
    for path in (*sorted((DATA / "classes").glob("*.toml")), *additions):
        try:
            document = read_toml(path, "arena data")
            if document.content not in seen:  # both teams may bring a copy of the same file
                seen.append(document.content)
                _add_file(data, document, problems)
        except CunningError as error:
            problems.absorb(error)
    _check_references(data, problems)
    _check_capacities(data, problems)
    problems.raise_errors()
    return data


def stock_maps() -> list[str]:
    return sorted(path.stem for path in (DATA / "maps").glob("*.toml"))


def map_path(name: str) -> Path:
    if fold(name) in stock_maps():
        return DATA / "maps" / f"{fold(name)}.toml"
    if not name.lower().endswith(".toml"):
        raise CunningError(f"unknown map '{name}'{suggestion(name, stock_maps())}")
    return Path(name)


def read_map(path: Path) -> schema.Map:
    document = read_toml(path, "arena data")
    arena_map, problems = validate(schema.Map, document), Problems()
    if arena_map.start > arena_map.radius:
        problems.error("the teams would start outside the wall", document.place("start"))
    for index, pillar in enumerate(arena_map.pillar):
        if math.hypot(pillar.x, pillar.y) + pillar.radius + _MIN_GAP > arena_map.radius:
            problems.error("this pillar must leave a yard to the wall", document.place("pillar", index))
    for (_, one), (index, other) in combinations(enumerate(arena_map.pillar), 2):
        if math.dist((one.x, one.y), (other.x, other.y)) < one.radius + other.radius + _MIN_GAP:
            problems.error("this pillar must leave a yard to every other", document.place("pillar", index))
    problems.raise_errors()
    return arena_map


def _by_key(names: Iterable[str | None]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in filter(None, names):
        found.setdefault(fold(name), name)
    return found


def _add_file(data: GameData, document: Document, problems: Problems) -> None:
    file = validate(schema.ClassFile, document)
    owner = fold(file.name)
    if file.body and owner in data.classes:
        raise CunningError(
            f"the class '{file.name}' already exists, at {data.classes[owner].place()}. Both teams play by the same "
            "rules, so to compare two versions of a class, play each against the same third team",
            document.place("class"),
        )
    if file.body:
        forms: Mapping[str, schema.Form] = file.forms or {"Normal": file.body}
        kind = CharacterClass(
            file.body,
            {fold(name): pool for name, pool in file.resources.items()},
            {fold(name): form for name, form in forms.items()},
            _by_key([*file.resources, *forms]),
        )
        _add(data.classes, DataEntry(file.name, kind, document, ("class",)), "class", problems)
    elif owner not in data.classes or file.resources or file.forms:
        hint = suggestion(file.name, [kind.name for kind in data.classes.values()]) if owner not in data.classes else ""
        raise CunningError(f"a new class, resource or form needs a [body] table{hint}", document.place("class"))
    for name, aura in file.auras.items():
        _add(data.auras, DataEntry(name, aura, document, ("auras", name)), "aura", problems)
    for name, ability in file.abilities.items():
        entry = DataEntry(name, ability, document, ("abilities", name))
        _add(data.abilities, entry, "ability", problems)
        changes = {fold(form): use for form, use in ability.in_form.items()}
        for form in map(fold, ability.forms or [ANY_FORM]):
            use = ability.as_used_in(changes.pop(form, None))
            data.variants.append(Variant(entry, owner, None if form == ANY_FORM else form, use))
        for form in changes:
            problems.error(f"'{form}' is not among this ability's forms", entry.place("in_form", form))


def _add(entries: dict[str, DataEntry[V]], entry: DataEntry[V], what: str, problems: Problems) -> None:
    if not entry.name.isidentifier() or fold(entry.name) in RESERVED:
        problems.error(f"a brain could not write the name '{entry.name}'; use letters, digits and _", entry.place())
    if (first := entries.setdefault(fold(entry.name), entry)) is not entry:
        problems.error(f"the {what} '{entry.name}' already exists, at {first.place()}; rename it", entry.place())


def _check_references(data: GameData, problems: Problems) -> None:
    auras = {key: aura.name for key, aura in data.auras.items()}
    for what, name, known, entry, keys in _references(data, auras):
        if name is not None and fold(name) not in known:
            problems.unknown(what, name, known.values(), entry.document.place(*keys))
    for variant in data.variants:
        pools = data.classes[variant.owner].value.resources
        for name, cost in variant.use.cost.items():
            if fold(name) in pools and cost > pools[fold(name)].most:
                problems.error(f"this costs more {name} than the class can ever have", variant.ability.place("cost"))
    for aura in data.auras.values():
        ticking = ("tick_damage", "tick_damage_per_combo", "tick_heal", "caster_gains", "spends")
        if aura.value.every is None and any(getattr(aura.value, key) for key in ticking):
            problems.error("an aura that ticks needs 'every': the seconds between its ticks", aura.place())


_Reference = tuple[str, str | None, dict[str, str], DataEntry[object], tuple[str, ...]]


def _references(data: GameData, auras: dict[str, str]) -> Iterator[_Reference]:
    """Each name that an entry uses: what it names, the names that it may be, and where it stands."""
    for kind in data.classes.values():
        yield "role", kind.value.body.role, _by_key(ROLES), kind, ("body", "role")
        own = {key: kind.value.spellings[key] for key in kind.value.resources}
        for key, form in kind.value.forms.items():
            for name in (form.power, *form.weapon.gains, *form.enters_with):
                yield "resource", name, own, kind, ("body",) if form is kind.value.body else ("forms", key)
    for variant in data.variants:
        owner, use, entry = data.classes[variant.owner].value, variant.use, variant.ability
        own = {key: owner.spellings[key] for key in owner.resources}
        forms = {key: owner.spellings[key] for key in owner.forms}
        yield "form", variant.form, forms, entry, (*entry.keys, "forms")
        yield "resource", next(iter(use.cost), None), own, entry, (*entry.keys, "cost")
        for key in ("not_during", "barred_by"):
            yield "aura", getattr(use, key), auras, entry, (*entry.keys, key)
        for effect in use.effects:
            keys = (*entry.keys, "effects")
            yield "aura", effect.apply or effect.refresh or effect.trap, auras, entry, keys
            yield "resource", next(iter(effect.gain or effect.burn or ()), None), data.resources, entry, keys
            yield "form", effect.shift, forms, entry, keys
    for aura in data.auras.values():
        for key in ("caster_gains", "spends", "refunds", "cost_factor"):
            yield "resource", next(iter(getattr(aura.value, key)), None), data.resources, aura, (*aura.keys, key)


def _check_capacities(data: GameData, problems: Problems) -> None:
    for what, count, limit in (
        ("classes", len(data.classes), limits.MAX_CLASSES),
        ("abilities", len(data.variants), limits.MAX_ABILITIES),
        ("auras", len(data.auras), limits.MAX_AURAS),
        ("resources", len(data.resources), limits.MAX_RESOURCES),
        ("schools", len(data.schools), limits.MAX_SCHOOLS),
        ("categories of control", len(data.categories), limits.MAX_CATEGORIES),
    ):
        if count > limit:
            last_file = Place(data.variants[-1].ability.place().file)
            message = f"with the stock ones there are {count} {what}, over the arena's limit of {limit}"
            problems.error(message, last_file)
