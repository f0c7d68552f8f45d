"""Finished measurements, each under a key made of what it depends on."""

import hashlib
import inspect
import json
from collections.abc import Iterable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

import cunning
from games_support.measure import FIRST_JUDGE_SEED, Stage, Task, measure

PACKAGE = Path(cunning.__file__).parent


class Store:
    """Each task has a folder, with a result for each version of Cunning's source that has measured it."""

    def __init__(self, folder: Path, accepts_older: bool) -> None:
        self._folder, self._accepts_older = folder, accepts_older
        self._source = _digest_of_files(PACKAGE.rglob("*.py"))

    def stages(self, task: Task) -> list[Stage] | None:
        file = self._result_file(task)
        if not file.exists() and self._accepts_older:
            file = max(file.parent.glob("*.json"), key=lambda each: each.stat().st_mtime, default=file)
        return [Stage(**stage) for stage in json.loads(file.read_text())] if file.exists() else None

    def is_older(self, task: Task) -> bool:
        return self.stages(task) is not None and not self._result_file(task).exists()

    def fill(self, task: Task, wait: bool) -> bool:
        """Measure it, unless that is done or another process is at it. Returns whether it was measured here."""
        file = self._result_file(task)
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(file.with_suffix(".lock"), blocking=wait):
                if self.stages(task) is not None:
                    return False
                stages = measure(task, file.with_suffix(""))
                (partial := file.with_suffix(".partial")).write_text(json.dumps([asdict(stage) for stage in stages]))
                partial.replace(file)
        except Timeout:
            return False
        return True

    def _result_file(self, task: Task) -> Path:
        name = "-".join([*task.row.split(), str(task.seed or 0), _key_of(task)])
        return self._folder / task.game.name / name / f"{'peer' if task.peer else self._source}.json"


def _key_of(task: Task) -> str:
    game = task.game
    facts = [_digest_of_files([game.glue]), dict(game.options), FIRST_JUDGE_SEED, game.judge_fights]
    facts += [{name: version(name) for name in game.packages}]
    if task.peer:
        facts += [inspect.getsource(task.peer.players), task.peer.settings]
    else:
        team = game.brain if game.brain.is_dir() else game.brain.parent  # a brain may include those beside it
        facts += [_digest_of_files([*team.glob("*.brain"), *team.glob("team.toml")]), game.brain.name]
        facts += [game.learners.get(task.row)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]


def _digest_of_files(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
