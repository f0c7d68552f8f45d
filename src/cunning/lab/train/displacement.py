"""Which rules a learned team chooses in place of which others, and the weights that would reverse that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from cunning.agent.learning.contract import Weights
from cunning.agent.team import Team
from cunning.lab.train.outcomes.choices import Choices
from cunning.language.rules import Rule
from cunning.language.writer import writable_value

Displacements = dict[tuple[int, int], float]  # by the rule now chosen and the one once chosen: a share of decisions

_MAX_GUESSED = 100  # rules, as the work grows with their square


def displacements_in(choices: Choices, behaviors: NDArray[np.int64], before: Weights, after: Weights) -> Displacements:
    """Each sampled decision is made again under both sets of weights. `behaviors` numbers that of each weight.

    Where the behavior changed, the displaced rule is the one that would now be chosen for the old behavior.
    """
    old, new, behavior_of = choices.winners(before), choices.winners(after), behaviors[choices.rules]
    runner_up = choices.winners(after, behavior_of.reshape(len(choices), -1) == behavior_of[old, None])
    old = np.where(behavior_of[new] == behavior_of[old], old, runner_up)
    differs = choices.options[old] != choices.options[new]
    counts = Counter(zip(choices.rules[new[differs]].tolist(), choices.rules[old[differs]].tolist(), strict=True))
    return {pair: count / len(choices) for pair, count in counts.items()}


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
