"""One bot, from the manager's side. They share the folder `cunning` beside its config, and nothing else.

Each file there is replaced whole, by renaming: `next.txt` by the manager; `script.txt` and `status.txt` by the plugin.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cunning.errors import CunningError, Place, Problem
from cunning.files.atomic import write_file
from cunning.files.locks import sole_writer
from cunning.files.text import find_beside, read_text
from cunning.files.versions import FORMATS
from cunning.formats.openkore.attributes import FAMILIES
from cunning.formats.openkore.config import read_config
from cunning.formats.openkore.script import Script
from cunning.formats.openkore.skills import find_skill
from cunning.worlds.hunt.manifest import papers_measures

PLUGIN = Path(__file__).with_name("cunning.pl")
INCLUDE = "!include_create_if_missing cunning/script.txt"

_FAULTS = {"disconnected": "it was disconnected", "stalled": "it hung"}


@dataclass(frozen=True)
class Status:
    """With neither, the bot is still playing."""

    measures: dict[str, float] | None = None
    fault: str | None = None


class Bot:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """`path` is its config, or the folder that holds its `config.txt`."""
        self.config = find_beside(path, "config.txt") if path.is_dir() else path
        self.folder, self._encoding = self.config.parent / "cunning", encoding

    def check(self) -> list[Problem]:
        """Raises if scripts cannot reach it. Returns warnings of what would blur their effect."""
        if self.config.is_file():
            self.folder.mkdir(exist_ok=True)
        config, script = read_config(self.config, self._encoding).whole(), (self.folder / "script.txt").resolve()
        if script not in (path.resolve() for path in config.includes):
            raise CunningError(
                f"this bot would never read its scripts; add as the last line: {INCLUDE}", Place(str(self.config))
            )
        warnings = [
            Problem("this block competes with the evolved ones; remove or disable it", header.line.place, "warning")
            for family in FAMILIES
            for header in config.numbered(family)
            if find_skill(header.value or "") and not config.is_on(f"{header.key}_disabled")
            if header.line.file.path.resolve() != script
        ]
        if not config.is_on("followTarget"):
            warnings.append(self.warning("followTarget is not set, so it has nobody to follow"))
        return warnings

    def warning(self, message: str) -> Problem:
        return Problem(message, Place(str(self.config)), "warning")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with sole_writer(self.folder, "another manager has this bot"):
            yield

    def try_to_send(self, script: Script, period: str, seconds: float) -> str | None:
        """Returns what went wrong: one bot's broken disk or share must not end the run."""
        heading = f"cunning format {FORMATS['exchange']} period {period} seconds {seconds:.3f}"
        try:
            write_file(self.folder / "next.txt", script.text(heading).encode())
        except OSError as error:
            return f"its script cannot be written: {error.strerror}"
        return None

    def status(self, period: str) -> Status | None:
        """None until it has begun this period."""
        try:
            words = read_text(self.folder / "status.txt").text.split()
        except CunningError:
            return None
        told = dict(zip(words[::2], words[1::2], strict=False))
        if told.get("period") != period:
            return None
        if told.get("format") != str(FORMATS["exchange"]):
            return Status(fault="its plugin is of another release; install this one's")
        if told.get("state") != "done":
            return Status(fault=_FAULTS.get(told.get("state", "")))
        try:
            seconds, exp, deaths = (float(told[key]) for key in ("seconds", "exp", "deaths"))
        except (KeyError, ValueError):
            seconds = exp = deaths = math.nan
        if not (0.001 <= seconds < 1e9 and 0 <= exp < 1e18 and 0 <= deaths < 1e9):
            return Status(fault="its report is damaged")
        return Status(papers_measures(3600 * exp / seconds, deaths))


def install_plugin(folder: Path) -> Path:
    if not folder.is_dir():
        raise CunningError("there is no such folder; name the one called plugins, in OpenKore's", Place(str(folder)))
    file, source = folder / PLUGIN.name, PLUGIN.read_bytes()
    if file.exists() and file.read_bytes() != source:
        raise CunningError("this is another version, or has been edited; remove it first", Place(str(file)))
    write_file(file, source)
    return file
