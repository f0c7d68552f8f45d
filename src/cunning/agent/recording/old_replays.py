"""Filling in what a replay of format 1 says only in its poses: which decisions began an action."""

import numpy as np

from cunning.agent.recording.decision_index import Result
from cunning.agent.recording.recording import Recording
from cunning.mind.tables import NONE


def fill_results(recording: Recording) -> None:
    """A built-in world's pose has the action that it `began` in the step from the frame before."""
    decisions, poses, world = recording.decisions.rows, recording.poses.rows, recording.header.world
    if not world:
        return
    begun, count = poses[poses["began"] > 0], len(recording.header.characters)
    steps = (begun["frame"].astype(np.int64) - 1) * count + begun["character"]
    own = decisions["frame"].astype(np.int64) * count + decisions["member"]
    acted = (decisions["rule"] != NONE) & ~decisions["as_coordinator"]
    if world in ("arena", "brawl"):
        decisions["result"][acted] = np.where(np.isin(own, steps), Result.BEGUN, Result.WAITING)[acted]
    if world in ("arena", "shooter"):  # a person's actions, and shots
        others = begun if world == "shooter" else begun[~np.isin(steps, own[acted])]
        columns = {"character": others["character"], "name": others["began"], "target": others["target"]}
        recording.other_actions.add(0, len(others), **columns)["frame"] = others["frame"]
