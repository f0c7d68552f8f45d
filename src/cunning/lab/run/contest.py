"""The teams and the world that a run plays in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from cunning.agent.team import Team
from cunning.lab.match.cluster import cluster_at
from cunning.lab.match.survey import Purpose, survey
from cunning.lab.run.folder import RunFolder
from cunning.lab.run.request import Request
from cunning.worlds.catalog import find_contest, find_game
from cunning.worlds.contract import Matchup, World
from cunning.worlds.own_game.world import Game


@dataclass(frozen=True)
class Contest:
    teams: list[Team]  # the one that learns, and its opponents
    world: World
    matchup_in: Callable[[World], Matchup]  # of the first two teams, on the cluster if there is one


@contextmanager
def open_contest(run: RunFolder[Any, Any], request: Request, game: Game | None) -> Iterator[Contest]:
    """From the run's own copies of its inputs. Its matchups are closed when the block ends."""
    with cluster_at(request.cluster) as spread, ExitStack() as matchups:
        teams, world = find_contest(*run.inputs(), game)
        yield Contest(teams, world, lambda where: matchups.enter_context(closing(spread(where).matchup(*teams[:2]))))


def named_game(request: Request, swap: bool | None, horizon: float = 1.0) -> Game | None:
    """Only the command line names code to run, and never a run's own files: runs are safe to share."""
    given = request.given
    details = given.get("option"), given.get("senses"), given.get("actions")
    return find_game(given.get("world"), given.get("world_command"), swap, request.timeout, horizon, *details)


def survey_for_run(
    game: Game | None, teams: Sequence[Team], request: Request, trains_tables: bool = False
) -> tuple[Game | None, dict[str, Any]]:
    """Take a first look at a user's game, if there is one. Returns it, and the settings that a run keeps of it."""
    if game is None:
        return None, {}
    purpose = Purpose(request.given.get("fitness"), is_run=True, trains_tables=trains_tables)
    found = survey(game, teams, purpose, request.progress)
    return found.game, {"swap": bool(found.game.swap), "not_swapped": found.not_swapped, "game": found.version}
