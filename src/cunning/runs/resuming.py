"""Whether a command starts a run or resumes one, and what a resumed run is held to."""

import shlex
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from cunning.errors import CunningError, Place, Problem
from cunning.files.atomic import is_unused, require_unused
from cunning.hosts.game import Game
from cunning.lab.run_folder import RunFolder
from cunning.names import shorten, suggestion

GAME = ("world", "world_command")

R = TypeVar("R", bound=RunFolder[Any, Any])


def open_run(
    kind: type[R], folder: Path, given: Mapping[str, Any], resume: bool, start: Callable[[], R], needs_team: bool = True
) -> R:
    """`given` holds the settings that the user named. A run that died before it had a folder resumes by starting."""
    can_start = is_unused(folder) and ("team" in given or not needs_team)
    if resume and not can_start:
        _require_same(run := kind(folder), given)
        return run
    require_unused(folder, "choose another" + (", or add --resume" if (folder / kind.FILE).is_file() else ""))
    return start()


def require_known(method: str, methods: Collection[str]) -> None:
    if method not in methods:
        raise CunningError(f"unknown method '{shorten(method)}'{suggestion(method, methods)}")


def _require_same(run: RunFolder[Any, Any], given: Mapping[str, Any]) -> None:
    for setting in GAME:
        if (saved := getattr(run.settings, setting, None)) is not None and setting not in given:
            message = f"a run never starts code by itself, so name its game again: {flag(setting)} {shlex.quote(saved)}"
            raise CunningError(message, Place(str(run.path)))
    for setting, value in given.items():
        saved = getattr(run.settings, setting)
        if value != saved and not (setting in GAME and saved is not None):  # the game may have moved
            raise CunningError(
                f"this run began with {flag(setting)} {_shown(saved)}, not {_shown(value)}; leave that out to resume "
                f"it, or start a new one",
                Place(str(run.path)),
            )


def changes_of(game: Game | None, run: RunFolder[Any, Any]) -> list[Problem]:
    if game and not run.finished and not run.began_with(game.inputs):
        message = "the game has changed since this run began, so its figures mix both versions"
        return [Problem(message, Place(str(game.source)), "warning")]
    return []


def flag(setting: str) -> str:
    return "the team" if setting == "team" else "--" + setting.replace("_", "-")


def _shown(value: object) -> str:
    return (", ".join(value) or "none") if isinstance(value, tuple) else str(value)
