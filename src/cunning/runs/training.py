"""Starting a run of `train`, or taking one up again."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from cunning.agent.bundle import bundle
from cunning.errors import CunningError
from cunning.hosts.cluster import cluster_at
from cunning.hosts.game import Game
from cunning.lab.executor import Progress
from cunning.lab.findings import Findings
from cunning.lab.methods import METHODS, Settings, usual_method
from cunning.lab.training import TrainingRun, Warn, make_learner, train
from cunning.resolver import find_contest, find_game
from cunning.runs.resuming import GAME, changes_of, flag, open_run, require_known
from cunning.worlds.contract import FightError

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
) -> Findings:
    with cluster_at(cluster) as spread:
        run = open_run(TrainingRun, folder, given, resume, lambda: _start(folder, given, timeout))
        warn(changes_of(game := _game(given, run.settings, timeout), run))
        names, map_name = run.inputs()
        teams, world = find_contest(names, map_name, game)
        try:
            with run.on_probation(), closing(spread(world).matchup(*teams)) as matchup:
                return train(run, teams[0], matchup, jobs, progress, warn)
        except FightError as error:
            if run.path.exists():
                first = names[0] if error.weights is None else run.keep_failed(bundle(teams[0], error.weights))
                error.teams, error.swap = [str(first), *names[1:]], run.settings.swap
            raise


def _game(given: Mapping[str, Any], settings: Settings, timeout: float | None) -> Game | None:
    """Only the command line names code to run, and never a run's own files: runs are safe to share."""
    return find_game(given.get("world"), given.get("world_command"), settings.swap, timeout, settings.horizon)


def _start(folder: Path, given: Mapping[str, Any], timeout: float | None) -> TrainingRun:
    game = _game(given, settings := _settings(given), timeout)
    (team, against), world = find_contest([n for n in (settings.team, settings.against) if n], settings.map, game)
    settings = _settings({"method": usual_method(team), **given})
    make_learner(team, world.matchup(team, against), settings)  # so that a team unfit to learn leaves no folder
    return TrainingRun.create(folder, settings, team, [against], world.inputs)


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
    return Settings(**{"against": None, "fights": METHODS[name].usual_fights, **given})
