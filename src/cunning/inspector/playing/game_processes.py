"""The processes of a user's game. All tabs share them, as a game may be slow to start."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from cunning.agent.recording.recording import Recording
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problem
from cunning.inspector.jobs import Job, current_job
from cunning.inspector.playing.game_watcher import GameWatcher
from cunning.lab.match.executor import Progress, threads_for
from cunning.lab.match.survey import why_not_swapped
from cunning.worlds.contract import Seeding
from cunning.worlds.own_game.fight import FightReport, FightRequest
from cunning.worlds.own_game.modules import game_files
from cunning.worlds.own_game.source import FunctionSource
from cunning.worlds.own_game.world import Game, GameMatchup

_POLL_INTERVAL, _MAX_TIMED = 0.5, 10.0  # seconds
_STARTING = "Starting the game"
_SIDES = "Finding out whether the teams can change sides (--swap or --no-swap skips this)"
_CHECKING = "Checking that a seed repeats its fight"


class GameProcesses:
    def __init__(self, game: Game, jobs: int | None, fitness: str | None) -> None:
        self._game, self._fitness = replace(game, max_processes=threads_for(jobs)), fitness
        self.version = 0  # grows whenever a file of the game is saved
        self.warnings: list[Problem] = []
        self.not_swapped: str | None = None  # why not, where that was ours to decide
        self._started: GameMatchup | None = None
        self._timed: GameMatchup | None = None
        self._is_checked = False
        self._lock, self._jobs = threading.Lock(), WeakSet[Job[Any]]()
        self._watcher, self._polled_at, self._has_played = GameWatcher(), 0.0, False
        file = game.source.file if isinstance(game.source, FunctionSource) else None
        self._watch({file.stem: str(file)} if file else {})

    @property
    def seconds(self) -> float | None:
        """How long a fight takes, once one has been played."""
        return self._started.fight_seconds if self._started else None

    def matchup(
        self, first: Team, second: Team, progress: Progress, checked: bool = False, swap: bool | None = None
    ) -> GameMatchup:
        """Call it in a job, as it may wait for long. `swap` stands in for what `match` would find out."""
        progress(_STARTING, 0, 0)
        with self._lock:
            progress(_STARTING, 0, 0)
            matchup = self._start(first, second)
            if swap is None and self._game.swap is None:
                self._settle_sides(matchup, (first, second), progress)
            if checked and not self._is_checked:
                progress(_CHECKING, 0, 0)
                self.warnings, self._is_checked = matchup.warm_up(1), True
            return self._for_job(matchup.with_swap(bool(self._game.swap if swap is None else swap)))

    def time_a_fight(self, matchup: GameMatchup, seeding: Seeding, recording: Recording) -> None:
        """Once, play the fight without recording it. A slow game is spared that, unless it was rendering."""

        def play(_: Progress) -> None:
            self._for_job(matchup.rematch(*matchup.teams)).play(seeding)

        is_worth_it = (self.seconds or math.inf) < _MAX_TIMED or recording.frames.rows["image"].any()
        if self._timed is not self._started and is_worth_it:
            self._timed = self._started
            Job(play)

    def poll(self) -> None:
        """After a file of the game has been saved, the next fight starts the game anew."""
        if time.monotonic() < self._polled_at + _POLL_INTERVAL:
            return
        has_played, self._polled_at = self._has_played, time.monotonic()
        self._has_played = self._is_busy
        if self._watcher.has_changed(has_played):
            self.close()
            self.warnings, self._is_checked, self.version = [], False, self.version + 1

    def release(self) -> None:
        """End the processes if no job needs them, as a game may allow only one copy of itself."""
        if not self._is_busy:
            self._end()

    def close(self) -> None:
        for job in list(self._jobs):
            job.stop()
        self._end()

    @property
    def _is_busy(self) -> bool:
        return any(job.is_running and job is not current_job() for job in list(self._jobs))

    def _end(self) -> None:
        started, self._started = self._started, None
        if started:
            started.close()

    def _start(self, first: Team, second: Team) -> GameMatchup:
        if started := self._started:
            return self._for_job(started.rematch(first, second))
        matchup = self._started = self._for_job(self._game.matchup(first, second))
        try:
            matchup.warm_up(1, probing=False)
            self._watch(matchup.modules())
        except BaseException:
            self._end()
            raise
        return matchup

    def _for_job(self, matchup: GameMatchup) -> GameMatchup:
        if job := current_job():
            self._has_played = True
            self._jobs.add(job)
            job.when_stopped(matchup.abandon)
        return matchup

    def _settle_sides(self, matchup: GameMatchup, teams: tuple[Team, Team], progress: Progress) -> None:
        def play(request: FightRequest) -> FightReport:
            progress(_SIDES, 0, 0)
            return matchup.play_request(request)

        self.not_swapped = why_not_swapped(play, teams, self._fitness) if teams[1].members else None
        self._game = replace(self._game, swap=bool(teams[1].members) and not self.not_swapped)

    def _watch(self, modules: dict[str, str]) -> None:
        with suppress(OSError, CunningError):  # a file is gone, which the game's next start reports
            self._watcher.add(game_files(self._game.program, modules).values())
