"""Training from the page. The run belongs to the server, so it outlasts the tab that began it."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from cunning.agent.results import OUTCOME
from cunning.base.errors import CunningError
from cunning.base.waiting import interruptible
from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.inspector.jobs import Job
from cunning.inspector.training.run_list import RunList
from cunning.inspector.training.summary import require_run
from cunning.inspector.training.taking import FileChange
from cunning.lab.evolve.history import EvolutionRun
from cunning.lab.evolve.run import evolve
from cunning.lab.match.executor import Progress
from cunning.lab.run.findings import Findings
from cunning.lab.run.game_change import GameChangedError
from cunning.lab.run.request import Request
from cunning.lab.train.methods import METHODS, default_method
from cunning.lab.train.run import train

_STOPPING = 60.0  # seconds to wait for a run that is being stopped


def method_for(version: TeamVersion) -> str:
    return default_method(version.teams[0])


def takes_fitness(version: TeamVersion) -> bool:
    """A Q-brain learns from its own reward line, whatever the fitness."""
    return not METHODS[method_for(version)].by_table


def fitness_of(sliders: Mapping[str, float], spreads: Mapping[str, float]) -> str:
    """As `--fitness` takes it. A measure that stands alone is not scaled, so that results are in its own units."""
    shares = {name: share for name, share in sliders.items() if share and name in spreads}
    terms = []
    for name, share in shares.items():
        factor = f"{abs(share):g} * " if abs(share) != 1 and len(shares) > 1 else ""
        divisor = f" / {spreads[name]:.10g}" if spreads[name] != 1 and len(shares) > 1 else ""
        terms.append(f"{'-' if share < 0 else '+'} {factor}{name}{divisor}")
    return " ".join(terms).removeprefix("+ ")


@dataclass
class Attempt:
    """One stretch of a run, from its start or resumption, with what the driver has said in it."""

    finishes: bool = False  # with no more learning
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    ends_at: float | None = None  # by `time.monotonic`
    game_change: str | None = None  # for which it was refused
    stopping: threading.Event = field(default_factory=threading.Event)


class Trainer:
    def __init__(self, out: Path, run: Path | None) -> None:
        self._out, self.runs = out, RunList(out, run)
        self.run = run  # the latest that was started or resumed, or else the one that was named
        self.job: Job[Findings[Any, Any]] | None = None
        self.attempt = Attempt()
        self.taken: dict[Path, list[list[FileChange]]] = {}  # by run: each time that it was written into the team

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_running)

    @property
    def next_folder(self) -> Path:
        return next(path for number in count(1) if not (path := self._out / f"train-{number}").exists())

    def start(
        self,
        arguments: LaunchArguments,
        version: TeamVersion,
        fights: int | None = None,
        minutes: float | None = None,
        fitness: str | None = None,
    ) -> None:
        """The run that `cunning train` would make, but of the teams as the tab holds them."""
        self._require_idle()
        if fitness == "":
            raise CunningError("every slider is at 0, so there is nothing to learn from")
        if fitness not in (None, OUTCOME) and not takes_fitness(version):
            raise CunningError("a Q-brain learns from its 'reward:' line, and would ignore this fitness")
        team, *against = (version.display_name(side, own.name) for side, own in enumerate(version.teams) if own.members)
        given: dict[str, Any] = {
            "team": team,
            "against": tuple(against) or None,
            "map": arguments.map_name,
            "seed": arguments.seed,
        }
        given |= {"fights": fights, "time_limit": minutes, "fitness": fitness} | arguments.game_settings
        given = {name: value for name, value in given.items() if value is not None}
        self._launch(train, Request(self.next_folder, given, loaded=(version.teams, version.world)), arguments)

    def resume(
        self, arguments: LaunchArguments, folder: Path, finish: bool = False, accepts_changes: bool = False
    ) -> None:
        """The only game that it can run is the one that the inspector was opened with."""
        run = require_run(folder)
        if not (finish and folder == self.run):
            self._require_idle()
        game = arguments.game_settings if run.settings.in_own_game else {}
        given = {name: value for name, value in game.items() if name != "swap"}  # a run keeps its sides
        request = Request(folder, given, resume=True, accepts_changes=accepts_changes, finish=finish)
        self._launch(evolve if isinstance(run, EvolutionRun) else train, request, arguments)

    def stop(self, timeout: float = 0.0) -> None:
        if self.job:
            self.job.stop()
            self.attempt.stopping.set()
            self.job.stop(timeout)

    def _require_idle(self) -> None:
        if self.is_busy:
            raise CunningError(f"{self.run} is still running; stop it first")

    def _launch(
        self, work: Callable[[Request], Findings[Any, Any]], request: Request, arguments: LaunchArguments
    ) -> None:
        self.stop()
        earlier, attempt = self.job, Attempt(request.finish)
        request = replace(
            request,
            jobs=arguments.jobs,
            timeout=arguments.timeout if request.names_game else None,
            tell=attempt.notes.append,
            warn=lambda problems: attempt.warnings.extend(problem.message for problem in problems),
            expect=lambda seconds: setattr(attempt, "ends_at", time.monotonic() + seconds),
        )

        def run(progress: Progress) -> Findings[Any, Any]:
            def check() -> None:
                if attempt.stopping.is_set():
                    progress("Stopping", 0, 0)  # which ends the job

            if earlier:
                earlier.stop(_STOPPING)
            arguments.matchups.release()  # a game may allow only one copy of itself
            try:
                with interruptible(check):
                    return work(replace(request, progress=progress))
            except GameChangedError as error:
                attempt.game_change = error.change
                raise

        self.run, self.attempt, self.job = request.folder, attempt, Job(run)
