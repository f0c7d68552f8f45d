"""What the model makes worth a fight, and what it makes the best guess."""

import numpy as np

from cunning.lab.train.outcomes.gaussian_process import Floats
from cunning.lab.train.outcomes.model import Model
from cunning.lab.train.outcomes.space import SMALL_STEP, Space, Steps

_PROPOSALS = 320
_OPTIMISM = 1.5  # a draw from the model is so much wider than its doubt
_PER_EXCHANGE = 16
_ELITE, _CHILDREN = 8, 64
_MIN_GAIN = 1.0  # standard deviations of the model's doubt
_UNDOING_COST = 0.02  # of the gain, at most
_CAUTION = 0.5


def thompson_samples(
    model: Model, space: Space, parents: Floats, count: int, steps: Steps, draws: np.random.Generator
) -> Floats:
    """Each is the best of many proposals, by a random draw of what they might be worth."""
    proposals = space.near(parents[draws.integers(len(parents), size=max(_PROPOSALS, count))], draws, steps)
    mean, covariance = model.joint(proposals)
    factor = np.linalg.cholesky(covariance + 1e-6 * np.eye(len(mean)))
    picked: list[int] = []
    for worth in mean + _OPTIMISM * draws.standard_normal((count, len(mean))) @ factor.T:
        worth[picked] = -np.inf
        picked += space.best_allowed(proposals, worth, 1)
    return proposals[picked]


def other_plans(model: Model, space: Space, parents: Floats, count: int, draws: np.random.Generator) -> Floats:
    """Good weights with two terms exchanged. No small step leads from "all attack the druid" to "the hunter"."""
    exchanges = range(len(space.exchanges))
    plans = np.vstack(
        [space.exchanged(parents[draws.integers(len(parents), size=_PER_EXCHANGE)], e) for e in exchanges]
    )
    plans[1::2] = space.near(plans[1::2], draws, Steps(SMALL_STEP, SMALL_STEP, 0.0))
    mean, covariance = model.joint(plans)
    mean, doubt = (each.reshape(-1, _PER_EXCHANGE) for each in (mean, np.sqrt(np.abs(np.diag(covariance)))))
    hope = mean + 2 * doubt
    novelty = model.features.difference(plans, parents[0]).reshape(hope.shape).mean(axis=1)
    odds = (novelty**3 + 1e-9) * np.exp(hope.max(axis=1) - hope.max())
    picked = draws.choice(len(odds), count, p=odds / odds.sum())
    within = (hope[picked] + doubt[picked] * draws.standard_normal((count, _PER_EXCHANGE))).argmax(axis=1)
    chosen: Floats = plans[picked * _PER_EXCHANGE + within]
    return chosen


def climbed(
    model: Model, space: Space, points: Floats, rounds: int, steps: Steps, draws: np.random.Generator
) -> Floats:
    """The few points that the model expects most of, best first, after some rounds of random steps."""
    worth = model.mean(points)
    for _ in range(rounds):
        parents = space.best_allowed(points, worth, _ELITE)
        children = space.near(points[draws.choice(parents, _CHILDREN)], draws, steps)
        points, worth = np.vstack([points, children]), np.concatenate([worth, model.mean(children)])
    return space.mended(points[space.best_allowed(points, worth, _ELITE)])


def with_fewest_changes(model: Model, space: Space, best: Floats, start: Floats) -> Floats:
    """Put back each value whose change the model makes next to nothing of; all of them, if it doubts the gain."""
    gain, doubt = model.lead(best, start)
    if gain <= _MIN_GAIN * doubt:
        return start
    changed = np.flatnonzero(best != start)
    singly = np.tile(best, (len(changed), 1))
    singly[np.arange(len(changed)), changed] = start[changed]
    point, allowed = best, _UNDOING_COST * gain
    for at in changed[np.argsort(np.abs(model.mean(singly) - model.mean(best[None])), kind="stable")]:
        trial = np.where(np.arange(len(point)) == at, start, point)
        if space.is_rule[at]:  # an old weight among new ones may choose as neither set did, so the model must be sure
            cost, doubt = model.lead(best, trial)
            cost += _CAUTION * doubt
        else:  # that it paid to leave the start is no evidence on this number
            cost, _ = model.lead(best, trial, with_trend=False)
        if cost <= allowed and space.allows(trial):
            point = trial
    for at in np.tile(changed, 2):  # one weight's return may make room for another's
        trial = np.where(np.arange(len(point)) == at, start, point)
        if model.features.is_idle_change(at, point, trial) and space.allows(trial):
            point = trial
    return point
