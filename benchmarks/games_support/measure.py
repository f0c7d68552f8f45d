"""Taking one measurement: train a player if it learns, and then judge it."""

import os
import resource
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cunning
from cunning.agent.results import judged_measure, read_result
from games_support.game import Game, Peer, Player, import_glue

FIRST_GUESS = "first guess"
TRAINING_SEEDS = (1, 2, 3)
FIRST_JUDGE_SEED = 2**31  # Cunning gives a game only seeds below this, so no training has seen these fights


@dataclass(frozen=True)
class Task:
    game: Game
    row: str
    seed: int | None  # of the training, if there is any

    @property
    def peer(self) -> Peer | None:
        return next((peer for peer in self.game.peers if peer.name == self.row), None)

    def __str__(self) -> str:
        return f"{self.game.name}, {self.row}" + (f", seed {self.seed}" if self.seed else "")


@dataclass(frozen=True)
class Stage:
    """A player's results, and what its training had cost."""

    results: list[float]  # of each judged fight
    fights: int
    steps: int
    cpu_seconds: float


def tasks_of(game: Game) -> list[Task]:
    learns = {FIRST_GUESS: False} | dict.fromkeys(game.learners, True) | {peer.name: peer.learns for peer in game.peers}
    return [Task(game, row, seed) for row in learns for seed in (TRAINING_SEEDS if learns[row] else [None])]


def measure(task: Task, folder: Path) -> list[Stage]:
    """A run of Cunning's is left in `folder`."""
    if task.peer:
        return _measure_peer(task.game, task.peer, task.seed or 0)
    if task.row == FIRST_GUESS:
        return [_judge(task.game, _team_player(task.game, task.game.brain), 0.0)]
    return [_measure_learner(task, folder)]


def _measure_peer(game: Game, peer: Peer, seed: int) -> list[Stage]:
    stages, spent, started = [], 0.0, time.process_time()
    for player in peer.players(game, seed):
        spent += time.process_time() - started
        stages.append(_judge(game, player, spent))
        started = time.process_time()
    return stages


def _measure_learner(task: Task, folder: Path) -> Stage:
    """An unfinished run starts again, because the cost of its first part is lost."""
    game, run, log = task.game, folder / "run", folder / "steps.txt"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    verb, *budget = shlex.split(game.learners[task.row])
    command = [verb, game.brain, *budget, "--world", Path(__file__).with_name("metered.py"), "--seed", task.seed]
    command += ["--jobs", 1, "--timeout", 600, "--out", run]
    command += [f"--option={name}={value}" for name, value in game.options.items()]
    environment = os.environ | {"METERED_GLUE": str(game.glue), "METERED_LOG": str(log)}
    started = _cpu_seconds_of_children()
    done = subprocess.run(
        [sys.executable, "-m", "cunning", *map(str, command)], env=environment, capture_output=True, text=True
    )
    spent = _cpu_seconds_of_children() - started
    if done.returncode:
        raise SystemExit(f"{task} failed:\n{done.stderr}")
    (folder / "summary.txt").write_text(done.stdout)
    steps = [int(line) for line in log.read_text().split()]
    return _judge(game, Player(_team_player(game, run).play, len(steps), sum(steps)), spent)


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _team_player(game: Game, path: Path) -> Player:
    fight, team = import_glue(game.glue).fight, cunning.load_team(path)

    def play(seed: int) -> float:
        outcome, measures = read_result(fight(team, cunning.Squad(), seed, **game.options))
        team.finish()
        return outcome if game.has_winner else measures[judged_measure(None, measures)]

    return Player(play)


def _judge(game: Game, player: Player, cpu_seconds: float) -> Stage:
    results = [float(player.play(FIRST_JUDGE_SEED + number)) for number in range(game.judge_fights)]
    return Stage(results, player.fights, player.steps, cpu_seconds)
