"""The time since a fight began, and since each timer was started, as in `mind.preparation`."""

from math import floor, inf

from cunning.export.runtime import generated as brain
from cunning.export.runtime.generated import Behavior
from cunning.export.runtime.records import Agent


def _seconds_since(agent: Agent, moment: float) -> float:
    """Rounded, so that 0.1 + 0.2 seconds are 0.3. A moment in the future never was."""
    return floor((agent._now - moment) * 1e9 + 0.50001) / 1e9 if agent._now >= moment else inf


def _elapsed(agent: Agent) -> float:
    return _seconds_since(agent, agent._began_at) if agent._has_begun and agent._now > agent._began_at else 0.0


def _read_timers(agent: Agent) -> None:
    for timer in range(brain.TIMERS):
        agent._timer_seconds[timer] = _seconds_since(agent, agent._timer_starts[timer])


def _start_afresh(agent: Agent) -> None:
    agent._has_begun = False
    if brain.HAS_TIMERS:
        for timer in range(brain.TIMERS):
            agent._timer_starts[timer] = 1e30
    if brain.HAS_SEQUENCES:
        agent._running = Behavior.NONE
    brain._reset_memory(agent)
