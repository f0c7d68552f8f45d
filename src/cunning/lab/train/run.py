"""Training, as a kind of run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Trial
from cunning.agent.learning.rewards import unrewarded_warning
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place, Problem
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import Performance
from cunning.lab.run.contest import named_game, open_contest, survey_for_run
from cunning.lab.run.driver import Task, drive
from cunning.lab.run.folder import RESERVED, RunFolder
from cunning.lab.run.request import Request, require_known
from cunning.lab.run.resuming import flag
from cunning.lab.train.findings import TrainingFindings
from cunning.lab.train.history import History, learn
from cunning.lab.train.learner import Learned, Learner
from cunning.lab.train.methods import METHODS, Settings, default_method
from cunning.lab.train.reward_check import require_learnable_fitness
from cunning.language.writer import writable_value
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import FightError, Matchup
from cunning.worlds.own_game.world import Game

_REWARD_SHARES = ("epsilon", "first_rate", "last_rate")


class TrainingRun(RunFolder[Settings, History]):
    FILE, KIND = "run.json", "run"
    SETTINGS, HISTORY, METHODS = Settings, History, tuple(METHODS)


def train(request: Request) -> TrainingFindings:
    return drive(request, TrainingRun, _create, _open)


class Training(Task[TrainingFindings]):
    def __init__(self, run: TrainingRun, team: Team, matchup: Matchup, request: Request) -> None:
        """`team` and `matchup` come from the run's own inputs."""
        self._run, self._team, self._matchup, self._request = run, team, matchup, request
        self._method = METHODS[run.settings.method]
        self._learner = self._method.make(team, matchup, run.settings)
        if run.history.learner is not None:
            with run.restoring():
                self._learner.restore(run.history.learner)

    def warm_up(self) -> None:
        request, needs_rewards = self._request, self._method.uses_rewards or self._method.by_table
        request.warn(warm_up(self._matchup, request.progress, request.jobs, needs_rewards))
        if self._method.uses_rewards and (warning := unrewarded_warning(self._team)):
            request.warn([Problem(warning, Place(self._run.settings.team), "warning")])

    def judge(self, learned: bool) -> Performance:
        settings = self._run.settings
        return play_match(
            self._matchup,
            settings.judge_fights,
            settings.seed,
            self._request.jobs,
            weights=self._learned.weights if learned else None,
            tables=self._learned.tables if learned else None,
            fitness=settings.fitness,
            purpose="judge",
            progress=self._request.progress,
            stage="Judging what it learned" if learned else "Judging the team as it is",
        ).performance

    def steps(self) -> Iterator[None]:
        settings = self._run.settings
        for played in learn(self._team, self._matchup, self._learner, settings, self._run.history, self._request.jobs):
            self._request.progress("Training", played, settings.fights)
            yield

    def checkpoint(self) -> None:
        self._run.history.learner = self._learner.state()

    def findings(self) -> TrainingFindings:
        return TrainingFindings(self._run, self._team, self._learned)

    def learned_files(self) -> dict[str, bytes]:
        return _files_of(self._team, self._learned, RESERVED)

    def report(self, findings: TrainingFindings) -> dict[str, bytes]:
        from cunning.lab.train.report import report_files  # Matplotlib is slow to import

        return report_files(findings)

    @cached_property
    def _learned(self) -> Learned:
        """With the weights rounded as the files will hold them, so that what is judged is what gets written."""
        learned = self._learner.finish()
        pairs = zip(self._team.parameters, learned.weights.tolist(), strict=True)
        return replace(learned, weights=np.array([writable_value(each, value) for each, value in pairs]))


def make_learner(team: Team, matchup: Matchup, settings: Settings) -> Learner:
    """For a run that is about to begin. It refuses one that could not learn what was asked."""
    if not METHODS[settings.method].by_table and all(each.bounds[0] == each.bounds[1] for each in team.parameters):
        hint = "; `cunning evolve` changes more than weights, and OpenKore scripts too" if team.all_rules else ""
        hint = "; a Q-brain learns with --method q, by its 'reward:' line" if any(b.q for b in team.brains) else hint
        raise CunningError(f"{settings.team} has no weight to learn: it has no rules, or all are locked{hint}")
    learner = METHODS[settings.method].make(team, matchup, settings)
    require_learnable_fitness(team, settings)
    return learner


def _create(request: Request) -> tuple[TrainingRun, Game | None]:
    settings = _checked_settings(request.given, request.names_game)
    game = named_game(request, request.given.get("swap"), settings.horizon)
    (team, against), world = find_contest([n for n in (settings.team, settings.against) if n], settings.map, game)
    settings = _checked_settings({"method": default_method(team), **request.given}, request.names_game)
    make_learner(team, world.matchup(team, against), settings)  # so that a team unfit to learn leaves no folder
    game, of_game = survey_for_run(game, [team, against], request, METHODS[settings.method].by_table)
    return TrainingRun.create(request.folder, replace(settings, **of_game), team, [against], world.inputs), game


def _checked_settings(given: Mapping[str, Any], in_own_game: bool) -> Settings:
    if "team" not in given:
        raise CunningError("name the team and its opponent: cunning train TEAM --against TEAM")
    require_known(name := given.get("method", Settings.method), METHODS)
    for setting in (*_REWARD_SHARES, "rate_updates", "horizon"):
        if setting in given and not METHODS[name].uses_rewards:
            raise CunningError(f"{flag(setting)} is a setting of the reward methods; add --method rewards")
        if setting in _REWARD_SHARES and not 0 <= given.get(setting, 0) <= 1:
            raise CunningError(f"{flag(setting)} must lie in 0..1, and {given[setting]} does not")
    if "horizon" in given and not (in_own_game and 0 < given["horizon"] < 1e9):
        raise CunningError("--horizon is a number of seconds above 0, for a game of your own")
    return Settings(**{"against": None, "fights": METHODS[name].default_fights, **given})


@contextmanager
def _open(run: TrainingRun, request: Request, game: Game | None) -> Iterator[Training]:
    with open_contest(run, request, game) as contest:
        team = contest.teams[0]
        try:
            yield Training(run, team, contest.matchup_in(contest.world), request)
        except FightError as error:
            if error.trial and error.match_reproduces:
                error.teams = [str(run.keep_failed(_files_of(team, error.trial))), *run.inputs()[0][1:]]
            raise


def _files_of(team: Team, values: Learned | Trial, reserved: tuple[str, ...] = ()) -> dict[str, bytes]:
    tables = values.tables.by_brain if values.tables else {}
    return bundle(team, values.weights.tolist(), reserved, {at: table.saved() for at, table in tables.items()})
