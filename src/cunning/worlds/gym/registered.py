"""`--world gym:ID`: an environment of Gymnasium's registry, with names in place of glue."""

import inspect
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.names import closest, shorten, suggestion
from cunning.worlds.gym.fight import EnvironmentFight
from cunning.worlds.gym.glue import Glue
from cunning.worlds.gym.named_actions import NamedActions
from cunning.worlds.gym.named_senses import NamedSenses
from cunning.worlds.gym.turn import choices_of
from cunning.worlds.own_game.options import Options
from cunning.worlds.own_game.source import GymSource

_OF_MAKE = ("max_episode_steps", "disable_env_checker")  # the options that every environment has


def checked_source(source: GymSource, options: Options) -> GymSource:
    """Makes the environment once in this process, so that a mistake is told before any worker starts."""
    if source.module:  # the user's own code runs only in workers, where it can hang or crash
        return source
    with redirect_stdout(sys.stderr), warnings.catch_warnings(record=True):  # the workers will give them
        fight = open_fight(source, options)
    with closing(fight):
        return replace(source, is_discrete=bool(choices_of(fight.environment(**options).action_space)))


def check_team(source: GymSource, team: Team, problems: Problems) -> None:
    if len(team.members) > 1:
        problems.error(f"{source} has one player, and this team has {len(team.members)}", team.members[1].place)
    if source.is_discrete is not None and (brain := team.members[0].brain):
        senses, actions = _names_of(source)
        senses.check_brain(brain, problems)
        actions.check_brain(brain, source.is_discrete, problems)


def open_fight(source: GymSource, options: Options) -> EnvironmentFight:
    """With its environment made, and the names held to its spaces."""
    senses, actions = _names_of(source)
    if source.module:
        sys.path.insert(0, str(Path.cwd()))
    fight = EnvironmentFight(partial(_make, source), Glue(senses, actions))
    env, problems = fight.environment(**options), Problems()
    for names, space in ((senses, env.observation_space), (actions, env.action_space)):
        try:
            names.check_space(space)
        except CunningError as error:
            problems.error(str(error), Place(str(source)))
    if problems.errors:
        fight.close()
        problems.raise_errors()
    return fight


def _names_of(source: GymSource) -> tuple[NamedSenses, NamedActions]:
    return NamedSenses(source.senses, "--senses"), NamedActions(source.actions, "--actions")


def _make(source: GymSource, /, **options: Any) -> Any:
    try:
        import gymnasium
    except ModuleNotFoundError as error:
        raise CunningError(f'this needs {error.name}: install Cunning with its extra, pip install ".[gym]"') from None
    try:
        return gymnasium.make(source.id, **options)
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        message = _missing_package(error)
    except (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv):
        message = _unknown_id(source, list(gymnasium.registry))
    except Exception as error:
        message = _unknown_option(source, error, options) or f"it cannot be made: {type(error).__name__}: {error}"
    raise CunningError(message, Place(str(source)))


def _missing_package(error: Exception) -> str:
    if extra := re.search(r"gymnasium\[[\w-]+\]", str(error)):
        return f'this environment needs a further package: pip install "{extra[0]}"'
    cause = error.__cause__ or error
    if isinstance(cause, ModuleNotFoundError):
        return f"this environment needs the module '{cause.name}'; install the package that has it"
    return f"this environment needs a package that cannot be imported: {error}"


def _unknown_id(source: GymSource, known: Sequence[str]) -> str:
    if likely := closest(source.id.rpartition(":")[2], known, cutoff=0.75):
        return f"Gymnasium has no such environment; did you mean '{likely}'?"
    return (
        "Gymnasium has no such environment. If another package registers it, name its module too, as in "
        'gym:ale_py:ALE/Pong-v5. To list the others: python -c "import gymnasium; gymnasium.pprint_registry()"'
    )


def _unknown_option(source: GymSource, error: Exception, options: Options) -> str | None:
    from gymnasium.envs.registration import load_env_creator, registry

    found = re.search(r"unexpected keyword argument '(\w+)'", str(error))
    spec = registry.get(source.id.rpartition(":")[2])
    if not (isinstance(error, TypeError) and found and found[1] in options and spec and spec.entry_point):
        return None
    creator = load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
    known = [*inspect.signature(creator).parameters, *_OF_MAKE]
    return f"this environment has no option '{shorten(found[1])}'{suggestion(found[1], known)}"
