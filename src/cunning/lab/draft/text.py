"""A draft's text. Whatever the game has named is either a valid name, or made safe inside a comment."""

import random
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from cunning.base.errors import Problems
from cunning.base.files.text import TextFile
from cunning.base.names import fold, shorten
from cunning.lab.draft.plan import CLASS_RULE, DraftAction, Plan, is_class_name, usable_classes
from cunning.lab.draft.senses import NAME_RULE, DraftSense, draft_senses, is_name
from cunning.language.expressions import show_number
from cunning.language.lints import lint
from cunning.language.reader import read_model
from cunning.worlds.own_game.scene_notes import SELF, SceneNotes

_WIDTH = 110
_IF_FAILED = "it may need an argument or a condition"
_NOT_CLASSES = {
    "property": "a property, which was not run; if it gives a list of objects, a rule can read it as a class",
    "other": "it is no list of objects; put a lone object in a list, and a plain value on self",
}


def random_rules(actions: Sequence[DraftAction]) -> list[str]:
    """Their weights are equal, so `variety` chooses among them; and low, so that the user's rules come first."""
    return ["variety 0.05", *(f"ALWAYS {action} WITH 0.1" for action in actions)] if actions else []


def output_lines(plan: Plan, chance: random.Random | None = None) -> Iterator[str]:
    """Each output rests at the value nearest to 0; or with `chance`, anywhere in its range."""
    for name, bounds in plan.outputs.items():
        low, high = bounds or (0.0, 0.0)
        rest = chance.uniform(low, high) if chance else min(max(0.0, low), high)
        yield f"output {name} {show_number(low)}..{show_number(high)}" if bounds else f"output {name}"
        yield f"  steady  constant {show_number(rest)}"
        yield f"ALWAYS {name} IS steady"


def draft_text(plan: Plan, notes: SceneNotes, fights: int) -> tuple[str, list[str]]:
    """The brain, and what it has had to leave out."""
    classes = usable_classes(notes)
    senses = draft_senses([notes.classes[fold(name)] for name in classes])
    omissions = list(_omissions(plan, notes, senses))

    def text(declares_classes: bool) -> str:
        sections = [
            _comment(f"A draft from {notes.scenes:,} scenes in {fights} fight{'s' * (fights != 1)}."),
            _name_lines(plan, notes, declares_classes),
            _sense_lines(senses),
            _rule_lines(plan, senses),
            [line for omission in omissions for line in _comment(f"Left out: {omission}.")],
        ]
        return "format 1\n" + "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"

    # Only a `classes:` line can say that two classes with similar names are both meant.
    return text(_has_warnings(text(False))), omissions


def _name_lines(plan: Plan, notes: SceneNotes, declares_classes: bool) -> list[str]:
    groups = [notes.classes[fold(name)] for name in usable_classes(notes)[1:]]
    classes = {fold(group.name): group.name for group in groups}
    classes |= {fold(each.target): each.target for each in plan.actions.values() if fold(each.target) != SELF}
    actions = [action.name for action in plan.actions.values()]
    if not (classes or actions):
        return []
    lines = _comment("Once a list below is complete, remove its #, so that a misspelt name is an error.")
    if classes:
        lines += [f"{'' if declares_classes else '# '}classes: {', '.join(classes.values())}"]
        lines += [f"#   {group.name}: up to {group.most_at_once} in a scene" for group in groups]
    return lines + ([f"# actions: {', '.join(actions)}"] if actions else [])


def _sense_lines(senses: list[DraftSense]) -> list[str]:
    lines = [line for sense in senses for line in sense.lines]
    if any(len(sense.lines) > 1 for sense in senses):
        about = "The terms follow the spread of the values that were seen; move them to where the game changes. "
        return _comment(about + "No sense has a range, which would clamp the values that better play brings.") + lines
    return lines


def _rule_lines(plan: Plan, senses: list[DraftSense]) -> list[str]:
    lines = []
    if working := plan.working:
        examples = [rule for action in working if (rule := _example(action, senses))][:2]
        lines += _comment("Write your rules here" + (", in this form:" if examples else "."))
        lines += [f"# {rule}" for rule in examples]
        lines += ["", *_comment("Until then it chooses at random. Delete these lines as your rules replace them.")]
        lines += random_rules(working)
    elif not plan.outputs:
        lines += _comment("Write your rules here, with your game's actions: IF CONDITION THEN ACTION[CLASS] WITH 0.7")
    lines += [f"# ALWAYS {action} WITH 0.1" for action in plan.actions.values() if action.failure]
    if plan.outputs:
        about = "Give each output further terms, such as 'push linear 0.5 * SENSE', and write rules that choose them."
        lines += [""] * bool(lines) + _comment(about) + list(output_lines(plan))
    return lines


def _example(action: DraftAction, senses: list[DraftSense]) -> str | None:
    for sense in senses:
        if sense.example and fold(action.target) in map(fold, sense.classes):
            reading = sense.name if fold(action.target) == SELF else f"{sense.name}[{action.target}]"
            return f"IF {sense.example.format(reading)} THEN {action} WITH 0.7"
    return None


def _omissions(plan: Plan, notes: SceneNotes, senses: list[DraftSense]) -> Iterator[str]:
    for name, kind in notes.other_keys.items():
        if fold(name) not in notes.classes:
            yield f"the scene's '{shorten(name)}' ({_NOT_CLASSES[kind]})"
    for group in notes.classes.values():
        if not is_class_name(group.name):
            yield f"the class '{shorten(group.name)}' ({CLASS_RULE})"
        yield from (
            f"the action '{shorten(name)}' ({NAME_RULE})" for name in group.actions.values() if not is_name(name)
        )
    yield from (f"the sense '{shorten(sense.name)}' ({sense.why_left_out})" for sense in senses if not sense.lines)
    for action in plan.actions.values():
        if action.failure:
            yield f"the action '{action.name}' (the game failed on it with '{shorten(action.failure)}'; {_IF_FAILED})"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _has_warnings(text: str) -> bool:
    model = read_model(TextFile(Path("draft.brain"), text), problems := Problems())
    problems.raise_errors()
    lint(model, problems)
    return bool(problems.warnings)
