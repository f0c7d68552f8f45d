"""Saves on disk. Writing one never costs another brain its save, or the game a file of its own."""

import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cunning.agent.learning.save_owner import SaveFit, SaveOwner
from cunning.agent.learning.saves import MAX_BYTES, Save, parse_save, wrong_owner_message
from cunning.agent.reloader import log
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import write_file
from cunning.base.files.text import read_bytes
from cunning.base.files.versions import FORMATS
from cunning.base.names import fold

_NOT_OVERWRITTEN = "and is never overwritten; choose another name"
_FIRST_KEYS = re.compile(rb'\W*(?:"format"\s*:[^,]*,\s*)?"(?P<key>\w+)"\s*:')


@dataclass(frozen=True)
class SaveFile:
    """What lies at a path. With neither a save nor an error, that is the game's own file."""

    path: Path
    save: Save | None = None
    error: CunningError | None = None
    is_damaged: bool = False  # or else the error is that a newer release wrote it

    @classmethod
    def at(cls, path: Path) -> "SaveFile":
        try:
            return cls(path, parse_save(path))
        except CunningError as error:
            failure = error
        try:
            content = read_bytes(path, MAX_BYTES).replace(b"\0", b"").strip()
        except CunningError:  # a folder, a huge file, or one that may not be read
            return cls(path)
        if not _was_a_save(content, path):
            return cls(path)
        version = re.search(rb'"format"\s*:\s*(\d{1,9})\b', content)
        return cls(path, error=failure, is_damaged=not (version and int(version[1]) > FORMATS["save"]))


def _was_a_save(content: bytes, path: Path) -> bool:
    """Whether a file that cannot be read is a damaged save, and not the game's own."""
    if b'"brain"' in content and b'"rules"' in content and re.search(rb'"(form|weight)"\s*:', content):
        first = _FIRST_KEYS.match(content)
        if not first or first["key"].decode() in Save.model_fields:  # or the game's own file holds a state
            return True
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        first = _FIRST_KEYS.match(content)
        return first["key"] == b"brain" if first else not content or path.suffix.lower() == ".json"
    return False


def write_save(path: Path, state: Mapping[str, Any], owner: SaveOwner, loaded: Collection[str] = ()) -> None:
    """`loaded` names the brains whose saves the agent has taken for its own."""
    place, path = Place(str(path)), path.resolve()  # through a link, not over it
    if path.exists():
        found = SaveFile.at(path)
        if found.error and not found.is_damaged:
            raise found.error
        if not (found.save or found.error):
            raise CunningError(f"this file is no agent's save, {_NOT_OVERWRITTEN}", place)
        if found.save is None:
            _back_up(path, "damaged")
        elif (fit := owner.fit(saved := found.save.owner())) < SaveFit.EXACT:
            # A brain with much the same rules may be this one before a renaming, or another that is still in use.
            is_doubtful = fit == SaveFit.OTHER_NAME and (owner.is_beside(saved) or not saved.rules)
            is_doubtful |= fit == SaveFit.SAME_NAME and not owner.has_most_rules_of(saved)
            if fit == SaveFit.NONE or (is_doubtful and fold(saved.name) not in loaded):
                raise CunningError(f"{wrong_owner_message(saved, owner)}, {_NOT_OVERWRITTEN}", place)
            _back_up(path, "earlier")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, json.dumps(state, indent=1).encode() + b"\n")


def _back_up(path: Path, why: str) -> None:
    names = (path.with_name(f"{path.name}.{why}-{number}") for number in itertools.count(1))
    write_file(copy := next(name for name in names if not name.exists()), path.read_bytes())
    log.warning("%s: the %s save is kept as %s", path, why, copy.name)


class SaveSet:
    """The saves of several brains for one player. Each brain finds its own by its content, wherever it lies."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._files = [SaveFile.at(path) for path in paths]

    def to_load(self, owners: Sequence[SaveOwner], others: Collection[str] = ()) -> list[Save | None]:
        """`others` names further brains that are in use, whose saves nobody else may take."""
        files = self._assigned(owners, SaveFit.OTHER_NAME, others)
        errors = [file.error for file in self._files if file.error]
        if errors and not all(files):
            raise errors[0]
        return [file.save if file else None for file in files]

    def to_write(self, owners: Sequence[SaveOwner], names: Iterator[Path]) -> list[Path]:
        """Each brain's file; for one that has none yet, a damaged file, or else the next of `names` that is free."""
        damaged = [file.path for file in self._files if file.is_damaged]
        free = itertools.chain(damaged, (name for name in names if not name.exists()))
        return [file.path if file else next(free) for file in self._assigned(owners, SaveFit.EXACT, ())]

    def _assigned(self, owners: Sequence[SaveOwner], worst: SaveFit, others: Collection[str]) -> list[SaveFile | None]:
        in_use = {fold(name) for name in (*others, *(owner.name for owner in owners))}
        saved = {at: file.save.owner() for at, file in enumerate(self._files) if file.save}
        pairs = [
            (-fit, -len(owner.rules & other.rules) if fit < SaveFit.EXACT else 0, index, at)
            for index, owner in enumerate(owners)
            for at, other in saved.items()
            if (fit := owner.fit(other)) >= worst and (fit > SaveFit.OTHER_NAME or fold(other.name) not in in_use)
        ]
        chosen: dict[int, int] = {}
        for *_, index, at in sorted(pairs):
            if index not in chosen and at not in chosen.values():
                chosen[index] = at
        return [self._files[chosen[index]] if index in chosen else None for index in range(len(owners))]
