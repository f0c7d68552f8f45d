"""Which statements of a team came into play, going by the rules that were chosen."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from cunning.agent.team import Team
from cunning.lab.evolve.claims import Claims
from cunning.lab.evolve.evaluate import CandidateResult
from cunning.lab.evolve.reach import used_behaviors, used_lines
from cunning.lab.evolve.revision import Statement, Statements
from cunning.lab.evolve.term_loci import owners_of, terms_in
from cunning.language.expressions import ALWAYS
from cunning.language.model import BrainModel
from cunning.language.preparation import used_defines


class InPlay:
    def __init__(self, team: Team, statements: Statements) -> None:
        self._team, self._at, claims = team, statements.at, Claims(statements)
        counted = {
            self._at(rule.place): (rule, team.weight_index(brain.parameter_of(rule)))
            for brain in team.brains
            for rule in brain.rules + brain.output_rules
        }
        self._keys = {line: claims.key(line.file, rule.identity) for line, (rule, _) in counted.items()}
        self._counts = {self._keys[line]: index for line, (_, index) in counted.items()}

    @property
    def rules(self) -> list[str]:
        """Those that can be chosen. A rule's key is that of its weight's gene."""
        return list(self._counts)

    def chosen(self, all_played: Collection[CandidateResult]) -> list[str]:
        """Rules that share a weight share one count."""
        uses = [sum(own) for own in zip(*(played.rule_uses for played in all_played), strict=True)]
        return [key for key, index in self._counts.items() if uses[index]]

    def never_chosen(self, chosen: Collection[str]) -> set[Statement]:
        return {line for line, key in self._keys.items() if key not in chosen}

    def uncounted(self) -> list[Statement]:
        """Those that may be idle without the counts showing it."""
        places = []
        for brain in self._team.brains:
            places += [rule.place for rule in brain.rules if rule.number]
            places += [rule.place for rule in (*brain.evidence, *brain.output_rules, *brain.updates)]
            places += [replacement.place for replacement in brain.replacements]
            places += [field.group.place for field in brain.steering if field.condition != ALWAYS]
        return list(dict.fromkeys(map(self._at, places)))

    def reached(self, idle: Collection[Statement]) -> set[Statement]:
        """The other rules, and the behaviors, defines, terms and numbers that they lead to."""
        return {line for brain in self._team.brains for line in self._reached(self._without(brain, idle))}

    def _without(self, brain: BrainModel, idle: Collection[Statement]) -> BrainModel:
        rules, output_rules, evidence, updates = (
            [rule for rule in kind if self._at(rule.place) not in idle]
            for kind in (brain.rules, brain.output_rules, brain.evidence, brain.updates)
        )
        brain = replace(brain, rules=rules, output_rules=output_rules, evidence=evidence, updates=updates)
        return replace(
            brain,
            behaviors={behavior.name.key: behavior for behavior in used_behaviors(brain)},
            steering=[field for field in brain.steering if self._at(field.group.place) not in idle],
            replacements=[each for each in brain.replacements if self._at(each.place) not in idle],
        )

    def _reached(self, brain: BrainModel) -> Iterator[Statement]:
        rules, steps, defines = [*brain.all_rules, *brain.updates], list(used_lines(brain)), used_defines(brain)
        roots = [root for step in steps for root in step.expressions()]
        roots += [root for field in brain.steering for root in field.expressions()]
        read = terms_in(rules, [*roots, *(define.value for define in defines), *brain.formulas()])
        names = [*(step.action.name for step in steps), *(field.group for field in brain.steering)]
        names += [define.name for define in defines]
        names += [t.name for each in owners_of(brain) for key, t in each.terms.items() if (each.name.key, key) in read]
        lines = [*(self._at(rule.place) for rule in rules), *(self._at(name.place) for name in names)]
        words = {token.key for line in lines for token in line.tokens}
        yield from lines
        yield from (self._at(number.place) for key, number in brain.numbers.items() if key in words)
