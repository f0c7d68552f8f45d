"""A run of `openkore manage`: the bot manager, with real bots."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from cunning.base.errors import CunningError, Place, Problem
from cunning.lab.evolve.history import Generation
from cunning.lab.evolve.report import managed_report
from cunning.lab.evolve.scripts.evolver import CONFIG, config_text
from cunning.lab.evolve.scripts.manager import BotManager, Population
from cunning.lab.evolve.settings import SCRIPT_METHODS
from cunning.lab.evolve.start import require_method
from cunning.lab.match.executor import Progress
from cunning.lab.match.formula import formula
from cunning.lab.run.folder import RunFolder
from cunning.lab.run.resuming import open_run
from cunning.lab.train.run import Warn
from cunning.language.formats.openkore.script import Script
from cunning.papers.openkore.bot import Bot, Status
from cunning.worlds.catalog import find_contest
from cunning.worlds.hunt.manifest import paper_measures

_FEWEST = 2  # bots, and results that a generation needs
_LONGEST_NAP = 1.0  # seconds
_NOT_TAKEN = "it has not taken its script; is it in the game, with its AI on and this release's plugin?"
_NOT_RUN = "it does not run the script that it was sent; cunning/status.txt shows what its config made of it"


@dataclass(frozen=True)
class ManagerSettings:
    bots: int
    generations: int = 50
    minutes: float = 30
    method: str = SCRIPT_METHODS[0]
    seed: int = 0
    fitness: str = "score"


@dataclass
class Period:
    name: str  # in no other run either, so that an old report is never taken for it
    began: float  # by the wall clock, which outlasts a restart
    reports: dict[int, dict[str, float]] = field(default_factory=dict)  # by bot

    def name_for(self, bot: int) -> str:
        """So that bots named in another order on resuming are not credited with each other's scripts."""
        return f"{self.name}-{bot + 1}"


@dataclass
class ManagerHistory:
    generations: list[Generation] = field(default_factory=list)
    lost_periods: int = 0
    flock: Population | None = None
    period: Period | None = None  # the one that is being played


class ManagedRun(RunFolder[ManagerSettings, ManagerHistory]):
    FILE, KIND = "manager.json", "manager"
    SETTINGS, HISTORY, METHODS = ManagerSettings, ManagerHistory, SCRIPT_METHODS


def start_or_resume(
    folder: Path,
    bots: Sequence[Bot],
    given: Mapping[str, Any],
    resume: bool,
    grace: float,
    progress: Progress,
    warn: Warn,
) -> ManagedRun:
    """`grace` is how many seconds after a period's end a report may come."""
    settings = ManagerSettings(len(bots), **given)
    _check(settings, bots)
    warn([warning for bot in bots for warning in bot.check()])

    def start() -> ManagedRun:
        return ManagedRun.create(folder, settings, find_contest(["hunt/untrained"])[0][0], [], {})

    with ExitStack() as stack:
        for bot in bots:
            stack.enter_context(bot.claimed())
        run = open_run(ManagedRun, folder, given, resume, start, needs_team=False)
        if run.settings.bots != len(bots):
            raise CunningError(f"this run has {run.settings.bots} bots, not {len(bots)}", Place(str(folder)))
        stack.enter_context(run.claimed())
        if not run.finished:
            _manage(run, bots, grace, progress, warn)
    return run


def _check(settings: ManagerSettings, bots: Sequence[Bot]) -> None:
    require_method(settings.method, SCRIPT_METHODS)
    formula(settings.fitness).value(paper_measures(1000, 0))  # now, and not after half an hour
    if not 0 < settings.minutes <= 1440:
        raise CunningError("--minutes must be above 0, and a day at most")
    if len(bots) < _FEWEST:
        raise CunningError("the better half of the bots breeds, so name two at least; the paper had sixteen")
    for number, bot in enumerate(bots):
        if any(bot.folder.resolve() == other.folder.resolve() for other in bots[:number]):
            raise CunningError("each bot needs a folder of its own, and this one comes twice", Place(str(bot.config)))


def _manage(run: ManagedRun, bots: Sequence[Bot], grace: float, progress: Progress, warn: Warn) -> None:
    settings, history = run.settings, run.history
    with run.restoring():
        manager = BotManager(settings.method, settings.seed, history.flock or len(bots))
    history.flock, seconds = manager.flock, 60 * settings.minutes
    while (number := len(history.generations)) < settings.generations:
        progress("Generations", number, settings.generations)
        period = history.period = history.period or Period(f"{number + 1}-{secrets.token_hex(4)}", time.time())
        for at, cause in _play(period, bots, manager, seconds, grace, run.save):
            warn([bots[at].warning(f"it loses the period of generation {number + 1}: {cause}")])
        history.lost_periods += len(bots) - len(period.reports)
        fitnesses = {at: formula(settings.fitness).value(report) for at, report in period.reports.items()}
        if len(fitnesses) < _FEWEST:
            warn([Problem(f"too few bots reported, so generation {number + 1} is played again", None, "warning")])
        else:
            manager.tell([fitnesses.get(at) for at in range(len(bots))])
            history.generations.append(Generation(max(fitnesses.values()), fmean(fitnesses.values())))
            run.write("best-so-far.txt", config_text(manager.best()).encode())
        history.period = None
        run.save()
    progress("Generations", number, settings.generations)
    best = manager.best()
    run.write_team({CONFIG: config_text(best).encode()})
    for bot in bots:
        if fault := bot.try_to_send(best, f"best-{secrets.token_hex(4)}", seconds):
            warn([bot.warning(f"it does not get the best script, as {fault}; use `cunning openkore apply`")])
    run.finish(managed_report(history.generations, settings.fitness, history.lost_periods))


def _play(
    period: Period, bots: Sequence[Bot], manager: BotManager, seconds: float, grace: float, save: Callable[[], None]
) -> Iterator[tuple[int, str]]:
    """Fills in the period's reports. Yields each of the other bots as soon as it has lost the period, with the cause.

    The period is saved before any bot hears of it, so after a kill the bots' work on it still counts.
    """

    def status_of(at: int) -> Status | None:
        """A period whose report does not say what the bot ran is played again."""
        status = bots[at].status(period.name_for(at))
        return status if status and (status.fault or status.in_effect) else None

    scripts = manager.ask()
    waiting = [at for at in range(len(bots)) if at not in period.reports]
    if unaware := [at for at in waiting if status_of(at) is None]:
        period.began = time.time()  # they get a whole period, however long ago the manager was killed
        save()
    for at in unaware:
        if fault := bots[at].try_to_send(scripts[at], period.name_for(at), seconds):
            waiting.remove(at)
            yield at, fault
    while True:
        elapsed = time.time() - period.began
        for at in list(waiting):
            status = status_of(at)
            if cause := _cause_of_loss(status, scripts[at], elapsed - grace, seconds):
                waiting.remove(at)
                yield at, cause
            elif status and status.measures:
                waiting.remove(at)
                period.reports[at] = status.measures
                save()
        if not waiting and (elapsed > seconds + grace or len(period.reports) >= _FEWEST):
            return
        time.sleep(min(_LONGEST_NAP, seconds / 20))


def _cause_of_loss(status: Status | None, script: Script, past_grace: float, seconds: float) -> str | None:
    """`past_grace` is the time since the period began, less the grace. A bot that starts later cannot end in time."""
    if status is None:
        return _NOT_TAKEN if past_grace > 0 else None
    if status.fault:
        return status.fault
    if not status.runs(script):
        return _NOT_RUN
    return "its report is late" if not status.measures and past_grace > seconds else None
