"""The same fights as `game.py`, with more for the inspector to draw. That file is pinned, so this wraps it."""

import game
import jax

from cunning import draw

plain_step, plain_scene = game.step, game.scene_of


def show(state, friends):
    """What no unit sees: the enemies that are out of sight or dead, and the score."""
    state = jax.device_get(state.state)
    draw.clear()
    draw.score(state.unit_alive[:friends].sum(), state.unit_alive[friends:].sum(), "units left")
    for (x, y), is_alive in zip(state.unit_positions[friends:], state.unit_alive[friends:], strict=True):
        if is_alive:
            draw.circle(x, y, 0.15, "#e69f0060")
        else:
            draw.text(x, y, "†", "#e69f0090")


def step(env, *arguments):
    seen, state = plain_step(env, *arguments)
    if draw.is_on:
        show(state, env.num_allies)
    return seen, state


def scene_of(*arguments):
    scene = plain_scene(*arguments)
    for enemy in scene["enemy"]:
        enemy["target"] = enemy["attacking"]  # for an arrow
    return scene


def fight(a, b, seed, map="2s3z"):
    draw.background("#20242c", bounds=(0, 0, 32, 32))
    if draw.is_on:
        show(game.MAPS[map].reset(jax.random.PRNGKey(seed))[1], game.MAPS[map].num_allies)
    return game.fight(a, b, seed, map)


game.step, game.scene_of = step, scene_of
