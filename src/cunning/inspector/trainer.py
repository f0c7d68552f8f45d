"""Training from the page. The run belongs to the server, so it outlasts the tab that began it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import pstdev

from cunning.agent.results import OUTCOME
from cunning.base.errors import CunningError
from cunning.inspector.jobs import Job
from cunning.inspector.team_editor import TeamVersion
from cunning.lab.match.executor import Progress, play_all, seeding_of
from cunning.lab.run.request import Request
from cunning.lab.run.settings import default_judge_fights
from cunning.lab.train.findings import TrainingFindings
from cunning.lab.train.methods import METHODS, Settings, default_method
from cunning.lab.train.run import TrainingRun, make_learner, train

_SAMPLE = 16  # fights


def method_for(version: TeamVersion) -> str:
    return default_method(version.teams[0])


def takes_fitness(version: TeamVersion) -> bool:
    """A Q-brain learns from its own reward line, whatever the fitness."""
    return not METHODS[method_for(version)].by_table


def spreads_of(version: TeamVersion, progress: Progress) -> dict[str, float]:
    """How much each measure varies from fight to fight, so that one notch of any slider counts alike."""
    fights = ((seeding_of(0, "sample", index), None) for index in range(_SAMPLE))
    results = []
    for result in play_all(version.world.matchup(*version.teams), fights, None):
        results.append(result)
        progress("Measuring", len(results), _SAMPLE)
    spreads = {name: pstdev(result.measures[name] for result in results) for name in results[0].measures}
    outcome = {} if results[0].outcome is None else {OUTCOME: 1.0}
    return outcome | {name: float(f"{spread:.2g}") or 1.0 for name, spread in spreads.items()}


def fitness_of(sliders: Mapping[str, float], spreads: Mapping[str, float]) -> str:
    """As `--fitness` takes it."""
    terms = []
    for name, share in sliders.items():
        if share and name in spreads:
            factor = f"{abs(share):g} * " if abs(share) != 1 else ""
            divisor = f" / {spreads[name]:.10g}" if spreads[name] != 1 else ""
            terms.append(f"{'-' if share < 0 else '+'} {factor}{name}{divisor}")
    return " ".join(terms).removeprefix("+ ")


class Trainer:
    def __init__(self, out: Path, run: Path | None) -> None:
        self._out, self.run = out, run
        self.job: Job[TrainingFindings] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_running)

    @property
    def next_folder(self) -> Path:
        return next(path for number in count(1) if not (path := self._out / f"train-{number}").exists())

    def start(self, version: TeamVersion, map_name: str | None, fights: int, fitness: str, seed: int) -> None:
        if self.is_busy:
            raise CunningError("a run is going on already; stop it first")
        if not fitness:
            raise CunningError("every slider is at 0, so there is nothing to learn from")
        if fitness != OUTCOME and not takes_fitness(version):
            raise CunningError("a Q-brain learns from its 'reward:' line, and would ignore this fitness")
        team, opponent = version.teams
        name = version.display_name(0, team.name)
        against = (version.display_name(1, opponent.name),) if opponent.members else ()
        settings = Settings(name, against, fights, method_for(version), spars=bool(against), map=map_name, seed=seed)
        judge_fights = min(default_judge_fights(fights, 1), max(fights // 2, 2))
        settings = replace(settings, judge_fights=judge_fights, fitness=None if fitness == OUTCOME else fitness)
        make_learner(team, version.world.matchup(team, opponent), settings)  # so that an unfit team leaves no folder
        self.run = TrainingRun.create(self.next_folder, settings, team, [opponent], version.world.inputs).path
        self.resume()

    def resume(self) -> None:
        if (folder := self.run) and not self.is_busy:
            self.job = Job(lambda progress: train(Request(folder, resume=True, progress=progress)))

    def stop(self, timeout: float = 0.0) -> None:
        if self.job:
            self.job.stop(timeout)
