"""Starting a training run from what a user asked for, or taking one up again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cunning.errors import CunningError, Place
from cunning.files.atomic import is_unused, require_unused
from cunning.lab.executor import Progress
from cunning.lab.findings import Findings
from cunning.lab.methods import METHODS, Settings
from cunning.lab.run_folder import RUN_FILE, RunFolder
from cunning.lab.training import make_learner, train
from cunning.names import suggestion
from cunning.resolver import find_contest

_REWARD_SHARES = ("epsilon", "first_rate", "last_rate")


def start_or_resume(
    folder: Path, given: Mapping[str, Any], resume: bool, jobs: int | None, progress: Progress
) -> Findings:
    """`given` holds the settings that the user named. A run that died before it had a folder resumes by starting."""
    if resume and not (is_unused(folder) and "team" in given):
        run = RunFolder(folder)
        _require_same(run, given)
    else:
        require_unused(folder, "choose another" + (", or add --resume" if (folder / RUN_FILE).is_file() else ""))
        run = _start(folder, _settings(given))
    teams, world = find_contest(*run.inputs())
    return train(run, teams[0], world.matchup(*teams), jobs, progress)


def _start(folder: Path, settings: Settings) -> RunFolder:
    (team, against), world = find_contest([settings.team, settings.against], settings.map)
    make_learner(team, world.matchup(team, against), settings)  # so that a team unfit to learn leaves no folder
    return RunFolder.create(folder, settings, team, against, world.map_file)


def _settings(given: Mapping[str, Any]) -> Settings:
    if "team" not in given or "against" not in given:
        raise CunningError("name the team and its opponent: cunning train TEAM --against TEAM")
    name = given.get("method", Settings.method)
    if name not in METHODS:
        raise CunningError(f"unknown method '{name}'{suggestion(name, METHODS)}")
    for setting in (*_REWARD_SHARES, "rate_updates"):
        if setting in given and not METHODS[name].uses_rewards:
            raise CunningError(f"{_flag(setting)} is a setting of the reward methods; add --method rewards")
        if setting in _REWARD_SHARES and not 0 <= given.get(setting, 0) <= 1:
            raise CunningError(f"{_flag(setting)} must lie in 0..1, and {given[setting]} does not")
    return Settings(**{"fights": METHODS[name].usual_fights, **given})


def _require_same(run: RunFolder, given: Mapping[str, Any]) -> None:
    for setting, value in given.items():
        if value != (saved := getattr(run.settings, setting)):
            raise CunningError(
                f"this run began with {_flag(setting)} {saved}, not {value}; leave that out to resume it, "
                "or train this folder as a team into a new one",
                Place(str(run.path)),
            )


def _flag(setting: str) -> str:
    return "the team" if setting == "team" else "--" + setting.replace("_", "-")
