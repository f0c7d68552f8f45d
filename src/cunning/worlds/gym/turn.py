"""What one agent of an environment knows when it is to act, and which actions it may take."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cunning.agent.agent import Agent
from cunning.base.errors import CunningError

ACTION_MASK = "action_mask"


class Turn:
    """One serves all of an agent's turns in a fight."""

    observation: Any
    info: Any
    mask: Any  # None unless the actions are discrete and the environment gives one
    bar: Callable[[Any, Any], Any] | None = None  # bars a mask's actions in a scene; only named actions can

    def __init__(self, env: Any, name: Any, agent: Agent) -> None:
        self.env, self.name, self.agent = env, name, agent
        self.action_space = self.space("action_space")
        self.choices = choices_of(self.action_space)

    def space(self, kind: str) -> Any:
        space = getattr(self.env, kind)
        return space(self.name) if callable(space) else space

    def begin(self, observation: Any, info: Any) -> None:
        self.observation, self.info = observation, info
        mask = info.get(ACTION_MASK) if info else None
        if mask is None and type(observation) is not np.ndarray and isinstance(observation, Mapping):
            mask = observation.get(ACTION_MASK)
        self.mask = None if self.choices is None else mask

    @property
    def legal(self) -> list[int] | None:
        """None where the actions are not discrete."""
        if self.choices is None:
            return None
        if self.mask is None:
            return list(self.choices)
        return [self.choices[index] for index in np.flatnonzero(self.mask).tolist()]

    def allows(self, action: Any) -> bool:
        if self.mask is None or self.choices is None:
            return True
        return action in self.choices and bool(self.mask[int(action) - self.choices.start])

    def neutral_action(self) -> Any:
        """The first legal action, or the nearest to zero."""
        return legal[0] if (legal := self.legal) else _nearest_zero(self.action_space)


def choices_of(space: Any) -> range | None:
    """Of a discrete space."""
    from gymnasium.spaces import Discrete

    return range(int(space.start), int(space.start + space.n)) if isinstance(space, Discrete) else None


def bounds_of(space: Any) -> tuple[Any, Any] | None:
    """The lowest and the highest array of a space of arrays."""
    from gymnasium.spaces import Box, MultiBinary, MultiDiscrete

    if isinstance(space, Box):
        return space.low, space.high
    if isinstance(space, MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return (np.zeros(space.shape), np.ones(space.shape)) if isinstance(space, MultiBinary) else None


def _nearest_zero(space: Any) -> Any:
    from gymnasium.spaces import Dict, Tuple

    if choices := choices_of(space):
        return choices[0]
    if bounds := bounds_of(space):
        return np.clip(np.zeros(space.shape), *bounds).astype(space.dtype)
    if isinstance(space, Dict):
        return {key: _nearest_zero(part) for key, part in space.spaces.items()}
    if isinstance(space, Tuple):
        return tuple(map(_nearest_zero, space.spaces))
    raise CunningError("the brain found no action; give it an OTHERWISE, or give make_fight an 'idle' action")
