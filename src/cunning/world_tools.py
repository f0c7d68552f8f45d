"""The public functions that hand a whole world to a caller: to check it, or to step through it."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

from cunning.errors import CunningError, Problem, Problems
from cunning.hosts.game import USUAL_TIMEOUT, Game
from cunning.resolver import find_contest, find_game, find_team
from cunning.worlds.contract import Steppable

_TeamName = str | os.PathLike[str]


def check_world(
    world: Callable[[Any, Any, int], Any] | str | None,
    team: _TeamName,
    against: _TeamName | None = None,
    *,
    timeout: float | None = None,
) -> None:
    """Play some fights, and raise a `CunningError` that lists all that would spoil a match or a training run.

    `world` is your function `(a, b, seed)`, which then runs in this process; or what `--world` takes, which
    runs in processes of its own, so that a hang, or a fight that depends on its process, is caught too; or None,
    for the world that the teams name.
    """
    from cunning.hosts.survey import Purpose, survey
    from cunning.worlds.conformance import faults_of

    if callable(world) and timeout is not None:
        raise CunningError('a function in this process cannot be timed out; name it as "mygame.py:fight"')
    game = Game(world, False, USUAL_TIMEOUT, 1.0) if callable(world) else find_game(world, None, None, timeout)
    teams, found = find_contest([_name_of(name) for name in (team, against) if name is not None], None, game)
    if game and not callable(world):
        found = survey(replace(game, swap=False), teams, Purpose()).game
    with closing(found.matchup(*teams)) as matchup:
        if faults := list(faults_of(matchup, teams[0])):
            raise CunningError(map(Problem, faults))


def parallel_env(
    team: _TeamName,
    against: _TeamName,
    *,
    map: _TeamName | None = None,
    both_teams: bool = False,
    repeat: int = 1,
    max_cycles: int | None = None,
    render_mode: None = None,
) -> Any:
    """A PettingZoo parallel environment whose agents are the members of `team`, or of `both_teams`.

    A step lasts `repeat` of the world's ticks, and an episode at most `max_cycles` steps.
    """
    for name, value in (("repeat", repeat), ("max_cycles", 1 if max_cycles is None else max_cycles)):
        if not isinstance(value, int) or value < 1:
            raise CunningError(f"'{name}' must be a whole number from 1, not {value!r}")
    if render_mode is not None:
        raise CunningError("these environments do not render")
    names = [_name_of(team), _name_of(against)]
    if not any(find_team(name, Problems()).world for name in names):
        raise CunningError("an environment is of a built-in world, and neither of these teams names one")
    teams, world = find_contest(names, None if map is None else os.fspath(map))
    try:
        from cunning.hosts.pettingzoo import WorldEnv
    except ModuleNotFoundError as error:
        raise CunningError(
            f"this needs {error.name}: install Cunning with its extra, pip install '.[pettingzoo]'"
        ) from None
    matchup = world.matchup(*teams)
    assert isinstance(matchup, Steppable)
    matchup.warm_up(1)
    return WorldEnv(matchup.fight(), both_teams, repeat, max_cycles)


def _name_of(team: object) -> str:
    if not isinstance(team, str | os.PathLike):
        raise CunningError(f"name a team by its folder, its stock name or a brain's file, not as {team!r}")
    return str(os.fspath(team))
