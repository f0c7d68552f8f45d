"""The runs in a folder, each in a line. Only those that have changed are read again."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from cunning.base.errors import CunningError
from cunning.base.files.locks import has_writer
from cunning.inspector.jobs import Job
from cunning.inspector.training.summary import DAMAGE, is_run, require_run, stamp_of
from cunning.lab.match.executor import Progress
from cunning.lab.match.statistics import Performance
from cunning.lab.run.findings import Findings
from cunning.lab.run.folder import INPUTS
from cunning.lab.run.settings import ContestSettings

_POLL_INTERVAL = 1.0  # seconds

State = Literal["unread", "running here", "running elsewhere", "stopped", "finished", "damaged"]


@dataclass(frozen=True)
class RunEntry:
    folder: Path
    began: float  # seconds since 1970
    state: State = "unread"
    team: str = ""
    against: str = ""  # its opponents, or else its game
    before: Performance | None = None  # in its first pairing
    after: Performance | None = None
    verdict: str = ""  # over all that it trained on


class RunList:
    def __init__(self, out: Path, named: Path | None) -> None:
        self.out, self._named = out, named
        self.entries: list[RunEntry] = []  # the newest first
        self.is_read = False
        self._known: dict[Path, tuple[object, RunEntry]] = {}  # each with the stamp that it was read at
        self._job: Job[None] | None = None
        self._due = 0.0
        self._running: Path | None = None

    def poll(self, running: Path | None) -> None:
        """Keep the entries up to date, without waiting for them. This process is training in `running`."""
        is_due = time.monotonic() >= self._due or running != self._running
        if is_due and not (self._job and self._job.is_running):
            self._running = running

            def work(_: Progress) -> None:
                self.read(running)
                self._due = time.monotonic() + _POLL_INTERVAL

            self._job = Job(work)

    def read(self, running: Path | None = None) -> None:
        """The list is published as it grows, so that the newest runs show at once."""
        entries = [self._known[each.folder][1] if each.folder in self._known else each for each in self._found()]
        shown = {entry.folder: entry for entry in self.entries}
        self.entries = [shown.get(entry.folder, entry) for entry in entries]
        for at, entry in enumerate(entries):
            folder, stamp = entry.folder, stamp_of(entry.folder, None)
            if folder not in self._known or self._known[folder][0] != stamp:
                self._known[folder] = stamp, _read_entry(folder)
            entry = self._known[folder][1]
            if entry.state == "stopped" and (folder == running or has_writer(folder)):
                entry = replace(entry, state="running here" if folder == running else "running elsewhere")
            self.entries[at] = entry
        self.is_read = True

    def _found(self) -> list[RunEntry]:
        folders = []
        with suppress(OSError):
            folders = [folder for folder in self.out.iterdir() if not folder.name.startswith(".")]
        unique = {os.path.realpath(folder): folder for folder in [*folders, *filter(None, [self._named])]}
        entries = [RunEntry(folder, _began(folder)) for folder in unique.values() if is_run(folder)]
        return sorted(entries, key=lambda own: (own.began, len(own.folder.name), own.folder.name), reverse=True)


def _began(folder: Path) -> float:
    """Nothing is added to a run's inputs after its start."""
    for path in (folder / INPUTS, folder):
        with suppress(OSError):
            return path.stat().st_mtime
    return 0.0


def _read_entry(folder: Path) -> RunEntry:
    entry = RunEntry(folder, _began(folder), "damaged")
    with suppress(CunningError, OSError, *DAMAGE):
        run = require_run(folder)
        run.inputs()
        read = replace(entry, state="finished" if run.finished else "stopped")
        if not isinstance(settings := run.settings, ContestSettings):
            return read
        return replace(
            read,
            team=settings.team,
            against=", ".join(settings.against) or settings.world or settings.world_command or "",
            before=next(iter(run.before), None),
            after=next(iter(run.after), None),
            verdict=Findings(run).gain.verdict if run.after else "",
        )
    return entry
