"""Changes to what a team's brains are made of: new rules, fewer rules, and behaviors filled from the world's actions.

This is the future work of the thesis's chapter 9. The changes are drawn at random, and fights then decide.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cunning.agent.team import Team
from cunning.base.files.text import LINE_END
from cunning.lab.evolve.reach import is_locked
from cunning.lab.evolve.revision import Statement, Statements, name_of
from cunning.lab.evolve.rule_vocabulary import RuleVocabulary
from cunning.language.behaviors import Behavior
from cunning.language.expressions import ALWAYS, And, Clause, Expression, Name, Since, walk
from cunning.language.model import BrainModel
from cunning.language.rules import Rule
from cunning.language.vocabulary import Vocabulary
from cunning.language.writer import Edit, apply_edits

_MARK = "   # discovered"
_ATTEMPTS = 20  # for each change that is wanted


@dataclass(frozen=True)
class Change:
    what: str  # for the report
    texts: dict[str, str]
    cuts_written: bool = False  # whether it removes anything that the designer wrote


def size_of(team: Team) -> int:
    """How much there is to read: each rule and each action of a behavior counts one, and so does each clause."""

    def size(condition: Expression) -> int:
        return 1 + sum(isinstance(part, Clause) for part, _ in walk(condition))

    blocks = {(block.name.key, block.name.place): block for b in team.brains for block in b.behaviors.values()}
    steps = (step for block in blocks.values() for step in block.lines)
    return sum(size(rule.condition) for rule in team.all_rules) + sum(size(step.precondition) for step in steps)


class Discovery:
    def __init__(
        self,
        team: Team,
        vocabulary: Callable[[Team, BrainModel], Vocabulary | None],
        seed: int,
        written: Team | None = None,
    ) -> None:
        """`written` is the team as its designer wrote it, if discovery has changed it since."""
        self._written = Statements(written or team).words
        self._team, self._statements, self._chance = team, Statements(team), random.Random(seed)
        self._brains = [
            (brain, RuleVocabulary(brain, vocabulary(team, brain), brain is team.coordinator, self._chance))
            for brain in team.brains
            if not brain.is_locked
        ]

    @property
    def added(self) -> list[Rule]:
        return [rule for rule in self._team.all_rules if not self._is_written(self._statements.at(rule.place))]

    def changes(self, wanted: int) -> Iterator[Change]:
        """At most so many, all different. Some may not pass the checker."""
        kinds = {self._new_rule: 4, self._narrower_rule: 2, self._new_behavior: 1, self._new_step: 3}
        kinds |= {self._new_evidence: 3, self._fewer_rules: 1, self._fewer_steps: 1}
        made: set[str] = set()
        for _ in range(_ATTEMPTS * wanted if self._brains else 0):
            (kind,) = self._chance.choices(list(kinds), list(kinds.values()))
            if len(made) < wanted and (change := kind(*self._chance.choice(self._brains))) and change.what not in made:
                made.add(change.what)
                yield change

    def without(self, rules: Sequence[Rule]) -> Change | None:
        """Locked rules stay, and the last for anything that other lines name. A behavior goes with its last rule.

        Rules that share a number as their weight go all together, or not at all.
        """
        team, at = self._team, self._statements.at
        gone = {at(rule.place): rule for rule in rules if not is_locked(rule) and self._is_free(rule)}
        for brain in team.brains:
            for group in _groups_to_keep_one_of(brain, brain is team.coordinator):
                if group and all(at(rule.place) in gone for rule in group):
                    gone.pop(at(group[-1].place), None)
        for brain in team.brains:
            shared = {rule.number for rule in brain.all_rules if rule.number and at(rule.place) not in gone}
            for rule in (rule for rule in brain.all_rules if rule.number in shared):
                gone.pop(at(rule.place), None)
        if not gone:
            return None
        leading = {rule.conclusion.name for rule in team.all_rules if at(rule.place) not in gone}
        leading |= {line.action.name for brain in team.brains for line in brain.lines() if line.calls}
        lines, orphans = list(gone), {rule.conclusion.name for rule in gone.values()} - leading
        blocks, cuts_written = {}, any(map(self._is_written, gone))
        for block in (block for brain, _ in self._brains for block in brain.behaviors.values()):
            may_go = cuts_written or not self._is_written(at(block.name.place))
            if block.name in orphans and may_go and self._statements.is_free(block.name.place):
                blocks[at(block.name.place)] = f"{'sequence' if block.is_sequence else 'behavior'} {block.name}"
                lines += map(at, [block.name.place, *(s.action.name.place for s in block.lines)])
        edits: dict[str, list[Edit]] = {}
        for statement in dict.fromkeys(lines):
            edits.setdefault(statement.file, []).append((statement.lines, ""))
        descriptions = {statement: rule.text for statement, rule in gone.items()}
        descriptions |= blocks
        what = "; ".join(f"{statement.file}: removed {text}" for statement, text in descriptions.items())
        texts = {name: apply_edits(self._statements.texts[name], own) for name, own in edits.items()}
        return Change(what, texts, cuts_written)

    def _new_rule(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        if not phrases.conclusions:
            return None
        conclusion, target = self._chance.choice(phrases.conclusions)
        return self._appended(brain, [self._rule(phrases, conclusion, target)])

    def _narrower_rule(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        """A rule again, with one more clause and more weight: a special case that comes first."""
        rule = self._chance.choice(brain.rules) if brain.rules else None
        clauses = phrases.clauses(str(rule.target), str(rule.target.group), 1) if rule else []
        if not rule or not clauses or rule.distinct or rule.cooldown is not None or clauses[0] in rule.text:
            return None
        known = [] if rule.condition == ALWAYS else [str(And((rule.condition,)))]
        weight = round(self._chance.uniform(rule.weight, 1), 2)
        line = f"IF {' AND '.join(known + clauses)} THEN {rule.conclusion}[{rule.target}] WITH {weight:g}"
        return self._appended(brain, [line + " URGENT" * rule.urgent])

    def _new_evidence(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        """A reason for or against a choice that some rule makes, with whatever arguments."""
        if not (rules := [rule for rule in brain.rules if not (rule.fallback or rule.columns)]):
            return None
        rule = self._chance.choice(rules)
        target, verb = rule.target.group.text, self._chance.choice(("prefer", "avoid"))
        if not (clauses := phrases.clauses(target, target, self._chance.choice((1, 1, 2)))):
            return None
        conclusion, weight = f"{verb} {rule.conclusion.name}[{target}]", self._chance.randint(2, 8) / 10
        return self._appended(brain, [f"IF {' AND '.join(clauses)} THEN {conclusion} WITH {weight:g}"])

    def _new_behavior(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        if len(phrases.actions) < 2 or not phrases.conclusions:
            return None
        _, target = self._chance.choice(phrases.conclusions)
        actions = self._chance.sample(phrases.actions, min(self._chance.randint(2, 3), len(phrases.actions)))
        name = next(f"Plan{number}" for number in count(1) if f"plan{number}" not in brain.behaviors)
        steps = [f"  {self._step(phrases, action, target)}" for action in actions]
        return self._appended(brain, [self._rule(phrases, name, target), f"behavior {name}", *steps])

    def _new_step(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        if not (found := self._some_behavior(brain)) or not phrases.actions:
            return None
        behavior, target = found
        step = self._step(phrases, self._chance.choice(phrases.actions), target)
        beside = self._statements.at(self._chance.choice(behavior.lines).action.name.place)
        text, (start, end) = self._statements.texts[beside.file], beside.span
        line_break = _line_end_of(text) + text[beside.lines[0] : start]
        edits = [((start, start), step + _MARK + line_break), ((end, end), line_break + step + _MARK)]
        edited = apply_edits(text, [self._chance.choice(edits)])
        return Change(f"{beside.file}: added {step} to {behavior.name}", {beside.file: edited})

    def _fewer_rules(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        rules = brain.rules + [rule for rule in brain.evidence if rule in self.added]
        if not rules or brain.rules == [one := self._chance.choice(rules)]:
            return None
        return self.without([rule for rule in rules if rule is one or (one.number and rule.number == one.number)])

    def _fewer_steps(self, brain: BrainModel, phrases: RuleVocabulary) -> Change | None:
        if not (found := self._some_behavior(brain)) or len(found[0].lines) < 2:
            return None
        action = self._chance.choice(found[0].lines).action
        line = self._statements.at(action.name.place)
        edited = apply_edits(self._statements.texts[line.file], [(line.lines, "")])
        return Change(
            f"{line.file}: removed {action} from {found[0].name}", {line.file: edited}, self._is_written(line)
        )

    def _some_behavior(self, brain: BrainModel) -> tuple[Behavior, str] | None:
        """One that may change, as a sequence may not, and a class that it is aimed at."""
        aimed = [(brain.behaviors.get(rule.conclusion.name.key), rule.target.group.text) for rule in brain.rules]
        plain = [(block, group) for block, group in aimed if block and not block.is_sequence]
        free = [(block, group) for block, group in plain if self._statements.is_free(block.name.place)]
        return self._chance.choice(free) if free else None

    def _rule(self, phrases: RuleVocabulary, conclusion: str, target: str) -> str:
        clauses = phrases.clauses(target, target, self._chance.choice((0, 1, 1, 1, 2, 2)))
        opening = f"IF {' AND '.join(clauses)} THEN" if clauses else "ALWAYS"
        return f"{opening} {conclusion}[{target}] WITH {self._chance.randint(4, 10) / 10:g}"

    def _step(self, phrases: RuleVocabulary, action: str, target: str) -> str:
        return " IF ".join([action, *phrases.clauses("target", target, self._chance.randint(0, 1))])

    def _appended(self, brain: BrainModel, lines: list[str]) -> Change:
        name = name_of(self._team, brain.path.resolve())
        text = self._statements.texts[name]
        line_end = _line_end_of(text)
        opening = "" if not text or LINE_END.match(text[-1]) else line_end
        added = opening + line_end.join([lines[0] + _MARK, *lines[1:], ""])
        return Change(f"{name}: added {' / '.join(map(str.strip, lines))}", {name: text + added})

    def _is_written(self, statement: Statement) -> bool:
        return (statement.file, statement.words) in self._written

    def _is_free(self, rule: Rule) -> bool:
        return self._statements.is_free(rule.place)


def _groups_to_keep_one_of(brain: BrainModel, coordinates: bool) -> Iterator[list[Rule]]:
    """The rules behind each objective, and behind all that a reward, a piece of evidence or a `since` names."""
    named = {name for reward in brain.rewards for name in reward.behaviors}
    named |= {rule.conclusion.name for rule in brain.rules if coordinates}
    for name in dict.fromkeys(rule.conclusion.name for rule in brain.rules if rule.conclusion.name in named):
        yield [rule for rule in brain.rules if rule.conclusion.name == name]
    for evidence in brain.evidence:
        yield [rule for rule in brain.rules if evidence.is_evidence_for(rule)]
    cooldowns = {rule.cooldown_test for rule in brain.rules} | {line.cooldown_test for line in brain.lines()}
    parts = (part for root in brain.expressions() if root not in cooldowns for part, _ in walk(root))
    for timer in dict.fromkeys(part.timer for part in parts if isinstance(part, Since)):
        yield [rule for rule in brain.rules if timer in _names_in(brain.behavior_of(rule))]


def _names_in(behavior: Behavior) -> list[Name]:
    return [behavior.name, *behavior.called, *(step.action.name for step in behavior.steps)]


def _line_end_of(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"
