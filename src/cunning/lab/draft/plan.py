"""What a draft's rules can do: the game's actions with their targets, and its outputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from cunning.base.errors import CunningError
from cunning.base.names import fold, shorten
from cunning.lab.draft.senses import NAME_RULE, is_name
from cunning.worlds.own_game.scene_notes import SELF, SceneNotes
from cunning.worlds.own_game.watch import Watch

CLASS_RULE = f"{NAME_RULE}; and a class's does not end in a digit"
_ACTION = re.compile(r"([^\[\]]*?)\s*(?:\[\s*([^\[\]]*?)\s*\])?", re.DOTALL)


@dataclass
class DraftAction:
    name: str
    target: str = SELF
    is_sure: bool = False  # the user has given its target, or a scene has
    failure: str = ""  # how the game failed on it, whatever its target

    def __str__(self) -> str:
        return self.name if fold(self.target) == SELF else f"{self.name}[{self.target}]"


@dataclass
class Plan:
    actions: dict[str, DraftAction] = field(default_factory=dict)  # by their folded names
    outputs: dict[str, tuple[float, float] | None] = field(default_factory=dict)  # with their ranges, if known

    @property
    def working(self) -> list[DraftAction]:
        return [action for action in self.actions.values() if not action.failure]

    @property
    def names(self) -> list[str]:
        """Of what the rules choose or set."""
        return [*map(str, self.working), *self.outputs]

    def learn_from(self, watch: Watch) -> bool:
        """Take in the actions that the game has named, or its scenes have barred. Returns whether any rule changed."""
        before, notes = self.names, watch.notes
        for name in filter(is_name, watch.named_actions):
            self.actions.setdefault(fold(name), DraftAction(name))
        if watch.named_outputs:
            self.actions = {}
            self.outputs = {name: _as_range(*bounds) for name, bounds in watch.named_outputs.items() if is_name(name)}
            return before != self.names
        for group in usable_classes(notes):
            for key, name in notes.classes[fold(group)].actions.items():
                if is_name(name):
                    action = self.actions.setdefault(key, DraftAction(name))
                    if fold(group) != SELF and not action.is_sure:
                        action.target, action.is_sure = group, True
        return before != self.names


def _as_range(low: float, high: float) -> tuple[float, float] | None:
    """An environment's bounds may be infinite, and carry the rounding of 32 bits."""
    return (float(f"{low:.7g}"), float(f"{high:.7g}")) if -1e30 < low < high < 1e30 else None


def is_class_name(text: str) -> bool:
    return is_name(text) and not fold(text)[-1].isdigit()


def usable_classes(notes: SceneNotes) -> list[str]:
    """`self` comes first."""
    names = (group.name for group in notes.classes.values() if is_class_name(group.name))
    return sorted(names, key=lambda name: fold(name) != SELF)


def read_plan(actions: Sequence[str], outputs: Sequence[str]) -> Plan:
    """From the entries of --actions, such as `store` and `gather[nut]`, and those of --outputs."""
    plan = Plan()
    for text in actions:
        parts = _ACTION.fullmatch(text)
        if not (parts and is_name(parts[1])):
            raise CunningError(f"'{shorten(text)}' in --actions is not written as rest or bite[prey]; {NAME_RULE}")
        name, target = parts.groups()
        if target is not None and not is_class_name(target):
            raise CunningError(f"the target of '{shorten(text)}' in --actions is no class; {CLASS_RULE}")
        if fold(name) in plan.actions:
            raise CunningError(f"'{shorten(name)}' stands twice in --actions; add its further targets in the draft")
        plan.actions[fold(name)] = DraftAction(name, target or SELF, target is not None)
    for name in outputs:
        if not is_name(name):
            raise CunningError(f"'{shorten(name)}' in --outputs is no name; {NAME_RULE}")
        if fold(name) in map(fold, plan.outputs):
            raise CunningError(f"'{shorten(name)}' stands twice in --outputs")
        plan.outputs[name] = None
    return plan
