"""One bot, from the manager's side. They share the folder `cunning` beside its config, and nothing else.

Each file there is replaced whole, by renaming: `next.txt` by the manager; `script.txt` and `status.txt` by the plugin.
"""

import hashlib
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cunning.base.errors import CunningError, Place, Problem, Problems
from cunning.base.files.atomic import write_file
from cunning.base.files.locks import sole_writer
from cunning.base.files.text import TextFile, find_beside, read_text
from cunning.base.files.versions import FORMATS
from cunning.language.formats.openkore.attributes import FAMILIES
from cunning.language.formats.openkore.config import Config, ConfigEntry, parse_config, read_config
from cunning.language.formats.openkore.recognition import require_config
from cunning.language.formats.openkore.script import Script, script_of
from cunning.language.formats.openkore.skills import find_skill
from cunning.worlds.hunt.manifest import paper_measures

PLUGIN = Path(__file__).with_name("cunning.pl")
INCLUDE = "!include cunning/script.txt"  # the only kind of include that OpenKore keeps when it saves its config

_RELEASED_PLUGINS = ("bf444bd7bb029630798e8b0c72371a611229b7a425a59e823d619ac95e2c82ad",)  # by SHA-256
_ATTRIBUTE = re.compile(rf"((?:{'|'.join(FAMILIES)})_[0-9]+)_")
_FAULTS = {
    "disconnected": "it was disconnected",
    "stalled": "it hung",
    "paused": "its AI was switched off",
    "changed": "its skills, following or resting were changed meanwhile",
}
_OWN_SETTINGS = """The bot's own settings, from before its first script. When OpenKore saves its config,
it writes those of the script over them. To have them back, paste these lines at the config's end."""


@dataclass(frozen=True)
class Status:
    """With neither measures nor a fault, the bot is still playing."""

    measures: dict[str, float] | None = None
    fault: str | None = None
    in_effect: Config | None = None  # the keys that the bot really uses; a report of format 1 has none

    def runs(self, script: Script) -> bool:
        """Whether the bot runs this script, and has no other block for a priest's skill."""
        config = self.in_effect
        return config is not None and script_of(config) == script and len(_priests_blocks(config)) == len(script.casts)


class Bot:
    def __init__(self, path: Path) -> None:
        """`path` is its config, or the folder that holds its `config.txt`."""
        self.config = find_beside(path, "config.txt") if path.is_dir() else path
        self.folder = self.config.parent / "cunning"

    def check(self) -> list[Problem]:
        """Raises if it would not run its scripts as they are sent. Returns warnings."""
        script = self.folder / "script.txt"
        if self.config.is_file():  # the plugin does this too, but the bot may not have started yet
            self.folder.mkdir(exist_ok=True)
            if not script.exists():
                script.touch()
        config, problems = require_config(read_config(self.config)).require_loadable(), Problems()
        self._check_include(config, script.resolve(), problems)
        _check_blocks(config, script.resolve(), problems)
        problems.raise_errors()
        if script.stat().st_size == 0:
            settings = Script(script_of(config).settings, ())
            write_file(self.folder / "own-settings.txt", settings.text(_OWN_SETTINGS).encode())
        if not config.is_on("followTarget"):
            return [self.warning("followTarget is not set, so it has nobody to follow")]
        return []

    def _check_include(self, config: Config, script: Path, problems: Problems) -> None:
        found = [include for include in config.includes if include.path and include.path.resolve() == script]
        emptied = [include for include in config.includes if include.creates and not include.path]
        if fragile := [include for include in found or emptied if include.creates]:
            message = f"OpenKore drops this line's path when it saves its config; stop the bot, and write: {INCLUDE}"
            problems.error(message, fragile[0].line.place)
        elif not found:
            message = f"this bot would never read its scripts; add as the last line: {INCLUDE}"
            problems.error(message, Place(str(self.config)))
        elif len(found) > 1:
            problems.error("the script is included twice; remove one of the lines", found[1].line.place)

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
            file = read_text(self.folder / "status.txt")
        except CunningError:
            return None
        head, *keys = re.split(r"\n\r?\n", file.text, maxsplit=1)
        words = head.split()
        report = dict(zip(words[::2], words[1::2], strict=False))
        if report.get("period") != period:
            return None
        if report.get("format") not in ("1", str(FORMATS["exchange"])):
            return Status(fault="its plugin is of another release; install this one's")
        in_effect = None if report["format"] == "1" else parse_config(TextFile(file.path, "".join(keys)))
        if report.get("state") != "done":
            return Status(fault=_FAULTS.get(report.get("state", "")), in_effect=in_effect)
        try:
            seconds, exp, deaths = (float(report[key]) for key in ("seconds", "exp", "deaths"))
        except (KeyError, ValueError):
            seconds = exp = deaths = math.nan
        if not (0.001 <= seconds < 1e9 and 0 <= exp < 1e18 and 0 <= deaths < 1e9):
            return Status(fault="its report is damaged")
        return Status(paper_measures(3600 * exp / seconds, deaths), in_effect=in_effect)


def _check_blocks(config: Config, script: Path, problems: Problems) -> None:
    """The console's `conf partySkill_1_lvl 3` leaves a flat key, which holds for whichever block has that number."""
    scripts_file = next((file for file in config.files if file.path.resolve() == script), None)
    own = {key: entry for key, entry in config.last.items() if entry.line.file is not scripts_file}
    for key, entry in own.items():
        if (found := _ATTRIBUTE.match(key)) and found[1] not in own:
            problems.error("this key would change a block of each script; remove it", entry.line.place)
    for header in _priests_blocks(config):
        if header.key in own:
            problems.error("this block would compete with the scripts; remove or disable it", header.line.place)


def _priests_blocks(config: Config) -> list[ConfigEntry]:
    return [header for family in FAMILIES for header in config.enabled(family) if find_skill(header.value or "")]


def install_plugin(folder: Path) -> Path:
    if not folder.is_dir():
        raise CunningError("there is no such folder; name the one called plugins, in OpenKore's", Place(str(folder)))
    file, source = folder / PLUGIN.name, PLUGIN.read_bytes()
    found = file.read_bytes() if file.exists() else source
    if found != source and hashlib.sha256(found).hexdigest() not in _RELEASED_PLUGINS:
        raise CunningError("this is a later version, or has been edited; remove it first", Place(str(file)))
    write_file(file, source)
    return file
