"""What a brain decided, and the means to ask why."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cunning.language.model import Action
from cunning.mind.compiler import Compiled
from cunning.mind.narration import narrate
from cunning.mind.scene import Scene
from cunning.mind.tables import NONE, Choice
from cunning.mind.trace import Trace

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Decision:
    """An action and its target. Where no action was found, `action`, `behavior`, `target` and `score` are None."""

    def __init__(self, compiled: Compiled, scene: Scene, choice: Choice, retrace: Callable[[], Trace]) -> None:
        self.action: str | None = None
        self.arguments: dict[str, float | str] = {}
        self.behavior: str | None = None
        self.target: Any = None  # the caller's own object
        self.score: float | None = None
        self._retrace = retrace
        self._chosen: Action | None = None
        self._row = int(choice.row)
        if self._row != NONE:
            layout = compiled.layouts[0]
            self._chosen = compiled.steps[choice.step].action
            self.action = layout.action_name(self._chosen)
            self.arguments = {name.text: value for name, value in self._chosen.arguments}
            self.behavior = layout.behavior_name(compiled.rules[choice.rule])
            self.target = scene.objects[self._row]
            self.score = float(choice.score)

    def __repr__(self) -> str:
        return f"Decision(action={self.action!r}, behavior={self.behavior!r}, score={self.score!r})"

    def explain(self) -> str:
        """Why this, and why not the others, for the scene as it was when the decision was made."""
        return narrate(self._trace, str(self._chosen) if self.arguments else self.action)

    def as_json(self) -> dict[str, Any]:
        """What `cunning explain --json` prints: the decision, and all candidates in order."""
        return {
            "action": self.action,
            "arguments": self.arguments,
            "behavior": self.behavior,
            "target": None if self._row == NONE else self._spot(self._row),
            "score": self.score,
            "ranking": [self._ranked(rank) for rank in range(self._trace.candidate_count)],
        }

    @cached_property
    def _trace(self) -> Trace:
        return self._retrace()

    def _spot(self, row: int) -> dict[str, Any]:
        group, position = self._trace.scene.spots[row]
        return {"class": self._trace.layout.classes[group], "index": position}

    def _ranked(self, rank: int) -> dict[str, Any]:
        trace = self._trace
        candidate = trace.candidate(rank)
        rule = trace.compiled.rules[candidate.index]
        return {
            "line": rule.place.line,
            "behavior": trace.layout.behavior_name(rule),
            "target": self._spot(candidate.row),
            "match": candidate.match,
            "score": candidate.score,
            "file": rule.place.file,
            "name": rule.name,
            "verdict": candidate.verdict,
            "passed_over": [{"action": str(r.action), "reason": r.reason} for r in trace.refusals(candidate)],
        }


@dataclass(frozen=True, eq=False)
class Decisions:
    """A batch's decisions, as arrays with an entry for each character. No action is None, -1 and NaN."""

    action: NDArray[np.object_]
    arguments: NDArray[np.object_]
    behavior: NDArray[np.object_]
    target_class: NDArray[np.object_]
    target_index: NDArray[np.int64]
    score: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.action)
