"""As `mind.q_choice`, for a table that learns no more."""

from math import exp

from cunning.export.runtime import generated as brain
from cunning.export.runtime.generated import Action, Behavior, Group, Scene, Thing
from cunning.export.runtime.ranking import _pick, _uniform, _was_target
from cunning.export.runtime.records import Agent


def _row_of(agent: Agent, state: int) -> int:
    """-1 for a state that training never met."""
    low: int = brain.FIRST_ROWS[int(agent._brain)]
    high: int = brain.FIRST_ROWS[int(agent._brain) + 1]
    while low < high:
        middle: int = (low + high) >> 1
        if brain.TABLE_STATES[middle] == state:
            return middle
        if brain.TABLE_STATES[middle] < state:
            low = middle + 1
        else:
            high = middle
    return -1


def _value(agent: Agent, column: int) -> float:
    return 0.0 if agent._row < 0 else brain.TABLE_VALUES[agent._row * brain.TABLE_WIDTH + column]


def _offer_option(
    agent: Agent, scene: Scene, rule: int, value: float, behavior: Behavior, group: Group, index: int, target: Thing
) -> None:
    """The first pass finds the best value, the second adds up the odds, and the third draws."""
    action: Action = brain._first_action(agent, scene, rule, behavior, target)
    if action == Action.NONE:
        return
    is_taken: bool = False
    if agent._pass == 0:
        is_taken = value > agent._highest and not agent._is_holding
        agent._highest = max(agent._highest, value)
        if agent._may_hold and behavior == agent._behavior and _was_target(agent, group, index, target):
            agent._is_holding = True
            is_taken = True
    else:
        odds: float = 1.0
        if value < agent._highest:
            odds = exp((value - agent._highest) / agent._temperature) if agent._temperature > 0.0 else 0.0
        is_taken = agent._pass == 2 and agent._odds >= 0.0 and agent._odds < odds
        agent._odds += odds if agent._pass == 1 else -odds
    if is_taken:
        _pick(agent, rule, behavior, action, group, index, target)
        agent._choice.score = value


def _choose_by_table(agent: Agent, scene: Scene) -> None:
    """Draws a usable choice from the Boltzmann (softmax) distribution, or keeps the last one."""
    state: int = brain._state_of(agent, scene)
    since: float = agent._now - agent._chosen_at
    agent._may_hold = since >= 0.0 and since < brain.HOLDS[int(agent._brain)] - 1e-9 and state == agent._state
    agent._row = _row_of(agent, state)
    agent._temperature = 1e300 if agent._is_random else brain.TEMPERATURES[int(agent._brain)]
    agent._is_holding = False
    agent._highest = -1e308
    agent._pass = 0
    brain._offer_choices(agent, scene)
    if agent._choice.action == Action.NONE:
        return
    chance: float = _uniform(agent)
    if not agent._is_holding:
        agent._odds = 0.0
        agent._pass = 1
        brain._offer_choices(agent, scene)
        agent._odds *= chance
        agent._pass = 2
        brain._offer_choices(agent, scene)
        agent._chosen_at = agent._now
        agent._state = state
