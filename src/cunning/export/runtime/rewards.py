"""Learning from rewards, as `agent.learning.reward_models`."""

from math import pow

from cunning.agent.learning import rewards
from cunning.agent.learning.rewards import RewardSettings
from cunning.export.runtime import written as brain
from cunning.export.runtime.curves import _clamp
from cunning.export.runtime.records import Agent


def _open_lesson(agent: Agent, is_same_target: bool) -> None:
    """The same rule on the same target extends its lesson."""
    last: int = agent._lesson_count - 1
    if agent._is_extendable and is_same_target and agent._lesson_rules[last] == agent._rule:
        agent._lesson_ends[last] = max(agent._lesson_ends[last], agent._now + agent.horizon)
        return
    agent._lesson_rules[last + 1] = agent._rule
    agent._lesson_starts[last + 1] = agent._now
    agent._lesson_ends[last + 1] = agent._now + agent.horizon
    for measure in range(brain.MEASURES):
        agent._openings[(last + 1) * brain.MEASURES + measure] = agent._totals[measure]
    agent._lesson_count += 1
    agent._is_extendable = True


def _pay(agent: Agent, lesson: int) -> None:
    """Pull its rule's weight toward its reward. Each measure counts against the most that it has lately been."""
    rule: int = agent._lesson_rules[lesson]
    factors: int = brain.LESSONS[rule] * (brain.MEASURES + 1)
    fading: float = pow(0.5, max(agent._clock - agent._peaks_at, 0.0) / rewards.PEAK_HALF_LIFE)
    earned: float = brain.LESSON_FACTORS[factors]
    agent._peaks_at = agent._clock
    for measure in range(brain.MEASURES):
        growth: float = agent._totals[measure] - agent._openings[lesson * brain.MEASURES + measure]
        rate: float = growth / max(agent._clock - agent._lesson_starts[lesson], 1.0)
        agent._peaks[measure] = max(agent._peaks[measure] * fading, abs(rate))
        rate = rate / agent._peaks[measure] if agent._peaks[measure] > 0.0 else 0.0
        earned += brain.LESSON_FACTORS[factors + 1 + measure] * (0.5 + 0.5 * rate if brain.IS_SIGNED[measure] else rate)
    if brain.LESSONS[rule] > 0:
        pace: float = RewardSettings.last_rate + max(
            0.0,
            (RewardSettings.first_rate - RewardSettings.last_rate)
            * (RewardSettings.updates_to_last_rate - agent._updates[rule])
            / RewardSettings.updates_to_last_rate,
        )
        moved: float = agent.weights[rule] + pace * (_clamp(earned, 0.0, 1.0) - agent.weights[rule])
        agent.weights[rule] = _clamp(moved, brain.MIN_WEIGHTS[rule], brain.MAX_WEIGHTS[rule])
        agent._updates[rule] += 1.0


def _close_lessons(agent: Agent, everything: bool) -> None:
    """Those that are due. The oldest also makes way when there is no room for another."""
    kept: int = 0
    for lesson in range(agent._lesson_count):
        is_crowded: bool = lesson == 0 and agent._lesson_count == brain.MAX_LESSONS
        if everything or is_crowded or agent._lesson_ends[lesson] <= agent._clock + 1e-9:
            _pay(agent, lesson)
            agent._is_extendable = agent._is_extendable and lesson < agent._lesson_count - 1
        else:
            agent._lesson_rules[kept] = agent._lesson_rules[lesson]
            agent._lesson_starts[kept] = agent._lesson_starts[lesson]
            agent._lesson_ends[kept] = agent._lesson_ends[lesson]
            for measure in range(brain.MEASURES):
                opening: float = agent._openings[lesson * brain.MEASURES + measure]
                agent._openings[kept * brain.MEASURES + measure] = opening
            kept += 1
    agent._lesson_count = kept
    if everything:
        agent._clock = 0.0
        agent._peaks_at = 0.0
