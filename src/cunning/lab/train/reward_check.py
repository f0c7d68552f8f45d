"""Whether a learner that follows `reward` lines would learn what `--fitness` asks for."""

import math
from collections import defaultdict

from cunning.agent.results import OUTCOME
from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.base.names import fold, shorten
from cunning.lab.match.formula import formula
from cunning.lab.train.methods import METHODS, Settings
from cunning.language.q_model import QReward


def require_learnable_fitness(team: Team, settings: Settings) -> None:
    """Such a learner never sees the fitness, so one that its rewards do not pay for would be ignored."""
    fitness, method = settings.fitness, METHODS[settings.method]
    if fitness is None or fold(fitness) == OUTCOME:
        return
    for brain in team.brains if method.by_table else ():
        if brain.learns_by_table and brain.q and brain.q.reward and not _pays_for(brain.q.reward, fitness):
            raise CunningError(
                f"a Q-brain learns from its 'reward:' line alone, and would ignore the fitness '{shorten(fitness)}'; "
                "write that into the line, or leave out --fitness",
                brain.q.place,
            )
    # With no `reward` line, the game's own amounts are followed, and only its author knows what those are for.
    if method.uses_rewards and all(brain.rewards for brain in team.brains):
        rewarded = {_plain(name) for brain in team.brains for name in brain.measures}
        if _plain(fitness) not in rewarded:
            raise CunningError(
                f"--method {settings.method} learns from the 'reward' lines alone, and would ignore the fitness "
                f"'{shorten(fitness)}'; use --method outcomes, or leave out --fitness"
            )


def _plain(measure: str) -> str:
    """A built-in world rewards `DamageDone`, and reports it as `damage_done`."""
    return fold(measure).replace("_", "")


def _pays_for(reward: QReward, fitness: str) -> bool:
    """Whether the fitness is some of the reward's own terms, on any scale."""
    factors = defaultdict[str, float](float)
    for name, factor in reward.measures:
        factors[_plain(name.text)] += factor
    wanted = formula(fitness)
    names = wanted.names
    # One measure at a time, and then all at once, which shows up a formula that is not a sum.
    points = [{other: float(other == name) for other in names} for name in names]
    points.append({name: 3.0 + at for at, name in enumerate(names)})
    paid = [sum(factors[_plain(name)] * amount for name, amount in point.items()) for point in points]
    try:
        zero = wanted.value(dict.fromkeys(names, 0.0))
        asked = [wanted.value(point) - zero for point in points]
    except CunningError:
        return False
    if not names or not all(paid[: len(names)]):
        return False
    scale = asked[0] / paid[0]
    return scale > 0 and all(math.isclose(a, scale * p, abs_tol=1e-12) for a, p in zip(asked, paid, strict=True))
