"""One version of a brain's text, compiled."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from cunning.agent.decision import Decision, Moment
from cunning.kernel.jit import direct
from cunning.kernel.records import Array, as_numpy, dtype_of, new_array, new_grid
from cunning.language.model import BrainModel, Rule
from cunning.learning.contract import Subject
from cunning.learning.online import OnlineLearner
from cunning.learning.tutor import compile_tutor
from cunning.mind.batch import compile_batch
from cunning.mind.compiler import compile_brains
from cunning.mind.desk import FAULT, Desk, decide_at, new_desk, weigh_fields
from cunning.mind.reader import SceneReader
from cunning.mind.scene import Scene, SceneError, sense_error
from cunning.mind.tables import NONE, Memory
from cunning.mind.think import think
from cunning.mind.trace import Trace, compile_tracing

NO_MEMORY = new_array(Memory, 1)
_BLANK = as_numpy(NO_MEMORY).tobytes()


class Edition:
    """It never changes, so threads share it, and a decision can be explained after a reload."""

    def __init__(self, model: BrainModel, team: Subject | None = None) -> None:
        """With a team, its weights are numbered as that team's are."""
        self.model, self._team = model, team
        self.rules: Sequence[Rule] = team.rules if team else model.rules  # one for each weight
        self.weight_index = team.weight_index if team else {rule: at for at, rule in enumerate(model.rules)}.__getitem__
        self.weights = cast("Array[float]", np.array([rule.weight for rule in self.rules], float))
        self.compiled = compile_brains([model], lambda _, rule: self.weight_index(rule))
        self.layout = layout = self.compiled.layouts[0]
        self.reader = SceneReader(layout, layout.needs)
        self.actions = [
            (layout.action_name(step.action), {name.text: value for name, value in step.action.arguments})
            for step in self.compiled.steps
        ]
        self.behaviors = [layout.behavior_name(rule) for rule in model.rules]
        self._per_thread = threading.local()
        self._decide_at, self._weigh_fields = self._kernels()

    def __reduce__(self) -> tuple[Any, ...]:
        return Edition, (self.model, self._team)

    def __deepcopy__(self, _: object) -> "Edition":
        return self

    @cached_property
    def steering_reader(self) -> SceneReader:
        return SceneReader(self.layout, self.layout.steering_needs)

    @cached_property
    def online_learner(self) -> OnlineLearner:
        return OnlineLearner(self.rules)

    def decide(
        self, scene: Scene, weights: Array[float], memory: Array[Memory] = NO_MEMORY, now: float = 0.0, held: int = NONE
    ) -> Decision:
        """The decision keeps `weights` to explain itself, so they must not change afterwards."""
        before = _BLANK if memory is NO_MEMORY else as_numpy(memory).tobytes()
        found = self._decide_at(self._desk_for(scene), scene.shape, scene.numbers, weights, memory, now, held)
        if found[0] == FAULT:
            as_numpy(memory)[:] = _memory_from(before)
            raise self._missing_sense(scene, steering=False)
        return Decision(self, scene, found, (weights, before, now, held))

    def retrace(self, scene: Scene, moment: Moment) -> Trace:
        weights, before, now, held = moment
        memory = _memory_from(before)[0]
        memory.now, memory.row = now, held
        return Trace(self.compiled, weights, scene, memory)

    def forces(self, scene: Scene, distances: Sequence[float]) -> list[list[float]]:
        """For each object, the pull of the fields round it, and their push, which is negative."""
        forces, desk = new_grid(float, len(distances), 2), self._desk_for(scene)
        if not self._weigh_fields(desk, scene.shape, scene.numbers, np.array(distances, float), forces):
            raise self._missing_sense(scene, steering=True)
        return cast(list[list[float]], as_numpy(forces).tolist())

    def _missing_sense(self, scene: Scene, steering: bool) -> SceneError:
        registers = self._desk_for(scene).registers[0]
        return sense_error(self.layout, scene, registers.missing_row, registers.missing_sense, steering=steering)

    def _desk_for(self, scene: Scene) -> Desk:
        held = self._per_thread.__dict__
        if held.get("rows", 0) < len(scene.objects):
            held["rows"], held["desk"] = len(scene.objects), new_desk(self.compiled, scene.shape, len(scene.objects))
        desk: Desk = held["desk"]
        return desk

    def _kernels(self) -> tuple[Any, Any]:
        """Compile all now, and never in the middle of a game. The empty scene's missing senses do not matter."""
        scene, tables = self.reader.read({"self": {}}), self.compiled.tables
        scratch, opening = self.compiled.scratch(1, 1), (self._desk_for(scene), scene.shape, scene.numbers)
        think(tables, 0, self.weights, scene.frame, NO_MEMORY[0], scratch)
        compile_tracing(tables, scene.frame, scratch)
        compile_batch(self.compiled, self.weights)
        compile_tutor()
        return (
            direct(decide_at, *opening, self.weights, NO_MEMORY, 0.0, NONE),
            direct(weigh_fields, *opening, self.weights, new_grid(float, 1, 2)),
        )


def _memory_from(saved: bytes) -> Any:
    return np.frombuffer(bytearray(saved), dtype_of(Memory))
