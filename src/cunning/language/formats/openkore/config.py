"""The grammar of `config.txt`, with its oddities: a file means here just what it means to OpenKore."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

from cunning.base.errors import CunningError, Place, Problem
from cunning.base.files.text import LINE_END, MAX_BYTES, TextFile, find_beside, named_encoding, read_valid_part
from cunning.language.limits import MAX_INCLUDED_FILES

_INCLUDE = re.compile(r"!include(_create_if_missing)?(?:\s+(.*))?", re.DOTALL)
_PLAIN_PATH = re.compile(r"[\w./\\-]+")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_UNNUMBERED = "teleportAuto"
_MAX_BLOCK_NAME_LENGTH = 200  # each key in the block repeats it


@dataclass(frozen=True)
class Line:
    """A line that is neither blank nor a `#` comment."""

    file: TextFile = field(repr=False)
    number: int
    start: int
    written: str = field(repr=False)  # without its LF

    @cached_property
    def text(self) -> str:
        return self.written.replace("\ufeff", "").replace("\r", "").strip()

    @property
    def has_stray_line_end(self) -> bool:
        """Whether it holds a line end that OpenKore ignores, such as CR, so that several lines are read as one."""
        return LINE_END.search(self.written.strip()) is not None

    @property
    def place(self) -> Place:
        return Place(str(self.file.path), self.number, len(self.written) - len(self.written.lstrip()) + 1)


@dataclass(frozen=True)
class ConfigEntry:
    key: str  # as in the flat map
    value: str | None = field(repr=False)
    line: Line
    block: str | None = None  # the key of the block that it is in, or opens


@dataclass(frozen=True)
class IncludeLine:
    line: Line
    path: Path | None  # None where it names no file
    creates: bool  # it is `!include_create_if_missing`, whose path OpenKore drops when it saves the config


@dataclass
class Config:
    path: Path
    files: list[TextFile] = field(default_factory=list, repr=False)  # its own first
    entries: list[ConfigEntry] = field(default_factory=list)
    blocks: dict[str, list[Line]] = field(default_factory=dict)  # by key, from the header to the brace
    comment_openings: list[Line] = field(default_factory=list)
    includes: list[IncludeLine] = field(default_factory=list)
    failure: Problem | None = None  # why OpenKore would not load it; the entries are those read until then

    @cached_property
    def last(self) -> dict[str, ConfigEntry]:
        """The assignment that counts, for each key."""
        return {entry.key: entry for entry in self.entries}

    @property
    def values(self) -> dict[str, str | None]:
        return {key: entry.value for key, entry in self.last.items()}

    def get(self, key: str) -> str | None:
        return self.last[key].value if key in self.last else None

    def is_on(self, key: str) -> bool:
        """Truth as in Perl, so `0 # off` is on."""
        return self.get(key) not in (None, "", "0")

    def numbered(self, name: str) -> Iterator[ConfigEntry]:
        """The headers of one family of blocks, as far as OpenKore tries them: up to the first missing number."""
        number = 0
        while entry := self.last.get(f"{name}_{number}"):
            yield entry
            number += 1

    def enabled(self, name: str) -> Iterator[ConfigEntry]:
        """The family's headers that name something and are not disabled."""
        return (h for h in self.numbered(name) if self.is_on(h.key) and not self.is_on(f"{h.key}_disabled"))

    def attributes(self, header: ConfigEntry) -> dict[str, ConfigEntry]:
        return self._attributes.get(header.key, {})

    @cached_property
    def _attributes(self) -> dict[str, dict[str, ConfigEntry]]:
        found: dict[str, dict[str, ConfigEntry]] = {}
        for key, entry in self.last.items():
            if parts := re.fullmatch(r"(.*?_[0-9]+)_(.*)", key):
                found.setdefault(parts[1], {})[parts[2]] = entry
        return found

    @property
    def line_end_warnings(self) -> list[Problem]:
        """Warnings of files whose lines end in CR alone."""
        message = "only LF ends a line for OpenKore, so this file is one line; save it with LF or CRLF"
        files = (file for file in self.files if "\n" not in file.text and "\r" in file.text.strip())
        return [Problem(message, Place(str(file.path), 1, 1), "warning") for file in files]

    def require_loadable(self) -> "Config":
        """Raises if OpenKore would not load it."""
        if self.failure:
            raise CunningError([self.failure])
        return self


def read_config(path: Path) -> Config:
    """Only a file that cannot be opened raises. See `Config.require_loadable`."""
    return parse_config(*_read_loadable_part(path))


