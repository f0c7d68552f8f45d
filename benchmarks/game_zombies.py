"""PettingZoo's Knights, Archers and Zombies, with random play as the peer."""

import random
from collections.abc import Iterator

from games_support.game import PROJECT, Game, Peer, Player, Published, import_glue

EXAMPLE = PROJECT / "examples" / "zombies"
_SOURCE = (
    "[PettingZoo's pull request 1384](https://github.com/Farama-Foundation/PettingZoo/pull/1384): "
    "the same game code, settings and score, on the seeds 0 to 49"
)


def random_play(game: Game, _: int) -> Iterator[Player]:
    glue = import_glue(game.glue)
    env = glue.make_env(**game.options)

    def play(seed: int) -> float:
        chance, score = random.Random(seed), 0.0
        env.reset(seed=seed)
        for _ in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last(observe=False)
            score += reward
            env.step(None if terminated or truncated else chance.randrange(len(glue.ACTIONS)))
        return score

    yield Player(play)


GAMES = [
    Game(
        name="zombies",
        glue=EXAMPLE / "game.py",
        brain=EXAMPLE / "defender.brain",
        learners={"train": "train --fights 150 --judge-fights 10"},
        judge_fights=50,
        packages=("pettingzoo", "pygame-ce"),
        peers=[Peer("random play", random_play)],
        published=[
            Published("random play", "2.38", _SOURCE),
            Published("a script with searched parameters", "43.72", _SOURCE),
        ],
    )
]
