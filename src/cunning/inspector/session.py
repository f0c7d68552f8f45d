"""All that one tab holds: the source of its recording, its view, and its unsaved text."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.recording import Recording
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import create_folder
from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.editing.brain_files import BrainFile
from cunning.inspector.editing.draft import Draft
from cunning.inspector.editing.team_editor import TeamEditor
from cunning.inspector.jobs import Job
from cunning.inspector.playback import Playback
from cunning.inspector.sources.own_game import GameFights
from cunning.inspector.sources.source import Fights
from cunning.inspector.training.summary import read_run_summary
from cunning.inspector.training.trainer import Trainer
from cunning.lab.match.executor import Progress
from cunning.worlds.contract import FightError, Seeding

T = TypeVar("T")


class Session:
    def __init__(self, arguments: LaunchArguments, trainer: Trainer) -> None:
        self.arguments, self.trainer, self.source = arguments, trainer, arguments.open_source()
        self.selection_count = 0  # how often the user has picked a character, or a brain for one
        self.view = "Learning" if arguments.run else ""  # the title of the one on show
        self.edit_location: tuple[str, int] | None = None  # a file's name and a line, for the editor to go to
        self.drafts: dict[str, Draft] = {}  # by key: the text that only the browser holds, as it last reported it
        self.watched: Path | None = None  # the run whose team plays in place of the first
        self.learned_copy: TemporaryDirectory[str] | None = None  # of that team, if the run's folder has been edited
        self._own_team_editor = self.team_editor
        self._jobs: list[Job[Any]] = []
        self._last_tick = time.monotonic()

    @property
    def fights(self) -> Fights | None:
        """The source, if it can play any fight of two teams. Only then can they be matched or trained."""
        return self.source if isinstance(self.source, Fights) else None

    @property
    def team_editor(self) -> TeamEditor | None:
        return self.source.team_editor

    @property
    def playback(self) -> Playback | None:
        return self.source.playback

    @property
    def recording(self) -> Recording:
        assert self.playback
        return self.playback.recording

    @property
    def frame(self) -> int:
        return self.playback.frame if self.playback else 0

    @property
    def character(self) -> int:
        """The selected one."""
        return self.playback.character if self.playback else 0

    @property
    def is_playing(self) -> bool:
        return bool(self.playback and self.playback.is_playing)

    @property
    def decision(self) -> RecordedDecision | None:
        """The one that every view explains."""
        return self.playback.decision if self.playback else None

    def is_played(self, character: int) -> bool:
        return self.source.player is not None and self.source.player.character == character

    def select(self, character: int, as_coordinator: bool = False) -> None:
        assert self.playback
        self.playback.select(character, as_coordinator)
        self.selection_count += 1

    def unsaved_names(self) -> list[str]:
        """The names of the teams' files whose text in the editor is not the one that is saved."""
        assert self.team_editor
        names = {}
        for file in self.team_editor.files() if self.drafts else ():
            if draft := self.drafts.get(file.key):
                try:
                    saved = self.team_editor.text_of(file)
                except CunningError:
                    saved = draft.base
                if draft.is_unsaved(saved):
                    names[file.key] = file.path.name
        return list(names.values())

    def restore_tab_edits(self) -> None:
        """Apply the tab edits that the browser has kept from before its page was loaded."""
        assert self.team_editor
        drafts = [draft for draft in self.drafts.values() if draft.is_tab_edit]
        edits = {file: draft.base for draft in drafts if (file := BrainFile.from_key(draft.key)).is_protected}
        if edits and self.fights:
            self.team_editor.store.tab_edits |= edits
            self.team_editor.reload()
            self.fights.start_fight(self.fights.index)

    def watch_run(self, run: Path) -> None:
        """Play what a finished run learned, in place of the first team."""
        assert self.fights
        learned, copy = read_run_summary(run).learned, None
        folder = learned.folder if learned else run
        if learned and learned.lost:
            place = Place(str(folder / learned.lost[0]))
            raise CunningError("what the run learned was in this file, which is gone", place)
        if learned and learned.edited:
            copy = TemporaryDirectory(prefix="cunning-")
            create_folder(folder := Path(copy.name, run.resolve().name, "learned"), learned.files)
        store = self.fights.team_editor.store
        self._change_teams(TeamEditor(self.arguments.finder(str(folder)), store, []))
        store.folders.append(run.resolve())
        self.watched, self.learned_copy = run, copy

    def leave_run(self) -> None:
        """Go back to the team that the inspector was opened on."""
        assert self._own_team_editor
        self._own_team_editor.reload()
        self._change_teams(self._own_team_editor)
        self.watched = None

    def watch_failure(self, failure: object) -> None:
        """Play the fight that a job's error names."""
        if isinstance(failure, FightError) and isinstance(self.source, GameFights):
            self.source.watch_failed(Seeding(failure.seed, failure.swapped))

    def tick(self) -> None:
        now = time.monotonic()
        elapsed, self._last_tick = now - self._last_tick, now
        if self.team_editor and self.team_editor.has_changed():
            self.reload()
        self.source.tick(elapsed)

    def reload(self) -> None:
        """Apply what has been saved."""
        assert self.team_editor
        before = self.team_editor.current
        if self.team_editor.reload():
            self.source.apply_edit(before)

    def start_job(self, work: Callable[[Progress], T]) -> Job[T]:
        """The job is stopped when the tab closes."""
        job = Job(work)
        self._jobs = [*(other for other in self._jobs if other.is_running), job]
        return job

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        self.source.close()
        self._drop_learned_copy()

    def _change_teams(self, team_editor: TeamEditor) -> None:
        assert self.fights
        self._drop_learned_copy()
        self.fights.change_teams(team_editor)

    def _drop_learned_copy(self) -> None:
        if self.learned_copy:
            self.learned_copy.cleanup()
        self.learned_copy = None
