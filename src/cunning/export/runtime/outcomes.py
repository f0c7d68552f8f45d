"""Learning from each fight's result, as `agent.learning.online`; and the dial of `agent.learning.difficulty`."""

from math import cos, log, sqrt

from cunning.agent.learning import difficulty
from cunning.agent.learning.online import MAX_SURPRISE, REMEMBERED_FIGHTS, SIGMA_LOSING, SIGMA_WINNING, STEP
from cunning.agent.learning.rule_similarity import SHARED_VARIANCE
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
    size: float = SIGMA_WINNING + (SIGMA_LOSING - SIGMA_WINNING) * (1.0 - agent._form) * (1.0 - agent._form)
    for rule in range(brain.FIRST_RULES[int(agent._brain)], brain.FIRST_RULES[int(agent._brain) + 1]):
        shared: float = 0.0
        for at in range(brain.FIRST_TRAITS[rule], brain.FIRST_TRAITS[rule + 1]):
            shared += _normal(agent, brain.RULES + brain.TRAITS[at])
        shared /= sqrt(float(brain.FIRST_TRAITS[rule + 1] - brain.FIRST_TRAITS[rule]))
        room: float = brain.MAX_WEIGHTS[rule] - brain.MIN_WEIGHTS[rule]
        agent._perturbations[rule] = (
            size * room * (sqrt(1.0 - SHARED_VARIANCE) * _normal(agent, rule) + sqrt(SHARED_VARIANCE) * shared)
        )
    agent._is_perturbed = True


def _learn_from(agent: Agent, fitness: float) -> None:
    """The perturbation pulls as hard as the result beat the usual one."""
    agent._results += 1.0
    gap: float = fitness - agent._mean
    share: float = max(1.0 / agent._results, 1.0 / REMEMBERED_FIGHTS)
    agent._mean += share * gap
    agent._variance = (1.0 - share) * (agent._variance + share * gap * gap)
    if agent._variance > 0.0:
        pull: float = STEP * _clamp(gap / sqrt(agent._variance), -MAX_SURPRISE, MAX_SURPRISE)
        for rule in range(brain.FIRST_RULES[int(agent._brain)], brain.FIRST_RULES[int(agent._brain) + 1]):
            moved: float = agent.weights[rule] + pull * agent._perturbations[rule]
            agent.weights[rule] = _clamp(moved, brain.MIN_WEIGHTS[rule], brain.MAX_WEIGHTS[rule])


def _adjust_skill(agent: Agent, won: float) -> None:
    agent._dial_fights += 1.0
    agent._dial_win_rate += (won - agent._dial_win_rate) / min(agent._dial_fights, difficulty.REMEMBERED_FIGHTS)
    gain: float = max(difficulty.FIRST_GAIN / sqrt(agent._dial_fights), difficulty.LAST_GAIN)
    agent._dial = _clamp(agent._dial + gain * (agent.win_rate - won), -difficulty.SLACK, 1.0 + difficulty.SLACK)
