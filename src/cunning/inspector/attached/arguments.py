"""An inspector that was opened by a running game."""

from dataclasses import dataclass, field

from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.sources.attached import Attached


@dataclass
class AttachedArguments(LaunchArguments):
    attached: AttachedGame = field(kw_only=True)

    def open_source(self) -> Attached:
        return Attached(self.attached)
