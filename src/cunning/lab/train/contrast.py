"""Which rules and situations go with losing, in fights that were played anyway."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cunning.agent.team import Team
from cunning.lab.train.judged_fights import JudgedFights
from cunning.lab.train.rule_groups import chooses_action, place_of
from cunning.language.declarations import NamedNumber
from cunning.language.expressions import ALWAYS
from cunning.language.rules import Rule

Numbers = NDArray[np.float64]
Strata = list[NDArray[np.intp]]  # the fights of each
Kind = Literal["situation", "rule"]

MIN_FIGHTS = 10  # of each kind
_MAX_DIFFERENCES = 3
_FALSE_ALARMS, _SHUFFLES = 0.01, 999  # the chance of naming anything, where nothing goes with losing
_ALIKE = 0.8  # the correlation from which two shares tell the same story
_OUTCOMES = {-1.0: "losses", 0.0: "draws", 1.0: "wins"}


@dataclass(frozen=True)
class Difference:
    """A situation's share is of the team's decisions, and a rule's is of its file's actions."""

    kind: Kind
    text: str
    where: str
    in_worse: float
    in_better: float


@dataclass(frozen=True)
class Contrast:
    worse: str  # what those fights are called, such as "losses"
    better: str
    worse_fights: int
    better_fights: int
    differences: list[Difference]  # the strongest first


def contrast_of(fights: JudgedFights, by_outcome: bool) -> Contrast | None:
    """None if there are too few fights of either kind. Only fights of one opponent, scenario and side are compared."""
    values, keys = np.array([own.fitness for own in fights.all]), [(own.fixture, own.side) for own in fights.all]
    strata = [np.flatnonzero([own == key for own in keys]) for key in sorted(set(keys))]
    names, signs = _split_by_outcome(values) if by_outcome else _split_by_median(values, strata)
    strata = [own[signs[own] != 0] for own in strata if {-1, 1} <= set(signs[own])]
    if sum(min((signs[own] < 0).sum(), (signs[own] > 0).sum()) for own in strata) < MIN_FIGHTS:
        return None
    rows = np.concatenate(strata)
    strata = np.split(np.arange(len(rows)), np.cumsum([len(own) for own in strata[:-1]], dtype=int))
    is_worse, subjects = signs[rows] < 0, list(_subjects(fights))
    tables = {"situation": np.array([f.matches for f in fights.all]), "rule": np.array([f.uses for f in fights.all])}
    shares = np.array([tables[kind][rows, at] for kind, at, _ in subjects]).reshape(-1, len(rows)).T
    in_worse, in_better = _means(shares, is_worse, strata)
    differences = []
    for column in _telling_columns(shares, is_worse, strata, in_worse - in_better):
        kind, at, text = subjects[column]
        where = place_of(fights.team.parameters[at], fights.team)
        differences.append(Difference(kind, text, where, float(in_worse[column]), float(in_better[column])))
    return Contrast(*names, int(is_worse.sum()), int((~is_worse).sum()), differences)


def _split_by_outcome(outcomes: Numbers) -> tuple[tuple[str, str], NDArray[np.int64]]:
    """Draws take the place of wins or of losses, where those are too few."""
    counts = Counter(outcomes.tolist())
    low, high = -1.0, 1.0
    if min(counts[low], counts[high]) < min(MIN_FIGHTS, counts[0.0]):
        low, high = (0.0, high) if counts[low] < counts[high] else (low, 0.0)
    return (_OUTCOMES[low], _OUTCOMES[high]), (outcomes == high).astype(int) - (outcomes == low)


def _split_by_median(scores: Numbers, strata: Strata) -> tuple[tuple[str, str], NDArray[np.int64]]:
    """Fights at the median join the smaller half."""
    signs = np.zeros(len(scores), np.int64)
    for own in strata:
        found = np.sign(scores[own] - np.median(scores[own]))
        signs[own] = np.where(found, found, -1 if found.sum() > 0 else 1)
    return ("worse fights", "better fights"), signs


def _subjects(fights: JudgedFights) -> Iterator[tuple[Kind, int, str]]:
    """The situations come first."""
    parameters = list(enumerate(fights.team.parameters))
    for at, each in parameters:
        if chooses_action(each) and each.condition != ALWAYS:
            yield "situation", at, str(each.condition)
    for at, each in parameters:
        if at in fights.team.counted_weights:
            yield "rule", at, each.title if isinstance(each, Rule) else _title_of_rules(each, fights.team)


def _title_of_rules(weight: NamedNumber, team: Team) -> str:
    """Rules that share a weight share one count."""
    conclusions = dict.fromkeys(str(rule.conclusion) for rule in team.all_rules if rule.number == weight.name)
    return f"{' or '.join(conclusions)} WITH {weight.name}"


def _means(shares: Numbers, is_worse: NDArray[np.bool_], strata: Strata) -> tuple[Numbers, Numbers]:
    """With Mantel and Haenszel's weights, so that a stratum counts alike in both."""
    weights = [is_worse[own].sum() * (~is_worse[own]).mean() for own in strata]
    worse, better = (
        np.average([shares[own[kind[own]]].mean(axis=0) for own in strata], axis=0, weights=weights)
        for kind in (is_worse, ~is_worse)
    )
    return worse, better


def _telling_columns(shares: Numbers, is_worse: NDArray[np.bool_], strata: Strata, gaps: Numbers) -> Iterator[int]:
    """Forward selection: each must go with losing beyond what those before it account for.

    The bar is the largest correlation of any column when the fights are shuffled (Westfall and Young's max-T).
    """
    rng = np.random.default_rng(0)
    ranks = _unit(np.concatenate([_centred_ranks(shares[own]) for own in strata]))
    losing = np.concatenate([is_worse[own] - is_worse[own].mean() for own in strata])
    rest, is_open = ranks, np.ones(len(gaps), bool)
    for _ in range(_MAX_DIFFERENCES):
        shuffled = np.hstack([rng.permuted(np.tile(losing[own], (_SHUFFLES, 1)), axis=1) for own in strata])
        by_chance = np.abs(shuffled @ rest[:, is_open]).max(axis=1, initial=0.0)
        strengths = (losing @ rest) * np.sign(gaps) * is_open
        is_clear = strengths > np.quantile(by_chance, 1 - _FALSE_ALARMS, method="higher") + 1e-9
        if not is_clear.any():
            return
        is_alike = np.abs(ranks.T @ ranks[:, best := int(strengths.argmax())]) >= _ALIKE
        yield _plainest(np.flatnonzero(is_alike & is_clear), gaps, strengths)
        is_open &= ~is_alike
        direction = rest[:, best]
        losing, rest = losing - direction * (direction @ losing), _unit(rest - np.outer(direction, direction @ rest))


def _plainest(alike: NDArray[np.intp], gaps: Numbers, strengths: Numbers) -> int:
    """Of those that are nearly the strongest: one that is commoner in losses, and a situation before its rule."""
    strong = alike[strengths[alike] >= 0.95 * strengths[alike].max()]
    return int(strong[np.argmax(gaps[strong] > 0)])


def _centred_ranks(columns: Numbers) -> Numbers:
    """In -1..1. Ranks, so that a few odd fights prove nothing."""
    ranks = np.empty_like(columns)
    for at, (column, ordered) in enumerate(zip(columns.T, np.sort(columns, axis=0).T, strict=True)):
        ranks[:, at] = np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right")
    return ranks / len(columns) - 1


def _unit(columns: Numbers) -> Numbers:
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > 1e-6, lengths, np.inf)
