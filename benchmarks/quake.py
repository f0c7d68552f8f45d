"""The figures of docs/results.md that need the real engine.

python benchmarks/quake.py duels [RUNS]      about 100 game-hours: an hour of one core
python benchmarks/quake.py campaign [RUNS]   what a squad learns of a stand-in in 15 game-minutes
python benchmarks/quake.py speed             on an idle machine
"""

import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path
from statistics import fmean, median

from cunning.lab.match.executor import usable_cores
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import mean_interval
from cunning.lab.train.q_learner import QLearner
from cunning.papers.quake.campaign.enemies import Enemies
from cunning.papers.quake.campaign.running import CampaignOptions, play_campaign
from cunning.papers.quake.engine.duel import Duel
from cunning.papers.quake.engine.install import find_server
from cunning.papers.quake.engine.maps import level_map
from cunning.papers.quake.engine.opponent import BotOpponent
from cunning.papers.quake.engine.session import QuakeSession
from cunning.papers.quake.engine.team_clients import TeamClients
from cunning.worlds.catalog import find_contest, find_quake_team
from cunning.worlds.contract import Seeding
from cunning.worlds.shooter.level import level_file, read_level

JUDGED = 60  # game-minutes
# For each team: after how many game-minutes of training it is judged, and at which skills.
TRIALS = {
    "untrained": {0: [3], 20: [3], 200: [3, 1, 5]},
    "paper": {200: [3]},
    "trained": {0: [3], 20: [3]},
    "fsm": {0: [3, 1, 5]},
    "trigger": {0: [3]},
    "random": {0: [3]},
}


def shown(values):
    low, high = mean_interval(values)
    return f"{fmean(values):.2f} ({low:.2f} to {high:.2f})"


def duels_of(seed, name):
    team, found, trained = find_quake_team(f"shooter/{name}"), {}, 0
    learner = QLearner(team) if max(TRIALS[name]) else None
    for minutes, skills in TRIALS[name].items():
        if minutes:
            learner.tables.learns = True
            with closing(Duel(team, BotOpponent(), 1000 * seed + minutes)) as duel:
                duel.warm_up(1)
                for _ in range(minutes - trained):
                    duel.play(Seeding(0, False), learner.ask(1)[0].trial)
            trained = minutes
        if learner:
            learner.tables.learns = False
        for skill in skills:
            with closing(Duel(team, BotOpponent(skill=skill), -1000 * seed - minutes - skill)) as duel:
                duel.warm_up(1)
                frozen = {"weights": learner.weights, "tables": learner.tables} if learner else {}
                found[name, minutes, skill] = play_match(duel, JUDGED, 0, **frozen).measures
    print(seed, found, file=sys.stderr, flush=True)
    return found


def duels(runs=5):
    results = defaultdict(list)
    with ProcessPoolExecutor(usable_cores()) as pool:
        for found in pool.map(duels_of, *zip(*product(range(1, runs + 1), TRIALS), strict=True)):
            for key, measures in found.items():
                results[key].append(measures)
    for (name, minutes, skill), own in results.items():
        ratios, total = [m["damage_done"] / m["damage_taken"] for m in own], sum(map(Counter, own), Counter())
        print(
            f"{name}, {minutes} min, skill {skill}: ratio {shown(ratios)}, least {min(ratios):.2f}; "
            f"frags {total['frags']:.0f}:{total['deaths']:.0f}; an hour {shown([m['frags'] for m in own])}"
        )


def session_of(seed, style):
    """How the squad's saved table then does against that style, frozen, in the shooter; and what it had done before."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "one.toml")).write_text('[[level]]\nmap="foundry"\nenemies=3\nfrags=1000\nlives=1000')
        options = CampaignOptions(stand_in=f"shooter/{style}", minutes=15, seed=seed)
        changes = play_campaign(file, Path(folder, "save"), options, len).changes
        leads = []
        for name in ("shooter/trained", f"{folder}/save/enemies"):
            (team, player), world = find_contest([name, f"shooter/{style}"], "foundry")
            measures = play_match(world.matchup(Enemies(team, "hard").team_of(3), player), 60, seed, 1).measures
            leads.append((measures["frags"] - measures["deaths"]) / 60)
    return len(changes), *leads


def campaign(runs=10):
    with ProcessPoolExecutor(usable_cores()) as pool:
        for style in ("rusher", "sniper", "camper"):
            changed, before, after = zip(*pool.map(session_of, range(runs), [style] * runs), strict=True)
            gains = [new - old for old, new in zip(before, after, strict=True)]
            print(f"{style}: new best choices {shown(changed)}; frag lead {fmean(before):.1f}, gain {shown(gains)}")


def speed():
    teams, world = find_contest(["shooter/trained", "shooter/fsm"])
    warm_up(matchup := world.matchup(*teams))
    matches = [play_match(matchup, 200, seed, jobs=1) for seed in range(5)]
    print(f"shooter: {median(m.game_seconds / m.seconds for m in matches):,.0f} times real time on a core")
    with closing(Duel(team := find_quake_team("shooter/untrained"), BotOpponent(), 0)) as duel:
        duel.warm_up(1)
        trial, speeds = QLearner(team).ask(1)[0].trial, []
        for _ in range(20):
            started = time.perf_counter()
            duel.play(Seeding(0, False), trial)
            speeds.append(60 / (time.perf_counter() - started))
    print(f"lock-step training: {median(speeds):.0f} times real time ({min(speeds):.0f} to {max(speeds):.0f})")
    quake_map, squad = level_map(read_level(level_file("temple"))), Enemies(teams[0], "normal")
    team_clients, player = TeamClients(squad.team_of(5), quake_map, 1, 0), TeamClients(teams[1], quake_map, 5, 0)
    with closing(QuakeSession(find_server(), quake_map, {"g_gametype": 3}, lock_step=False)) as session:
        session.add_team(team_clients, [{"name": f"enemy {number}"} for number in range(5)])
        session.add_team(player, [{"name": "player"}])
        team_clients.enemies, player.enemies = (
            [client.number for client in other.clients] for other in (player, team_clients)
        )
        for client in session.clients:
            client.command("team red" if client in team_clients.clients else "team blue")
        with team_clients.pilots.trying(squad.trial) as team_clients.brain_state:
            started, busy = time.perf_counter(), time.process_time()
            for _ in range(400):
                session.tick()
        share = (time.process_time() - busy) / (time.perf_counter() - started)
    print(
        f"five enemies and a stand-in at real time: {share:.1%} of a core, with {session.score.deaths.total()} deaths"
    )


if __name__ == "__main__":
    {"duels": duels, "campaign": campaign, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))
