"""Noticing that a file of a user's game has been saved. Some are large programs, so only their stamps are read."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cunning.base.files.stamps import file_stamp

_MAX_OWN_WRITES = 2


class GameWatcher:
    def __init__(self) -> None:
        self._stamps: dict[Path, object] = {}
        self._writes_in_play = Counter[Path]()  # in a row

    def add(self, files: Iterable[Path]) -> None:
        self._stamps = {file: file_stamp(file) for file in files} | self._stamps

    def has_changed(self, has_played: bool) -> bool:
        """`has_played` says whether the game has run since the last call.

        A command may name a file that the game itself writes, such as a log, which must not restart it for ever.
        """
        stamps = {file: file_stamp(file) for file in self._stamps}
        changed = [file for file, stamp in stamps.items() if stamp != self._stamps[file]]
        self._stamps |= stamps
        for file in changed:
            self._writes_in_play[file] = self._writes_in_play[file] + 1 if has_played and file.suffix != ".py" else 0
        return any(self._writes_in_play[file] <= _MAX_OWN_WRITES for file in changed)
