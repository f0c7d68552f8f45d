"""One fight as `cunning draft` watches it. It goes to the worker, and comes back with the report or the error."""

import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cunning.agent.decision import Decision
from cunning.base.errors import CunningError
from cunning.worlds.own_game.scene_notes import SceneNotes


@dataclass
class Watch:
    notes: SceneNotes  # of the first team's scenes
    max_decisions: int  # a game may never end while nobody plays it well
    max_seconds: float
    decisions: int = 0
    is_cut_short: bool = False
    has_asked_b: bool = False
    decisions_before_b: int = 0
    has_acted: bool = False  # the first team
    last_action: str | None = None
    last_side: int = 0
    named_actions: list[str] = field(default_factory=list)
    named_outputs: dict[str, tuple[float, float]] = field(default_factory=dict)  # with their bounds
    _deadline: float | None = None

    def before_fight(self, fight: Any) -> None:
        """A fight from `make_fight` may know its actions."""
        function, options = (fight.func, fight.keywords) if isinstance(fight, partial) else (fight, {})
        if hasattr(function, "named_actions"):
            self.named_actions, self.named_outputs = function.named_actions(**options)

    def before_decision(self, side: int, scene: Any, classes_read: list[str]) -> Any:
        """Returns the scene for the brain to read."""
        self._deadline = self._deadline or time.monotonic() + self.max_seconds
        self.has_asked_b |= side == 1
        if self.decisions >= self.max_decisions or time.monotonic() > self._deadline:
            self.is_cut_short = True
            raise CunningError("the draft has seen enough of this fight")
        self.decisions += 1
        self.decisions_before_b += not self.has_asked_b
        return scene if side else self.notes.add(scene, classes_read)

    def after_decision(self, side: int, decision: Decision) -> None:
        self.last_action, self.last_side = decision.action, side
        self.has_acted |= side == 0 and decision.action is not None
