"""What a game and its inspector say to each other. They are parent and child, and pickle these through two pipes.

The game sends a `Batch` a few times a second, and gets a `Reply` to each.
"""

import hashlib
import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from cunning.agent.drawing.canvas import Drawing
from cunning.language.model import BrainModel

# Every record begins so. That of a reward or a finish goes on with its values, as `marshal` writes them.
HEAD = struct.Struct("=Iid?")  # the agent, its brain or a kind from below, the game's time, and whether it has looks
REWARD, FINISH = -1, -2
OWN_LOOKS = ("x", "y", "health")  # of `self`; these are read at each decision
# A decision's goes on with the held row, the rule, row and step, and `OWN_LOOKS`.
# Then come its memory; from `marshal`, its scene's ids or a tuple that begins with them; and the scene's numbers.
DECISION = "@Qd?iiiifff"  # in the machine's own layout, which is the fastest to pack


class Settings(NamedTuple):
    """The game's first message. The answer is the page's address, or a `CunningError`."""

    title: str
    port: int | None
    browser: bool
    megabytes: int


class AgentInfo(NamedTuple):
    name: str
    needs_number: bool  # as others may well have the same name
    side: int
    team: str  # its name, if it has one
    is_coordinator: bool


class BrainInfo(NamedTuple):
    """One version of a brain."""

    path: str  # absolute
    fingerprint: str
    model: bytes  # pickled, since reading it takes imports that the inspector makes later


class Ending(NamedTuple):
    crashed: bool
    traceback: str = ""


@dataclass
class Batch:
    records: bytes = b""
    lengths: bytes = b""  # of the records, as 32-bit numbers
    agents: dict[int, AgentInfo] = field(default_factory=dict)  # those that are new, or have a new label
    gone: list[int] = field(default_factory=list)  # agents that the game no longer has
    brains: dict[int, BrainInfo] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # by a brain's path: why its last edit is not in use
    drawing: Drawing | None = None  # as it was at the last decision, while a page is open
    lost: int = 0  # records that the game has dropped so far
    ending: Ending | None = None


class Reply(NamedTuple):
    selected: frozenset[int] | None  # the agents that open pages have selected; None if no page is open
    edits: dict[str, tuple[int, str]]  # by a brain's path: a count of the requests to reload it, and the fingerprint


def fingerprint_of(model: BrainModel) -> str:
    """It is the same wherever the same text was read."""
    texts = [(str(path), file.text) for path, file in model.sources.items()]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()


def layers_of(drawing: Drawing | None) -> list[bytes]:
    """All its images and shapes."""
    if drawing is None:
        return []
    return [drawing.ground_image, *(layer.data for layer in (drawing.kept, drawing.shapes, drawing.image) if layer)]
