"""Replays from files."""

from pathlib import Path

from cunning.agent.recording.file import read_fights
from cunning.agent.recording.recording import Recording
from cunning.base.errors import CunningError
from cunning.inspector.sources.source import Source


class Replays(Source):
    index: int

    def __init__(self, paths: list[Path], index: int = 0) -> None:
        super().__init__()
        self.paths = paths
        self.open(index if index < len(paths) else 0)

    def open(self, index: int) -> None:
        self.index, self.playback, self.error, self.fights = index, None, "", list[Recording]()
        try:
            self.fights = read_fights(self.paths[index])
            self.show(self.fights[0])
        except CunningError as error:
            self.error = str(error)
