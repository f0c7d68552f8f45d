"""The few largest changes that training made, each with the weights that would undo it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.lab.match.statistics import Gain
from cunning.lab.train.displacement import Displacements, displacements_in, guess_displacements, undoing_weights
from cunning.lab.train.judged_fights import JudgedFights
from cunning.lab.train.outcomes.choices import Choices
from cunning.lab.train.rule_groups import Group, RuleGroups, chooses_action, place_of
from cunning.language.rules import Rule

_RIVALS_SHARE = 0.9  # of the decisions that a group won or lost, those that its rivals must account for
_NAMED_SHARE = 0.99


@dataclass
class Change:
    description: str  # such as "Ranking A above B"
    undone: list[tuple[int, float]]  # places among the weights, and the values that undo it
    worth: Gain | None = None  # once it is measured: by how much the learned team beats itself with this undone
    fights: int = 0  # that measured it

    def undo(self, learned: Weights) -> Weights:
        weights = learned.copy()
        for at, value in self.undone:
            weights[at] = value
        return weights


def largest_changes(team: Team, learned: Weights, fights: JudgedFights, most: int) -> list[Change]:
    """`fights` are the learned team's. No fight is played, so the sizes are only a guess at what matters."""
    sized = [*islice(_of_choices(team, learned, fights), most), *_of_single_values(team, learned)]
    return [change for _, change in sorted(sized, key=lambda pair: -pair[0])[:most]]


def _of_single_values(team: Team, learned: Weights) -> Iterator[tuple[float, Change]]:
    """Numbers, evidence and output rules. The size is the share of its range by which each moved."""
    for at, (parameter, value) in enumerate(zip(team.parameters, learned.tolist(), strict=True)):
        if value != parameter.value and not chooses_action(parameter):
            verb = "Raising" if value > parameter.value else "Lowering"
            name = f"'{parameter.title}'" if isinstance(parameter, Rule) else parameter.title
            description = f"{verb} {name} ({place_of(parameter, team)}) from {parameter.value:g} to {value:g}"
            yield abs(value - parameter.value) / parameter.scale, Change(description, [(at, parameter.value)])


def _of_choices(team: Team, learned: Weights, fights: JudgedFights) -> Iterator[tuple[float, Change]]:
    """Groups that won or lost the most decisions. The size is the root of their share, as rare decisions matter too."""
    groups, start = RuleGroups(team), learned.copy()
    start[list(groups.rules)] = [rule.weight for rule in groups.rules.values()]
    choices = Choices([decision.tolist() for decision in fights.decisions], len(learned))
    if choices:
        found = displacements_in(choices, groups.behaviors, start, learned)
    else:
        found = guess_displacements(groups.rules, np.mean([own.uses for own in fights.all], axis=0).tolist(), learned)
    # A choice among one behavior's rules is mostly of a target, and a designer thinks of that apart.
    kinds: tuple[Displacements, Displacements] = {}, {}
    for (new, old), share in found.items():
        if new in groups.rules and old in groups.rules:
            kinds[int(groups.behaviors[new] != groups.behaviors[old])][new, old] = share
    told: set[str] = set()
    while any(kinds):
        group, net, left = max(((*_most_changed(groups.all, own), own) for own in kinds), key=lambda own: abs(own[1]))
        if not net:
            return
        crossing = {pair: left.pop(pair) for pair in list(left) if (pair[0] in group) != (pair[1] in group)}
        own = {pair: share for pair, share in crossing.items() if (pair[0] in group) == (net > 0)}
        rivals = _main_rivals(group, own, _RIVALS_SHARE)
        own = {pair: share for pair, share in own.items() if not set(pair).isdisjoint(rivals)}
        blocks = np.arange(len(learned)) if left is kinds[0] else groups.behaviors
        ways = [undoing_weights(team, learned, own, blocks, keeps_winners) for keeps_winners in (True, False)]
        undone = min(ways, key=partial(_side_effects, own, groups, choices, learned))
        values = [(at, float(undone[at])) for at in np.flatnonzero(undone != learned).tolist()]
        # The undoing is what gets measured, and it may reverse more than it was meant to.
        reversed_ = displacements_in(choices, groups.behaviors, undone, learned) if choices else {}
        reversed_ = {pair: share for pair, share in reversed_.items() if set(pair) <= groups.rules.keys()}
        description = _description(groups, reversed_) or _description(groups, own)
        if description and description not in told:
            told.add(description)
            yield math.sqrt(abs(net)), Change(description, values)


def _description(groups: RuleGroups, displacements: Displacements) -> str | None:
    group, net = _most_changed(groups.all, displacements)
    if not net:
        return None
    crossing = {pair: share for pair, share in displacements.items() if (pair[0] in group) != (pair[1] in group)}
    own = {pair: share for pair, share in crossing.items() if (pair[0] in group) == (net > 0)}
    rivals = groups.name_rivals(_main_rivals(group, own, _NAMED_SHARE), group)
    return f"Ranking {groups.name(group)} {'above' if net > 0 else 'below'} {rivals}"


def _side_effects(
    meant: Displacements, groups: RuleGroups, choices: Choices, learned: Weights, undone: Weights
) -> float:
    """The share of decisions that undoing a change would alter, although that change had not."""
    found = displacements_in(choices, groups.behaviors, undone, learned) if choices else {}
    return math.fsum(share for pair, share in found.items() if pair not in meant)


def _most_changed(groups: Sequence[Group], displacements: Displacements) -> tuple[Group, float]:
    """With the share of decisions that it won, less those that it lost. A tie goes to the winners."""
    gains = defaultdict[int, float](float)
    for (new, old), share in displacements.items():
        gains[new] += share
        gains[old] -= share
    nets = ((group, round(math.fsum(gains[at] for at in group), 9)) for group in groups)
    return max(nets, key=lambda pair: (abs(pair[1]), pair[1]))


def _main_rivals(group: Group, displacements: Displacements, covered: float) -> list[int]:
    """The largest first."""
    shares = defaultdict[int, float](float)
    for (new, old), share in displacements.items():
        shares[old if new in group else new] += share
    rivals = sorted(shares, key=lambda at: -shares[at])
    totals = np.cumsum([shares[at] for at in rivals])
    return rivals[: int(np.searchsorted(totals, covered * totals[-1])) + 1]
