"""A brain as a game holds it, and one character's memory of its decisions."""

import math
import threading
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

import numpy as np

from cunning.agent.decision import Decision, Decisions
from cunning.errors import CunningError
from cunning.kernel.records import Array, new_record
from cunning.kernel.seeds import derive_seed
from cunning.language.model import BrainModel
from cunning.mind.batch import Batch, compile_batch
from cunning.mind.compiler import compile_brains
from cunning.mind.scene import ABSENT, Scene, look_up, read_scene, sense_error
from cunning.mind.tables import NONE, Memory, Scratch
from cunning.mind.think import think
from cunning.mind.trace import Trace, compile_tracing


class Brain:
    """Made by `cunning.load`. It keeps no state, so any number of characters and threads can share it."""

    def __init__(self, model: BrainModel) -> None:
        self.path: Path = model.path
        positions = {rule: position for position, rule in enumerate(model.rules)}
        self._compiled = compile_brains([model], lambda _, rule: positions[rule])
        self._layout = self._compiled.layouts[0]
        self._weights = cast("Array[float]", np.array([rule.weight for rule in model.rules], float))
        self._no_memory = new_record(Memory)
        self._per_thread = threading.local()
        self._compile_kernels()

    def __repr__(self) -> str:
        return f"<Brain {self.path.name}: {len(self._compiled.rules)} rules>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Brain, (self._layout.model,)

    def decide(self, scene: Any) -> Decision:
        """`scene` maps `self` to one object and each other class to a list: mappings, or the game's own objects."""
        return self._decide(read_scene(self._layout, scene), self._no_memory)

    def decide_batch(self, scenes: Mapping[str, Any], counts: Mapping[str, Any] | None = None) -> Decisions:
        """Decide for many characters at once.

        `scenes` maps each class to its senses as arrays: of shape (characters,) for `self`, and
        (characters, objects) for the others. `counts` says how many objects of a class each character
        really has, where that is fewer than the arrays hold.
        """
        layout, compiled = self._layout, self._compiled
        batch = Batch(layout, scenes, counts or {})
        choices = batch.decide(compiled, self._weights)

        def pick(field: str, options: list[Any]) -> Any:
            return np.array([*options, None], object)[choices[field]]  # NONE is -1, and so picks the None

        arguments = [MappingProxyType({n.text: v for n, v in step.action.arguments}) for step in compiled.steps]
        return Decisions(
            action=pick("action", [layout.action_name(action) for action in layout.actions]),
            arguments=pick("step", arguments),
            behavior=pick("rule", [layout.behavior_name(rule) for rule in compiled.rules]),
            target_class=pick("row", [layout.classes[group] for group, _ in batch.spots]),
            target_index=np.array([*(position for _, position in batch.spots), NONE], np.int64)[choices["row"]],
            score=np.where(choices["row"] == NONE, np.nan, choices["score"]),
        )

    def agent(self, *, seed: int = 0) -> "Agent":
        """One character with this brain. `seed` sets the draws of its `variety`."""
        return Agent(self, seed)

    def _decide(self, scene: Scene, memory: Memory) -> Decision:
        compiled, weights, scratch = self._compiled, self._weights, self._scratch_for(scene)
        before = _copy(memory) if memory.kept else memory
        think(compiled.tables, 0, weights, scene.frame, memory, scratch)
        registers = scratch.registers
        if registers.missing_row != NONE:
            raise sense_error(self._layout, scene, registers.missing_row, registers.missing_sense)
        return Decision(compiled, scene, registers.choice, lambda: Trace(compiled, weights, scene, _copy(before)))

    def _scratch_for(self, scene: Scene) -> Scratch:
        rows, held = len(scene.objects), self._per_thread
        if getattr(held, "rows", 0) < rows:
            held.rows, held.scratch = rows, self._compiled.scratch(rows, rows)
        return cast(Scratch, held.scratch)

    def _compile_kernels(self) -> None:
        """Now, and never in the middle of a game. The empty scenes' missing senses do not matter."""
        scene = read_scene(self._layout, {"self": {}})
        scratch = self._scratch_for(scene)
        think(self._compiled.tables, 0, self._weights, scene.frame, self._no_memory, scratch)
        compile_tracing(self._compiled.tables, scene.frame, scratch)
        compile_batch(self._compiled, self._weights)


class Agent:
    """Made by `brain.agent()`. It remembers its last choice, for `commitment`, and draws its `variety`."""

    def __init__(self, brain: Brain, seed: int) -> None:
        if not isinstance(seed, int | np.integer):
            raise CunningError(f"an agent's seed must be a whole number, not {seed!r}")
        self.brain = brain
        self._memory = new_record(Memory, kept=True, now=-1.0, behavior=NONE, stream=(derive_seed(seed, "agent"),))
        self._target: tuple[int, Any] | None = None

    def decide(self, scene: Any, now: float | None = None) -> Decision:
        """As `Brain.decide`. `now` is the game's clock in seconds; without it, each call counts as one."""
        if now is not None and not (isinstance(now, float | int | np.number) and math.isfinite(now)):
            raise CunningError(f"'now' must be the game's time in seconds, not {now!r}")
        read = read_scene(self.brain._layout, scene)
        memory = _copy(self._memory)  # a faulty scene must leave the memory as it was
        memory.now = memory.now + 1 if now is None else now
        rows = (row for row in range(len(read.objects)) if _identity(read, row) == self._target)
        memory.row = next(rows, NONE)
        decision = self.brain._decide(read, memory)
        self._memory = memory
        if decision.action is not None:
            self._target = _identity(read, memory.row)
        return decision


def _identity(scene: Scene, row: int) -> tuple[int, Any]:
    """An object is known by its `id`, or else by its position in its class."""
    group, position = scene.spots[row]
    name = look_up(scene.objects[row], "id")
    return group, position if name is ABSENT or name is None else ("id", name)


def _copy(memory: Memory) -> Memory:
    return cast(Memory, cast(Any, memory).copy())
