"""What the inspector was opened on: teams, a run's folder, or replays. Every tab starts from it."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from cunning.agent.recording.file import SUFFIX, looks_like_a_replay, read_replay
from cunning.agent.team import TEAM_FILE
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.inspector.editing.brain_files import BrainFiles
from cunning.inspector.editing.team_editor import Finder, TeamEditor, TeamVersion
from cunning.inspector.playing.game_flags import command_for
from cunning.inspector.playing.matchups import Matchups
from cunning.inspector.sources.built_in import BuiltInFights
from cunning.inspector.sources.own_game import GameFights
from cunning.inspector.sources.replays import Replays
from cunning.inspector.sources.source import Source
from cunning.inspector.training.summary import open_run
from cunning.lab.match.survey import require_players
from cunning.worlds.catalog import find_contest, find_game, find_team
from cunning.worlds.own_game.world import Game

STOCK_FIGHT = ("arena/expert", "arena/scripted")
_DEFAULT_OPPONENTS = {"arena": "arena/expert", "brawl": "brawl/controller", "shooter": "shooter/fsm"}


@dataclass
class LaunchArguments:
    names: list[str] = field(default_factory=list)  # of the teams; none where there is no world to play in
    map_name: str | None = None
    seed: int = 0
    fight: int = 0  # its index in the match of that seed
    run: Path | None = None
    replays: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)  # resolved: the only ones in which files may be changed
    out: Path = Path("runs")  # where training runs go
    history: list[TeamVersion] = field(default_factory=list)  # the good versions that the teams' files have held
    game_settings: dict[str, Any] = field(default_factory=dict)  # of a user's game, as in a run's `Request.given`
    timeout: float | None = None
    jobs: int | None = None
    fitness: str | None = None

    @cached_property
    def game(self) -> Game | None:
        """Only the command line names one, and never a run or a replay."""
        given = self.game_settings.get
        details = given("option"), given("senses"), given("actions")
        return find_game(given("world"), given("world_command"), given("swap"), self.timeout, 1.0, *details)

    @cached_property
    def matchups(self) -> Matchups:
        return Matchups(self.game, self.jobs, self.fitness)

    def at_fight(self, index: int | None) -> Self:
        """For a tab that begins with another fight or replay. It shares all else."""
        assert self.matchups
        other = copy(self)
        other.fight = self.fight if index is None else index
        return other

    def finder(self, first: str | None = None) -> Finder:
        """`first` names a team in place of the first."""
        return partial(find_contest, [first or self.names[0], *self.names[1:]], self.map_name, self.game)

    def open_source(self) -> Source:
        """For a new tab."""
        if not self.names:
            return Replays(self.replays, self.fight) if self.replays else Source()
        team_editor = TeamEditor(self.finder(), BrainFiles(self.folders), self.history)
        if self.matchups.processes:
            return GameFights(team_editor, self.seed, self.fight, self.matchups.processes)
        return BuiltInFights(team_editor, self.seed, self.fight)


def read_arguments(
    names: Sequence[str], map_name: str | None, seed: int, fight: int, out: Path | None, **options: Any
) -> LaunchArguments:
    """`options` are further fields. Raises for every mistake that can be found before a page is served."""
    arguments = LaunchArguments(list(names or STOCK_FIGHT), map_name, seed, fight, **options)
    if replays := [path for name in names for path in _replays_at(Path(name))]:
        if not all(_replays_at(Path(name)) for name in names) or map_name:
            raise CunningError("a replay holds its own teams and map; name replays alone")
        header = read_replay(replays[0]).header if len(replays) == 1 or arguments.game else None
        if header and arguments.game:
            example = command_for(header) or "cunning inspect A B --world mygame.py:fight"
            raise CunningError(f"a replay needs no game; to play its fight again, name its teams instead: {example}")
        return LaunchArguments(replays=replays)
    if len(names) > 2:
        raise CunningError(f"a fight has two teams, and {len(names)} are named")
    if arguments.game and not names:
        raise CunningError("name the team that plays your game, as in: cunning inspect my.brain --world mygame.py")
    if names and (run := open_run(Path(names[0]))):
        inputs, own_map = run.inputs()
        arguments.run = run.path
        is_of_own_game = getattr(run.settings, "world", None) or getattr(run.settings, "world_command", None)
        if is_of_own_game and not arguments.game:
            return replace(arguments, names=[])  # opening a run never starts its game
        arguments.names, arguments.map_name = [names[0], *(names[1:] or inputs[1:2])], map_name or own_map
    if len(arguments.names) == 1 and not arguments.game:
        world = fold(find_team(arguments.names[0], Problems()).world or "")
        if world in _DEFAULT_OPPONENTS:
            arguments.names.append(_DEFAULT_OPPONENTS[world])
    teams = arguments.finder()()[0]
    if arguments.game:
        require_players(arguments.game, teams[1])
    own = [team.folder for name, team in zip(names, teams, strict=False) if Path(name).exists()]
    arguments.folders = [folder.resolve() for folder in own]
    arguments.out = out or (teams[0].folder if names and Path(names[0]).exists() else Path()) / "runs"
    return arguments


def _replays_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() == SUFFIX or looks_like_a_replay(path) else []
    found = []
    with suppress(OSError):
        if not (find_beside(path, TEAM_FILE).exists() or open_run(path)):
            found = [file for file in path.iterdir() if file.suffix.lower() == SUFFIX and not file.name.startswith(".")]
            if not found:
                raise CunningError(f"this folder has no {TEAM_FILE} and no {SUFFIX} file", Place(str(path)))
    return sorted(found, key=lambda file: (len(file.name), file.name))
