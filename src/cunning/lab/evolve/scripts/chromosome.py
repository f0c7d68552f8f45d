"""A priest's script as a row of whole numbers, and back (figure 3 of the buddy paper)."""

from collections.abc import Sequence
from dataclasses import dataclass

from cunning.language.formats.openkore import skills
from cunning.language.formats.openkore.attributes import (
    AMOUNTS,
    DEFAULT_DISTANCE,
    FAMILIES,
    OWN,
    PARTY,
    SMART_HEAL,
    SWITCHES,
)
from cunning.language.formats.openkore.ranges import read_range
from cunning.language.formats.openkore.script import Cast, Script
from cunning.language.formats.openkore.skills import Skill

Chromosome = Sequence[int]  # for each gene, which of its values


@dataclass(frozen=True)
class BlockSlot:
    """A block that a script may have."""

    family: str
    skill: Skill

    @property
    def wounds(self) -> str:
        return "hp" if self.family == OWN else "target_hp"


@dataclass(frozen=True)
class Gene:
    name: str  # a plain key, or what it says of its block
    values: range
    slot: BlockSlot | None = None


_SUPPORT = (skills.HEAL, skills.BLESSING, skills.INCREASE_AGI, skills.KYRIE)
_INSTANT = (skills.HEAL, skills.BLESSING, skills.IMPOSITIO, skills.RESURRECTION)  # a hit cannot break these
SLOTS = (*(BlockSlot(OWN, skill) for skill in _SUPPORT), *(BlockSlot(PARTY, skill) for skill in skills.SKILLS))

_SWITCH = range(2)
GENES = (
    Gene("followDistanceMax", range(1, 9)),
    Gene("followDistanceMin", range(1, 9)),
    Gene("followSitAuto", _SWITCH),
    Gene(SMART_HEAL, _SWITCH),
    *(Gene(f"sitAuto_{vital}_lower", range(0, 65, 5)) for vital in ("hp", "sp")),
    *(Gene(f"sitAuto_{vital}_upper", range(0, 105, 5)) for vital in ("hp", "sp")),
    *(
        Gene(name, values, slot)
        for slot in SLOTS
        for name, values in (
            ("used", _SWITCH),
            ("lvl", range(1, slot.skill.highest + 1)),
            ("sp", range(0, 55, 5)),
            ("order", range(12)),
            ("wounds", range(20, 95, 5) if slot.skill == skills.HEAL else None),
        )
        if values
    ),
)
_PRIESTS_SP = 959  # for a threshold that is written in points
_HP = {OWN: 2628, PARTY: 5316}


def script_from(chromosome: Chromosome) -> Script:
    """A priest always follows, casts no status that is already there, and begins no cast that a hit would break."""
    values: dict[BlockSlot | None, dict[str, int]] = {}
    for gene, choice in zip(GENES, chromosome, strict=True):
        values.setdefault(gene.slot, {})[gene.name] = gene.values[choice]
    plain = values[None] | {"follow": 1}
    plain["followDistanceMin"] = min(plain["followDistanceMin"], plain["followDistanceMax"])
    for vital in ("hp", "sp"):
        plain[f"sitAuto_{vital}_upper"] = max(plain[f"sitAuto_{vital}_{mark}"] for mark in ("lower", "upper"))
    used = [slot for slot in SLOTS if values[slot]["used"]]
    used.sort(key=lambda slot: (FAMILIES.index(slot.family), values[slot]["order"]))
    casts = tuple(_cast(slot, values[slot], bool(plain[SMART_HEAL])) for slot in used)
    return Script({key: float(plain.get(key, 0)) for key in (*SWITCHES, *AMOUNTS)}, casts)


def _cast(slot: BlockSlot, values: dict[str, int], heals_smartly: bool) -> Cast:
    skill, attributes = slot.skill, {}
    if "wounds" in values:
        attributes[slot.wounds] = f"< {values['wounds']}%"
    elif skill.status:
        on_target = slot.family == PARTY and not skill.is_party_wide
        attributes["target_whenStatusInactive" if on_target else "whenStatusInactive"] = skill.status
    flags = {"target_dead": skill == skills.RESURRECTION, "isSelfSkill": skill.is_party_wide}
    attributes |= {name: "1" for name, is_on in (flags | {"stopWhenHit": skill not in _INSTANT}).items() if is_on}
    attributes |= {"sp": f"> {values['sp']}%"} if values["sp"] else {}
    attributes |= {"dist": DEFAULT_DISTANCE} if slot.family == PARTY else {}
    level = skill.highest if heals_smartly and skill == skills.HEAL else values["lvl"]
    return Cast(slot.family, skill, level, attributes)


def chromosome_of(script: Script) -> list[int]:
    """The nearest one. Of two blocks for one skill the first counts, and conditions that no gene has are lost."""
    wanted: dict[tuple[BlockSlot | None, str], float] = {(None, key): value for key, value in script.settings.items()}
    for family in FAMILIES:
        casts = [cast for cast in script.casts if cast.family == family]
        for order, cast in reversed(list(enumerate(casts))):
            slot, given = BlockSlot(PARTY if cast.skill.is_party_wide else family, cast.skill), cast.attributes
            own: dict[str, float] = {"used": 1, "lvl": cast.level, "order": order}
            own |= {"sp": _percent(given.get("sp", "> 0"), _PRIESTS_SP)}
            own |= {"wounds": _percent(given.get(slot.wounds, "< 100%"), _HP[family])}
            wanted |= {(slot, name): value for name, value in own.items()}
    return [_nearest(gene.values, wanted.get((gene.slot, gene.name), _unset(gene))) for gene in GENES]


def _unset(gene: Gene) -> float:
    return {"lvl": gene.values[-1], "wounds": 50, "order": gene.values[-1]}.get(gene.name, 0)


def _percent(condition: str, most: int) -> float:
    number = read_range(condition).number
    return number if condition.endswith("%") else 100 * number / most


def _nearest(values: range, wanted: float) -> int:
    return min(range(len(values)), key=lambda choice: abs(values[choice] - wanted))
