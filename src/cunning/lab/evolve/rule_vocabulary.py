"""What a new rule of one brain could say: its clauses, behaviors and actions, as text."""

import random
from collections import Counter

from cunning.base.names import fold
from cunning.language.expressions import Compare, Reading, free_variables, show_number, walk
from cunning.language.model import BrainModel
from cunning.language.usage import classes_named, readings_by_class
from cunning.language.vocabulary import Vocabulary

_MAX_KINDS = 4


class RuleVocabulary:
    def __init__(self, brain: BrainModel, world: Vocabulary | None, coordinates: bool, chance: random.Random) -> None:
        """Without a world's vocabulary, it goes by what the brain reads and declares."""
        self._chance = chance
        declared = [name.text for name in (brain.declared_actions or {}).values()]
        offered = [] if world is None or coordinates or declared else _plainest(list(world.actions.values()))
        own = (str(action) for action in brain.actions() if not free_variables(*action.computed.values()))
        actions = {fold(text): text for text in (*own, *declared, *offered)}
        self.actions = [text for key, text in actions.items() if key not in brain.behaviors]

        plain = (rule for rule in brain.rules if not free_variables(*rule.conclusion.computed.values()))
        aimed = dict.fromkeys((str(rule.conclusion), rule.target.group.text) for rule in plain)
        named = [*classes_named(brain), *(brain.declared_classes or {}).values()]
        classes = list({fold(text): text for text in ("self", *(world.classes if world else map(str, named)))}.values())
        targets = list(dict.fromkeys(["self", *(target for _, target in aimed)])) if len(aimed) > 2 else classes
        unaimed = [block.name.text for block in brain.behaviors.values()] + self.actions
        unaimed = [name for name in unaimed if name not in {conclusion for conclusion, _ in aimed}]
        fresh = [(name, target) for name in unaimed for target in targets]
        # As many draws of what the designer wrote as of all the rest, of which most makes no sense.
        self.conclusions = [*aimed] * max(1, len(fresh) // max(len(aimed), 1)) + fresh

        read = {(reading.sense.key, group) for reading, group in readings_by_class(brain)}
        unread = brain.senses.keys() - {key for key, _ in read}
        self._forms: dict[str, list[list[str]]] = {}  # by class and sense, with {} for the variable
        for key, forms in _forms_by_sense(brain, world).items():
            if key in brain.own_senses:
                groups = [group for name, group in brain.defines if name == key] or ["self"]
            elif world and key in world.senses:
                groups = list(world.senses[key].classes)
            else:
                groups = [fold(group) for group in classes if key in unread or (key, fold(group)) in read]
            for group in groups:
                self._forms.setdefault(group, []).append(forms)

    def clauses(self, variable: str, group: str, count: int) -> list[str]:
        """Up to so many, each on a sense of its own: of self, or of this variable over that class."""
        senses = [(forms, "self") for forms in self._forms.get("self", ())]
        senses += [(forms, variable) for forms in self._forms.get(fold(group), ()) if fold(group) != "self"]
        chosen = self._chance.sample(senses, min(count, len(senses)))
        return [self._chance.choice(forms).format(name) for forms, name in chosen]


def _forms_by_sense(brain: BrainModel, world: Vocabulary | None) -> dict[str, list[str]]:
    """A number is only compared where the brain has terms, a range or a threshold to say what its values mean."""
    marks: dict[str, list[float]] = {}
    for part in (part for condition in brain.expressions() for part, _ in walk(condition)):
        if isinstance(part, Compare) and isinstance(part.left, Reading) and isinstance(part.right, float):
            marks.setdefault(part.left.sense.key, []).append(part.right)
    forms: dict[str, list[str]] = {}
    for key, sense in (brain.senses | brain.own_senses).items():
        if sense.optional:  # a clause on it would make every object need it
            continue
        reading = f"{sense.name}[{{}}]"
        if words := [*(term.name for term in sense.terms.values()), *sense.labels.values()]:
            forms[key] = [f"{reading} IS {hedge}{word}" for word in words for hedge in ("", "", "NOT ")]
        elif sense.kind == "flag":
            forms[key] = [reading, f"NOT {reading}"]
        elif values := marks.get(key) or _quarters(sense.low, sense.high):
            forms[key] = [f"{reading} {sign} {show_number(value)}" for value in values for sign in ("<", ">=")]
    taken = {*forms, *brain.own_senses, *brain.numbers}
    flags = [
        sense for key, sense in (world.senses if world else {}).items() if sense.kind == "flag" and key not in taken
    ]
    return forms | {fold(flag.name): [f"{flag.name}[{{}}]", f"NOT {flag.name}[{{}}]"] for flag in flags}


def _plainest(actions: list[str]) -> list[str]:
    """Of one that comes at many levels, only the bare name, or it would crowd out the others."""
    kinds = Counter(action.partition("(")[0] for action in actions)
    return [action for action in actions if action in kinds or kinds[action.partition("(")[0]] <= _MAX_KINDS]


def _quarters(low: float, high: float) -> list[float]:
    return [low + (high - low) * part / 4 for part in (1, 2, 3)] if high - low < float("inf") else []
