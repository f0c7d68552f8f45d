"""One version of a brain's text, compiled."""

import math
import threading
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from cunning.agent.learning.contract import Subject
from cunning.agent.learning.online import OnlineLearner
from cunning.agent.learning.q_tables import QTable
from cunning.agent.learning.reward_driver import REWARD_KERNELS
from cunning.base.caching import cached_property
from cunning.base.kernel.background import Compilable, prepare
from cunning.base.kernel.records import Array, as_numpy, dtype_of, new_array, new_grid
from cunning.language.model import BrainModel, Rule
from cunning.mind.compiler import compile_brains
from cunning.mind.entry import FAULT, DecisionBuffers, decide_at, infer_at, new_decision_buffers, weigh_fields
from cunning.mind.explain.q_trace import QTrace
from cunning.mind.explain.trace import TRACE_KERNELS, Trace
from cunning.mind.outputs import sample, set_outputs
from cunning.mind.q_choice import conclude_at
from cunning.mind.scene import Scene, SceneError, sense_error
from cunning.mind.scene_reader import SceneReader
from cunning.mind.tables import NONE, Memory

Found = tuple[int, int, int, float]  # the rule, row, step and score
Moment = tuple[Array[float], bytes, float, int]  # the weights, memory, time and held row that went into a decision
Chosen = tuple[Found, dict[str, float | None], Moment, QTrace | None]  # the second is the outputs

NO_MEMORY = new_array(Memory, 1)
_BLANK = as_numpy(NO_MEMORY).tobytes()


class CompiledBrain:
    """It never changes, so threads share it, and a decision can be explained after a reload."""

    def __init__(self, model: BrainModel, team: Subject | None = None, may_grow: bool = False) -> None:
        """With a team, its weights are numbered as that team's are. One that `may_grow` by edits has every kernel."""
        self.model, self._team = model, team
        self._prepare_kernels(may_grow)
        self.rules: Sequence[Rule] = team.rules if team else model.all_rules  # one for each weight
        self.weight_index = team.weight_index if team else {rule: at for at, rule in enumerate(self.rules)}.__getitem__
        self.weights = cast("Array[float]", np.array([rule.weight for rule in self.rules], float))
        self.compiled = compile_brains([model], lambda _, rule: self.weight_index(rule))
        self.values = QTable(model.q).load(model.q.table).numbers if model.q else new_array(float, 0)  # its file's
        self.layout = layout = self.compiled.layouts[0]
        self.reader = SceneReader(layout, layout.needs)
        self.actions = [
            (layout.action_name(step.action), {name.text: value for name, value in step.action.arguments})
            for step in self.compiled.steps
        ]
        self.behaviors = [layout.behavior_name(rule) for rule in model.rules]
        self._per_thread = threading.local()
        self._output_names = [output.name.text for output in model.outputs.values()]

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledBrain, (self.model, self._team)

    def __deepcopy__(self, _: object) -> "CompiledBrain":
        return self

    @cached_property
    def steering_reader(self) -> SceneReader:
        return SceneReader(self.layout, self.layout.steering_needs, also_read=("x", "y"))

    @cached_property
    def online_learner(self) -> OnlineLearner:
        return OnlineLearner(self.rules)

    def choose(
        self,
        scene: Scene,
        weights: Array[float],
        memory: Array[Memory] = NO_MEMORY,
        now: float = 0.0,
        held: int = NONE,
        table: QTable | None = None,
    ) -> Chosen:
        """The decision keeps `weights` to explain itself, so they must not change afterwards."""
        before = _BLANK if memory is NO_MEMORY else as_numpy(memory).tobytes()
        outputs = self._outputs(scene, weights, steering=False) if self._output_names else {}
        buffers, values = self._buffers_for(scene), self.values if table is None else table.numbers
        found = decide_at.unchecked(buffers, scene.shape, scene.numbers, weights, values, memory, now, held)
        if found[0] == FAULT:
            as_numpy(memory)[:] = _memory_from(before)
            raise self._missing_sense(scene, steering=False)
        q_trace = None
        if self.model.q and (registers := buffers.registers[0]).option_count:
            q_trace = QTrace.of(self.model.q, registers, buffers.candidates, values)
        return found, outputs, (weights, before, now, held), q_trace

    def conclude(self, table: QTable, memory: Array[Memory], outcome: float) -> None:
        """Learn from a fight's last choice."""
        conclude_at(self.compiled.tables.plans, table.numbers, memory, outcome)

    def retrace(self, scene: Scene, moment: Moment) -> Trace:
        weights, before, now, held = moment
        memory = _memory_from(before)[0]
        memory.now, memory.row, memory.learns = now, held, False
        return Trace(self.compiled, weights, self.values, scene, memory)

    def forces(self, scene: Scene, weights: Array[float], distances: Sequence[float]) -> list[list[float]]:
        """For each object, the pull of the fields round it, and their push, which is negative."""
        if any(steering.output for steering in self.model.steering):
            self._outputs(scene, weights, steering=True)
        forces, buffers = new_grid(float, len(distances), 2), self._buffers_for(scene)
        arrays: Any = scene.shape, scene.numbers, np.array(distances, float), forces
        if self.model.steering and not weigh_fields.unchecked(buffers, *arrays):
            raise self._missing_sense(scene, steering=True)
        return cast(list[list[float]], as_numpy(forces).tolist())

    def _outputs(self, scene: Scene, weights: Array[float], steering: bool) -> dict[str, float | None]:
        buffers, tables = self._buffers_for(scene), self.compiled.output_tables
        if not infer_at.unchecked(
            buffers, scene.shape, scene.numbers, weights, tables, self._per_thread.output_buffers
        ):
            raise self._missing_sense(scene, steering)
        values = self._per_thread.outputs.tolist()
        return {
            name: value if math.isfinite(value) else None
            for name, value in zip(self._output_names, values, strict=True)
        }

    def _missing_sense(self, scene: Scene, steering: bool) -> SceneError:
        registers = self._buffers_for(scene).registers[0]
        return sense_error(self.layout, scene, registers.missing_row, registers.missing_sense, steering=steering)

    def _buffers_for(self, scene: Scene) -> DecisionBuffers:
        held = self._per_thread.__dict__
        if held.get("rows", 0) < len(scene.objects):
            held["rows"], held["buffers"] = (
                len(scene.objects),
                new_decision_buffers(self.compiled, scene.shape, len(scene.objects)),
            )
            held["output_buffers"] = self.compiled.output_buffers()
            held["outputs"] = held["buffers"].registers["outputs"][0, : len(self._output_names)]
        buffers: DecisionBuffers = held["buffers"]
        return buffers

    def _prepare_kernels(self, may_grow: bool) -> None:
        """All that it can need but a batch's, so that none is loaded in the middle of a game."""
        kernels: list[Compilable] = [decide_at]
        if may_grow or self.model.outputs:
            kernels += [infer_at, set_outputs, sample]
        if may_grow or self.model.steering:
            kernels.append(weigh_fields)
        prepare(*kernels, *REWARD_KERNELS, conclude_at, *TRACE_KERNELS)


def _memory_from(saved: bytes) -> Any:
    return np.frombuffer(bytearray(saved), dtype_of(Memory))
