"""Cunning's share of the CPU time of a training run in LunarLander: all but the environment's step and reset.

    python benchmarks/lander_share.py [FIGHTS]

The run has `train`'s own defaults, unless FIGHTS is given. All its processes count, from their start. This file is also
its game: the example's, with a clock round the environment. Reading that clock is a system call, which would be a fair
part of a step, so only every so many steps are timed, and the clock's own time is taken off.
"""

import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium

import cunning

FOLDER = Path(__file__).resolve().parents[1] / "examples" / "lander"
TIMED_EVERY = 13  # steps


class Timed(gymnasium.Wrapper):
    seconds = 0.0  # of this episode
    steps = 0  # of all episodes

    def reset(self, **arguments: Any) -> Any:
        started = time.process_time()
        result = self.env.reset(**arguments)
        self.seconds = time.process_time() - started
        return result

    def step(self, action: Any) -> Any:
        self.steps += 1
        if self.steps % TIMED_EVERY:
            result = self.env.step(action)
        else:
            before, started = time.process_time(), time.process_time()
            result = self.env.step(action)
            self.seconds += TIMED_EVERY * (time.process_time() - started - (started - before))
        if result[2] or result[3]:
            with Path(os.environ["LANDER_LOG"]).open("a") as log:
                print(self.seconds, file=log)
        return result


_example = runpy.run_path(str(FOLDER / "game.py"))
fight = cunning.make_fight(lambda: Timed(gymnasium.make("LunarLander-v3")), _example["SENSES"], _example["ACTIONS"])


def main(fights: int | None = None) -> None:
    os.environ["CUNNING_WAIT"] = "1"
    cunning.load(FOLDER / "lander.brain")  # compiling happens once on a machine, and is no part of a run
    with tempfile.TemporaryDirectory() as folder:
        log = os.environ["LANDER_LOG"] = str(Path(folder, "seconds.txt"))
        command = ["train", FOLDER / "lander.brain", "--world", __file__, *(["--fights", fights] if fights else [])]
        command += ["--jobs", 1, "--seed", 1, "--out", Path(folder, "run"), "--json"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "cunning", *map(str, command)], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        episodes = list(map(float, Path(log).read_text().split()))
    total, game = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, sum(episodes)
    print(
        f"In LunarLander, `train` played {len(episodes):,} episodes in {total:.1f} CPU seconds, "
        f"of which the environment took {game:.1f}. Cunning's share was {1 - game / total:.1%}."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
