"""What the arena offers a brain: its classes of object, senses, actions and reward measures."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from cunning.agent.team import Member, Team
from cunning.base.errors import CunningError, Problems
from cunning.base.names import fold
from cunning.language.declarations import SenseKind
from cunning.language.expressions import AXES
from cunning.language.model import BrainModel
from cunning.language.vocabulary import OfferedSense, Vocabulary, check_vocabulary
from cunning.worlds.arena.gamedata import GameData
from cunning.worlds.arena.limits import MAX_PER_SIDE


class Group(IntEnum):
    SELF = 0
    FRIEND = 1
    ENEMY = 2
    TRAP = 3  # the other team's
    CENTRE = 4


class SenseCode(IntEnum):
    """How a sense is read. Some codes take an index, which picks a resource, aura, category, ability or axis."""

    DISTANCE = 0
    AURA = 1
    HEALTH = 2
    DAMAGE_TAKEN = 3
    ROLE = 4
    POWER = 5
    RESOURCE = 6
    COMBO_POINTS = 7
    MY_TARGET = 8
    IN_COMBAT = 9
    CASTING = 10
    CONTROLLED = 11
    DISPELLABLE = 12
    BEAST = 13
    FORM = 14
    DIMINISHED = 15
    SINCE = 16
    STACKS = 17
    CLASS = 18
    IN_SIGHT = 19
    POSITION = 20


CLASSES = tuple(group.name.lower() for group in Group)
MEASURES = ("DamageDone", "HealingDone", "TargetActivity", "DamageSuffered", "Combat")
_CHARACTERS = CLASSES[: Group.TRAP]


@dataclass(frozen=True)
class ArenaSense(OfferedSense):
    code: SenseCode = SenseCode.DISTANCE
    index: int = 0


class Manifest:
    def __init__(self, data: GameData) -> None:
        self.data = data
        self.senses = _senses(data)

    @cached_property
    def actions(self) -> dict[str, tuple[str, int]]:
        """Each action's spelling and row of the abilities' table. With no form named, it is the first listed."""
        actions: dict[str, tuple[str, int]] = {}
        for row, variant in enumerate(self.data.variants):
            name = variant.ability.name
            for text in [name, *([f"{name}(form {self.data.forms[variant.form]})"] if variant.form else [])]:
                actions.setdefault(fold(text), (text, row))
        return actions

    @cached_property
    def blocking_names(self) -> dict[str, str]:
        """How `unusable` and `immune` name each action. A bare name blocks every form, so one form needs brackets."""
        rows = Counter(variant.ability.name for variant in self.data.variants)
        names = {}
        for key, (text, row) in self.actions.items():
            name = self.data.variants[row].ability.name
            names[key] = name if rows[name] == 1 else text if text != name else f"{name}()"
        return names

    def vocabulary(self, kind: str | None = None) -> Vocabulary:
        """With a class, only that class's actions."""
        variants = self.data.variants
        actions = {key: text for key, (text, row) in self.actions.items() if kind in (None, variants[row].owner)}
        return Vocabulary(CLASSES, self.senses, actions, MEASURES)

    def class_of(self, member: Member) -> str | None:
        """The class that the team names, or else the one that has most of the brain's actions."""
        if member.kind is not None:
            return fold(member.kind) if fold(member.kind) in self.data.classes else None
        owners = self._owners(member.brain) if member.brain else []
        return Counter(owners).most_common(1)[0][0] if owners else None

    def _owners(self, brain: BrainModel) -> list[str]:
        rows = (self.actions[action.key][1] for action in brain.actions() if action.key in self.actions)
        return [self.data.variants[row].owner for row in rows]

    def _only_class_for(self, brain: BrainModel) -> str | None:
        owners = set(self._owners(brain))
        return owners.pop() if len(owners) == 1 else None

    def check(self, team: Team, problems: Problems) -> None:
        if len(team.members) > MAX_PER_SIDE:
            problems.error(f"the arena takes at most {MAX_PER_SIDE} members a side", team.members[MAX_PER_SIDE].place)
        names = [kind.name for kind in self.data.classes.values()]
        for member in team.members:
            kind = self.class_of(member)
            if kind is None and member.kind is not None:
                problems.unknown("character class", member.kind, names, member.place)
            elif kind is None:
                problems.error(f"this member needs a class, or the actions of one: {', '.join(names)}", member.place)
            elif member.brain and (fitting := self._only_class_for(member.brain)) and fitting != kind:
                owner = self.data.classes[fitting].name
                problems.error(f"{member.brain.path.name} has a {owner}'s actions, not a {member.kind}'s", member.place)
                kind = fitting
            if member.brain:
                check_vocabulary(member.brain, self.vocabulary(kind), problems)
        if team.coordinator:
            check_vocabulary(team.coordinator, self.vocabulary(), problems, coordinates=True)


def _senses(data: GameData) -> dict[str, ArenaSense]:
    def sense(name: str, kind: SenseKind, code: SenseCode, index: int = 0, labels: tuple[str, ...] = ()) -> ArenaSense:
        everywhere = code in (SenseCode.DISTANCE, SenseCode.IN_SIGHT, SenseCode.POSITION)
        return ArenaSense(name, kind, CLASSES if everywhere else _CHARACTERS, labels, code, index)

    offered = [
        sense("Distance", "number", SenseCode.DISTANCE),
        sense("InSight", "flag", SenseCode.IN_SIGHT),
        sense("Health", "number", SenseCode.HEALTH),
        sense("Power", "number", SenseCode.POWER),
        sense("DamageTaken", "number", SenseCode.DAMAGE_TAKEN),
        sense("ComboPoints", "number", SenseCode.COMBO_POINTS),
        sense("PlayerType", "label", SenseCode.ROLE, labels=tuple(data.roles.values())),
        sense("Class", "label", SenseCode.CLASS, labels=tuple(kind.name for kind in data.classes.values())),
        sense("Form", "label", SenseCode.FORM, labels=tuple(data.forms.values())),
        sense("MyTarget", "flag", SenseCode.MY_TARGET),
        sense("InCombat", "flag", SenseCode.IN_COMBAT),
        sense("Casting", "flag", SenseCode.CASTING),
        sense("Controlled", "flag", SenseCode.CONTROLLED),
        sense("Dispellable", "flag", SenseCode.DISPELLABLE),
        sense("Beast", "flag", SenseCode.BEAST),
    ]
    offered += [sense(name, "number", SenseCode.RESOURCE, i) for i, name in enumerate(data.resources.values())]
    offered += [sense(f"{n}DR", "number", SenseCode.DIMINISHED, i) for i, n in enumerate(data.categories.values())]
    offered += [sense(f"Since{a.name}", "number", SenseCode.SINCE, i) for i, a in enumerate(data.abilities.values())]
    for index, aura in enumerate(data.auras.values()):
        offered.append(sense(aura.name, "flag", SenseCode.AURA, index))
        if aura.value.stacks > 1:
            offered.append(sense(f"{aura.name}Stacks", "number", SenseCode.STACKS, index))
    senses: dict[str, ArenaSense] = {}
    for new in offered:
        if senses.setdefault(key := fold(new.name), new) is not new:
            place = data.auras[key].place() if key in data.auras else list(data.classes.values())[-1].place()
            raise CunningError(f"the arena already has a sense named '{new.name}'; rename this one", place)
    for index, axis in enumerate(AXES):  # an aura or a resource may have that name, and keeps it
        senses.setdefault(axis, sense(axis, "number", SenseCode.POSITION, index))
    return senses
