"""`cunning.parallel_env`: a built-in world for another library's learners."""

from __future__ import annotations

import os
from typing import Any

from cunning.base.errors import CunningError, Problems
from cunning.worlds.catalog import TeamName, find_contest, find_team, team_name


def parallel_env(
    team: TeamName,
    against: TeamName,
    *,
    map: TeamName | None = None,
    both_teams: bool = False,
    repeat: int = 1,
    max_cycles: int | None = None,
    render_mode: None = None,
    flat: bool = False,
) -> Any:
    """A PettingZoo parallel environment whose agents are the members of `team`, or of `both_teams`.

    A step lasts `repeat` of the world's ticks, and an episode at most `max_cycles` steps. With `flat`, an
    observation is just its vector, and the action mask is in the infos.
    """
    for name, value in (("repeat", repeat), ("max_cycles", 1 if max_cycles is None else max_cycles)):
        if not isinstance(value, int) or value < 1:
            raise CunningError(f"'{name}' must be a whole number from 1, not {value!r}")
    if render_mode is not None:
        raise CunningError("these environments do not render")
    names = [team_name(team), team_name(against)]
    if not any(find_team(name, Problems()).world for name in names):
        raise CunningError("an environment is of a built-in world, and neither of these teams names one")
    teams, world = find_contest(names, None if map is None else os.fspath(map))
    try:
        from cunning.worlds.pettingzoo import FightMaker, WorldEnv
    except ModuleNotFoundError as error:
        message = f'this needs {error.name}: install Cunning with its extra, pip install ".[pettingzoo]"'
        raise CunningError(message) from None
    return WorldEnv(FightMaker(world, *teams), both_teams, repeat, max_cycles, flat)
