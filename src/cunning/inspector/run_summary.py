"""The progress of a run of any kind, read from its folder while it goes on or afterwards."""

import difflib
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cunning.agent.bundle import bundle
from cunning.agent.learning.q_tables import QTable
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.atomic import create_folder
from cunning.base.files.text import LINE_END, read_text
from cunning.inspector.learned_team import LearnedTeam, learned_team
from cunning.lab.evolve.history import EvolutionRun, Generation
from cunning.lab.match.statistics import Performance
from cunning.lab.run.findings import Findings
from cunning.lab.run.folder import INPUTS, RESERVED, RunFolder
from cunning.lab.run.settings import MAX_FIGHTS, ContestSettings
from cunning.lab.train.curves import Point, mean_curve, win_rate_curve
from cunning.lab.train.methods import METHODS
from cunning.lab.train.policies import Policy, policy_of
from cunning.lab.train.run import TrainingRun
from cunning.language.q_model import TABLE_SUFFIX
from cunning.language.rules import Parameter, Rule
from cunning.language.writer import show_change
from cunning.papers.openkore.manager import ManagedRun
from cunning.papers.quake.training import DuelRun
from cunning.worlds.catalog import find_team

_KINDS: tuple[type[RunFolder[Any, Any]], ...] = (TrainingRun, DuelRun, EvolutionRun, ManagedRun)


@dataclass(frozen=True)
class RuleSummary:
    """Of a rule, or of a named number."""

    file: str
    line: int
    text: str
    weights: list[float]  # at each of the summary's `fights`; none for a Q-brain's choice. A number's range is 0..1
    share: float | None  # of the actions that its file's rules began; None if it chooses none
    change: str  # from its first value to its last


@dataclass
class RunSummary:
    title: str
    progress: str
    is_finished: bool
    can_resume: bool = False
    fitness: str | None = None
    learns_from_rewards: bool = False  # and not from the fitness, which then only judges it
    learned: LearnedTeam | None = None  # once it is finished
    judgements: list[tuple[Performance, Performance | None]] = field(default_factory=list)  # before and after
    pairings: list[str] = field(default_factory=list)  # the name of each judgement, where there are several
    sentences: list[str] = field(default_factory=list)  # of what it learned
    warnings: list[str] = field(default_factory=list)
    win_rates: list[Point] = field(default_factory=list)
    fitnesses: list[Point] = field(default_factory=list)
    fights: list[int] = field(default_factory=list)
    rules: list[RuleSummary] = field(default_factory=list)
    generations: list[Generation] = field(default_factory=list)
    policies: list[Policy] = field(default_factory=list)
    diffs: dict[str, list[str]] = field(default_factory=dict)  # by file: lines that begin with + or -


def open_run(folder: Path) -> RunFolder[Any, Any] | None:
    return next((kind(folder) for kind in _KINDS if (folder / kind.FILE).is_file()), None)


def is_run_input(path: Path) -> bool:
    inputs = (folder for folder in path.parents if folder.name == INPUTS)
    return any((folder.parent / kind.FILE).is_file() for folder in inputs for kind in _KINDS)


def stamp_of(folder: Path, summary: RunSummary | None) -> object:
    """It changes whenever the run is saved, or a file of its finished team."""
    paths = [folder / kind.FILE for kind in _KINDS]
    if summary and summary.learned:
        paths += [summary.learned.folder / name for name in summary.learned.files]
    return folder, [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]


