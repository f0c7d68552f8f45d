"""How fast the arena is: beside C++ fuzzylite in the same run, and on two cores against one."""

import statistics
import tempfile
from pathlib import Path

from fuzzylite_peer import Peer

from cunning.lab.match import play_match, warm_up
from cunning.resolver import find_contest

ROUNDS, FIGHTS = 7, 100
DECISIONS_A_GAME_SECOND = 60  # six characters, ten times each


def main() -> None:
    teams, world = find_contest(["arena/expert", "arena/expert"])
    matchup = world.matchup(*teams)
    warm_up(matchup)
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        peer = Peer(teams[0].brains[0], Path(folder))
        for seed in range(ROUNDS):  # interleaved, so that a noisy neighbour slows both alike
            theirs = peer.microseconds()
            one, two = (play_match(matchup, FIGHTS, seed, jobs) for jobs in (1, 2))
            ours = 1e6 * one.seconds / one.game_seconds
            rounds.append(
                {
                    "fuzzylite, the druid's rules once (us)": theirs,
                    "one game-second of 3 against 3 (us)": ours,
                    "that, over 60 of fuzzylite's (target: at most 0.25)": ours / (DECISIONS_A_GAME_SECOND * theirs),
                    "fights a second on one core": FIGHTS / one.seconds,
                    "two cores over one (target: at least 1.5)": one.seconds / two.seconds,
                }
            )
    for name in rounds[0]:
        figures = [each[name] for each in rounds]
        print(f"{name:<54}{statistics.median(figures):8.3g}   ({min(figures):.3g} to {max(figures):.3g})")


if __name__ == "__main__":
    main()
