"""From an observation to an action with no scene and no decision between them.

A control task's step is so short that making those two would be a third of a training run. The shortcut serves a brain
that only chooses by its rules, with named senses and actions, in a command's fight that nobody watches.
"""

import struct
from array import array
from collections.abc import Callable
from typing import Any

from cunning.base.names import fold
from cunning.worlds.gym.glue import Glue
from cunning.worlds.gym.named_actions import NamedActions
from cunning.worlds.gym.named_senses import NamedSenses
from cunning.worlds.gym.turn import Turn
from cunning.worlds.own_game.team_agents import CountingAgent

UNDECIDED = object()  # the observation needs a scene, for the sake of its error message
_FLAG_VALUES = (0.0, 1.0)

Shortcut = Callable[[Any, float], Any]  # from an observation and the time: an action, None for no action, or UNDECIDED


def shortcut_for(turn: Turn, glue: Glue) -> Shortcut | None:
    """Call it after the agent's first decision, which has begun its fight."""
    agent, senses, actions = turn.agent, glue.to_scene, glue.to_action
    if not (isinstance(senses, NamedSenses) and isinstance(actions, NamedActions) and turn.choices):
        return None
    if not (isinstance(agent, CountingAgent) and agent._needs_only_actions()):
        return None
    compiled_brain = agent._compiled_brain
    read = compiled_brain.reader.senses_of_self_alone()
    if read is None or any(sense.kind == "label" or sense.name.key not in senses.positions for sense in read):
        return None
    entries_of, positions = senses.lister(turn), [senses.positions[sense.name.key] for sense in read]
    flags = [senses.positions[sense.name.key] for sense in read if sense.kind == "flag"]
    numbers = array("d", [1.0] * (1 + len(read)))  # as in a scene: the number of objects, and then their senses
    pack, choose = struct.Struct(f"{len(read)}d").pack_into, agent._chooser(numbers)
    by_step = [turn.choices[actions.positions[fold(name)]] for name, _ in compiled_brain.actions]

    def shortcut(observation: Any, now: float) -> Any:
        entries = entries_of(observation)
        for position in flags:
            if entries[position] not in _FLAG_VALUES:
                return UNDECIDED
        pack(numbers, numbers.itemsize, *map(entries.__getitem__, positions))
        if (step := choose(now)) is None:
            return UNDECIDED
        return by_step[step] if step >= 0 else None

    return shortcut
