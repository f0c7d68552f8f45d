"""Each built-in world through SuperSuit into Stable-Baselines3's PPO, by the recipe in docs/pettingzoo.md.

It shows that the route works, and how fast: so few steps teach PPO nothing. Run it in the environment that
`make bench-games` makes, as `.venv/games/bin/python benchmarks/environments.py`.
"""

import argparse
import time
import warnings

import supersuit
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecMonitor

import cunning

# The team that PPO plays, its opponent, and the ticks of a step.
CONTESTS = [
    ("arena/expert", "arena/scripted", 10),
    ("brawl/coordinated", "brawl/coordinated", 1),
    ("hunt/rules", "hunt/rules", 10),
    ("shooter/trained", "shooter/fsm", 5),
]
COPIES, ROLLOUT, MAX_CYCLES = 2, 32, 50


def train(team: str, against: str, repeat: int, steps: int) -> str:
    env = cunning.parallel_env(team, against, repeat=repeat, max_cycles=MAX_CYCLES, flat=True)
    env = supersuit.black_death_v3(supersuit.pad_action_space_v0(env))
    env = supersuit.concat_vec_envs_v1(
        supersuit.pettingzoo_env_to_vec_env_v1(env), COPIES, base_class="stable_baselines3"
    )
    env.venv.reset(seed=1)
    set_random_seed(1)
    model = PPO("MlpPolicy", monitor := VecMonitor(env), n_steps=ROLLOUT, batch_size=ROLLOUT * COPIES)
    start = time.process_time()
    model.learn(steps * env.num_envs)
    rate = model.num_timesteps / (time.process_time() - start)
    return f"{team:<18} {env.num_envs:>6} {model.num_timesteps:>12,} {monitor.episode_count:>15} {rate:>25,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=256, help="of each copy of a world")
    steps = parser.parse_args().steps
    warnings.filterwarnings("ignore", "The `render_mode` attribute")  # SuperSuit does not pass it on
    torch.set_num_threads(1)
    print(f"{'team':<18} agents  agent-steps  agent-episodes  agent-steps a CPU second")
    for contest in CONTESTS:
        print(train(*contest, steps), flush=True)


if __name__ == "__main__":
    main()
