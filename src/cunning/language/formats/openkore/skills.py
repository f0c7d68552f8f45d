"""The priest's skills that the hunt has, as OpenKore names them. Costs are those of pre-renewal Ragnarok Online."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Skill:
    action: str  # in a brain, where it also names the flag of its status
    number: int
    handle: str
    names: tuple[str, ...]  # in the English tables
    costs: tuple[int, ...]  # SP, from level 1
    status: str | None = None  # its handle
    is_party_wide: bool = False  # it is cast on oneself, and reaches the party

    @property
    def highest(self) -> int:
        return len(self.costs)


def _costs(base: int, each: int, levels: int = 10) -> tuple[int, ...]:
    return tuple(base + each * level for level in range(1, levels + 1))


SKILLS = HEAL, BLESSING, INCREASE_AGI, KYRIE, MAGNIFICAT, IMPOSITIO, ANGELUS, RESURRECTION = (
    Skill("Heal", 28, "AL_HEAL", ("Heal",), _costs(10, 3)),
    Skill("Blessing", 34, "AL_BLESSING", ("Blessing",), _costs(24, 4), "EFST_BLESSING"),
    Skill("IncreaseAGI", 29, "AL_INCAGI", ("Increase AGI", "Increase Agility"), _costs(15, 3), "EFST_INC_AGI"),
    Skill("Kyrie", 73, "PR_KYRIE", ("Kyrie Eleison",), (20, 20, 20, 25, 25, 25, 30, 30, 30, 35), "EFST_KYRIE"),
    Skill("Magnificat", 74, "PR_MAGNIFICAT", ("Magnificat",), (40,) * 5, "EFST_MAGNIFICAT", is_party_wide=True),
    Skill("Impositio", 66, "PR_IMPOSITIO", ("Impositio Manus",), _costs(10, 3, 5), "EFST_IMPOSITIO"),
    Skill("Angelus", 33, "AL_ANGELUS", ("Angelus",), _costs(20, 3), "EFST_ANGELUS", is_party_wide=True),
    Skill("Resurrection", 54, "ALL_RESURRECTION", ("Resurrection",), (60,) * 4),
)

STATUSES = {name: skill for skill in SKILLS if skill.status for name in (skill.status, *skill.names)}  # case matters


def find_skill(written: str) -> Skill | None:
    """By its number, its handle, or its name in any letter case."""
    for skill in SKILLS:
        if written in (str(skill.number), skill.handle) or written.lower() in map(str.lower, skill.names):
            return skill
    return None


def listed(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]
