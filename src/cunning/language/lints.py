"""Warnings about a brain that is legal, but probably not what its designer meant."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from cunning.base.errors import Place, Problems
from cunning.base.names import closest, suggestion
from cunning.language.expressions import ALWAYS, Expression, Name, conjuncts
from cunning.language.gaps import idle_gaps
from cunning.language.model import BrainModel, Rule
from cunning.language.ranges import contradiction
from cunning.language.usage import classes_named

_MAX_CLAUSES_COMPARED = 6  # a rule's subsets of clauses are tried one by one
_MAX_NAMES_COMPARED = 200
_MAX_PAIRS_COMPARED = 20_000  # pairs of names, for each kind of warning
_TYPO_SIMILARITY = 0.82

_Clauses = frozenset[Expression]


def lint(model: BrainModel, problems: Problems, *, in_world: bool = False) -> None:
    """Warn about an error-free model. A world checks names and may bar actions, so in one some lints are skipped."""
    if not model.all_rules:
        if not (
            model.outputs or model.replacements or model.senses or model.behaviors or model.steering or model.includes
        ):
            problems.warn("the brain has no rules, so it never acts", Place(str(model.path)))
        return  # a file of parts, made to be included
    for rule in model.all_rules:
        if cause := contradiction(model, rule.condition):
            problems.warn(f"this rule can never win: {cause}", rule.place)
    if not (model.variety or model.commitment):
        _outranked_rules(model, problems, in_world)
    for sense, where in idle_gaps(model):
        problems.warn(
            f"gap in {sense.name}: no rule on it fires {where}, which can leave the character idle; "
            "overlap the terms, or add a fallback with OTHERWISE",
            sense.name.place,
        )
    if (q := model.q) and q.parts and not (q.reward or q.table):
        problems.warn("this Q-brain has no table and no 'reward:' line, so it will always choose at random", q.place)
    _unused_behaviors(model, problems)
    _unused_outputs_and_replacements(model, problems)
    if not in_world:
        _behaviors_as_actions(model, problems)
        _likely_typos(model, problems)


def _outranked_rules(model: BrainModel, problems: Problems, in_world: bool) -> None:
    competing = [rule for rule in model.rules if not (rule.fallback or rule.distinct or rule.columns)]
    strongest_first = sorted(competing, key=lambda rule: -rule.weight * model.contribution)
    unconditional = {
        key for key, behavior in model.behaviors.items() if any(s.requirement == ALWAYS for s in behavior.steps)
    }
    best_same_choice: dict[tuple[_Clauses, object], Rule] = {}
    best_unconditional: dict[tuple[_Clauses, object], Rule] = {}
    for rule in strongest_first:
        clauses, choice = frozenset(conjuncts(rule.condition)), (rule.target, rule.conclusion.key)
        if winner := _winner(rule, clauses, best_same_choice, choice):
            problems.warn(f"this rule can never win: {_outranks(winner, rule)} and makes the same choice", rule.place)
        elif not in_world and (winner := _winner(rule, clauses, best_unconditional, rule.target)):
            problems.warn(
                f"this rule can never win while {winner.conclusion} is usable: {_outranks(winner, rule)}", rule.place
            )
        best_same_choice.setdefault((clauses, choice), rule)
        if rule.conclusion.name.key in unconditional or rule.conclusion.name.key not in model.behaviors:
            best_unconditional.setdefault((clauses, rule.target), rule)


def _winner(rule: Rule, clauses: _Clauses, best: dict[tuple[_Clauses, object], Rule], choice: object) -> Rule | None:
    """A stronger rule with the same clauses, or a heavier one with only some of them.

    A narrower rule of equal weight is left alone: that is how every brain starts, before it has learned.
    """
    if same := best.get((clauses, choice)):
        return same
    sizes = range(len(clauses) if len(clauses) <= _MAX_CLAUSES_COMPARED else 1)
    broader = (best.get((frozenset(some), choice)) for size in sizes for some in combinations(clauses, size))
    heavier = [other for other in broader if other and other.weight > rule.weight]
    return min(heavier, key=lambda other: other.place, default=None)


def _outranks(winner: Rule, rule: Rule) -> str:
    where = f"line {winner.place.line}" if winner.source == rule.source else str(winner.place)
    return f"the rule at {where} always outranks it"


def _behaviors_as_actions(model: BrainModel, problems: Problems) -> None:
    """An `actions:` line says that the game really has such an action."""
    for key, behavior in model.behaviors.items() if model.declared_actions is None else ():
        for name in (line.action.name for line in behavior.lines if not line.calls):
            if name.key != key and name.key in model.behaviors:
                problems.warn(
                    f"'{name}' is a behavior, but here it is handed to the game as an action; write 'do {name}' "
                    "to try its actions, or list it in an 'actions:' line if the game has it",
                    name.place,
                )


def _unused_behaviors(model: BrainModel, problems: Problems) -> None:
    """An included file is a library, of which a brain need not use everything."""
    used = {rule.conclusion.name.key: rule.conclusion.name for rule in model.rules}
    called = {line.action.name.key for line in model.lines() if line.calls}
    bare_actions = [name.text for key, name in used.items() if key not in model.behaviors]
    unused = (behavior.name for key, behavior in model.behaviors.items() if key not in used and key not in called)
    for position, name in enumerate(name for name in unused if name.place.file == str(model.path)):
        likely = closest(name.text, bare_actions) if position * len(bare_actions) < _MAX_PAIRS_COMPARED else None
        hint = f"did you mean it where a rule says '{likely}'?" if likely else "no rule leads to it"
        problems.warn(f"unused behavior '{name}': {hint}", name.place)


def _unused_outputs_and_replacements(model: BrainModel, problems: Problems) -> None:
    concluded = {output.key for rule in model.output_rules for output, _ in rule.settings}
    for name in (output.name for output in model.outputs.values()):
        if name.key not in concluded and name.place.file == str(model.path):
            problems.warn(f"no rule sets the output '{name}'", name.place)
    behaviors = {rule.conclusion.name.key: model.behavior_of(rule) for rule in model.rules if model.replacements}
    taken = {step.action.name.key: step.action.name.text for each in behaviors.values() for step in each.steps}
    replaced = (action.name for replacement in model.replacements for action in replacement.actions)
    idle = (name for name in replaced if name.key not in taken and name.place.file == str(model.path))
    for position, name in enumerate(idle):
        hint = suggestion(name.text, taken.values()) if position * len(taken) < _MAX_PAIRS_COMPARED else ""
        problems.warn(f"no rule leads to an action '{name}', so it is never replaced{hint}", name.place)


def _likely_typos(model: BrainModel, problems: Problems) -> None:
    """Names that need no declaration, and are nearly another name."""
    declared = [sense.name.text for sense in model.senses.values() if sense.declared]
    for name, likely in _near_misses((sense.name for sense in model.senses.values() if not sense.declared), declared):
        problems.warn(f"the sense '{name}' is not declared; did you mean '{likely}'?", name.place)
    used = {rule.conclusion.name: None for rule in model.rules}
    behaviors = [name.text for name in used if name.key in model.behaviors]
    for name, likely in _near_misses((name for name in used if name.key not in model.behaviors), behaviors):
        problems.warn(f"'{name}' is no behavior, and so is taken as an action; did you mean '{likely}'?", name.place)
    if model.declared_classes is None:
        commonest_first = [name for name, _ in Counter(classes_named(model)).most_common(_MAX_NAMES_COMPARED)]
        for position, group in enumerate(commonest_first):
            for name, likely in _near_misses([group], [other.text for other in commonest_first[:position]]):
                problems.warn(f"the class '{name}' is nearly another's name; did you mean '{likely}'?", name.place)


def _near_misses(names: Iterable[Name], known: list[str]) -> Iterator[tuple[Name, str]]:
    for name in islice(names, _MAX_NAMES_COMPARED):
        likely = closest(name.text, known[:_MAX_NAMES_COMPARED], _TYPO_SIMILARITY)
        if likely and abs(len(likely) - len(name.text)) <= 1:
            yield name, likely
