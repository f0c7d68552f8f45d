"""What is particular to a run that evolves an OpenKore script in the hunt."""

from typing import Any, cast

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.lab.evolve.evaluate import Evaluator
from cunning.lab.evolve.history import Evolver
from cunning.lab.evolve.scripts.evolver import ScriptEvolver, scripted
from cunning.lab.evolve.scripts.styles import StyledScriptEvolver
from cunning.lab.evolve.settings import DEFAULT_FOR_SCRIPTS, SCRIPT_METHODS, EvolutionSettings, require_method
from cunning.lab.run.contest import Contest
from cunning.lab.run.request import GAME, Request
from cunning.lab.run.resuming import flag
from cunning.language.formats.openkore.translation import ScriptModel
from cunning.worlds.hunt.ground import MAX_PAIRS
from cunning.worlds.hunt.matchup import unplayed_parts
from cunning.worlds.hunt.world import Hunt

_FOR_BRAINS = ("against", "judge_against", "only", "discover", "size_cost", "champions", "tuning_fights", *GAME)


def has_script(team: Team) -> bool:
    return any(isinstance(brain, ScriptModel) for brain in team.brains)


def script_start(team: Team, request: Request) -> tuple[Team, EvolutionSettings]:
    """The team and the settings of a new run. The team is the script alone, without the rest of its config."""
    request.warn(unplayed_parts(team))
    if len(team.brains) > 1:
        raise CunningError("a script evolves by itself, and this team has other brains too; name its config alone")
    if setting := next((setting for setting in _FOR_BRAINS if setting in request.given), None):
        advice = "to evolve it as a brain, put what `cunning openkore translate` prints into a copy of hunt/rules"
        raise CunningError(f"{flag(setting)} is for brains, and this is an OpenKore script; {advice}")
    defaults = DEFAULT_FOR_SCRIPTS | ({"generations": None} if request.given.keys() & {"fights", "time_limit"} else {})
    settings = EvolutionSettings(**{**defaults, **request.given})
    require_method(settings.method, SCRIPT_METHODS)
    if len(settings.trained_scenarios) > 1:
        raise CunningError("a script evolves on one map; name the others with --judge-scenario")
    if (settings.population or 0) > MAX_PAIRS:
        raise CunningError(f"all the bots share one map, so --population is at most {MAX_PAIRS}")
    return scripted(team, [cast(ScriptModel, team.brains[0]).script]), settings


def script_evolver(
    contest: Contest, evaluator: Evaluator, settings: EvolutionSettings, state: dict[str, Any] | None
) -> Evolver:
    """On a map with several styles of knight, it evolves a script for each."""
    world, teams = contest.world, contest.teams
    if not isinstance(world, Hunt) or len(world.ground.knights) == 1:
        return ScriptEvolver(teams[0], evaluator, settings, state)
    by_style = {
        style: evaluator.for_matchup(contest.matchup_in(Hunt(teams, world.ground.with_knights(style))))
        for style in world.ground.knights
    }
    return StyledScriptEvolver(teams[0], world.ground, by_style, settings, state)
