"""Starting a run of `train`, or taking one up again."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Trial
from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.lab.match.cluster import cluster_at
from cunning.lab.match.executor import Progress
from cunning.lab.match.survey import Purpose, survey
from cunning.lab.run.game_change import resumed_game
from cunning.lab.run.resuming import GAME, flag, open_run, require_known
from cunning.lab.train.findings import Findings
from cunning.lab.train.methods import METHODS, Settings, default_method
from cunning.lab.train.run import TrainingRun, Warn, make_learner, train
from cunning.worlds.catalog import find_contest, find_game
from cunning.worlds.contract import FightError
from cunning.worlds.own_game.world import Game

_REWARD_SHARES = ("epsilon", "first_rate", "last_rate")


def start_or_resume(
    folder: Path,
    given: Mapping[str, Any],
    resume: bool,
    jobs: int | None,
    timeout: float | None,
    cluster: str | None,
    progress: Progress,
    warn: Warn,
    accepts_changes: bool = False,
) -> Findings:
    game = None

    def start() -> TrainingRun:
        nonlocal game
        run, game = _start(folder, given, timeout, progress)
        return run

    with cluster_at(cluster) as spread:
        run = open_run(TrainingRun, folder, given, resume, start, accepts_changes=accepts_changes)
        names, map_name = run.inputs()
        teams: list[Team] = []
        try:
            if not run.is_new:
                named = _game(given, run.settings.swap if run.settings.in_own_game else None, timeout, run.settings)
                game = resumed_game(run, named, given, accepts_changes, progress, warn)
            teams, world = find_contest(names, map_name, game)
            with run.on_probation(), closing(spread(world).matchup(*teams)) as matchup:
                return train(run, teams[0], matchup, jobs, progress, warn)
        except FightError as error:
            if run.path.exists():
                error.teams = names
                if error.trial and error.match_reproduces:
                    error.teams = [str(run.keep_failed(_files_in(teams[0], error.trial))), *names[1:]]
            raise


def _files_in(team: Team, trial: Trial) -> dict[str, bytes]:
    tables = {position: table.saved() for position, table in trial.tables.by_brain.items()} if trial.tables else None
    return bundle(team, trial.weights.tolist(), tables=tables)


def _game(given: Mapping[str, Any], swap: bool | None, timeout: float | None, settings: Settings) -> Game | None:
    """Only the command line names code to run, and never a run's own files: runs are safe to share."""
    return find_game(given.get("world"), given.get("world_command"), swap, timeout, settings.horizon)


def _start(
    folder: Path, given: Mapping[str, Any], timeout: float | None, progress: Progress
) -> tuple[TrainingRun, Game | None]:
    game = _game(given, given.get("swap"), timeout, settings := _settings(given))
    (team, against), world = find_contest([n for n in (settings.team, settings.against) if n], settings.map, game)
    settings = _settings({"method": default_method(team), **given})
    make_learner(team, world.matchup(team, against), settings)  # so that a team unfit to learn leaves no folder
    if game:
        purpose = Purpose(settings.fitness, is_run=True, trains_tables=METHODS[settings.method].by_table)
        game = (found := survey(game, [team, against], purpose, progress)).game
        settings = replace(settings, swap=bool(game.swap), not_swapped=found.not_swapped, game=found.version)
    return TrainingRun.create(folder, settings, team, [against], world.inputs), game


def _settings(given: Mapping[str, Any]) -> Settings:
    in_own_game = any(setting in given for setting in GAME)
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
