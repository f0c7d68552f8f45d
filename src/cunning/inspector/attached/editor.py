"""The editor's view of an attached game: the files of the brains that its agents have used."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from cunning.agent.attaching.messages import fingerprint_of
from cunning.agent.team import Member, Team
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.text import reading_as
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.attached.unpacking import compiled
from cunning.inspector.editing.brain_files import BrainFile, BrainFiles
from cunning.inspector.editing.team_editor import TeamEditor, TeamVersion
from cunning.language.formats.opener import read_brain
from cunning.language.model import BrainModel
from cunning.language.reader import BRAIN_SUFFIXES
from cunning.worlds.own_game.world import Game

_Sides = Sequence[dict[str, BrainModel]]  # for each side, its brains by their paths


class _AttachedFiles(BrainFiles):
    """A brain often lies beside the game's code, which the page must neither read nor write."""

    def __init__(self, models: Sequence[BrainModel]) -> None:
        super().__init__([next(iter(model.sources)).parent for model in models])
        self._sources = {path for model in models for path in model.sources}

    def is_in_folders(self, path: Path) -> bool:
        return path in self._sources or (path.suffix.lower() in BRAIN_SUFFIXES and super().is_in_folders(path))

    def why_read_only(self, file: BrainFile) -> str | None:
        if file.is_protected:
            what = "a stock brain" if file.is_stock else "a run's own copy"
            return f"This is {what}, which is never changed, so no edit can reach the game. Have the game load a copy."
        return super().why_read_only(file)


class AttachedEditor(TeamEditor):
    def __init__(self, game: AttachedGame) -> None:
        in_use = game.in_use
        self.paths = set(in_use)
        sides = [
            {path: compiled(game.brains[each.brain]).model for path, each in in_use.items() if each.side == side}
            for side in (0, 1)
        ]
        first = TeamVersion(_teams(sides), _WORLD, "that the game loaded")
        store = _AttachedFiles([model for side in sides for model in side.values()])
        super().__init__(partial(_read_again, sides), store, [first])

    def fingerprints(self, version: TeamVersion | None = None) -> dict[str, str]:
        """By path: those of the brains as last saved without errors, or as in that version."""
        members = (member for team in (version or self.current).teams for member in team.members)
        return {member.place.file: fingerprint_of(member.brain) for member in members if member.brain}


def _read_again(sides: _Sides) -> tuple[Sequence[Team], Game]:
    problems = Problems()

    def read(path: str, model: BrainModel) -> BrainModel:
        if not Path(path).exists():  # a game may load a brain from a temporary file
            return model
        with reading_as(model.encoding):
            return read_brain(Path(path), problems)

    found = [{path: read(path, model) for path, model in side.items()} for side in sides]
    problems.raise_errors()
    return _teams(found), _WORLD


def _teams(sides: _Sides) -> tuple[Team, Team]:
    first, second = (
        Team("", Path(next(iter(side), "")).parent, tuple(Member(b, None, Place(path)) for path, b in side.items()))
        for side in sides
    )
    return first, second


def _no_fight(*_: Any) -> NoReturn:
    raise CunningError("an attached game plays only its own fights; to play others, use cunning inspect --world")


_WORLD = Game(_no_fight, swap=False, timeout=0.0, horizon=1.0)
