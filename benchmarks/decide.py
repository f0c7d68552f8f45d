"""One decision from Python beside pyfuzzylite's in the same run, and memory over a million of them.

The argument is a Python that has pyfuzzylite, which needs an older NumPy and so an environment of its own.
"""

import itertools
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from fuzzylite_peer import Peer

import cunning
from cunning.resolver import find_contest
from cunning.worlds.contract import Draw

ROUNDS, DECISIONS = 7, 40_000


def microseconds(decide, scenes) -> float:
    started = time.perf_counter()
    for scene in itertools.islice(itertools.cycle(scenes), DECISIONS):
        decide(scene)
    return 1e6 * (time.perf_counter() - started) / DECISIONS


def rules_alone(druid, folder: Path) -> cunning.Brain:
    """The druid without its behaviors, as pyfuzzylite has none."""
    senses = next(file.text for path, file in druid.sources.items() if path.name == "senses.brain")
    (folder / "rules.brain").write_text("\n".join([senses, *(f"{r.text} WITH {r.weight}" for r in druid.rules)]))
    return cunning.load(folder / "rules.brain")


def arena_scenes(fight) -> list[dict]:
    """What the druid sees in a real fight: every sense of six characters, and why each action is barred."""
    fight.reset(Draw(1, False))
    return [fight.observe(0) for _ in range(500) if fight.step({}) is None]


def memory_growth(brain: cunning.Brain, scenes) -> float:
    """In kilobytes of peak resident size, from the hundred-thousandth decision of a learning agent to the millionth."""
    agent, peaks = brain.agent(learn="rewards", win_rate=0.5), []
    for count, scene in enumerate(itertools.islice(itertools.cycle(scenes), 1_000_000), start=1):
        agent.decide(scene)
        agent.reward(count % 3)
        if count % 1000 == 0:
            agent.finish(count // 1000 % 2)
        if count in (100_000, 1_000_000):
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks[1] - peaks[0]


def main() -> None:
    teams, world = find_contest(["arena/expert", "arena/expert"])
    druid, rounds = teams[0].brains[0], []
    with tempfile.TemporaryDirectory() as folder:
        peer, rules = Peer(druid, Path(folder), rows=1000), rules_alone(druid, Path(folder))
        scenes = peer.scenes()
        growth = memory_growth(rules, scenes)  # first, or an earlier peak could hide it
        whole, full_scenes = cunning.load(druid.path), arena_scenes(world.matchup(*teams).fight())
        for _ in range(ROUNDS):  # interleaved, so that a noisy neighbour slows both alike
            theirs, ours = peer.python_microseconds(Path(sys.argv[1])), microseconds(rules.decide, scenes)
            rounds.append(
                {
                    "pyfuzzylite, the druid's rules once (us)": theirs,
                    "brain.decide on the same rules and inputs (us)": ours,
                    "pyfuzzylite over that (target: at least 500)": theirs / ours,
                    "agent.decide (us)": microseconds(rules.agent().decide, scenes),
                    "the whole druid, on the arena's scenes (us)": microseconds(whole.decide, full_scenes),
                }
            )
    for name in rounds[0]:
        figures = [each[name] for each in rounds]
        print(f"{name:<54}{statistics.median(figures):8.4g}   ({min(figures):.4g} to {max(figures):.4g})")
    print(f"{'memory gained in 900,000 decisions (kB)':<54}{growth:8g}")


if __name__ == "__main__":
    main()
