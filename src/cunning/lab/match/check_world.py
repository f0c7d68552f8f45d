"""`cunning.check_world`: whether a game can be trusted for matches and training."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from cunning.base.errors import CunningError, Problem
from cunning.worlds.catalog import TeamName, find_contest, find_game, team_name
from cunning.worlds.own_game.world import DEFAULT_TIMEOUT, Game


def check_world(
    world: Callable[..., Any] | str | None,
    team: TeamName,
    against: TeamName | None = None,
    *,
    timeout: float | None = None,
    options: Mapping[str, Any] | None = None,
    senses: Sequence[str] | None = None,
    actions: Sequence[str] | None = None,
) -> None:
    """Play some fights, and raise a `CunningError` that lists all that would spoil a match or a training run.

    `world` is your function `(a, b, seed)`, which then runs in this process; or what `--world` takes, which
    runs in processes of its own, so that a hang, or a fight that depends on its process, is caught too; or None,
    for the world that the teams name. `options` are your game's keyword arguments, as `--option` gives them.
    `senses` and `actions` are the names for a world such as "gym:CartPole-v1".
    """
    from cunning.lab.match.survey import Purpose, survey
    from cunning.worlds.conformance import faults_of

    if callable(world) and timeout is not None:
        raise CunningError('a function in this process cannot be timed out; name it as "mygame.py:fight"')
    is_dict = isinstance(options, Mapping) and all(isinstance(name, str) for name in options)
    if options is not None and not (world and is_dict):
        raise CunningError("'options' are for a game of your own, as a dict such as {\"size\": 9}")
    game: Game | None
    if callable(world):
        if senses or actions:
            raise CunningError("'senses' and 'actions' are for a world such as \"gym:CartPole-v1\"")
        game = Game(world, False, DEFAULT_TIMEOUT, 1.0, dict(options or {}))
    else:
        game = find_game(world, None, None, timeout, options=options, senses=_listed(senses), actions=_listed(actions))
    teams, found = find_contest([team_name(name) for name in (team, against) if name is not None], None, game)
    if game and not callable(world):
        found = survey(replace(game, swap=False), teams, Purpose()).game
    with closing(found.matchup(*teams)) as matchup:
        if faults := list(faults_of(matchup, teams[0])):
            raise CunningError(map(Problem, faults))


def _listed(names: Sequence[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(map(str, names))
