"""Checks that a world keeps its contract. Above all, a fight must depend on its seed and on nothing else."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from cunning.agent.learning.contract import Trial
from cunning.agent.team import Team
from cunning.base.kernel.seeds import derive_seed
from cunning.language.vocabulary import OfferedSense
from cunning.worlds.contract import Fight, Matchup, MemberSpec, Result, Seeding, Steppable

_DRAWS = [Seeding(derive_seed(0, "conformance", index), index % 2 == 1) for index in range(8)]
_MAX_STEPS = 1_000_000
_OBSERVED_EVERY = 97  # steps between the first two observations; the gaps then grow


def faults_of(matchup: Matchup, first: Team) -> Iterator[str]:
    """Each check assumes that those before it have passed."""
    if warnings := matchup.warm_up(2):
        yield from (warning.message for warning in warnings)
        return
    results = [matchup.play(seeding) for seeding in _DRAWS]
    expected = list(map(_fingerprint, results))
    if len({result.outcome is None for result in results}) > 1:
        yield "some fights have an outcome, and others only measures"
    if len({result.margin is None for result in results}) > 1:
        yield "some fights have a margin, and others none"
    weights = np.array([parameter.value for parameter in first.parameters], float)
    if any(result.outcome not in (1, 0, -1, None) or len(result.rule_uses) != len(weights) for result in results):
        yield "a result needs an outcome of 1, 0 or -1, and a count of uses for each of the first team's weights"
    if [_fingerprint(matchup.play(seeding)) for seeding in _DRAWS[::-1]] != expected[::-1]:
        yield "a fight depends on more than its seed: the same seeds in another order gave other results"
        return
    with ThreadPoolExecutor(2) as pool:
        if list(map(_fingerprint, pool.map(matchup.play, _DRAWS))) != expected:
            yield "fights that are played at the same time disturb each other"
    if _fingerprint(matchup.play(_DRAWS[0], Trial(weights))) != expected[0]:
        yield "a trial of the team's own weights plays otherwise than the team"
    if isinstance(matchup, Steppable):
        if expected.count(expected[0]) == len(expected):
            yield f"the world ignores its seed: {len(expected)} seeds gave the very same fight"
        yield from _faults_in_steps(matchup.fight(), expected[0])


def _faults_in_steps(fight: Fight, expected: object) -> Iterator[str]:
    fight.reset(_DRAWS[1])
    fight.step({})  # and then abandoned, which must leave no trace
    fight.reset(_DRAWS[0])
    faults: dict[str, None] = {}
    observed = {_OBSERVED_EVERY * index**2 for index in range(100)}
    for step in range(_MAX_STEPS):
        if step in observed:
            for member, spec in enumerate(fight.specs):
                faults |= dict.fromkeys(_faults_in_scene(fight.observe(member), spec))
        if (result := fight.step({})) is not None:
            break
    yield from faults
    if result is None or _fingerprint(result) != expected:
        yield "a fight that is stepped and observed ends otherwise than the same fight played whole"


def _faults_in_scene(scene: Mapping[str, Any], spec: MemberSpec) -> Iterator[str]:
    for group in spec.vocabulary.classes:
        for seen in [scene[group]] if group == "self" else scene.get(group, ()):
            if seen.get("id") not in spec.ids[group]:
                yield f"a scene's {group} has an id that its member's spec does not list"
            for sense in spec.vocabulary.senses.values():
                if group in sense.classes and not _fits(seen.get(sense.name), sense):
                    yield f"a scene's {group} lacks its {sense.name}, or that is no {sense.kind}"


def _fits(value: Any, sense: OfferedSense) -> bool:
    if sense.kind == "number":
        return type(value) in (int, float) and value == value
    return value in sense.labels if sense.kind == "label" else type(value) is bool


def _fingerprint(result: Result) -> object:
    return result.outcome, result.seconds, dict(result.measures), result.rule_uses.tolist()
