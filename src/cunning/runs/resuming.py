"""What `train`, `evolve` and `manage` hold a resumed run to."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cunning.errors import CunningError, Place, Problem
from cunning.files.atomic import require_unused
from cunning.hosts.game import Game
from cunning.lab.run_folder import RunFolder

GAME = ("world", "world_command")


def require_new(folder: Path, kind: type[RunFolder[Any, Any]]) -> None:
    require_unused(folder, "choose another" + (", or add --resume" if (folder / kind.FILE).is_file() else ""))


def require_same(run: RunFolder[Any, Any], given: Mapping[str, Any]) -> None:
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
