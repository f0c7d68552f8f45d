"""Whose a save is. A brain keeps its saves when it is edited, renamed or moved, and takes no other brain's."""

import zlib
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from cunning.agent.learning.exported_state import names_of
from cunning.base.files.text import find_beside
from cunning.base.names import fold
from cunning.language.model import BrainModel


class SaveFit(IntEnum):
    """How a save fits a brain; more is better."""

    NONE = 0
    OTHER_NAME = 1
    OTHER_FOLDER = 2
    EXACT = 3


@dataclass(frozen=True)
class SaveOwner:
    """A brain as its saves describe it. A save of format 1 has no folder, and only the rules that had learned."""

    name: str
    folder: str | None
    rules: frozenset[int]
    location: Path | None = None  # of a brain that is loaded

    @classmethod
    def of(cls, brain: BrainModel) -> "SaveOwner":
        location = next(iter(brain.sources), brain.path).parent  # resolved when it was read
        return cls(brain.path.name, location.name, frozenset(map(rule_hash, names_of(brain.all_rules))), location)

    def as_json(self) -> dict[str, Any]:
        return {"folder": self.folder, "rules": sorted(self.rules)}

    def match(self, saved: "SaveOwner") -> SaveFit:
        common = len(self.rules & saved.rules)
        has_most = 2 * common > len(saved.rules) or not saved.rules
        if fold(saved.name) == fold(self.name):
            if saved.folder is None or fold(saved.folder) == fold(self.folder or ""):
                return SaveFit.EXACT
            return SaveFit.OTHER_FOLDER if has_most else SaveFit.NONE
        if self.lies_beside(saved):  # so this is no renaming, but it may be a copy
            fits = common == len(saved.rules) and (
                2 * common > len(self.rules) or (saved.folder is None and common > 0)
            )
        else:
            fits = has_most or (common > 0 and saved.folder == self.folder)
        return SaveFit.OTHER_NAME if fits else SaveFit.NONE

    def lies_beside(self, other: "SaveOwner") -> bool:
        """Whether a brain of the other's name is still in this one's folder."""
        is_a_name = Path(other.name).name == other.name and "\0" not in other.name
        return self.location is not None and is_a_name and find_beside(self.location, other.name).is_file()


def rule_hash(name: str) -> int:
    return zlib.crc32(fold(name).encode())
