"""Game characters whose brains a designer can read, that tune themselves, and that explain every choice.

brain = cunning.load("guard.brain")
decision = brain.decide({"self": me, "enemy": enemies})
print(decision.action, decision.explain())
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cunning.agent.agent import Agent
    from cunning.agent.brain import Brain
    from cunning.agent.decision import Decision, Decisions
    from cunning.agent.squad import Squad
    from cunning.errors import CunningError
    from cunning.motion.terrain import Terrain
    from cunning.replays.recorder import Recorder
    from cunning.resolver import load
    from cunning.teams import load_team
    from cunning.world_tools import check_world, parallel_env

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Brain",
    "CunningError",
    "Decision",
    "Decisions",
    "Recorder",
    "Squad",
    "Terrain",
    "check_world",
    "load",
    "load_team",
    "parallel_env",
]

# Imported on first use: Numba takes a second, and the commands that only read text never need it.
_HOMES = {
    "Agent": "agent.agent",
    "Brain": "agent.brain",
    "CunningError": "errors",
    "Decision": "agent.decision",
    "Decisions": "agent.decision",
    "Recorder": "replays.recorder",
    "Squad": "agent.squad",
    "Terrain": "motion.terrain",
    "check_world": "world_tools",
    "load": "resolver",
    "load_team": "teams",
    "parallel_env": "world_tools",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cunning' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cunning.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
