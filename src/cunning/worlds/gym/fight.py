"""`cunning.make_fight`: a fight function for an environment of Gymnasium or PettingZoo."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cunning.agent.agent import Agent
from cunning.agent.drawing.canvas import canvas
from cunning.agent.reloader import log
from cunning.agent.results import OUTCOME, SCORE, is_finite
from cunning.base.errors import CunningError
from cunning.base.names import shorten
from cunning.worlds.gym.episodes import episode_for
from cunning.worlds.gym.filming import Filmed, Twin
from cunning.worlds.gym.glue import Glue, UsersFunction
from cunning.worlds.gym.named_actions import NamedActions
from cunning.worlds.gym.named_senses import NamedSenses
from cunning.worlds.gym.players import Players
from cunning.worlds.gym.turn import bounds_of

NO_ACTION = "no_action"  # a measure: the turns in which a brain of side a found nothing to do


def make_fight(
    make_env: Callable[..., Any],
    to_scene: Callable[..., Any] | Sequence[str],
    to_action: Callable[..., Any] | Sequence[str],
    *,
    idle: Any = None,
    side: Callable[[Any], str] | None = None,
    measures: Callable[..., Mapping[str, float]] | None = None,
    step_seconds: float = 1.0,
) -> "EnvironmentFight":
    """A function `fight(a, b, seed, **options)` that plays one episode of `make_env(**options)`.

    `to_scene(observation)` gives an agent's scene, and `to_action(decision)` the environment's action. Either may be
    a list of names instead. Each gets `env`, `name`, `info`, `legal` or `observation` too, if it has such a parameter.
    `idle` is the action for a brain that finds none, and `side(name)` says whether an agent is of "a" or "b".
    `measures(returns)` adds to the fight's result, or replaces its `score` or `outcome`.
    """
    if not callable(make_env):
        example = 'lambda: gymnasium.make("CartPole-v1")'
        raise CunningError(f"'make_env' must be a function that makes the environment, such as {example}")
    if not (side is None or callable(side)):
        raise CunningError('\'side\' must be a function from an agent\'s name to "a" or "b"')
    if not (is_finite(step_seconds) and step_seconds > 0):
        raise CunningError(f"'step_seconds' must be a number above 0, not {shorten(repr(step_seconds))}")
    glue = Glue(
        UsersFunction(to_scene, "to_scene") if callable(to_scene) else NamedSenses(to_scene, "to_scene"),
        UsersFunction(to_action, "to_action") if callable(to_action) else NamedActions(to_action, "to_action"),
        idle,
        float(step_seconds),
    )
    extra = None if measures is None else UsersFunction(measures, "measures", offered=("env", "info"))
    return EnvironmentFight(make_env, glue, side, extra)


class EnvironmentFight:
    """It keeps its environment from one fight to the next, since making one can take longer than an episode."""

    def __init__(
        self,
        make_env: Callable[..., Any],
        glue: Glue,
        side: Callable[[Any], str] | None = None,
        measures: UsersFunction | None = None,
    ) -> None:
        self._make_env, self._glue, self._side, self._measures = make_env, glue, side, measures
        self._env: Any = None
        self._twin = Twin(make_env, {})
        self._has_warned = False
        self._options: str | None = None  # as text, which also tells 1 from True and compares arrays
        with suppress(ValueError):  # a compiled function may not say what it takes
            self.__signature__ = _signature_with_options_of(make_env)

    def __call__(self, a: Sequence[Agent], b: Sequence[Agent], seed: int, **options: Any) -> dict[str, float]:
        env = self.environment(**options)
        players = Players(env, self._glue, {"a": a, "b": b}, self._side)
        is_filmed = canvas.wants_renders and any(agent._listener for agent in (*a, *b))
        info = episode_for(env)(Filmed(env, self._twin, self._glue.step_seconds) if is_filmed else env, seed, players)
        result = {SCORE: players.total("a"), NO_ACTION: players.idle_turns("a")}
        if players.has_two_sides:
            margin = players.total("a") - players.total("b")
            result |= {"margin": margin, OUTCOME: (margin > 0) - (margin < 0)}
        elif not (self._measures or self._has_warned) and result[SCORE] == 0 and any(players.returns().values()):
            self._has_warned = True
            log.warning(
                "One team plays every agent, and their returns cancel out. If they are opponents, name two teams."
            )
        if self._measures:
            added = self._measures.call_with(players.returns(), env=env, info=info)
            if not isinstance(added, Mapping):
                raise CunningError(f"'measures' must return a dict of numbers, not {shorten(repr(added))}")
            result |= added
        return result

    def environment(self, **options: Any) -> Any:
        """The one that fights with these options are played in."""
        if (wanted := repr(sorted(options.items()))) != self._options:
            self.close()
            self._env, self._twin = self._make_env(**options), Twin(self._make_env, options)
            episode_for(self._env)
            self._options = wanted
        return self._env

    def named_actions(self, **options: Any) -> tuple[list[str], dict[str, tuple[float, float]]]:
        """What a list in place of `to_action` asks of a brain: actions, or outputs with their bounds."""
        if not isinstance(named := self._glue.to_action, NamedActions):
            return [], {}
        env = self.environment(**options)
        space = env.action_space(env.possible_agents[0]) if callable(env.action_space) else env.action_space
        named.check_space(space)
        if (bounds := bounds_of(space)) is None:
            return named.used, {}
        low, high = (bound.ravel().tolist() for bound in bounds)
        return [], {named.names[at]: (low[at], high[at]) for at in named.positions.values()}

    def close(self) -> None:
        """Close the environment. The next fight makes a new one."""
        if self._options is not None:
            self._env.close()
            self._twin.close()
        self._env = self._options = None


def _signature_with_options_of(make_env: Callable[..., Any]) -> inspect.Signature:
    """So that a misspelt option is found before any fight."""
    kinds = inspect.Parameter
    parameters = [kinds(name, kinds.POSITIONAL_OR_KEYWORD) for name in ("a", "b", "seed")]
    for own in inspect.signature(make_env).parameters.values():
        if own.kind in (kinds.POSITIONAL_OR_KEYWORD, kinds.KEYWORD_ONLY) and own.name not in ("a", "b", "seed"):
            parameters.append(own.replace(kind=kinds.KEYWORD_ONLY))
        elif own.kind == kinds.VAR_KEYWORD:
            parameters.append(own)
    return inspect.Signature(parameters)
