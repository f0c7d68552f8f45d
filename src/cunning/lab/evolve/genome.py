"""Which parts of a team's text evolve, and the text that given genes make of it."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, pairwise, takewhile

from cunning.agent.learning.rule_similarity import exchanges
from cunning.agent.team import Team
from cunning.base.errors import Place
from cunning.lab.evolve.genes import ActionOrderLocus, Genes, Locus, NumberLocus, TermPointsLocus, WeightLocus
from cunning.lab.evolve.revision import Statement, Statements, revised
from cunning.language.expressions import Compare, Expression, Is, conjuncts, walk
from cunning.language.model import BrainModel, Output, Rule, Sense, Span, Term
from cunning.language.writer import Edit, apply_edits

_CORNER_STEP = 0.15  # of the way to its neighbours
_THRESHOLD_STEP = 0.12  # of its size
_MAX_COUNTED = 10  # a whole number up to this, after >= or <=, probably counts something


class Genome:
    """A gene's key says what it stands for, and not where, so it outlasts the adding and removing of lines."""

    def __init__(self, team: Team, parts: Collection[str]) -> None:
        """`parts` are among `lab.evolve.settings.PARTS`."""
        self.team, self.statements = team, Statements(team)
        self._seen: set[object] = set()
        self._taken = Counter[str]()
        self._weights = [
            self._weight(each) if "weights" in parts and isinstance(each, Rule) else None for each in team.parameters
        ]
        finders = {"terms": self._terms, "steering": self._fields, "thresholds": self._thresholds}
        found = (locus for part, find in finders.items() if part in parts for b in team.brains for locus in find(b))
        self._loci: list[Locus] = [*filter(None, self._weights), *found]
        self._orders = [order for brain in team.brains for order in self._orders_in(brain)] if "order" in parts else []
        self.keys = list(dict.fromkeys(chain(*(locus.keys for locus in self._loci), *(o.keys for o in self._orders))))

    def texts(self, genes: Genes) -> dict[str, str]:
        """Of the files that differ."""
        texts, edits = self.statements.texts, dict[str, list[Edit]]()
        for locus in self._loci:
            edits.setdefault(locus.file, []).extend(locus.edits(genes))
        for order in self._orders:
            own = edits.setdefault(order.file, [])
            steps = [_take_edited(texts[order.file], span, own) for span in order.spans]
            own += [(span, steps[at]) for span, at in zip(order.spans, order.of(genes), strict=True)]
        edited = {name: apply_edits(texts[name], changes) for name, changes in edits.items()}
        return {name: text for name, text in edited.items() if text != texts[name]}

    def express(self, genes: Genes) -> Team:
        return revised(self.team, self.texts(genes))

    def exchanged(self, genes: Genes) -> Iterator[dict[str, float]]:
        """The same plan for another term, as when the weights of "attack the druid" go to "attack the priest"."""
        for pairs in exchanges(self.team.parameters):
            changes = {}
            for one, other in ((self._weights[a], self._weights[b]) for pair in pairs for a, b in (pair, pair[::-1])):
                if one and other:
                    changes[one.keys[0]] = one.own_gene_for(other.value(genes), genes)
            if changes:
                yield {**genes, **changes}

    def _key(self, *words: object) -> str:
        key = " ".join(map(str, words))
        self._taken[key] += 1
        return key if self._taken[key] == 1 else f"{key} #{self._taken[key]}"

    def _claim(self, place: Place, purpose: str) -> Statement | None:
        """The statement there, if it may change, and another brain that includes it has not brought it up already."""
        claim = (statement := self.statements.at(place), purpose)
        is_new = claim not in self._seen
        self._seen.add(claim)
        return statement if is_new and self.statements.is_free(place) else None

    def _weight(self, rule: Rule) -> WeightLocus | None:
        if _is_locked(rule) or not (statement := self._claim(rule.place, "weight")):
            return None
        traits = [f"trait {rule.conclusion.key}", *(f"trait {part}".lower() for part in conjuncts(rule.condition))]
        return WeightLocus(statement.file, [self._key(statement.file, rule.identity), *traits], rule)

    def _thresholds(self, brain: BrainModel) -> Iterator[NumberLocus]:
        steps = [
            step for rule in brain.rules for step in brain.behavior_of(rule).steps if rule.conclusion is not step.action
        ]
        conditions = [
            *((rule.place, rule.condition) for rule in brain.all_rules if not _is_locked(rule)),
            *((step.action.name.place, step.precondition) for step in steps),
            *((replacement.place, replacement.step.precondition) for replacement in brain.replacements),
            *((steering.group.place, steering.condition) for steering in brain.steering),
        ]
        for place, condition in conditions:
            statement = self._claim(place, "thresholds")
            numbers = statement.numbers("if", "then") if statement else ()
            for (span, written), compare in zip(numbers, _comparisons(condition), strict=False):
                sense = brain.senses.get(compare.left.sense.key) or Sense(compare.left.sense)
                size = abs(written) or (sense.high - sense.low if sense.low < 0 < sense.high else 0.0)
                if statement and compare.comparator not in ("=", "!=") and 0 < size < math.inf:
                    counts = written.is_integer() and size <= _MAX_COUNTED and "=" in compare.comparator
                    whole = counts or compare.left.counts
                    step = max(_THRESHOLD_STEP * size, 0.3 * whole)
                    key = self._key(statement.file, statement.words)
                    yield NumberLocus(statement.file, [key], [span], written, step, sense.low, sense.high, whole)

    def _fields(self, brain: BrainModel) -> Iterator[NumberLocus]:
        for steering in brain.steering:
            if not (statement := self._claim(steering.group.place, "field")):
                continue
            tokens = list(takewhile(lambda token: token.key != "if", statement.tokens))
            numbers = {word.key: number for word, number in pairwise(tokens) if number.kind == "number"}
            for figure, number in numbers.items():
                if written := float(number.key):
                    keys = [self._key(statement.file, figure, "of", statement.words)]
                    yield NumberLocus(statement.file, keys, [(number.start, number.end)], written, None, 0, 1e6)
            if "strength" not in numbers and steering.strength == 1.0:
                keys = [self._key(statement.file, "strength of", statement.words)]
                yield _DefaultStrength(statement.file, keys, [(tokens[-1].end, tokens[-1].end)], 1.0, None)

    def _terms(self, brain: BrainModel) -> Iterator[Locus]:
        read = {name for other in self.team.brains for name in _terms_read(other, locked=False)}
        held = {name for other in self.team.brains for name in _terms_read(other, locked=True)}
        owners: list[Sense | Output] = [*brain.senses.values(), *brain.outputs.values()]
        for owner in owners:
            if any((owner.name.key, key) in read for key in owner.terms) and self._claim(owner.name.place, "terms"):
                yield from self._shapes(owner, {key for key in owner.terms if (owner.name.key, key) in held})

    def _shapes(self, owner: Sense | Output, held: set[str]) -> Iterator[Locus]:
        """`held` are the terms that a locked rule reads."""
        file, spans, fixed = (
            self.statements.at(owner.name.place).file,
            dict[float, list[Span]](),
            {owner.low, owner.high},
        )
        for key, term in owner.terms.items():
            numbers = list(self.statements.at(term.name.place).numbers())
            if term.curve in (None, "s_curve", "z_curve", "points"):
                for span, value in numbers[:: 2 if term.curve == "points" else 1]:
                    spans.setdefault(value, []).append(span)
                    fixed |= {value} if key in held else set()
            elif key not in held and isinstance(term.formula, float):
                steps = _curve_steps(owner, term) if term.curve != "linear" or len(numbers) == 1 else []
                for (span, value), step in zip(numbers, steps, strict=False):
                    if step != 0:
                        yield NumberLocus(file, [self._key(file, owner.name.key, key)], [span], value, step)
        values, corners = sorted(spans), []
        for at, value in enumerate(values):
            near = values[max(at - 1, 0) : at + 2]
            step = _CORNER_STEP * ((near[-1] - near[0]) / max(len(near) - 1, 1) or abs(value) or 1.0)
            low = max((other for other in fixed if other <= value), default=-math.inf)
            high = min((other for other in fixed if other >= value), default=math.inf)
            keys = [] if value in fixed else [self._key(file, owner.name.key, value)]
            corners.append(NumberLocus(file, keys, spans[value], value, step, low, high))
        yield TermPointsLocus(file, corners)

    def _orders_in(self, brain: BrainModel) -> Iterator[ActionOrderLocus]:
        used = {rule.conclusion.name.key for rule in brain.rules}
        for key, behavior in brain.behaviors.items():
            if key in used and len(behavior.steps) > 1 and self._claim(behavior.name.place, "order"):
                steps = [self.statements.at(step.action.name.place) for step in behavior.steps]
                keys = [self._key(step.file, "in", key, step.words) for step in steps]
                yield ActionOrderLocus(steps[0].file, keys, [step.span for step in steps])


