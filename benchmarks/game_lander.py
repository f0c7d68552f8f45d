"""Gymnasium's LunarLander, with its own heuristic and Stable-Baselines3's PPO as peers."""

from collections.abc import Callable, Iterator
from typing import Any

from games_support.game import PROJECT, Game, Peer, Player, Published

ID, FOLDER = "LunarLander-v3", PROJECT / "examples" / "lander"

# From hyperparams/ppo.yml of RL Baselines3 Zoo.
ENVIRONMENTS = 16
SETTINGS = {"n_steps": 1024, "batch_size": 64, "gae_lambda": 0.98, "gamma": 0.999, "n_epochs": 4, "ent_coef": 0.01}
JUDGED_UPDATES = (6, 15, 31, 46, 62)  # the last is the first to pass the Zoo's million steps
ZOO = "RL Baselines3 Zoo's benchmark.md: one training run, in LunarLander-v2"


def episodes_of(policy: Callable[[Any, Any], Any]) -> Callable[[int], float]:
    """`policy` takes the environment and an observation."""
    import gymnasium

    env = gymnasium.make(ID)

    def play(seed: int) -> float:
        observation, total, is_over = env.reset(seed=seed)[0], 0.0, False
        while not is_over:
            observation, reward, terminated, truncated, _ = env.step(policy(env, observation))
            total, is_over = total + reward, terminated or truncated
        return total

    return play


def heuristic(game: Game, seed: int) -> Iterator[Player]:
    from gymnasium.envs.box2d import lunar_lander

    yield Player(episodes_of(lunar_lander.heuristic))


def ppo(game: Game, seed: int) -> Iterator[Player]:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    model = PPO("MlpPolicy", make_vec_env(ID, ENVIRONMENTS, seed), seed=seed, device="cpu", **SETTINGS)
    play = episodes_of(lambda env, observation: int(model.predict(observation, deterministic=True)[0]))
    for updates in JUDGED_UPDATES:
        model.learn(updates * ENVIRONMENTS * SETTINGS["n_steps"] - model.num_timesteps, reset_num_timesteps=False)
        yield Player(play, steps=model.num_timesteps)


GAMES = [
    Game(
        "lander",
        FOLDER / "game.py",
        FOLDER / "lander.brain",
        learners={"train": "train --fights 500 --judge-fights 50"},
        judge_fights=200,
        packages=["gymnasium", "box2d", "stable-baselines3", "torch"],
        peers=[
            Peer("heuristic", heuristic),
            Peer("PPO", ppo, learns=True, settings=[ENVIRONMENTS, SETTINGS, JUDGED_UPDATES]),
        ],
        published=[
            Published("PPO, after a million steps", "242", ZOO),
            Published("DQN, after 100,000 steps", "154", ZOO),
        ],
    )
]
