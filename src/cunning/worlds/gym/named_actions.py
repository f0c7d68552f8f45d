"""A decision as an action with no glue: discrete actions are the brain's actions, and continuous ones its outputs."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.agent.decision import Decision
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.names import fold, suggestion
from cunning.language.model import BrainModel
from cunning.mind.key_checks import UNUSABLE
from cunning.worlds.gym.glue import Translate
from cunning.worlds.gym.names import UNUSED, Names
from cunning.worlds.gym.turn import Turn, bounds_of, choices_of

_MASKED = "the action mask bars it"


class NamedActions(Names):
    def __init__(self, names: Any, origin: str) -> None:
        super().__init__(names, origin)
        self._checked = WeakSet[CompiledBrain]()

    def check_space(self, space: Any) -> None:
        if choices := choices_of(space):
            self.require_count(len(choices), "action", space)
        elif bounds_of(space):
            self.require_count(math.prod(space.shape), "number of the action", space)
        else:
            raise CunningError(
                f"an action of the kind {type(space).__name__} cannot be named; "
                "write a to_action function for cunning.make_fight"
            )

    def check_brain(self, model: BrainModel, is_discrete: bool, problems: Problems) -> None:
        if is_discrete:
            self._check_actions(model, problems)
        else:
            self._check_outputs(model, problems)

    def bound_to(self, turn: Turn) -> Translate:
        self.check_space(turn.action_space)
        compiled_brain = turn.agent._sync()
        if compiled_brain not in self._checked:
            self.check_brain(compiled_brain.model, bool(turn.choices), problems := Problems())
            problems.raise_errors()
            self._checked.add(compiled_brain)
        if turn.choices:
            spelt = {name: self.positions[fold(name)] for name, _ in compiled_brain.actions}
            turn.bar = partial(_with_masked_actions_barred, spelt)
            numbers = {key: turn.choices[position] for key, position in self.positions.items()}
            return lambda decision, turn: decision.action and numbers[fold(decision.action)]
        outputs = compiled_brain.model.outputs
        return _Outputs({outputs[key].name.text: at for key, at in self.positions.items()}, turn.action_space)

    def _check_actions(self, model: BrainModel, problems: Problems) -> None:
        if model.outputs and not model.rules:
            advice = f"so the brain needs rules that choose among {', '.join(self.used)}, and not only outputs"
            problems.error(f"this environment's actions are discrete, {advice}", Place(str(model.path)))
        for action in model.actions():
            if action.name.key not in self.positions:
                hint = suggestion(action.name.text, self.used)
                problems.error(f"the action '{action.name}' is not in {self.origin}{hint}", action.name.place)
            elif action.arguments:
                problems.error(f"an action of {self.origin} takes no arguments", action.name.place)

    def _check_outputs(self, model: BrainModel, problems: Problems) -> None:
        declared = [output.name.text for output in model.outputs.values()]
        for name in self.used:
            if fold(name) not in model.outputs:
                hint = suggestion(name, declared) or f"; declare 'output {name}', or put {UNUSED} for it to leave it 0"
                message = f"this environment's action is made of numbers, and the brain has no output '{name}'"
                problems.error(message + hint, Place(str(model.path)))
        for action in list(model.actions())[:1]:
            advice = "set outputs instead, as in 'THEN force IS strong'"
            problems.error(f"this environment takes numbers, and no action; {advice}", action.name.place)


def _with_masked_actions_barred(positions: Mapping[str, int], scene: Any, mask: Any) -> Any:
    """A copy of the scene. `positions` are of the brain's own actions, as it spells them."""
    if not (isinstance(scene, Mapping) and isinstance(me := scene.get("self"), Mapping)):
        raise CunningError("to bar the masked actions, the scene must be a dict whose 'self' is a dict")
    barred = {name: _MASKED for name, position in positions.items() if not mask[position]}
    own = {name: why for name, why in (me.get(UNUSABLE) or {}).items() if fold(name) not in map(fold, barred)}
    return {**scene, "self": {**me, UNUSABLE: own | barred}}


class _Outputs:
    def __init__(self, positions: Mapping[str, int], space: Any) -> None:
        self._positions, self._space, self._bounds = positions, space, bounds_of(space)

    def __call__(self, decision: Decision, turn: Turn) -> Any:
        """An output with no value counts as 0. If none has one, the brain has found no action."""
        values = {at: value for name, at in self._positions.items() if (value := decision.outputs[name]) is not None}
        if not values:
            return None
        assert self._bounds
        action = np.zeros(self._space.shape)
        action.put(list(values), list(values.values()))
        action = action.clip(*self._bounds)
        return (action if self._space.dtype.kind == "f" else action.round()).astype(self._space.dtype)