class _DefaultStrength(NumberLocus):
    """A field's strength that its line leaves out."""

    def edits(self, genes: Genes) -> list[Edit]:
        return [(span, f" strength {text}") for span, text in super().edits(genes)]


def _is_locked(rule: Rule) -> bool:
    return rule.bounds[0] == rule.bounds[1]


def _comparisons(condition: Expression) -> Iterator[Compare]:
    """Those with a number, which are the only numbers in a condition."""
    return (part for part, _ in walk(condition) if isinstance(part, Compare) and isinstance(part.right, float))


def _terms_read(brain: BrainModel, locked: bool) -> Iterator[tuple[str, str]]:
    rules = [rule for rule in brain.all_rules if _is_locked(rule) == locked]
    for condition in chain((rule.condition for rule in rules), () if locked else brain.targeted_expressions()):
        yield from ((part.reading.sense.key, part.term.key) for part, _ in walk(condition) if isinstance(part, Is))
    yield from ((output.key, term.key) for rule in rules for output, term in rule.settings)


def _curve_steps(owner: Sense | Output, term: Term) -> list[float | None]:
    """Its middle moves by a share of its width, and its width or slope is multiplied."""
    if term.curve == "linear":
        size = owner.high - owner.low
        return [_THRESHOLD_STEP * (size if size < math.inf else abs(term.parameters[0]) or 1.0)]
    if term.parameters[1] == 0:
        return []
    return [0.3 * abs(1 / term.parameters[1] if term.curve == "sigmoid" else term.parameters[1]), None]


def _take_edited(text: str, span: Span, edits: list[Edit]) -> str:
    """That stretch of the text, with the edits inside it made, and taken off the list."""
    start, end = span
    inside = [edit for edit in edits if start <= edit[0][0] < end]
    edits[:] = [edit for edit in edits if edit not in inside]
    return apply_edits(text[start:end], [((a - start, b - start), new) for (a, b), new in inside])
