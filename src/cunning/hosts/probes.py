"""A few fights before the real ones, to find what would make their figures mean nothing."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from cunning.agent.schooling import never_given
from cunning.agent.team import Team
from cunning.hosts.referee import Order, Report
from cunning.kernel.seeds import derive_seed
from cunning.learning.rewards import measures_named

_MOST_TRIES = 16
_PATIENCE = 0.5  # seconds: a slow game is probed no further than it takes to answer a question
_LONG_PATIENCE, _FEWEST_SEEDS = 10.0, 4  # for a slow game whose fights have all been alike so far
_SEEDS = 1 << 31
_ADVICE = "take all chance from the seed, as with random.Random(seed)"

Play = Callable[[Order], Report]


def probe(play: Play, teams: tuple[Team, Team], needs_rewards: bool) -> Iterator[str]:
    """Each fault of the game."""
    reports: list[Report] = []
    if fault := _fault_with_seeds(play, reports):
        yield f"the game ignores its seed{fault}; {_ADVICE}"
    for side, team in enumerate(teams):
        if team.members and not any(report.deciders[side] for report in reports):
            yield f"the game never asked {team.name} for a decision; call {'ab'[side]}[0].decide(scene)"
    given = list({name: None for report in reports for name in report.measures_given})
    if needs_rewards and (advice := never_given(list(measures_named(teams[0].brains)), given)):
        yield f"in {len(reports)} fights {advice}"


def _fault_with_seeds(play: Play, reports: list[Report]) -> str | None:
    """Each seed is played twice, with other seeds for the global generators. The agents' own draws never change."""
    deadline = time.monotonic() + _PATIENCE
    for index in range(_MOST_TRIES):
        order = Order(derive_seed(0, "probe", index) % _SEEDS, agents_seed=0, global_seed=0, probing=True)
        reports.append(play(order))
        if play(replace(order, global_seed=1 + index)).fingerprint != reports[-1].fingerprint:
            if _repeats(play, order, reports[-1]):
                return ", and draws from the global generator of Python or NumPy, which only Cunning will seed for it"
            return (
                f", or carries something over between fights: the seed {order.seed} gave two different fights, "
                "so results will not repeat"
            )
        if time.monotonic() > deadline and reports[0].fingerprint != reports[-1].fingerprint:
            return None
        if time.monotonic() > deadline + _LONG_PATIENCE and len(reports) >= _FEWEST_SEEDS:
            break
    if len({report.fingerprint for report in reports}) > 1:
        return None
    return (
        f": {len(reports)} seeds gave the very same fight, so an interval means little, and training learns only that"
    )


def _repeats(play: Play, order: Order, first: Report) -> bool:
    deadline = time.monotonic() + _PATIENCE
    for _ in range(_MOST_TRIES):
        if play(order).fingerprint != first.fingerprint:
            return False
        if time.monotonic() > deadline:
            break
    return True
