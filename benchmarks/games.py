"""First guesses, learned brains and peers in public games, as Markdown tables. Run it with `make bench-games`.

Each game is a file game_NAME.py beside this one. Finished measurements are kept, so the benchmark can be stopped and
started again, and several copies that run at once share the work.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Collection
from pathlib import Path

# Before NumPy or Cunning is imported: measure compiled kernels only, and no idle threads that spin.
os.environ.update(CUNNING_WAIT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from games_support.game import PROJECT, Game
from games_support.measure import TRAINING_SEEDS, Task, tasks_of
from games_support.store import Store
from games_support.tables import report


def all_games() -> list[Game]:
    files = sorted(Path(__file__).parent.glob("game_*.py"))
    return [game for file in files for game in importlib.import_module(file.stem).GAMES]


def names_of(game: Game) -> set[str]:
    return {game.name, game.name.split("/")[0]}


def chosen_tasks(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> list[Task]:
    def require_known(wanted: Collection[str], known: set[str]) -> None:
        if unknown := sorted(set(wanted) - known):
            parser.error(f"there is no '{unknown[0]}'; choose from {', '.join(sorted(known))}")

    games = all_games()
    require_known(arguments.games, {name for game in games for name in names_of(game)})
    games = [game for game in games if not arguments.games or names_of(game) & set(arguments.games)]
    tasks = [task for game in games for task in tasks_of(game) if task.seed in (None, *arguments.seeds)]
    require_known(arguments.rows, {task.row for task in tasks})
    return [task for task in tasks if not arguments.rows or task.row in arguments.rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="such as smax, or smax/2s3z; by default all")
    parser.add_argument("--rows", nargs="+", default=[], help="such as 'first guess' or train; by default all")
    parser.add_argument("--seeds", nargs="+", type=int, choices=TRAINING_SEEDS, default=TRAINING_SEEDS)
    parser.add_argument("--tables", action="store_true", help="measure nothing, and print what is finished")
    parser.add_argument("--older", action="store_true", help="accept results of other versions of Cunning's source")
    parser.add_argument("--store", type=Path, default=PROJECT / "runs" / "games", help="by default runs/games")
    arguments = parser.parse_args()
    tasks, store = chosen_tasks(parser, arguments), Store(arguments.store.resolve(), arguments.older)
    tables = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # games print as they are imported, and JaxMARL undoes a redirection of sys.stdout
    for wait in () if arguments.tables else (False, True):
        for task in sorted(tasks, key=lambda task: task.seed or 0):
            if store.fill(task, wait):
                print(f"Measured {task}", file=sys.stderr)
    print(*report(tasks, store), sep="\n", file=tables, flush=True)


if __name__ == "__main__":
    main()
