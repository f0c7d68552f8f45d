"""What an agent has learned, as plain numbers. `agent.learning.exported_state` reads the same."""

from collections.abc import Sequence

from cunning.agent.learning import difficulty
from cunning.export.runtime import generated as brain
from cunning.export.runtime.agent import forget
from cunning.export.runtime.curves import _clamp
from cunning.export.runtime.generated import is_number
from cunning.export.runtime.records import Agent
from cunning.export.runtime.snapshots import _read_snapshot


def _state_size(agent: Agent) -> int:
    return 9 + 3 * (
        brain.MEASURES + brain.FIRST_PARAMETERS[int(agent._brain) + 1] - brain.FIRST_PARAMETERS[int(agent._brain)]
    )


def _write_state(agent: Agent, numbers: list[float]) -> None:
    """A header of nine numbers, and then triples: an id, a weight or a measure's peak, and a count of updates."""
    numbers[0] = 1.0
    numbers[1] = float(_state_size(agent))
    numbers[2] = agent._result_count
    numbers[3] = agent._mean
    numbers[4] = agent._variance
    numbers[5] = agent._recent_win_rate
    numbers[6] = agent._skill_level
    numbers[7] = agent._skill_fights
    numbers[8] = agent._skill_win_rate
    at: int = 9
    for measure in range(brain.MEASURES):
        numbers[at] = float(brain.MEASURE_IDS[measure])
        numbers[at + 1] = agent._peaks[measure]
        numbers[at + 2] = 0.0
        at += 3
    for slot in range(brain.FIRST_PARAMETERS[int(agent._brain)], brain.FIRST_PARAMETERS[int(agent._brain) + 1]):
        has_learned: bool = agent.weights[slot] != brain.WEIGHTS[slot] or agent._updates[slot] > 0.0
        numbers[at] = float(brain.PARAMETER_IDS[slot])
        numbers[at + 1] = agent.weights[slot] if has_learned else -1.0
        numbers[at + 2] = agent._updates[slot]
        if brain.HAS_NUMBERS:
            if brain.IS_NAMED_NUMBER[slot] and not has_learned:
                "It may be negative itself, so its count says that it has learned nothing."
                numbers[at + 1] = agent.weights[slot]
                numbers[at + 2] = -1.0
        at += 3


def _is_own_state(agent: Agent, numbers: Sequence[float], count: int) -> bool:
    """Another brain's state has none of this one's rules."""
    for slot in range(brain.FIRST_PARAMETERS[int(agent._brain)], brain.FIRST_PARAMETERS[int(agent._brain) + 1]):
        for entry in range(3, int(float(count) / 3.0)):
            if numbers[3 * entry] == float(brain.PARAMETER_IDS[slot]):
                return True
    return brain.FIRST_PARAMETERS[int(agent._brain)] == brain.FIRST_PARAMETERS[int(agent._brain) + 1]


def _read_state(agent: Agent, numbers: Sequence[float], count: int) -> bool:
    """Rules are found by their ids, so a state outlives an edit to the brain."""
    if brain.HAS_MEMORY:
        if count > 0 and numbers[0] == -1.0:
            return _read_snapshot(agent, numbers, count)
    if count < 9 or count % 3 != 0:
        return False
    for each in range(count):
        if not (is_number(numbers[each]) and abs(numbers[each]) <= 1e300):
            return False
    if numbers[0] != 1.0 or numbers[1] != float(count) or not _is_own_state(agent, numbers, count):
        return False
    forget(agent)
    agent._result_count = _clamp(numbers[2], 0.0, 1e15)
    agent._mean = _clamp(numbers[3], -1e150, 1e150)
    agent._variance = max(numbers[4], 0.0)
    agent._recent_win_rate = _clamp(numbers[5], 0.0, 1.0)
    agent._skill_level = _clamp(numbers[6], -difficulty.SLACK, 1.0 + difficulty.SLACK)
    agent._skill_fights = max(numbers[7], 0.0)
    agent._skill_win_rate = _clamp(numbers[8], 0.0, 1.0)
    first: int = brain.FIRST_PARAMETERS[int(agent._brain)]
    slots: int = brain.FIRST_PARAMETERS[int(agent._brain) + 1] - first
    found: int = 0
    at: int = 9
    while at < count:
        for measure in range(brain.MEASURES):
            if numbers[at] == float(brain.MEASURE_IDS[measure]):
                agent._peaks[measure] = max(numbers[at + 1], 0.0)
        "It is negative for what has learned nothing."
        mark: float = numbers[at + 1]
        for offset in range(slots):
            slot: int = first + (found + offset) % slots
            if numbers[at] == float(brain.PARAMETER_IDS[slot]):
                if brain.HAS_NUMBERS:
                    mark = numbers[at + 2] if brain.IS_NAMED_NUMBER[slot] else mark
                if mark >= 0.0:
                    agent.weights[slot] = _clamp(numbers[at + 1], brain.MIN_WEIGHTS[slot], brain.MAX_WEIGHTS[slot])
                    agent._updates[slot] = max(numbers[at + 2], 0.0)
                found = slot - first
                break
        at += 3
    return True
