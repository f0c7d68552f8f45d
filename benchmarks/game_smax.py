"""Five maps of SMAX, with its built-in heuristic on our side as the peer."""

import os
from collections.abc import Iterator

from games_support.game import PROJECT, Game, Peer, Player, Published, import_glue
from platformdirs import user_cache_dir

# The example turns JAX's cache on only after importing JaxMARL, which itself compiles for seconds in every process.
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", user_cache_dir("cunning-smax"))
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")

EXAMPLE = PROJECT / "examples" / "smax"
SHORT = {"6h_vs_8z": "--fights 1000 "}  # which saves time where no more is needed
WIN_RATES = {  # IPPO's and MAPPO's in per cent: in JaxMARL's paper, and then in Mava
    "2s3z": ((90, 100), (89, 94)),
    "3s_vs_5z": ((60, 0), (99, 93)),
    "6h_vs_8z": ((95, 20), (99, 100)),
    "10m_vs_11m": ((28, 40), (31, 67)),
    "5m_vs_6m": ((12, 5), (5, 9)),
}
SOURCE = "read from the plots in Mava's `docs/smax_benchmark.md`: 10 million steps, in the SMAX of February 2024"


def heuristic(game: Game, _: int) -> Iterator[Player]:
    """It gets the same start and the same chance in the game as a brain does."""
    import jax
    from jaxmarl.environments.smax.heuristic_enemy import create_heuristic_policy, get_heuristic_policy_initial_state

    glue = import_glue(game.glue)
    env = glue.MAPS[game.options["map"]]
    friends, policy = env.num_allies, jax.vmap(create_heuristic_policy(env, team=0, attack_mode=env.attack_mode))

    @jax.jit
    def decide(key, turn, memories, seen):
        return policy(jax.random.split(jax.random.fold_in(jax.random.fold_in(key, 0), turn), friends), memories, seen)

    def play(seed: int) -> int:
        key, turn = jax.random.PRNGKey(seed), 0
        seen, state = jax.device_get(env.reset(key))
        seen = jax.numpy.stack([seen[name] for name in env.agents])
        memories = jax.tree.map(lambda *each: jax.numpy.stack(each), *[get_heuristic_policy_initial_state()] * friends)
        while not state.state.done:
            actions, memories = decide(key, turn := turn + 1, memories, seen)
            seen, state = glue.step(env, key, turn, state, actions)
        alive = state.state.unit_alive.tolist()
        return any(alive[:friends]) - any(alive[friends:])

    yield Player(play)


GAMES = [
    Game(
        name=f"smax/{name}",
        glue=EXAMPLE / "game.py",
        brain=EXAMPLE / "unit.brain",
        options={"map": name},
        learners={"train": f"train {SHORT.get(name, '')}--judge-fights 20"},
        judge_fights=200,
        has_winner=True,
        packages=["jaxmarl", "jax", "jaxlib"],
        peers=[Peer("heuristic", heuristic)],
        published=[
            Published(f"IPPO, MAPPO in {where}", "{}%, {}%".format(*rates), SOURCE)
            for where, rates in zip(("JaxMARL's paper", "Mava"), both, strict=True)
        ],
    )
    for name, both in WIN_RATES.items()
]
