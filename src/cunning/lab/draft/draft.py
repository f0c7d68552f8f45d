"""Watching a game, and writing its draft."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import create_file
from cunning.base.names import fold
from cunning.lab.draft.plan import Plan, usable_classes
from cunning.lab.draft.senses import draft_senses
from cunning.lab.draft.text import draft_text
from cunning.lab.draft.watching import Watcher
from cunning.worlds.own_game.pool import WorkerPool
from cunning.worlds.own_game.worker import Setup
from cunning.worlds.own_game.world import Game


@dataclass(frozen=True)
class Draft:
    scenes: int
    classes: list[str]
    senses: list[str]
    actions: list[str]  # with their targets
    outputs: list[str]
    left_out: list[str]
    cut_short: int  # fights
    plays_itself: bool


def write_draft(
    path: Path,
    game: Game,
    plan: Plan,
    opponent: Team | None,
    members: int,
    fights: int,
    seed: int,
    progress: Callable[[str, int, int], None],
) -> Draft:
    _require_new(path)
    assert not callable(game.source)
    with closing(WorkerPool(Setup(game.source, game.timeout, game.horizon, game.options))) as pool:
        watcher = Watcher(pool, game.timeout, plan, path, members, opponent)
        for number in range(fights):
            progress("Watching", number, fights)
            watcher.watch(seed, number)
        progress("Watching", fights, fights)
    notes = watcher.notes
    if not notes.scenes:
        message = "the game never asked the team a for a decision, so there is no scene to draft from"
        raise CunningError(f"{message}; call a[0].decide(scene) in it", Place(str(game.source)))
    classes = usable_classes(notes)
    senses = [sense.name for sense in draft_senses([notes.classes[fold(name)] for name in classes]) if sense.lines]
    text, left_out = draft_text(plan, notes, fights)
    if not (senses or plan.names):
        message = "the scenes held no sense that a brain can read, and no action is known; name some with --actions"
        raise CunningError("\n".join([message, *(f"Left out: {omission}." for omission in left_out)]))
    create_file(path, text.encode())
    actions, outputs = list(map(str, plan.working)), list(plan.outputs)
    return Draft(notes.scenes, classes[1:], senses, actions, outputs, left_out, watcher.cut_short, watcher.plays_itself)


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise CunningError("this already exists, and is never overwritten; choose another name", Place(str(path)))
    if path.suffix.lower() != ".brain":
        raise CunningError("the draft is a brain, so give it a name that ends in .brain", Place(str(path)))
    if not path.parent.is_dir():
        raise CunningError("there is no such folder; make it first", Place(str(path.parent)))
