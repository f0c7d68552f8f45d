"""Which rules a learned team chooses in place of which others, and the weights that would reverse that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.language.rules import Rule
from cunning.language.writer import writable_value

Displacements = dict[tuple[int, int], float]  # by the rule now chosen and the one once chosen: a share of decisions

_MAX_GUESSED = 100  # rules, as the work grows with their square


def displacements_in(
    decisions: Sequence[NDArray[Any]], behaviors: NDArray[np.int64], before: Weights, after: Weights
) -> Displacements:
    """Each sampled decision is made again under both sets of weights. `behaviors` numbers that of each weight.

    Where the behavior changed, the displaced rule is the one that would now be chosen for the old behavior.
    """
    terms = np.concatenate(decisions)
    decision = np.repeat(np.arange(len(decisions)), [len(own) for own in decisions])
    starts = np.flatnonzero(np.diff(terms["candidate"], prepend=-1) | np.diff(decision, prepend=-1))
    candidates, owners = terms[starts], decision[starts]

    def chosen(weights: Weights, is_barred: NDArray[np.bool_]) -> NDArray[Any]:
        priorities = np.add.reduceat(terms["slope"] * weights[terms["weight"]] + terms["constant"], starts)
        ranking = np.lexsort((-priorities.round(9), is_barred, owners))  # stable, so a tie goes to the earlier rule
        return candidates[ranking[np.searchsorted(owners, np.arange(len(decisions)))]]

    old, new = (chosen(weights, np.zeros(len(starts), bool)) for weights in (before, after))
    once = behaviors[old["weight"]]
    runner_up = chosen(after, behaviors[candidates["weight"]] != once[owners])
    old = np.where(behaviors[new["weight"]] == once, old, runner_up)
    differs = old["option"] != new["option"]
    counts = Counter(zip(new["weight"][differs].tolist(), old["weight"][differs].tolist(), strict=True))
    return {pair: count / len(decisions) for pair, count in counts.items()}


def guess_displacements(rules: Mapping[int, Rule], uses: Sequence[float], after: Weights) -> Displacements:
    """Without a sample: each rule in use is taken to have displaced those of its file on which it gained."""
    moved = {at: after[at] - rule.weight for at, rule in rules.items()}
    notable = sorted(rules, key=lambda at: -max(uses[at], abs(moved[at])))[:_MAX_GUESSED]
    return {
        (new, old): uses[new] * (moved[new] - moved[old]) / len(notable)
        for new, old in permutations(notable, 2)
        if uses[new] and moved[new] > moved[old] and rules[new].source == rules[old].source
    }


def undoing_weights(
    team: Team, learned: Weights, displacements: Displacements, blocks: NDArray[np.int64], keeps_winners: bool
) -> Weights:
    """Rules that competed get back the differences that the designer gave them. Those of a block move as one.

    Only differences matter, so either the winners or the losers stay about where they are, and the others move.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    (winners, losers), shares = np.transpose(list(displacements)), np.array(list(displacements.values()))
    links = coo_array((shares, (winners, losers)), shape=(len(learned),) * 2)
    contests, won, lost = connected_components(links, directed=False)[1], links.sum(axis=1), links.sum(axis=0)
    moved = learned - [each.value for each in team.parameters]
    low, high = np.transpose([each.bounds for each in team.parameters])
    undone = learned.copy()
    for contest in np.unique(contests[winners]):
        own = contests == contest
        for block in np.unique(blocks[own]):
            undone[own & (blocks == block)] -= np.average(moved, weights=(won + lost) * (own & (blocks == block)))
        shift = np.average(moved, weights=(won if keeps_winners else lost) * own)
        undone[own] += round(np.clip(shift, (low - undone)[own].max(), (high - undone)[own].min()), 3)
    return np.array(list(map(writable_value, team.parameters, undone.tolist())))
