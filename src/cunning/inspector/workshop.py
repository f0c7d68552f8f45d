"""The teams of one tab, as they are edited. It always holds a version that can play."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cunning.agent.team import Team
from cunning.agent.watch import Watch
from cunning.errors import CunningError, Place, Problem, Problems
from cunning.files.atomic import write_file
from cunning.files.text import TextFile, read_bytes, read_text
from cunning.formats.opener import is_foreign, read_brain
from cunning.formats.openkore.translation import ScriptModel
from cunning.language.hearing import check_hearing
from cunning.language.lints import lint
from cunning.language.model import BrainModel
from cunning.resolver import find_contest
from cunning.worlds.contract import World

_STOCK = Path(__file__).resolve().parents[1] / "worlds"
_MOST_VERSIONS = 12
_OUT_OF_BOUNDS = "this lies outside the folders that the inspector was opened on"

Drafts = Mapping[Path, str]


class ConflictError(CunningError):
    """A file has changed since its text was read."""


@dataclass(frozen=True)
class Version:
    teams: tuple[Team, Team]
    world: World
    label: str

    @cached_property
    def texts(self) -> list[object]:
        """By side: all that its brains are made of."""
        return [
            [({p: f.text for p, f in b.sources.items()}, b.q and b.q.table) for b in team.brains] for team in self.teams
        ]

    @cached_property
    def setting(self) -> object:
        """All the rest. A fight cannot go on across a change of it."""
        files = [(team.file and team.file.text, [read_bytes(path) for path in team.data]) for team in self.teams]
        return files, dict(self.world.inputs)


class Workshop:
    def __init__(self, names: Sequence[str], map_name: str | None, folders: Sequence[Path]) -> None:
        self.names, self.map_name, self._folders = list(names), map_name, list(folders)
        self.errors: list[Problem] = []  # of the files as they now are
        self._drafts: tuple[dict[Path, str], dict[Path, str]] = ({}, {})  # by side: edits to stock files
        self._watch = Watch()
        self.versions = [self._read("as opened")]
        self._cover()

    @property
    def current(self) -> Version:
        return self.versions[-1]

    def files(self, side: int) -> list[Path]:
        return list({path: None for brain in self.current.teams[side].brains for path in brain.sources})

    def is_stock(self, path: Path) -> bool:
        return path.is_relative_to(_STOCK)

    def why_read_only(self, side: int, path: Path) -> str | None:
        brains = self.current.teams[side].brains
        if any(isinstance(brain, ScriptModel) and path in brain.sources for brain in brains) or is_foreign(path):
            return f"This is {path.name} as a brain. Edit the file itself in your own editor."
        if self.is_stock(path):
            return None
        if not any(path.is_relative_to(folder) for folder in self._folders):
            return "This file lies outside the folders that the inspector was opened on."
        return None if os.access(path, os.W_OK) or not path.exists() else "This file is read-only."

    def text_of(self, side: int, path: Path) -> str:
        """As last saved, with any errors."""
        played = next(brain for brain in self.current.teams[side].brains if path in brain.sources)
        if is_foreign(path) or isinstance(played, ScriptModel):
            return played.sources[path].text
        return self._drafts[side][path] if path in self._drafts[side] else read_text(path).text

    def problems_of(self, side: int, path: Path, text: str) -> list[Problem]:
        """What would be wrong if the file held this text."""
        problems = Problems()
        team = self._redrafted(self.current.teams[side], {**self._drafts[side], path: text}, problems)
        self._check(team, self.current.world, problems)
        for brain in (brain for brain in team.brains if path in brain.sources and not problems.errors):
            lint(brain, problems, in_world=True)
        return problems.errors + problems.warnings

    def save(self, side: int, path: Path, text: str, base: str) -> None:
        """`base` is the text that the edit began from. Errors in the text do not stop the save."""
        if reason := self.why_read_only(side, path):
            raise CunningError(reason)
        for problem in (p for p in self.problems_of(side, path, text) if _OUT_OF_BOUNDS in p.message):
            raise CunningError([problem])
        if self.is_stock(path):
            self._drafts[side][path] = text
        elif (file := read_text(path)).text != base:
            raise ConflictError("this file was changed outside", Place(str(path)))
        else:
            write_file(path, file.encode(text))

    def has_changed(self) -> bool:
        return time.monotonic() >= self._watch.due and self._watch.has_changed()

    def reload(self) -> bool:
        """Whether there is a new version."""
        self._watch.cover(())
        self._cover()  # as the files are now, so that a save of ours is not read twice
        try:
            version, self.errors = self._read(f"saved at {time.strftime('%H:%M:%S')}"), []
        except CunningError as error:
            version, self.errors = self.current, list(error.problems)
        if is_new := (version.texts, version.setting) != (self.current.texts, self.current.setting):
            self.versions.append(version)
            del self.versions[1:-_MOST_VERSIONS]
        self._cover()
        return is_new

    def with_drafts(self, side: int, team: Team) -> Team:
        team = self._redrafted(team, self._drafts[side], problems := Problems())
        self._check(team, self.current.world, problems)
        problems.raise_errors()
        return team

    def _read(self, label: str) -> Version:
        (teams, world), problems = find_contest(self.names, self.map_name), Problems()
        for side, drafts in enumerate(self._drafts):
            if drafts:
                teams[side] = self._redrafted(teams[side], drafts, problems)
                self._check(teams[side], world, problems)
        problems.raise_errors()
        version = Version((teams[0], teams[1]), world, label)
        assert version.setting  # now, before the files change again
        return version

    def _check(self, team: Team, world: World, problems: Problems) -> None:
        if team.coordinator and not problems.errors:
            check_hearing(team.coordinator, team.brains, problems)
        world.check(team, problems)

    def _redrafted(self, team: Team, drafts: Drafts, problems: Problems) -> Team:
        known = {path for brain in team.brains for path in brain.sources}

        def opener(path: Path) -> TextFile:
            real = path.resolve()
            if real not in known and not any(real.is_relative_to(folder) for folder in (*self._folders, _STOCK)):
                raise CunningError(_OUT_OF_BOUNDS, Place(str(path)))
            return TextFile(path, drafts[real]) if real in drafts else read_text(path)

        def reread(brain: BrainModel) -> BrainModel:
            if not drafts.keys() & brain.sources.keys():
                return brain
            model = read_brain(brain.path, problems, opener=opener)
            return model.locked() if brain.is_locked else model

        brains = {id(brain): reread(brain) for brain in team.brains}
        members = tuple(replace(member, brain=brains.get(id(member.brain))) for member in team.members)
        return replace(team, members=members, coordinator=brains.get(id(team.coordinator)))

    def _cover(self) -> None:
        teams = [team for team in self.current.teams if team.members]
        paths = [path for team in teams for path in (team.folder, *team.data, *([team.file.path] if team.file else []))]
        for brain in (brain for team in teams for brain in team.brains):
            paths += [brain.path, *brain.sources, *([brain.table_path] if brain.q else [])]
        paths += [Path(problem.place.file) for problem in self.errors if problem.place]
        self._watch.cover({real for path in paths if not self.is_stock(real := path.resolve())})
