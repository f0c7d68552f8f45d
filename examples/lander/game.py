"""Gymnasium's LunarLander. This only saves typing the names: `--world gym:LunarLander-v3` plays the same fights."""

from functools import partial

import gymnasium

import cunning

SENSES = ["x", "y", "vx", "vy", "angle", "spin", "left_leg", "right_leg"]
ACTIONS = ["coast", "turn_left", "thrust", "turn_right"]

fight = cunning.make_fight(partial(gymnasium.make, "LunarLander-v3"), SENSES, ACTIONS)
