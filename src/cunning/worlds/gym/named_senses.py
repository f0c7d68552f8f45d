"""An observation as a scene with no glue: each of its entries is a sense of `self`."""

import math
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import numpy as np

from cunning.agent.compiled_brain import CompiledBrain
from cunning.base.errors import CunningError, Problems
from cunning.base.names import suggestion
from cunning.language.declarations import ORDERS, Sense
from cunning.language.model import BrainModel
from cunning.language.usage import classes_named, readings_by_class
from cunning.worlds.gym.glue import Translate
from cunning.worlds.gym.names import Names
from cunning.worlds.gym.turn import ACTION_MASK, Turn, bounds_of, choices_of

_Flatten = Callable[[Any], list[Any]]


class NamedSenses(Names):
    def __init__(self, names: Any, origin: str) -> None:
        super().__init__(names, origin)
        self._checked = WeakSet[CompiledBrain]()

    def check_space(self, space: Any) -> None:
        self.require_count(len(_layout(space)[1]), "entry of the observation", space)

    def check_brain(self, model: BrainModel, problems: Problems) -> None:
        for group in classes_named(model):
            if group.key != "self":
                problems.error(f"there is no class '{group}': {self.origin} names only senses of self", group.place)
        for reading, group_key in readings_by_class(model):
            key = reading.sense.key
            is_given = key in self.positions or key in ORDERS or key not in model.senses or model.senses[key].optional
            if group_key == "self" and not (is_given or reading.counts):
                message = f"the sense '{reading.sense}' is not in {self.origin}{suggestion(key, self.used)}"
                problems.error(message, reading.sense.place)

    def lister(self, turn: Turn) -> _Flatten:
        """A function that lists an observation's entries."""
        return _layout(turn.space("observation_space"))[0]

    def bound_to(self, turn: Turn) -> Translate:
        self.check_space(space := turn.space("observation_space"))
        compiled_brain = turn.agent._sync()
        if compiled_brain not in self._checked:
            self.check_brain(compiled_brain.model, problems := Problems())
            problems.raise_errors()
            self._checked.add(compiled_brain)
        (flatten, starts), names = _layout(space), self.names
        labelled = [
            (names[position], sense, starts[position])
            for key, position in self.positions.items()
            if (sense := compiled_brain.model.senses.get(key)) and sense.kind == "label"
        ]

        def to_scene(observation: Any, turn: Turn) -> Any:
            senses = dict(zip(names, flatten(observation), strict=True))
            for name, sense, start in labelled:
                senses[name] = _label(sense, senses[name], start)
            return {"self": senses}

        return to_scene


def _label(sense: Sense, value: float, start: int) -> str:
    """The first label stands for the entry's first value, and so on."""
    labels = list(sense.labels.values())
    if value - start not in range(len(labels)):
        raise CunningError(
            f"{sense.name} is {value:g}, but its labels stand for {start} to {start + len(labels) - 1}; "
            "give it a label for each value, in order, or use it as a number",
            sense.name.place,
        )
    return labels[int(value - start)].text


def _layout(space: Any) -> tuple[_Flatten, list[int]]:
    """A function that lists an observation's entries, and for each entry the value of its first label."""
    from gymnasium.spaces import Dict, MultiDiscrete, Tuple

    if choices := choices_of(space):
        return lambda observation: [int(observation)], [choices.start]
    if bounds_of(space):
        starts = space.start.ravel().tolist() if isinstance(space, MultiDiscrete) else [0] * math.prod(space.shape)
        number = float if space.dtype == bool else None  # a bool is no number to a brain, and 1.0 is a flag too
        return lambda observation: np.asarray(observation, number).ravel().tolist(), starts
    if not isinstance(space, Dict | Tuple):
        raise CunningError(
            f"an observation of the kind {type(space).__name__} has no fixed entries to name; "
            "write a to_scene function for cunning.make_fight"
        )
    keys: list[Any] = (
        [key for key in space.spaces if key != ACTION_MASK] if isinstance(space, Dict) else [*range(len(space))]
    )
    parts = {key: _layout(space[key]) for key in keys}
    starts = [start for _, own in parts.values() for start in own]
    return lambda whole: [entry for key, (flatten, _) in parts.items() for entry in flatten(whole[key])], starts
