"""SMAX's squad battles, against its built-in enemy. Each unit decides from its own observation alone."""

import jax
import numpy as np
from jaxmarl.environments import smax
from platformdirs import user_cache_dir

jax.config.update("jax_compilation_cache_dir", user_cache_dir("cunning-smax"))
RANGE, SPEED, SIGHT = (5, 6, 6, 2, 2, 5), (3.15, 2.25, 4.13, 3.15, 4.13, 3.15), (9, 10, 10, 9, 8, 9)  # by unit type
MAPS = {name: smax.HeuristicEnemySMAX(scenario=each) for name, each in smax.smax_env.MAP_NAME_TO_SCENARIO.items()}


@jax.jit(static_argnums=0)
def step(env, key, turn, state, actions):
    seen, state, *_ = env.step_env(jax.random.fold_in(key, turn), state, dict(zip(env.agents, actions, strict=True)))
    return jax.numpy.stack([seen[name] for name in env.agents]), state


def scene_of(me, seen, friends, enemies):
    """`seen` has 13 numbers for each other unit, friends first and all 0 if it is out of sight, and 10 for itself."""
    x, y, own = 32 * seen[-9], 32 * seen[-8], seen[-6:].index(1)
    scene = {"self": {"id": me, "x": x, "y": y, "health": seen[-10], "cooldown": seen[-7], "range": RANGE[own]}}
    stride = SPEED[own] / 2  # a step is half a second
    spots = (x, y + stride), (x + stride, y), (x, y - stride), (x - stride, y)  # where actions 0 to 3 lead
    scene |= {"spot": [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(spots)], "friend": [], "enemy": []}
    for n in (n for n in range(friends + enemies - 1) if seen[13 * n]):
        health, dx, dy, _, _, last, cooldown, *kind = seen[13 * n : 13 * n + 13]
        unit = {"x": x + dx * SIGHT[own], "y": y + dy * SIGHT[own], "health": health, "cooldown": cooldown}
        if n < friends - 1:
            unit.update(id=n + (n >= me), attacking=round(last * (enemies + 4)) - 5 if last else -1)
        else:  # an enemy's actions count us backwards
            unit.update(id=n - friends + 1, attacking=round((1 - last) * (friends + 4)) if last else -1)
            unit["immune"] = {"attack": (dx**2 + dy**2) ** 0.5 * SIGHT[own] >= RANGE[own]}  # as in SMAX's action mask
        scene["friend" if n < friends - 1 else "enemy"].append(unit | {"range": RANGE[kind.index(1)]})
    return scene


def fight(a, b, seed, map="2s3z"):
    env, key = MAPS[map], jax.random.PRNGKey(seed)
    seen, state = jax.device_get(env.reset(key))  # as NumPy arrays, or JAX would compile the step twice
    seen, friends, turn = [seen[name] for name in env.agents], env.num_allies, 0
    while not state.state.done:
        actions = np.full(friends, 4)  # 4 stops, and 5 + n attacks enemy n
        for me, own in enumerate(np.asarray(seen).tolist()):
            decision = own[-10] and a.member(me).decide(scene_of(me, own, friends, env.num_enemies), now=turn / 2)
            if decision and decision.action in ("move", "attack"):
                actions[me] = decision.target["id"] + (5 if decision.action == "attack" else 0)
        seen, state = step(env, key, turn := turn + 1, state, actions)
    ours, theirs = np.split(np.asarray(state.state.unit_health, float), [friends])
    return {"outcome": int(ours.any()) - int(theirs.any()), "margin": ours.sum() - theirs.sum()}
