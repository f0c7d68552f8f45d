"""Evolution, as a kind of run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Trial
from cunning.base.errors import CunningError
from cunning.lab.evolve.brains import BrainEvolver
from cunning.lab.evolve.evaluate import CandidateError, Evaluator
from cunning.lab.evolve.findings import EvolutionFindings
from cunning.lab.evolve.history import EvolutionRun, Evolver
from cunning.lab.evolve.plan import sizes_for
from cunning.lab.evolve.scripts.start import has_script, script_evolver, script_start
from cunning.lab.evolve.settings import (
    BRAIN_METHOD,
    DEFAULT_FOR_BRAINS,
    SIZES,
    EvolutionSettings,
    parts_in,
    require_method,
)
from cunning.lab.match.statistics import Performance, Score
from cunning.lab.run.budget import Budget
from cunning.lab.run.contest import Contest, named_contest, open_contest
from cunning.lab.run.driver import Task, drive
from cunning.lab.run.games import Games
from cunning.lab.run.judging import judge_pairings
from cunning.lab.run.request import Request
from cunning.lab.run.settings import MAX_FIGHTS, default_judge_fights
from cunning.lab.train.contrast import contrast_of
from cunning.lab.train.judged_fights import JudgedFights
from cunning.worlds.contract import FightError


def evolve(request: Request) -> EvolutionFindings:
    if "only" in request.given:
        request = replace(request, given={**request.given, "only": parts_in(request.given["only"])})
    return drive(request, EvolutionRun, _create, _open)


class Evolution(Task[EvolutionFindings]):
    def __init__(self, run: EvolutionRun, contest: Contest, request: Request) -> None:
        self._run, self._contest, self._request = run, contest, request
        settings, history = run.settings, run.history
        self._earlier_fights, self._budget = history.fights, Budget(run, request, self.review_fights)
        evaluator = Evaluator(contest.scenarios[0], settings.fitness, settings.seed, request.jobs)
        with run.restoring():
            make = BrainEvolver if settings.method == BRAIN_METHOD else script_evolver
            self._evolver: Evolver = make(contest, evaluator, settings, history.breeder)
            if history.winner is not None and not history.winner.keys() <= self.learned_files().keys():
                raise ValueError("its winner has a file that is not the team's")
            if len(history.generations) > len(self._evolver.budgets):
                raise ValueError("it has more generations than its settings allow")

    def warm_up(self) -> None:
        warnings, history = self._contest.warm_up(self._request), self._run.history
        if self._request.names_game:  # a built-in world warns only of configs, and `script_start` has done so
            self._request.warn(warnings)
        self._budget.begin(self._total, history.fights, self._contest.checking_fights)
        if self._request.finish and history.winner is None and history.generations:
            left = self._evolver.budgets[len(history.generations) - 1] - history.fights
            if left > 0:
                self._request.tell(f"It first plays up to {left:,} fights to pick its best so far.")

    def judge(self, learned: bool) -> list[Performance]:
        team = self._evolver.team_of(self._winner) if learned else None
        stage = "Judging the winner" if learned else "Judging the team as it is"
        run, matchups, fights, trial = self._run, self._contest.matchups(team), None, None
        if run.settings.method == BRAIN_METHOD:
            fights = JudgedFights(team or self._contest.teams[0], run.settings.fixtures)
            trial = Trial(np.array([each.value for each in fights.team.parameters], float))
        try:
            judged = judge_pairings(run, self._request, self._budget, matchups, trial, stage, fights)
        except FightError as error:
            raise (CandidateError(error, error.players) if learned else error) from None
        if fights:
            run.history.explanation.note(contrast_of(fights, isinstance(judged[0], Score)), learned)
        return judged

    def steps(self) -> Iterator[None]:
        history, budgets = self._run.history, self._evolver.budgets
        if history.winner is not None:
            return
        for number in range(len(history.generations), len(budgets)):
            may_end = number and budgets[number] > budgets[number - 1]
            if may_end and budgets[number] - history.fights > self._budget.fights_that_fit():
                self._run.lower("fights", budgets[number - 1])
                break
            generation, changes = self._evolver.advance(number)
            history.generations.append(generation)
            history.changes += changes
            self._count_fights()
            yield
        self._evolver.finish(history)
        self._count_fights()
        yield

    def checkpoint(self) -> None:
        self._run.history.breeder = self._evolver.state()

    def findings(self) -> EvolutionFindings:
        return EvolutionFindings(self._run)

    def learned_files(self) -> dict[str, bytes]:
        return self._evolver.files(self._winner)

    def report(self, findings: EvolutionFindings) -> dict[str, bytes]:
        from cunning.lab.evolve.report import evolved_report  # Matplotlib is slow to import

        return evolved_report(findings)

    def _count_fights(self) -> None:
        history = self._run.history
        history.fights = self._earlier_fights + self._evolver.fights
        self._request.progress("Evolving", history.fights, self._budget.note_learning(history.fights, self._total))

    @property
    def _total(self) -> int:
        """The most learning fights that the run will have played."""
        settings, history = self._run.settings, self._run.history
        if history.winner is not None:
            return history.fights
        if settings.generations is None and settings.fights == MAX_FIGHTS:
            return MAX_FIGHTS
        return max(min(self._evolver.budgets[-1], settings.fights), history.fights)

    @property
    def _winner(self) -> dict[str, str]:
        assert self._run.history.winner is not None
        return self._run.history.winner


def _create(request: Request) -> tuple[EvolutionRun, Games]:
    given = request.given
    if "team" not in given:
        raise CunningError("name the team: cunning evolve TEAM --against TEAM")
    named = named_contest(request)
    (team, *opponents), games = named.teams, named.games
    if q := next((brain.q for brain in team.brains if brain.q), None):
        message = "a Q-brain does not evolve, though it may be an opponent; it learns with `cunning train`"
        raise CunningError(message, q.place)
    named.worlds[0].matchup(team, opponents[0])  # which says if it needs an opponent
    if has_script(team):
        team, settings = script_start(team, request)
    else:
        settings, games = named.surveyed(_brain_settings(given, can_meet_itself=True), request)
        of_game = {"swap": settings.swap, "not_swapped": settings.not_swapped, "game": settings.game}
        settings = _brain_settings({**given, **of_game}, settings.can_meet_itself)
    return EvolutionRun.create(request.folder, settings, team, opponents, named.inputs), games


def _brain_settings(given: Mapping[str, Any], can_meet_itself: bool) -> EvolutionSettings:
    if given.get("champions") and not can_meet_itself:
        raise CunningError("--champions needs an opponent to stand in for, and in a game of your own swapped sides")
    if "size_cost" in given and not given.get("discover"):
        raise CunningError("--size-cost is a setting of discovery; add --discover")
    if not 0 <= given.get("size_cost", 0) <= 100:
        raise CunningError("--size-cost must lie in 0..100")
    require_method(given.get("method", BRAIN_METHOD), [BRAIN_METHOD])
    defaults = DEFAULT_FOR_BRAINS if can_meet_itself else DEFAULT_FOR_BRAINS | {"champions": 0}
    if "fights" in given and "generations" in given:
        defaults = defaults | sizes_for(given["fights"], *(given.get(name, 0) for name in SIZES))
    elif given.keys() & {"fights", "time_limit"} and "generations" not in given:
        defaults = defaults | dict.fromkeys(SIZES)
    settings = EvolutionSettings(**{**defaults, **given}, unread_terms=False)
    judge_fights = given.get("judge_fights", default_judge_fights(settings.fights, len(settings.pairings)))
    return replace(settings, judge_fights=judge_fights)


@contextmanager
def _open(run: EvolutionRun, request: Request, games: Games) -> Iterator[Evolution]:
    try:
        with open_contest(run, request, games) as contest:
            yield Evolution(run, contest, request)
    except CandidateError as failure:
        failure.cause.teams = [str(run.keep_failed(bundle(team))) for team in failure.teams if team.members]
        raise failure.cause from None