def read_run_summary(folder: Path) -> RunSummary:
    if (run := open_run(folder)) is None:
        raise CunningError("there is no run here any more", Place(str(folder)))
    team = find_team(run.inputs()[0][0], problems := Problems())
    problems.raise_errors()
    try:
        summary, texts = _of_training(run, team) if isinstance(run, TrainingRun) else _of_evolution(run)
        if run.finished:
            summary.learned = learned_team(run, team)
            summary.warnings = [warning.message for warning in Findings(run).warnings]
    except (ValueError, IndexError, TypeError):
        raise CunningError(
            "this run is damaged: its curves do not fit its team", Place(str(folder / run.FILE))
        ) from None
    summary.judgements = list(zip_longest(run.before, run.after))
    if isinstance(settings := run.settings, ContestSettings) and len(settings.pairings) > 1:
        summary.pairings = [settings.label_of(pairing) for pairing in settings.pairings]
    if summary.learned:
        with TemporaryDirectory(prefix="cunning-") as scratch:
            folder = summary.learned.folder
            if summary.learned.edited:
                create_folder(folder := Path(scratch, "learned"), summary.learned.files)
            learned = find_team(str(folder), Problems())
            names = (name for name in _brain_files(learned) if (folder / name).is_file())
            texts = {name: read_text(folder / name).text for name in names} | texts
        tables = ((brain, QTable(brain.q).load(brain.q.table)) for brain in learned.brains if brain.q and brain.q.table)
        summary.policies = [policy_of(brain, table) for brain, table in tables]
    summary.diffs = {name: lines for name, text in texts.items() if (lines := _diff(run.original_text(name), text))}
    return summary


def _of_training(run: TrainingRun, team: Team) -> tuple[RunSummary, dict[str, str]]:
    settings, history = run.settings, run.history
    budget = f" of {settings.fights:,}" if settings.fights < MAX_FIGHTS else ""
    played = f"{len(history.outcomes):,}{budget} {settings.FIGHTS}, by the method {settings.method}"
    is_ours = type(run) is TrainingRun and not settings.in_own_game
    summary = RunSummary(settings.title, played, run.finished, is_ours and not run.finished, settings.fitness)
    summary.learns_from_rewards = METHODS[settings.method].learns_in_fights
    summary.sentences = history.explanation.sentences if run.finished else []
    if not history.outcomes:
        return summary, {}
    summary.win_rates = [] if "-" in history.outcomes else win_rate_curve([history.outcomes])
    summary.fitnesses = mean_curve(history.fitnesses, outcomes=history.outcomes) if history.fitnesses else []
    summary.fights = history.curve_fights
    for at, (parameter, share) in enumerate(zip(team.parameters, history.shares(team), strict=True)):
        summary.rules.append(_of_parameter(parameter, [point[at] for point in history.curve_weights], share))
    if run.finished or any(brain.q for brain in team.brains):
        return summary, {}
    files, encodings = bundle(team, history.curve_weights[-1], RESERVED), _brain_files(team)
    return summary, {
        name: files[name].decode(code).lstrip("\ufeff") for name, code in encodings.items() if name in files
    }


def _of_parameter(parameter: Parameter, values: list[float], share: float | None) -> RuleSummary:
    change = show_change(parameter, values[-1], "→")
    if not isinstance(parameter, Rule):
        values = [(value - parameter.bounds[0]) / parameter.scale for value in values]
    elif parameter.columns:
        values, change = [], ""
    return RuleSummary(parameter.source.name, parameter.place.line, parameter.title, values, share, change)


def _of_evolution(run: RunFolder[Any, Any]) -> tuple[RunSummary, dict[str, str]]:
    settings, history = run.settings, run.history
    title = f"{settings.team}, evolved" if isinstance(run, EvolutionRun) else f"{settings.bots} OpenKore bots"
    played = f"{len(history.generations):,} generations, by the method {settings.method}"
    summary = RunSummary(title, played, run.finished, fitness=settings.fitness, generations=history.generations)
    summary.sentences = run.history.explanation.sentences if isinstance(run, EvolutionRun) and run.finished else []
    return summary, getattr(history, "winner", None) or {}


def _brain_files(team: Team) -> dict[str, str]:
    """Those in its folder, each with its encoding."""
    folder, sources = team.folder.resolve(), (item for brain in team.brains for item in brain.sources.items())
    return {
        path.relative_to(folder).as_posix(): file.encoding
        for path, file in sources
        if path.is_relative_to(folder) and path.suffix != TABLE_SUFFIX
    }


def _diff(before: str, after: str) -> list[str]:
    """Where as many lines come as go, each old one stands by its new one."""
    old, new, lines = LINE_END.split(before), LINE_END.split(after), list[str]()
    for change, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gone, come = [f"-{line}" for line in old[i:j]], [f"+{line}" for line in new[k:m]]
        if change != "equal":
            lines += [line for pair in zip(gone, come, strict=True) for line in pair] if j - i == m - k else gone + come
    return [line for line in lines if line[1:].strip()]
