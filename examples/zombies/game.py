"""PettingZoo's Knights, Archers and Zombies. One brain plays all four characters, and the score is their kills."""

from pettingzoo.butterfly.knights_archers_zombies.knights_archers_zombies import raw_env

import cunning

WIDTH, HEIGHT = 1280, 720  # the observation gives x and y as shares of these
ACTIONS = ["forward", "backward", "left", "right", "attack", "wait"]
CYCLES_A_SECOND = 15


class Game(raw_env):
    def reset(self, seed=None, options=None):
        """PettingZoo leaves the spawn timer running, so that a fight would depend on the one before it."""
        self.zombie_spawn_interval.reset()
        super().reset(seed, options)


def make_env(max_cycles=900, max_zombies=10, **settings):
    return Game(max_cycles=max_cycles, max_zombies=max_zombies, obs_method="vector-masked", **settings)


def to_scene(observation, name):
    """In pixels, from the top left. A row has six flags for its kind, a distance, a relative place and a heading."""
    (*_, x, y, facing_x, facing_y), *others = observation.tolist()
    me = {"role": name.partition("_")[0], "x": x * WIDTH, "y": y * HEIGHT, "facing_x": facing_x, "facing_y": facing_y}
    scene = {"self": me, "zombie": [], "friend": []}
    for is_zombie, is_archer, is_knight, _, _, _, distance, dx, dy, _, _ in others:
        if is_zombie:
            scene["zombie"].append({"x": (x + dx) * WIDTH, "y": (y + dy) * HEIGHT})
        elif (is_archer or is_knight) and distance:  # the character itself has a row too
            role = "archer" if is_archer else "knight"
            scene["friend"].append({"role": role, "x": (x + dx) * WIDTH, "y": (y + dy) * HEIGHT})
    return scene


fight = cunning.make_fight(make_env, to_scene, ACTIONS, idle=ACTIONS.index("wait"), step_seconds=1 / CYCLES_A_SECOND)