def parse_config(file: TextFile, failure: Problem | None = None) -> Config:
    config = Config(file.path)
    try:
        _parse_lines(config, _ConfigReader(config).lines(file, failure))
    except CunningError as error:
        config.failure = error.problems[0]
    return config


def _read_loadable_part(path: Path) -> tuple[TextFile, Problem | None]:
    """The lines before the first that OpenKore refuses, and why it does."""
    file, failure = read_valid_part(path)
    end = len(file.text)
    if file.encoding.startswith("utf-16") and not named_encoding():
        message = "this is UTF-16, which OpenKore cannot load; save it as UTF-8, or read it with --encoding utf-16"
        end, failure = 0, Problem(message, file.place_at(0))
    elif control := _CONTROL.search(file.text):
        message = f"OpenKore refuses a control character (0x{ord(control[0]):02x}), even in a comment; remove it"
        end, failure = control.start(), Problem(message, file.place_at(control.start()))
    if failure:
        file = replace(file, text=file.text[: file.text.rfind("\n", 0, end) + 1])
    return file, failure


def _parse_lines(config: Config, lines: Iterator[Line]) -> None:
    counts, block, is_in_comment = Counter[str](), None, False
    for line in lines:
        text = line.text
        if is_in_comment:
            is_in_comment = not text.endswith("*/")
        elif text.startswith("/*"):
            is_in_comment = True
            config.comment_openings.append(line)
        elif block is None and text.endswith("{"):
            name, *value = re.split(r"\s+", text[:-1].rstrip(" "), maxsplit=1)
            if len(name) > _MAX_BLOCK_NAME_LENGTH:
                raise CunningError(
                    f"this block's name is over the limit of {_MAX_BLOCK_NAME_LENGTH} letters", line.place
                )
            block = name if name == _UNNUMBERED else f"{name}_{counts[name]}"
            counts[name] += 1
            config.entries.append(ConfigEntry(block, value[0] if value else None, line, block))
            config.blocks[block] = [line]
        elif block is not None and text == "}":
            config.blocks[block].append(line)
            block = None
        else:
            name, space, rest = text.partition(" ")
            config.entries.append(
                ConfigEntry(name if block is None else f"{block}_{name}", rest if space else None, line, block)
            )
            if block is not None:
                config.blocks[block].append(line)
    if block is not None:
        message = "this block is never closed, so OpenKore would not load the file; end it with a line that is just '}'"
        raise CunningError(message, config.blocks[block][0].place)


class _ConfigReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reading: list[Path] = []
        self._length = 0

    def lines(self, file: TextFile, failure: Problem | None) -> Iterator[Line]:
        self._config.files.append(file)
        self._reading.append(file.path.resolve())
        self._length += len(file.text)
        start = 0
        for number, written in enumerate(file.text.split("\n"), start=1):
            line, start = Line(file, number, start, written), start + len(written) + 1
            include = _INCLUDE.fullmatch(written.replace("\ufeff", "").strip())
            if include and include[2]:
                yield from self._included(include[2], bool(include[1]), line)
            elif include:
                self._config.includes.append(IncludeLine(line, None, bool(include[1])))
            elif line.text and not line.text.startswith("#"):
                yield line
        if failure:
            raise CunningError([failure])
        self._reading.pop()

    def _included(self, name: str, may_be_missing: bool, line: Line) -> Iterator[Line]:
        if PureWindowsPath(name).anchor:
            raise CunningError("OpenKore cannot include an absolute path; give it relative to this file", line.place)
        path = find_beside(line.file.path.parent, name)
        self._config.includes.append(IncludeLine(line, path, may_be_missing))
        if len(self._config.includes) > MAX_INCLUDED_FILES or self._length > MAX_BYTES:
            limits = f"{MAX_INCLUDED_FILES} includes, and {MAX_BYTES >> 20} MB with them"
            raise CunningError(f"the config is over the limit of {limits}", line.place)
        try:
            if may_be_missing and not path.exists():  # OpenKore would create it empty, but reading writes nothing
                return
            found = _read_loadable_part(path)
        except (CunningError, OSError) as error:
            # The rest of the line is part of the name, so only a plain one is quoted.
            cause = error if _PLAIN_PATH.fullmatch(name) else "this: all the rest of the line is taken as a file's name"
            raise CunningError(f"cannot include {cause}", line.place) from None
        if path.resolve() in self._reading:
            raise CunningError(f"{path.name} is already being read; files cannot include each other", line.place)
        yield from self.lines(*found)
