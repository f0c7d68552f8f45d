"""Judging a team in each of a run's pairings, on seeds that learning never sees."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from cunning.agent.learning.contract import Trial
from cunning.lab.match.executor import fights_at_once, play_groups, seeding_of
from cunning.lab.match.judge import Judge
from cunning.lab.match.statistics import Performance
from cunning.lab.run.budget import Budget
from cunning.lab.run.folder import RunFolder
from cunning.lab.run.request import Request
from cunning.worlds.contract import Matchup, Result

_GROWTH = 3  # a round plays at most so many times the fights before it
_MAX_ROUND = 10_000  # fights of each pairing
_MAX_OBSERVED = 2000  # fights in all
_WARM_UP_SHARE = 0.1  # of a time limit


class Observer(Protocol):
    """Is shown the first fights of each trained pairing, with their candidates if there is a trial."""

    def add(self, fixture: int, result: Result, fitness: float) -> None: ...


def judge_pairings(
    run: RunFolder[Any, Any],
    request: Request,
    budget: Budget,
    matchups: Sequence[Matchup],
    trial: Trial | None,
    stage: str,
    observer: Observer | None = None,
) -> list[Performance]:
    """`matchups` has one for each pairing, and all play the same seeds.

    They play in rounds, so that the budget learns their pace. If it then has no time for all, the run records that.
    """
    settings, judges = run.settings, [Judge(run.settings.fitness) for _ in matchups]
    first_round = 2 * math.ceil(fights_at_once(matchups[0], request.jobs) / (2 * len(matchups)))
    done, wanted = 0, settings.judge_fights
    observed, sampling = _MAX_OBSERVED // settings.fixtures if observer else 0, trial and replace(trial, samples=True)
    while done < wanted:
        count, began = min(wanted - done, _GROWTH * done or first_round, _MAX_ROUND), budget.seconds
        fights = [
            (seeding_of(settings.seed, "judge", index), sampling if index < observed else trial)
            for index in range(done, done + count)
        ]
        for at, result in enumerate(play_groups([(matchup, fights) for matchup in matchups], request.jobs)):
            fitness = judges[at // count].fitness(result)
            if observer and at // count < settings.fixtures and done + at % count < observed:
                observer.add(at // count, result, fitness)
            request.progress(stage, done * len(matchups) + at + 1, wanted * len(matchups))
        done, seconds = done + count, budget.seconds - began
        budget.note_judging(done * len(matchups), count * len(matchups), seconds)
        if done < wanted and (wanted := budget.judge_fights_that_fit(done)) < settings.judge_fights:
            # A game's first fights may be far slower than the rest, so they alone do not end the judging.
            is_early = done == first_round and seconds < _WARM_UP_SHARE * (budget.limit or 0)
            wanted = min(max(wanted // 2 * 2, 2 * done if is_early else done), settings.judge_fights)
    request.progress(stage, done * len(matchups), done * len(matchups))
    run.lower("judge_fights", done)
    budget.end_judging()
    return [judge.performance() for judge in judges]
