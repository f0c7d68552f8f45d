"""One episode in each of the three interfaces. Each returns the environment's last `info`."""

from collections.abc import Callable
from typing import Any

from cunning.base.errors import CunningError
from cunning.base.names import shorten
from cunning.worlds.gym.players import Players

_ONLY_AGENT = "agent"  # the name of Gymnasium's one agent


def episode_for(env: Any) -> Callable[[Any, int, Players], Any]:
    """Told by its methods, since a look-alike need not derive from either library's classes."""
    if not all(hasattr(env, name) for name in ("reset", "step", "action_space")):
        raise CunningError(f"'make_env' must return a Gymnasium or PettingZoo environment, not {shorten(repr(env))}")
    if hasattr(env, "num_envs"):
        raise CunningError("'make_env' must return a single environment, not a vector of them")
    if hasattr(env, "agent_iter"):
        return _turn_based
    return _parallel if callable(env.action_space) else _single


def _single(env: Any, seed: int, players: Players) -> Any:
    observation, info = env.reset(seed=seed)
    player = players.only(_ONLY_AGENT)
    step, is_over = 0, False
    while not is_over:
        observation, reward, terminated, truncated, info = env.step(player.act(observation, info, step))
        player.earn(reward)
        step, is_over = step + 1, terminated or truncated
    return info


def _parallel(env: Any, seed: int, players: Players) -> Any:
    observations, infos = env.reset(seed=seed)
    players.enrol_roster()
    step, last_infos = 0, dict(infos)
    while env.agents:
        actions = {name: players[name].act(observations[name], infos.get(name, {}), step) for name in env.agents}
        observations, rewards, _, _, infos = env.step(actions)
        for name, reward in rewards.items():
            players[name].earn(reward)
        last_infos |= infos
        step += 1
    return last_infos


def _turn_based(env: Any, seed: int, players: Players) -> Any:
    """A step of the clock is a round: it ends when an agent's turn comes again."""
    env.reset(seed=seed)
    players.enrol_roster()
    step, have_moved, last_infos = 0, set[Any](), {}
    for name in env.agent_iter():
        observation, reward, terminated, truncated, last_infos[name] = env.last()
        players[name].earn(reward)
        if terminated or truncated:
            env.step(None)
            continue
        if name in have_moved:
            step, have_moved = step + 1, set()
        have_moved.add(name)
        env.step(players[name].act(observation, last_infos[name], step))
    return last_infos
