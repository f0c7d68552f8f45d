"""Two teams, ready for many fights in any world. A costly fight is played only once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Trial
from cunning.agent.team import Team
from cunning.inspector.playing.game_processes import GameProcesses
from cunning.lab.match.executor import Progress, threads_for
from cunning.worlds.contract import Matchup, Result, Seeding, World
from cunning.worlds.own_game.world import Game

_MAX_PAIRS = 12  # of teams, whose results are kept


@dataclass(frozen=True)
class _Remembering:
    matchup: Matchup
    results: dict[Seeding, Result]

    @property
    def fights_per_task(self) -> int:
        return self.matchup.fights_per_task

    def play(self, seeding: Seeding, trial: Trial | None = None) -> Result:
        if trial:
            return self.matchup.play(seeding, trial)
        if seeding not in self.results:
            self.results[seeding] = self.matchup.play(seeding)
        return self.results[seeding]


class Matchups:
    def __init__(self, game: Game | None = None, jobs: int | None = None, fitness: str | None = None) -> None:
        self.processes, self._threads = GameProcesses(game, jobs, fitness) if game else None, threads_for(jobs)
        self._results: dict[object, dict[Seeding, Result]] = {}

    @property
    def seconds(self) -> float | None:
        """How long one fight of a user's game takes, once one has been played."""
        return self.processes.seconds if self.processes else None

    @property
    def game_version(self) -> int:
        return self.processes.version if self.processes else 0

    def seconds_for(self, fights: int) -> float | None:
        return self.seconds and self.seconds * -(-fights // self._threads)

    def ready(self, world: World, first: Team, second: Team, progress: Progress) -> Matchup:
        """Call it in a job. The matchup only plays, and needs no closing."""
        key = (
            self.game_version,
            self.processes or _frozen(world.inputs),
            _frozen(bundle(first)),
            _frozen(bundle(second)),
        )
        results = self._results[key] = self._results.pop(key, {})
        for oldest in list(self._results)[:-_MAX_PAIRS]:
            self._results.pop(oldest, None)
        if self.processes:
            return cast(Matchup, _Remembering(self.processes.matchup(first, second, progress, checked=True), results))
        return cast(Matchup, _Remembering(world.matchup(first, second), results))

    def release(self) -> None:
        if self.processes:
            self.processes.release()

    def close(self) -> None:
        if self.processes:
            self.processes.close()


def _frozen(files: Mapping[str, bytes]) -> object:
    return tuple(files.items())
