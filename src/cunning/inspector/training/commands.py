"""Commands to copy, for what the page cannot do with a run as the inspector was opened."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cunning.base.shell import quoted
from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.training.summary import RunSummary
from cunning.lab.run.request import GAME, detail_flags, scenario_flags
from cunning.lab.run.resuming import flag
from cunning.lab.run.settings import ContestSettings
from cunning.worlds.catalog import stock_teams

_COPY = "my-team"


def game_flags(settings: Mapping[str, Any]) -> list[str]:
    return [f"{flag(name)} {quoted(settings[name])}" for name in GAME if settings.get(name)] + detail_flags(settings)


def has_scenarios(settings: ContestSettings) -> bool:
    """In a user's game they steer its code, so only a command may name them, and `inspect` has no flag for them."""
    return settings.in_own_game and bool(scenario_flags(vars(settings)))


def has_game_for(settings: ContestSettings, arguments: LaunchArguments) -> bool:
    """Whether the inspector has a world of the run's kind. Resuming finds out whether it is the same game."""
    return all(bool(arguments.game_settings.get(name)) for name in GAME if getattr(settings, name) is not None)


def inspect_command(folder: Path, settings: ContestSettings) -> str:
    return " ".join(["cunning inspect", quoted(folder), *game_flags(vars(settings))])


def resume_command(folder: Path, summary: RunSummary) -> str:
    settings = vars(summary.contest)
    flags = ["--resume --out", quoted(folder), *game_flags(settings), *scenario_flags(settings)]
    return " ".join([f"cunning {summary.command}", *flags])


def team_commands(folder: Path, settings: ContestSettings) -> str:
    """They open the team that the run trained, with the run in its list. A stock team is copied first."""
    team, *against = (name.removesuffix(" (edited)") for name in (settings.team, *settings.against[:1]))
    copying = ""
    if not os.path.lexists(team):
        copying, team = (f"cunning new {quoted(team)} {_COPY}\n", _COPY) if team in stock_teams() else ("", "YOUR-TEAM")
    names = [quoted(f"./{name}" if name.startswith("-") else name) for name in (team, *against)]
    parent = folder.parent if folder.name not in ("", "..") else folder.resolve().parent
    return copying + " ".join(["cunning inspect", *names, *game_flags(vars(settings)), "--out", quoted(parent)])
