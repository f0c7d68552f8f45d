"""Reading and saving the files that the editor shows, so that no save destroys anything."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.base.files.text import MAX_BYTES, TextFile, read_text
from cunning.inspector.editing.draft import Draft, plain, with_line_ends
from cunning.inspector.training.summary import is_run_input
from cunning.worlds.catalog import WORLDS_FOLDER


class ConflictError(CunningError):
    """A file has changed since its text was read."""


@dataclass(frozen=True)
class BrainFile:
    side: int
    path: Path  # resolved

    @classmethod
    def from_key(cls, key: str) -> "BrainFile":
        side, _, path = key.partition("|")
        return cls(int(side or 0), Path(path).resolve())

    @property
    def key(self) -> str:
        """A file that both teams use has one text, but each side has its own tab edits."""
        return f"{self.side if self.is_protected else ''}|{self.path}"

    @property
    def is_stock(self) -> bool:
        return self.path.is_relative_to(WORLDS_FOLDER)

    @property
    def is_protected(self) -> bool:
        """Such a file is never written. Saving it makes a tab edit, which only that browser tab holds."""
        return self.is_stock or is_run_input(self.path)


class BrainFiles:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = list(folders)  # resolved: the only ones in which files may be changed
        self.tab_edits: dict[BrainFile, str] = {}
        self._last_read: dict[Path, TextFile] = {}

    def is_in_folders(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders)

    def why_read_only(self, file: BrainFile) -> str | None:
        if file.is_protected:
            return None
        if not self.is_in_folders(file.path):
            return "This file lies outside the folders that the inspector was opened on."
        return None if os.access(file.path, os.W_OK) or not file.path.exists() else "This file is read-only."

    def read(self, file: BrainFile) -> str:
        """The text as last saved, in the tab or in the file."""
        return self.tab_edits[file] if file in self.tab_edits else self.original(file)

    def original(self, file: BrainFile) -> str:
        """The text in the file, without any tab edit."""
        self._last_read[file.path] = read_text(file.path)
        return plain(self._last_read[file.path].text)

    def save(self, file: BrainFile, draft: Draft) -> None:
        """A file that is gone is written anew."""
        if reason := self.why_read_only(file):
            raise CunningError(reason)
        if file.path.exists() and not self._may_replace(file, draft):
            raise ConflictError("this file was changed outside, so it was not saved over", Place(str(file.path)))
        if not file.is_protected:
            write_file(file.path, self._encode(file.path, draft.typed))
        elif file.path.exists() and draft.typed == self.original(file):
            self.tab_edits.pop(file, None)
        else:
            self.tab_edits[file] = draft.typed

    def save_beside(self, file: BrainFile, draft: Draft) -> Path:
        """Save a copy next to the file. The same text saved twice makes one copy."""
        if file.is_protected or not self.is_in_folders(file.path):
            raise CunningError("the inspector writes nothing in this folder; download your text instead")
        content = self._encode(file.path, draft.typed)
        copies = (file.path.with_stem(f"{file.path.stem}.mine-{number}") for number in count(1))
        copy = next(path for path in copies if not os.path.lexists(path) or _holds(path, content))
        write_file(copy, content)
        return copy

    def _may_replace(self, file: BrainFile, draft: Draft) -> bool:
        try:
            return not draft.conflicts_with(self.read(file))
        except CunningError:  # it was text when the typing began, so something else has been saved there
            return False

    def _encode(self, path: Path, typed: str) -> bytes:
        """Use the file's own encoding and line ends. Text that could not be read again is refused."""
        original = self._last_read.get(path, TextFile(path, ""))
        if "\0" in typed:
            place = TextFile(path, typed).place_at(typed.index("\0"))
            raise CunningError("not saved: a text file cannot hold a NUL character", place)
        if len(content := original.encode(with_line_ends(typed, original.text))) > MAX_BYTES:
            raise CunningError(f"not saved: the text is over the limit of {MAX_BYTES >> 20} MB", Place(str(path)))
        return content


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
