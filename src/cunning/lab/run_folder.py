"""A run's folder: the team, copies of the inputs, and `run.json`, from which a broken run goes on."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from cunning.agent.bundle import bundle
from cunning.agent.team import Team
from cunning.errors import CunningError, Place
from cunning.files.atomic import create_folder, remove_drafts, write_file
from cunning.files.documents import read_json
from cunning.files.versions import FORMATS
from cunning.lab.history import History
from cunning.lab.methods import METHODS, Settings

RUN_FILE, INPUTS, REPORT, PLOTS = "run.json", "inputs", "report.html", "plots"
FAILED = "failed"
RESERVED = (RUN_FILE, INPUTS, REPORT, PLOTS, FAILED)
_MAP = f"{INPUTS}/map.toml"
_LOCK = ".lock"
_MOST_RUN_BYTES = 256 << 20


@dataclass
class _Saved:
    settings: Settings
    inputs: dict[str, str]  # each file's SHA-256
    history: History
    finished: bool = False


class RunFolder:
    def __init__(self, path: Path) -> None:
        """Open an existing run."""
        self.path = path
        if not (path / RUN_FILE).is_file():
            raise CunningError(f"there is no run here to resume: it has no {RUN_FILE}", Place(str(path)))
        self._saved = self._read()

    @classmethod
    def create(
        cls, path: Path, settings: Settings, team: Team, against: Team, world: Mapping[str, bytes]
    ) -> "RunFolder":
        """The folder appears whole, and is a team from its first moment: at first, the untrained one."""
        own = bundle(team, reserved=RESERVED)
        inputs = {f"{INPUTS}/team/{name}": content for name, content in own.items()}
        opponent = bundle(against) if against.members else {}
        inputs |= {f"{INPUTS}/against/{name}": content for name, content in opponent.items()}
        inputs |= {f"{INPUTS}/{name}": content for name, content in world.items()}
        saved = _Saved(settings, {name: _digest(content) for name, content in inputs.items()}, History())
        create_folder(path, own | inputs | {RUN_FILE: _encode(saved)})
        return cls(path)

    @property
    def settings(self) -> Settings:
        return self._saved.settings

    @property
    def history(self) -> History:
        return self._saved.history

    @property
    def finished(self) -> bool:
        return self._saved.finished

    def inputs(self) -> tuple[list[str], str | None]:
        """The run's own copies of the teams and any map, as names for the resolver."""
        for name, digest in self._saved.inputs.items():
            file = self.path / name
            if not file.is_file() or _digest(file.read_bytes()) != digest:
                raise CunningError(
                    "this copy of the run's input has been changed or removed; put it back, or start a new run",
                    Place(str(file)),
                )
        teams = [str(self.path / INPUTS / name) for name in ("team", "against")[: 1 + bool(self.settings.against)]]
        return teams, str(self.path / _MAP) if _MAP in self._saved.inputs else None

    def began_with(self, world: Mapping[str, bytes]) -> bool:
        return all(self._saved.inputs.get(f"{INPUTS}/{name}") == _digest(content) for name, content in world.items())

    def discard_if_untouched(self) -> None:
        """Remove a run that has played nothing, so that the same command can be given again."""
        own = {name.removeprefix(f"{INPUTS}/team/"): digest for name, digest in self._saved.inputs.items()}
        files = (file for file in self.path.rglob("*") if file.is_file() and file.name not in (RUN_FILE, _LOCK))
        found = {file.relative_to(self.path).as_posix(): _digest(file.read_bytes()) for file in files}
        if self.history.before is None and found == own | self._saved.inputs:
            shutil.rmtree(self.path)

    def keep_failed(self, files: Mapping[str, bytes]) -> Path:
        """The team as it was in a fight that the game failed in."""
        folder = next(path for number in count(1) if not (path := self.path / FAILED / str(number)).exists())
        create_folder(folder, files)
        return folder

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the folder's only writer. The system lets go of the lock if the process is killed."""
        lock = FileLock(self.path / _LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise CunningError("another process is training in this folder", Place(str(self.path))) from None
        try:
            remove_drafts(self.path)
            self._saved = self._read()  # the last writer may have gone on since it was opened
            yield
        finally:
            lock.release()

    def save(self, *, finished: bool = False) -> None:
        self._saved.finished = finished
        write_file(self.path / RUN_FILE, _encode(self._saved))

    def write_team(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """Put the learned files in place of the untrained ones.

        A file that its user has edited meanwhile stays, and the learned one goes beside it. Returns those names.
        """
        set_aside = {}
        for name, content in files.items():
            untrained, target, attempt = (self.path / INPUTS / "team" / name).read_bytes(), PurePosixPath(name), 0
            if content == untrained and (self.path / name).exists():
                continue
            while (self.path / target).exists() and (self.path / target).read_bytes() not in (untrained, content):
                attempt += 1
                target = target.with_stem(f"{PurePosixPath(name).stem}.learned{attempt if attempt > 1 else ''}")
                set_aside[name] = str(target)
            self.write(str(target), content)
        return set_aside

    def write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(self.path / name, content)

    def _read(self) -> _Saved:
        document = read_json(self.path / RUN_FILE, "run", _MOST_RUN_BYTES)
        try:
            saved = TypeAdapter(_Saved).validate_python(document.content)
        except ValidationError as failure:
            first = failure.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise CunningError(f"this run is damaged: {where}: {first['msg']}", document.place(*first["loc"])) from None
        if saved.settings.method not in METHODS:
            message = f"this release has no method '{saved.settings.method}'; upgrade Cunning to resume the run"
            raise CunningError(message, document.place("settings", "method"))
        return saved


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _encode(saved: _Saved) -> bytes:
    history = {name: asdict(v) if name in ("before", "after") and v else v for name, v in vars(saved.history).items()}
    parts = {"format": FORMATS["run"], **vars(saved), "settings": asdict(saved.settings), "history": history}
    return ("{\n" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in parts.items()) + "\n}\n").encode()
