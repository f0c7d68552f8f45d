"""Learning from each fight's result, as `agent.learning.online`; and the dial of `agent.learning.difficulty`."""

from math import cos, log, sqrt

from cunning.export.runtime import written as brain
from cunning.export.runtime.curves import _clamp, _draw
from cunning.export.runtime.records import Agent
from cunning.export.runtime.written import Long, widened


def _normal(agent: Agent, number: int) -> float:
    """By Box and Muller's method. Each number gives one for the whole fight."""
    fight: Long = widened(-1.0 - agent._results)
    reach: float = sqrt(-2.0 * log(1.0 - _draw(agent._seed, fight, 2 * number)))
    return reach * cos(6.283185307179586 * _draw(agent._seed, fight, 2 * number + 1))


def _perturbation(agent: Agent) -> None:
    """Play this fight with slightly other weights. Rules with a behavior or a clause in common move together."""
    size: float = 0.05 + 0.35 * (1.0 - agent._form) * (1.0 - agent._form)
    for rule in range(brain.FIRST_RULES[int(agent._brain)], brain.FIRST_RULES[int(agent._brain) + 1]):
        shared: float = 0.0
        for at in range(brain.FIRST_TRAITS[rule], brain.FIRST_TRAITS[rule + 1]):
            shared += _normal(agent, brain.RULES + brain.TRAITS[at])
        shared /= sqrt(float(brain.FIRST_TRAITS[rule + 1] - brain.FIRST_TRAITS[rule]))
        room: float = brain.MAX_WEIGHTS[rule] - brain.MIN_WEIGHTS[rule]
        agent._perturbations[rule] = size * room * (sqrt(0.2) * _normal(agent, rule) + sqrt(0.8) * shared)
    agent._is_perturbed = True


def _learn_from(agent: Agent, fitness: float) -> None:
    """The shake pulls as hard as the result beat the usual one."""
    agent._results += 1.0
    gap: float = fitness - agent._mean
    share: float = max(1.0 / agent._results, 0.05)
    agent._mean += share * gap
    agent._variance = (1.0 - share) * (agent._variance + share * gap * gap)
    if agent._variance > 0.0:
        pull: float = 0.2 * _clamp(gap / sqrt(agent._variance), -3.0, 3.0)
        for rule in range(brain.FIRST_RULES[int(agent._brain)], brain.FIRST_RULES[int(agent._brain) + 1]):
            moved: float = agent.weights[rule] + pull * agent._perturbations[rule]
            agent.weights[rule] = _clamp(moved, brain.MIN_WEIGHTS[rule], brain.MAX_WEIGHTS[rule])


def _adjust_skill(agent: Agent, won: float) -> None:
    agent._dial_fights += 1.0
    agent._dial_win_rate += (won - agent._dial_win_rate) / min(agent._dial_fights, 100.0)
    gain: float = max(0.5 / sqrt(agent._dial_fights), 0.06)
    agent._dial = _clamp(agent._dial + gain * (agent.win_rate - won), -0.25, 1.25)
