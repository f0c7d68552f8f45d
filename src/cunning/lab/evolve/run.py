"""Evolution, as a kind of run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from cunning.agent.bundle import bundle
from cunning.base.errors import CunningError
from cunning.lab.evolve.brains import BrainEvolver
from cunning.lab.evolve.evaluate import CandidateError, Evaluator
from cunning.lab.evolve.findings import EvolutionFindings
from cunning.lab.evolve.history import EvolutionRun, Evolver
from cunning.lab.evolve.scripts.start import has_script, script_evolver, script_start
from cunning.lab.evolve.settings import BRAIN_METHOD, DEFAULT_FOR_BRAINS, EvolutionSettings, parts_in, require_method
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import Performance
from cunning.lab.run.contest import Contest, named_contest, open_contest
from cunning.lab.run.driver import Task, drive
from cunning.lab.run.games import Games
from cunning.lab.run.request import Request
from cunning.worlds.contract import FightError


def evolve(request: Request) -> EvolutionFindings:
    if "only" in request.given:
        request = replace(request, given={**request.given, "only": parts_in(request.given["only"])})
    return drive(request, EvolutionRun, _create, _open)


class Evolution(Task[EvolutionFindings]):
    def __init__(self, run: EvolutionRun, contest: Contest, request: Request) -> None:
        self._run, self._teams, self._request = run, contest.teams, request
        self._matchup = contest.scenarios[0]
        settings, history = run.settings, run.history
        self._earlier_fights = history.fights
        evaluator = Evaluator(self._matchup, settings.fitness, settings.seed, request.jobs)
        with run.restoring():
            self._evolver: Evolver
            if settings.method == BRAIN_METHOD:
                self._evolver = BrainEvolver(contest.teams, contest.world, evaluator, settings, history.breeder)
            else:
                self._evolver = script_evolver(contest, evaluator, settings, history.breeder)
            if history.winner is not None and not history.winner.keys() <= self.learned_files().keys():
                raise ValueError("its winner has a file that is not the team's")

    def warm_up(self) -> None:
        warnings = warm_up(self._matchup, self._request.progress, self._request.jobs)
        if self._request.names_game:  # a built-in world warns only of configs, and `script_start` has done so
            self._request.warn(warnings)

    def judge(self, learned: bool) -> list[Performance]:
        settings, (team, *opponents), stage = self._run.settings, self._teams, "Judging the team as it is"
        if learned:
            team, stage = self._evolver.team_of(self._winner), "Judging the winner"
        performances = []
        for name, opponent in zip(settings.against or [""], opponents, strict=True):
            try:
                played = play_match(
                    self._matchup.rematch(team, opponent),
                    settings.judge_fights,
                    settings.seed,
                    self._request.jobs,
                    fitness=settings.fitness,
                    purpose="judge",
                    progress=self._request.progress,
                    stage=f"{stage}, against {name}" if len(opponents) > 1 else stage,
                )
            except FightError as error:
                raise CandidateError(error, (team, opponent)) from None
            performances.append(played.performance)
        return performances

    def steps(self) -> Iterator[None]:
        history, evolver = self._run.history, self._evolver
        for number in range(len(history.generations), evolver.generations):
            self._request.progress("Evolving", number, evolver.generations)
            generation, changes = evolver.advance(number)
            history.generations.append(generation)
            history.changes += changes
            yield
        if history.winner is None:
            self._request.progress("Evolving", evolver.generations, evolver.generations)
            history.winner = evolver.winner()
            yield

    def checkpoint(self) -> None:
        history = self._run.history
        history.breeder, history.fights = self._evolver.state(), self._earlier_fights + self._evolver.fights

    def findings(self) -> EvolutionFindings:
        return EvolutionFindings(self._run)

    def learned_files(self) -> dict[str, bytes]:
        return self._evolver.files(self._winner)

    def report(self, findings: EvolutionFindings) -> dict[str, bytes]:
        from cunning.lab.evolve.report import evolved_report  # Matplotlib is slow to import

        return evolved_report(findings)

    @property
    def _winner(self) -> dict[str, str]:
        assert self._run.history.winner is not None
        return self._run.history.winner


def _create(request: Request) -> tuple[EvolutionRun, Games]:
    given = request.given
    if "team" not in given:
        raise CunningError("name the team: cunning evolve TEAM --against TEAM")
    named = named_contest(request)
    (team, *opponents), world, games = named.teams, named.worlds[0], named.games
    if q := next((brain.q for brain in team.brains if brain.q), None):
        message = "a Q-brain does not evolve, though it may be an opponent; it learns with `cunning train`"
        raise CunningError(message, q.place)
    world.matchup(team, opponents[0])  # which says if it needs an opponent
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
    return EvolutionSettings(**{**defaults, **given}, unread_terms=False)


@contextmanager
def _open(run: EvolutionRun, request: Request, games: Games) -> Iterator[Evolution]:
    try:
        with open_contest(run, request, games) as contest:
            yield Evolution(run, contest, request)
    except CandidateError as failure:
        failure.cause.teams = [str(run.keep_failed(bundle(team))) for team in failure.teams if team.members]
        raise failure.cause from None
