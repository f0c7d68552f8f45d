"""What the inspector was opened on: teams, a run's folder, or replays. Every tab starts from it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cunning.agent.recording.file import SUFFIX, looks_like_a_replay, read_replay
from cunning.agent.team import TEAM_FILE
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.inspector.brain_files import BrainFiles
from cunning.inspector.run_summary import open_run
from cunning.inspector.sources.built_in import BuiltInFights
from cunning.inspector.sources.replays import Replays
from cunning.inspector.sources.source import Source
from cunning.inspector.team_editor import Finder, TeamEditor, TeamVersion
from cunning.worlds.catalog import find_contest, find_team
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
    game: Game | None = None  # the user's own
    game_settings: dict[str, Any] = field(default_factory=dict)  # that name it, as in a run's `Request.given`
    timeout: float | None = None
    jobs: int | None = None

    def finder(self, first: str | None = None) -> Finder:
        """`first` names a team in place of the first."""
        return partial(find_contest, [first or self.names[0], *self.names[1:]], self.map_name, self.game)

    def open_source(self) -> Source:
        """For a new tab."""
        if self.names:
            team_editor = TeamEditor(self.finder(), BrainFiles(self.folders), self.history)
            return BuiltInFights(team_editor, self.seed, self.fight)
        return Replays(self.replays) if self.replays else Source()


def read_arguments(
    names: Sequence[str], map_name: str | None, seed: int, fight: int, out: Path | None
) -> LaunchArguments:
    """Raises for every mistake that can be found before a page is served."""
    if replays := [path for name in names for path in _replays_at(Path(name))]:
        if not all(_replays_at(Path(name)) for name in names) or map_name:
            raise CunningError("a replay holds its own teams and map; name replays alone")
        if len(replays) == 1:
            read_replay(replays[0])
        return LaunchArguments(replays=replays)
    if len(names) > 2:
        raise CunningError(f"a fight has two teams, and {len(names)} are named")
    arguments = LaunchArguments(list(names or STOCK_FIGHT), map_name, seed, fight)
    if names and (run := open_run(Path(names[0]))):
        inputs, own_map = run.inputs()
        arguments.run = run.path
        if getattr(run.settings, "world", None) or getattr(run.settings, "world_command", None):
            return LaunchArguments(run=run.path)  # opening a run never starts its game
        arguments.names, arguments.map_name = [names[0], *(names[1:] or inputs[1:2])], map_name or own_map
    if len(arguments.names) == 1:
        world = fold(find_team(arguments.names[0], Problems()).world or "")
        if world in _DEFAULT_OPPONENTS:
            arguments.names.append(_DEFAULT_OPPONENTS[world])
    teams = _team_folders(arguments)
    arguments.folders = [folder.resolve() for name, folder in zip(names, teams, strict=False) if Path(name).exists()]
    arguments.out = out or (teams[0] if names and Path(names[0]).exists() else Path()) / "runs"
    return arguments


def _team_folders(arguments: LaunchArguments) -> list[Path]:
    problems = Problems()
    teams = [find_team(name, problems) for name in arguments.names]
    problems.raise_errors()
    if not any(team.world for team in teams):
        raise CunningError(
            "no team here names a built-in world; to inspect a game of your own, record it with cunning.Recorder "
            "or `cunning match --replays`, and open the replay"
        )
    return [team.folder for team in find_contest(arguments.names, arguments.map_name)[0]]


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
