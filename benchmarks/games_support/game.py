"""What a file benchmarks/game_NAME.py describes, in its list GAMES."""

import importlib.util
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Player:
    """Something to judge, and how much of the game it has played so far to learn."""

    play: Callable[[int], float]  # from a fight's seed to its score; in a game with a winner, to 1, 0 or -1
    fights: int = 0
    steps: int = 0


@dataclass(frozen=True)
class Peer:
    """Another way to play the game.

    `players` takes the game and a training seed, and yields a player. One that learns may yield after each stage of its
    training, and gets a row for each. The CPU time that it has taken until then is recorded. Import heavy packages
    inside the function, so that the other games do not wait for them.
    """

    name: str
    players: Callable[["Game", int], Iterable[Player]]
    learns: bool = False  # it is then run with each training seed
    settings: Any = None  # as JSON: whatever its results depend on, besides the text of `players` and the game


@dataclass(frozen=True)
class Published:
    player: str
    result: str
    source: str  # and how its setting differs from ours


@dataclass(frozen=True)
class Game:
    name: str  # such as lander, or smax/2s3z for one of a family
    glue: Path  # a file with a function `fight`
    brain: Path  # the first guess: a brain, or a team's folder
    learners: Mapping[str, str]  # each row's name, and its command, as in {"train": "train --fights 500"}
    judge_fights: int
    packages: Sequence[str]  # whose versions the results depend on
    options: Mapping[str, str | int | float] = field(default_factory=dict)  # for `fight`
    has_winner: bool = False  # otherwise its `score` is judged
    peers: Sequence[Peer] = ()
    published: Sequence[Published] = ()


@cache
def import_glue(file: Path) -> ModuleType:
    """Under its folder's name, as each example's file is called game.py."""
    spec = importlib.util.spec_from_file_location(f"{file.parent.name}_{file.stem}", file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
