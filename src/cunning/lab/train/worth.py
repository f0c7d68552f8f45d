"""What a change is worth: the learned team, with that change undone, plays some of its judging fights again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cunning.agent.learning.contract import Trial, Weights
from cunning.lab.match.executor import play_groups, seeding_of
from cunning.lab.match.judge import Judge
from cunning.lab.match.statistics import Performance, Score, gain_of
from cunning.lab.train.changes import Change
from cunning.lab.train.methods import Settings
from cunning.worlds.contract import Matchup

_MAX_CHANGES = 4
_MIN_FIGHTS, _MIN_FIGHTS_EACH = 20, 40  # to measure one change, and more than one


def changes_affordable(fights: int) -> int:
    return min(fights // _MIN_FIGHTS_EACH, _MAX_CHANGES) or int(fights >= _MIN_FIGHTS)


def measure_worth(
    changes: Sequence[Change],
    learned: Weights,
    fixtures: Sequence[tuple[Matchup, Performance]],
    settings: Settings,
    jobs: int | None,
) -> Iterator[tuple[int, int]]:
    """Give each change its worth. Yields the fights played so far, and in all, which is at most `judge_fights`.

    `fixtures` has how the learned team did in each trained pairing. They take turns with the seeds, two at a time,
    so that each is met from both sides and no seed counts twice.
    """
    if not changes:
        return
    each = settings.judge_fights // len(changes) // 2 * 2
    seeds = [[index for index in range(each) if index // 2 % len(fixtures) == at] for at in range(len(fixtures))]
    whole = _gathered([(own, index) for (_, own), indices in zip(fixtures, seeds, strict=True) for index in indices])
    for number, change in enumerate(changes):
        trial, judge = Trial(change.undo(learned)), Judge(settings.fitness)
        groups = [
            (matchup, [(seeding_of(settings.seed, "judge", index), trial) for index in indices])
            for (matchup, _), indices in zip(fixtures, seeds, strict=True)
        ]
        for done, result in enumerate(play_groups(groups, jobs), start=number * each + 1):
            judge.fitness(result)
            yield done, each * len(changes)
        change.worth, change.fights = gain_of([judge.performance()], [whole]), each


def _gathered(fights: Sequence[tuple[Performance, int]]) -> Performance:
    """As far as the paired test needs them."""
    first = fights[0][0]
    if isinstance(first, Score):
        return Score.of("".join(own.outcomes[index] for own, index in fights if isinstance(own, Score)))
    return replace(first, values=[own.values[index] for own, index in fights])
