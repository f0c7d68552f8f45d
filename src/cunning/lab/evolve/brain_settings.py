"""The settings of a new evolution of brains, from those that its user gave."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.lab.evolve.plan import default_tuning_fights, sizes_for
from cunning.lab.evolve.settings import BRAIN_METHOD, DEFAULT_FOR_BRAINS, SIZES, EvolutionSettings, require_method
from cunning.lab.evolve.tuning import Tunables
from cunning.lab.run.settings import default_judge_fights


def brain_settings(team: Team, given: Mapping[str, Any], can_meet_itself: bool) -> EvolutionSettings:
    if given.get("champions") and not can_meet_itself:
        raise CunningError("--champions needs an opponent to stand in for, and in a game of your own swapped sides")
    if "size_cost" in given and not given.get("discover"):
        raise CunningError("--size-cost is a setting of discovery; add --discover")
    if not 0 <= given.get("size_cost", 0) <= 100:
        raise CunningError("--size-cost must lie in 0..100")
    require_method(given.get("method", BRAIN_METHOD), [BRAIN_METHOD])
    defaults = DEFAULT_FOR_BRAINS if can_meet_itself else DEFAULT_FOR_BRAINS | {"champions": 0}
    if "fights" in given and "generations" in given:
        defaults = defaults | sizes_for(given["fights"], *(given.get(name, 0) for name in SIZES))
    elif given.keys() & {"fights", "time_limit"} and "generations" not in given:
        defaults = defaults | dict.fromkeys(SIZES)
    settings = EvolutionSettings(**{**defaults, **given}, unread_terms=False)
    can_tune = Tunables.of(team, settings.only).has_free
    if settings.tuning_fights and not can_tune:
        raise CunningError("--tuning-fights needs an unlocked weight or bounded number that --only allows")
    if can_tune and "tuning_fights" not in given:
        settings = replace(settings, tuning_fights=default_tuning_fights(settings))
    judge_fights = given.get("judge_fights", default_judge_fights(settings.fights, len(settings.pairings)))
    return replace(settings, judge_fights=judge_fights)
