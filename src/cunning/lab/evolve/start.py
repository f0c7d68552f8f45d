"""Starting a run of `evolve`, or taking one up again."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cunning.agent.bundle import bundle
from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.base.names import fold, shorten, suggestion
from cunning.lab.evolve.brains import BrainEvolver
from cunning.lab.evolve.evaluate import CandidateError, Evaluator
from cunning.lab.evolve.findings import Evolved
from cunning.lab.evolve.history import EvolutionRun, Evolver
from cunning.lab.evolve.run import evolve
from cunning.lab.evolve.scripts.evolver import ScriptEvolver, scripted
from cunning.lab.evolve.scripts.styles import StyledScriptEvolver
from cunning.lab.evolve.settings import (
    BRAIN_METHOD,
    DEFAULT_FOR_BRAINS,
    DEFAULT_FOR_SCRIPTS,
    PARTS,
    SCRIPT_METHODS,
    EvolutionSettings,
)
from cunning.lab.match.cluster import cluster_at
from cunning.lab.match.executor import Progress
from cunning.lab.match.survey import Purpose, survey
from cunning.lab.run.game_change import resumed_game
from cunning.lab.run.resuming import GAME, flag, open_run, require_known
from cunning.lab.train.run import Warn
from cunning.language.formats.openkore.translation import ScriptModel
from cunning.worlds.catalog import find_contest, find_game
from cunning.worlds.contract import FightError, Matchup, World
from cunning.worlds.hunt.ground import MAX_PAIRS
from cunning.worlds.hunt.matchup import unplayed_parts
from cunning.worlds.hunt.world import Hunt
from cunning.worlds.own_game.world import Game

_FOR_BRAINS = ("against", "only", "discover", "size_cost", "champions", *GAME)


@dataclass(frozen=True)
class ExecutionOptions:
    """The options that change no result, and so may differ when a run is resumed."""

    jobs: int | None = None
    cluster: str | None = None
    timeout: float | None = None


def start_or_resume(
    folder: Path,
    given: Mapping[str, Any],
    resume: bool,
    means: ExecutionOptions,
    progress: Progress,
    warn: Warn,
    accepts_changes: bool = False,
) -> Evolved:
    given = {**given, **({"only": _parts(given["only"])} if "only" in given else {})}
    game = None

    def start() -> EvolutionRun:
        nonlocal game
        run, game = _start(folder, given, means, progress, warn)
        return run

    with cluster_at(means.cluster) as spread:
        run = open_run(EvolutionRun, folder, given, resume, start, accepts_changes=accepts_changes)
        names, map_name = run.inputs()
        try:
            if not run.is_new:
                swap = run.settings.swap if any(setting in given for setting in GAME) else None
                game = resumed_game(run, _game(given, swap, means), given, accepts_changes, progress, warn)
            with run.on_probation(), ExitStack() as stack:
                teams, world = find_contest(names, map_name, game)

                def matchup_in(where: World) -> Matchup:
                    return stack.enter_context(closing(spread(where).matchup(*teams[:2])))

                def prover(matchup: Matchup) -> Evaluator:
                    return Evaluator(matchup, run.settings.fitness, run.settings.seed, means.jobs)

                matchup = matchup_in(world)

                def evolver(state: dict[str, Any] | None) -> Evolver:
                    if run.settings.method == BRAIN_METHOD:
                        return BrainEvolver(teams, world, prover(matchup), run.settings, state)
                    if not isinstance(world, Hunt) or len(world.ground.knights) == 1:
                        return ScriptEvolver(teams[0], prover(matchup), run.settings, state)
                    ground = world.ground
                    by_style = {s: prover(matchup_in(Hunt(teams, ground.with_knights(s)))) for s in ground.knights}
                    return StyledScriptEvolver(teams[0], ground, by_style, run.settings, state)

                # A built-in world warns only of configs, and `_start` has told that of the user's own.
                return evolve(run, teams, matchup, evolver, means.jobs, progress, warn if game else lambda _: None)
        except CandidateError as failure:
            error = failure.cause
            error.teams = [str(run.keep_failed(bundle(team))) for team in failure.teams if team.members]
            raise error from None
        except FightError as error:
            if run.path.exists():
                error.teams = names[:2]
            raise


def _game(given: Mapping[str, Any], swap: bool | None, means: ExecutionOptions) -> Game | None:
    """Only the command line names code to run, and never a run's own files: runs are safe to share."""
    return find_game(given.get("world"), given.get("world_command"), swap, means.timeout)


