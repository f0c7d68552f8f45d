"""A user's game in a run: one `Game` for each scenario, and the first look at them all."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.lab.match.survey import Purpose, Survey, survey
from cunning.lab.run.request import Request
from cunning.lab.run.scenarios import laid_over
from cunning.worlds.catalog import find_game
from cunning.worlds.contract import FightError
from cunning.worlds.own_game.game_version import GameVersion
from cunning.worlds.own_game.source import FunctionSource
from cunning.worlds.own_game.world import Game

Games = Sequence[Game]  # by scenario; there are none in a built-in world


@dataclass(frozen=True)
class RunSurvey:
    games: Games  # with `swap` settled, alike for all
    version: GameVersion
    files: dict[str, Path]  # by their names in `version`
    not_swapped: str | None


def named_games(request: Request, swap: bool | None, horizon: float = 1.0) -> Games:
    """Only the command line names code to run, and never a run's own files: runs are safe to share."""
    given, games = request.given, []
    scenarios = (*given.get("scenario", ("",)), *given.get("judge_scenario", ())) if request.names_game else ("",)
    for scenario in scenarios:
        world, options = laid_over(scenario, given.get("world"), given.get("option", ()))
        details = options, given.get("senses"), given.get("actions")
        if game := find_game(world, given.get("world_command"), swap, request.timeout, horizon, *details):
            games.append(replace(game, scenario=scenario))
    return games


def survey_games(games: Games, teams: Sequence[Team], purpose: Purpose, request: Request) -> RunSurvey:
    """Each scenario is surveyed in a process of its own, which then plays a fight of the next one.

    They go on to share processes only if those fights match, since a game may keep what its first fight set up.
    """
    related = [at for at, game in enumerate(games) if _is_same_program(game, games[0])]
    following = dict(zip(related, [*related[1:], 0], strict=True)) if len(related) > 1 else {}
    found: list[Survey] = []
    obstacle = None
    for at, game in enumerate(games):
        own = replace(purpose, next_scenario=games[following[at]] if at in following else None)
        own = replace(own, fights=found[0].version.fights) if found else own
        found.append(_survey(replace(game, swap=False) if obstacle else game, teams, own, request))
        if not obstacle and (obstacle := found[-1].not_swapped) and game.scenario:
            obstacle += f", in the scenario {game.scenario}"
    shares = all(found[at].next_fingerprint == found[then].game.fingerprints[0] for at, then in following.items())
    swap = all(each.game.swap for each in found)
    surveyed = [
        replace(each.game, swap=swap, shares_processes=shares and at > 0 and at in related)
        for at, each in enumerate(found)
    ]
    files = {_key(at, name): file for at, each in enumerate(found) for name, file in each.files.items()}
    return RunSurvey(surveyed, _version_of([each.version for each in found]), files, obstacle)


def _survey(game: Game, teams: Sequence[Team], purpose: Purpose, request: Request) -> Survey:
    try:
        return survey(game, teams, purpose, request.progress)
    except FightError as error:
        error.scenario = game.scenario
        raise
    except CunningError as error:
        if not game.scenario:
            raise
        told = [replace(each, message=f"in the scenario {game.scenario}: {each.message}") for each in error.problems]
        raise CunningError(told) from None


def _is_same_program(one: Game, other: Game) -> bool:
    if isinstance(one.source, FunctionSource) and isinstance(other.source, FunctionSource):
        return one.source.module == other.source.module
    return one.source == other.source


def _version_of(versions: Sequence[GameVersion]) -> GameVersion:
    if len(versions) == 1:
        return versions[0]
    files = {_key(at, name): digest for at, each in enumerate(versions) for name, digest in each.files.items()}
    results = [each.results for each in versions]
    digest = hashlib.sha256(repr(results).encode()).hexdigest() if any(results) else None
    return GameVersion(files, digest, versions[0].fights)


def _key(scenario: int, module: str) -> str:
    return f"{scenario + 1}:{module}" if scenario else module
