"""Evolution, as a kind of run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Trial
from cunning.base.errors import CunningError
from cunning.lab.correct.team_cases import TeamCases
from cunning.lab.evolve.brain_settings import brain_settings
from cunning.lab.evolve.brains import BrainEvolver
from cunning.lab.evolve.evaluate import CandidateError, Evaluator
from cunning.lab.evolve.findings import EvolutionFindings
from cunning.lab.evolve.history import EvolutionRun, Evolver
from cunning.lab.evolve.plan import TUNING_SHARE
from cunning.lab.evolve.scripts.start import has_script, script_evolver, script_start
from cunning.lab.evolve.settings import BRAIN_METHOD, parts_in
from cunning.lab.evolve.tuning import Tunables, Tuner
from cunning.lab.match.statistics import Performance, Score
from cunning.lab.run.budget import Budget
from cunning.lab.run.cases import guard_of
from cunning.lab.run.contest import Contest, named_contest, open_contest
from cunning.lab.run.driver import Task, drive
from cunning.lab.run.games import Games
from cunning.lab.run.judging import judge_pairings
from cunning.lab.run.request import Request
from cunning.lab.run.settings import MAX_FIGHTS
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
        self._budget = Budget(run, request, self.review_fights)
        team = contest.teams[0]
        self._guard = guard_of(run, team, Tunables.of(team, () if has_script(team) else settings.only).parameters)
        self._keeping = self._guard if self._guard and self._guard.kept else None
        with run.restoring():
            self._start_evolver()
            is_tuning = settings.tuning_fights and history.tuned is None
            self._tuner = Tuner(contest, settings, request.jobs, history.tuner, self._keeping) if is_tuning else None
            if history.winner is not None and not history.winner.keys() <= self.learned_files().keys():
                raise ValueError("its winner has a file that is not the team's")
            if len(history.generations) > len(self._evolver.budgets):
                raise ValueError("it has more generations than its settings allow")

    def warm_up(self) -> None:
        warnings, history = self._contest.warm_up(self._request), self._run.history
        if self._request.names_game:  # a built-in world warns only of configs, and `script_start` has done so
            self._request.warn(warnings)
        self._request.warn(self._guard.warnings if self._guard else [])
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
        if team and self._guard:
            run.history.cases = self._guard.record(team)
        if fights:
            run.history.explanation.note(contrast_of(fights, isinstance(judged[0], Score)), learned)
        return judged

    def steps(self) -> Iterator[None]:
        history = self._run.history
        if history.winner is not None:
            return
        if self._tuner:
            yield from self._tune(self._tuner)
        budgets = self._evolver.budgets
        for number in range(len(history.generations), len(budgets)):
            so_far = budgets[number - 1] if number else self._run.settings.tuning_fights
            if 0 < so_far < budgets[number] and budgets[number] - history.fights > self._budget.fights_that_fit():
                self._run.lower("fights", so_far)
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
        self._run.history.tuner = self._tuner.state() if self._tuner else None
        self._run.history.breeder = self._evolver.state()

    def findings(self) -> EvolutionFindings:
        return EvolutionFindings(self._run)

    def learned_files(self) -> dict[str, bytes]:
        return self._evolver.files(self._winner)

    def report(self, findings: EvolutionFindings) -> dict[str, bytes]:
        from cunning.lab.evolve.report import evolved_report  # Matplotlib is slow to import

        return evolved_report(findings)

    def _start_evolver(self) -> None:
        contest, settings, history = self._contest, self._run.settings, self._run.history
        evaluator = Evaluator(contest.scenarios[0], settings.fitness, settings.seed, self._request.jobs)
        self._earlier_fights = history.fights
        self._evolver: Evolver = (
            BrainEvolver(contest, evaluator, settings, history, self._keeping)
            if settings.method == BRAIN_METHOD
            else script_evolver(contest, evaluator, settings, history.breeder)
        )

    def _tune(self, tuner: Tuner) -> Iterator[None]:
        """A batch that the clock may have cut is the last, as it would be in a stage of just so many fights."""
        run, history = self._run, self._run.history
        while history.fights < run.settings.tuning_fights:
            most = max(self._tuning_that_fits - history.fights, int(not history.fights))
            played = tuner.advance(history.fights, most) if most else 0
            history.fights += played
            if played == most:
                run.lower("tuning_fights", history.fights)
            self._budget.note_learning(history.fights, self._total)
            expected = max(self._tuning_that_fits, history.fights + (played < most))
            self._request.progress("Tuning weights and numbers", history.fights, expected)
            yield
        history.tuned, self._tuner = tuner.finish(), None
        self._start_evolver()
        yield

    @property
    def _tuning_that_fits(self) -> int:
        in_all = self._run.history.fights + self._budget.fights_that_fit()
        return min(self._run.settings.tuning_fights, int(TUNING_SHARE * in_all))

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
        budgets = self._evolver.budgets
        return max(min(budgets[-1] if budgets else settings.tuning_fights, settings.fights), history.fights)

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
    TeamCases.of(team)  # so that a mistake is named in its own file, and not in the copy
    if q := next((brain.q for brain in team.brains if brain.q), None):
        message = "a Q-brain does not evolve, though it may be an opponent; it learns with `cunning train`"
        raise CunningError(message, q.place)
    named.worlds[0].matchup(team, opponents[0])  # which says if it needs an opponent
    if has_script(team):
        team, settings = script_start(team, request)
    else:
        settings, games = named.surveyed(brain_settings(team, given, can_meet_itself=True), request)
        of_game = {"swap": settings.swap, "not_swapped": settings.not_swapped, "game": settings.game}
        settings = brain_settings(team, {**given, **of_game}, settings.can_meet_itself)
    return EvolutionRun.create(request.folder, settings, team, opponents, named.inputs), games


@contextmanager
def _open(run: EvolutionRun, request: Request, games: Games) -> Iterator[Evolution]:
    try:
        with open_contest(run, request, games) as contest:
            yield Evolution(run, contest, request)
    except CandidateError as failure:
        failure.cause.teams = [str(run.keep_failed(bundle(team))) for team in failure.teams if team.members]
        raise failure.cause from None