def _start(
    folder: Path, given: Mapping[str, Any], means: ExecutionOptions, progress: Progress, warn: Warn
) -> tuple[EvolutionRun, Game | None]:
    if "team" not in given:
        raise CunningError("name the team: cunning evolve TEAM --against TEAM")
    names, game = [given["team"], *given.get("against", ())], _game(given, given.get("swap"), means)
    (team, *opponents), world = find_contest(names, given.get("map"), game)
    for q in (brain.q for brain in team.brains if brain.q):
        raise CunningError(
            "a Q-brain does not evolve, though it may be an opponent; it learns with `cunning train`", q.place
        )
    world.matchup(team, opponents[0])  # which says if it needs an opponent
    warn([warning for own in (team, *opponents) for warning in unplayed_parts(own)])
    if scripts := [brain for brain in team.brains if isinstance(brain, ScriptModel)]:
        settings = _for_scripts(given, team)
        team = scripted(team, [scripts[0].script])
    else:
        if game:
            found = survey(game, [team, *opponents], Purpose(given.get("fitness"), is_run=True), progress)
            game = found.game
            given = {**given, "swap": game.swap, "not_swapped": found.not_swapped, "game": found.version}
        settings = _for_brains(given, opponents, is_even=game is None or bool(game.swap))
    return EvolutionRun.create(folder, settings, team, opponents, world.inputs), game


def _for_scripts(given: Mapping[str, Any], team: Team) -> EvolutionSettings:
    if len(team.brains) > 1:
        raise CunningError("a script evolves by itself, and this team has other brains too; name its config alone")
    for setting in (setting for setting in _FOR_BRAINS if setting in given):
        advice = "to evolve it as a brain, put what `cunning openkore translate` prints into a copy of hunt/rules"
        raise CunningError(f"{flag(setting)} is for brains, and this is an OpenKore script; {advice}")
    settings = EvolutionSettings(**{**DEFAULT_FOR_SCRIPTS, **given})
    require_method(settings.method, SCRIPT_METHODS)
    if settings.population > MAX_PAIRS:
        raise CunningError(f"all the bots share one map, so --population is at most {MAX_PAIRS}")
    return settings


def _for_brains(given: Mapping[str, Any], opponents: Sequence[Team], is_even: bool) -> EvolutionSettings:
    """Where the sides of a game are not `is_even`, a champion cannot stand in for the opponent."""
    can_meet_itself = is_even and bool(opponents[0].members)
    if given.get("champions") and not can_meet_itself:
        raise CunningError("--champions needs an opponent to stand in for, and in a game of your own swapped sides")
    if "size_cost" in given and not given.get("discover"):
        raise CunningError("--size-cost is a setting of discovery; add --discover")
    if not 0 <= given.get("size_cost", 0) <= 100:
        raise CunningError("--size-cost must lie in 0..100")
    usual = DEFAULT_FOR_BRAINS | {"champions": DEFAULT_FOR_BRAINS["champions"] * can_meet_itself}
    require_method(given.get("method", BRAIN_METHOD), [BRAIN_METHOD])
    return EvolutionSettings(**{**usual, **given})


def require_method(name: str, methods: Sequence[str]) -> None:
    if name in (BRAIN_METHOD, *SCRIPT_METHODS) and name not in methods:
        purpose = "brains" if name == BRAIN_METHOD else "OpenKore scripts"
        raise CunningError(f"the method '{name}' is for {purpose}; use {' or '.join(methods)}")
    require_known(name, methods)


def _parts(listed: str) -> tuple[str, ...]:
    named = [fold(part.strip()) for part in listed.split(",")]
    for part in (part for part in named if part not in PARTS):
        raise CunningError(f"--only has no part '{shorten(part)}'{suggestion(part, PARTS)}")
    return tuple(part for part in PARTS if part in named)
