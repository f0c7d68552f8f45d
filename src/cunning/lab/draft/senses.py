"""A draft's `sense` lines, with terms from the spread of the values that were seen."""

import math
from dataclasses import dataclass

import numpy as np

from cunning.base.names import fold, shorten
from cunning.language.expressions import show_number
from cunning.language.tokens import statements
from cunning.worlds.own_game.scene_notes import MAX_LABELS, ClassNotes, SenseNotes

NAME_RULE = "a name is one word of letters, digits and _, and is none of IF THEN AND OR NOT IS WITH"
_KINDS = {"number": "a number", "flag": "a flag", "label": "a label", "other": "something else"}


@dataclass(frozen=True)
class DraftSense:
    name: str
    lines: list[str]  # none for one that is left out
    why_left_out: str = ""
    example: str = ""  # of a clause, with {} for the sense and its object
    classes: tuple[str, ...] = ()  # whose objects all had it


def is_name(text: str) -> bool:
    return [[(token.kind, token.text) for token in tokens] for tokens in statements(text)] == [[("name", text)]]


def draft_senses(classes: list[ClassNotes]) -> list[DraftSense]:
    """A `sense` line serves all classes, so their values are pooled."""
    owners: dict[str, list[tuple[ClassNotes, SenseNotes]]] = {}
    for group in classes:
        for key, sense in group.senses.items():
            owners.setdefault(key, []).append((group, sense))
    return [_draft_sense(found) for found in owners.values()]


def _draft_sense(owners: list[tuple[ClassNotes, SenseNotes]]) -> DraftSense:
    senses = [sense for _, sense in owners]
    name, kinds = senses[0].name, {kind for sense in senses for kind in sense.kinds}
    labels = {key: label for sense in senses for key, label in sense.labels.items()}
    if why := _obstacle(name, kinds, list(labels.values())):
        return DraftSense(name, [], why)
    whole = tuple(
        group.name for group, sense in owners if sense.count == group.objects and "property" not in sense.kinds
    )
    where = "of " + ", ".join(group.name + " (not always there)" * (group.name not in whole) for group, _ in owners)
    if "flag" in kinds:
        return DraftSense(name, [f"sense {name}  # {where}; a flag"], "", "{}", whole)
    if "label" in kinds:
        line = f"sense {name}: {', '.join(sorted(labels.values()))}  # {where}; add any label that did not come up"
        return DraftSense(name, [line], "", f"{{}} IS {min(labels.values())}", whole)
    least, most = min(sense.least for sense in senses), max(sense.most for sense in senses)
    if least >= most:
        seen = f"always {least:g}" if least == most else "never finite"
        return DraftSense(name, [f"sense {name}  # {where}; {seen}, so it has no terms yet"])
    low, middle, high = _points([value for sense in senses for value in sense.samples], least, most)
    lines = [
        f"sense {name}  # {where}; seen from {_rounded(least, most - least, 3)} to {_rounded(most, most - least, 3)}",
        f"  low     falling {low} {middle}",
        f"  medium  triangle {low} {middle} {high}",
        f"  high    rising {middle} {high}",
    ]
    return DraftSense(name, lines, "", "{} IS low", whole)


def _obstacle(name: str, kinds: set[str], labels: list[str]) -> str | None:
    if not is_name(name):
        return NAME_RULE
    if fold(name) == "count":
        return "count[CLASS] is the number of a class's objects; give this another name"
    if kinds == {"property"}:
        return "a property, which was not run; a rule can read it all the same"
    kinds = kinds - {"property"}
    if not kinds:
        return "it never had a value"
    if kinds == {"other"}:
        return "it is no number, flag or label; give each part of it as a sense of its own"
    if len(kinds) > 1:
        return f"it was {' and also '.join(text for kind, text in _KINDS.items() if kind in kinds)}"
    if len(labels) > MAX_LABELS:
        return f"it had more than {MAX_LABELS} different texts"
    odd = next((label for label in labels if not is_name(label)), None)
    return None if odd is None else f"it has the label '{shorten(odd)}', but {NAME_RULE}"


def _points(samples: list[float], least: float, most: float) -> tuple[str, str, str]:
    """The 10th, 50th and 90th percentiles; or, where most values are alike, the ends and the middle."""
    low, middle, high = map(float, np.quantile(samples or [least], [0.1, 0.5, 0.9]))
    low, high = (low, high) if low < high else (least, most)
    first, second, third = (_rounded(point, high - low) for point in (low, middle, high))
    return first, _rounded((low + high) / 2, high - low) if second in (first, third) else second, third


def _rounded(value: float, spread: float, digits: int = 2) -> str:
    """To so many digits of the spread."""
    return show_number(round(value, digits - 1 - math.floor(math.log10(spread))) + 0.0)
