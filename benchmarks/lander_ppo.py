"""Stable-Baselines3's PPO in LunarLander, with the settings of RL Baselines3 Zoo's hyperparams/ppo.yml.

    python benchmarks/lander_ppo.py FOLDER SEED

It keeps the policy at several points of its training, with the steps and the CPU time that each took.
"""

import json
import sys
import time
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

ENVIRONMENTS, ROLLOUT = 16, 1024
SETTINGS = {"n_steps": ROLLOUT, "batch_size": 64, "gae_lambda": 0.98, "gamma": 0.999, "n_epochs": 4, "ent_coef": 0.01}
KEPT_UPDATES = (6, 15, 31, 46, 62)  # the last is the first to pass the Zoo's million steps


def train(folder: Path, seed: int) -> None:
    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    started = time.process_time()
    model = PPO("MlpPolicy", make_vec_env("LunarLander-v3", ENVIRONMENTS, seed), seed=seed, device="cpu", **SETTINGS)
    points = []
    for updates in KEPT_UPDATES:
        model.learn(updates * ENVIRONMENTS * ROLLOUT - model.num_timesteps, reset_num_timesteps=False)
        points.append({"steps": model.num_timesteps, "cpu_seconds": time.process_time() - started})
        model.save(folder / f"{model.num_timesteps}.zip")
    (folder / "points.json").write_text(json.dumps(points))


if __name__ == "__main__":
    train(Path(sys.argv[1]), int(sys.argv[2]))
