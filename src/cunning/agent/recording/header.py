"""The part of a recording that belongs to no frame: its characters, scenery, brains and result."""

import math
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cunning.agent.recording.brain_snapshot import BrainSnapshot
from cunning.agent.recording.tables import stored_name

_IF_SET = Field(exclude_if=lambda value: not value)
_OptionalNumber = Annotated[int | None, Field(ge=0, exclude_if=lambda value: value is None)]


class _HeaderPart(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, alias_generator=stored_name, populate_by_name=True)


class Character(_HeaderPart):
    name: str
    side: Literal[0, 1]
    badge: str  # a letter or two, for the field
    has_brain: bool = True
    member: _OptionalNumber = None  # of its team, whose brain it has; None for a coordinator or outside a match
    is_coordinator: Annotated[bool, _IF_SET] = False
    # In a user's game: the frame from which it neither decided nor was seen again, while the others went on.
    gone_from: _OptionalNumber = None


class Patch(_HeaderPart):
    """A rectangle or circle of scenery. `x` and `y` are its centre."""

    role: Literal["floor", "wall", "crate", "town"]
    x: float
    y: float
    width: float
    height: float
    is_round: bool = False
    shade: float = 0.0  # how high a floor is, from 0 to 1


class Scenery(_HeaderPart):
    bounds: tuple[float, float, float, float]  # west, south, east and north
    character_size: Annotated[float, Field(gt=0)]
    patches: list[Patch] = []
    close_up: float | None = None  # how much to show round a character, where the whole is too large
    # The rest is as a user's game drew it.
    color: Annotated[str, Field(pattern="^(#[0-9a-f]{6,8}|a|b|)$"), _IF_SET] = ""
    image: Annotated[int, Field(ge=0), _IF_SET] = 0  # an index into the header's `layers`
    y_down: Annotated[bool, _IF_SET] = False
    has_own_bounds: Annotated[bool, _IF_SET] = False


class Finish(_HeaderPart):
    """What a user's game told a character at the end of its fight."""

    frame: Annotated[int, Field(ge=0)]
    character: Annotated[int, Field(ge=0)]
    outcome: Literal[1, 0, -1] | None
    measures: dict[str, float]


class Header(_HeaderPart):
    world: str | None  # None for a user's game
    teams: tuple[str, str]
    title: str = ""
    scenery: Scenery | None = None
    characters: list[Character] = []
    entities: list[str] = []  # all that a brain may see: the characters, any room for more, and then the rest
    words: list[str] = [""]
    snapshots: list[BrainSnapshot] = []
    layers: Annotated[list[bytes], Field(exclude=True)] = [b""]  # JPEG images, and JSON lists of shapes
    remark: str = ""  # on what its game could not draw
    speed: Annotated[float, Field(gt=0)] = 1.0  # how much of its clock is played in a second, at 1×
    is_swapped: bool = False  # whether the first team played as its game's team b
    score_name: str = ""
    scores: Literal[0, 1, 2] = 0  # in a user's game: for how many teams the frames hold a running score
    finishes: list[Finish] = []
    outcome: Literal[1, 0, -1] | None = None
    measures: dict[str, float] = {}  # of the result, from the first team's side
    # How a user's game was named, as flags without their dashes. It is only ever shown, and never run.
    game_flags: list[tuple[Literal["world", "world-command", "senses", "actions", "option"], str]] = []
    seed: int | None = None  # of the match
    fight: int | None = None  # its index in that match

    @property
    def counts_seconds(self) -> bool:
        """A game whose clock counts turns or steps says how many of them to play in a second."""
        return math.isclose(self.speed, 1.0, rel_tol=0.01)


def team_title(name: str) -> str:
    """The last two parts of a team's path, so that a replay does not reveal the rest."""
    return "/".join(PurePath(name).parts[-2:]) or name
