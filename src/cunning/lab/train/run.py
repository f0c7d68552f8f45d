"""A training run from its last checkpoint to its report."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from cunning.agent.bundle import bundle
from cunning.agent.learning.contract import Learner, Weights
from cunning.agent.learning.q_tables import QTables
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problem
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import Standing
from cunning.lab.run.folder import RESERVED, RunFolder
from cunning.lab.train.findings import Findings
from cunning.lab.train.history import History, learn
from cunning.lab.train.methods import METHODS, Settings
from cunning.lab.train.q_learner import QLearner
from cunning.lab.train.reward_check import require_learnable_fitness
from cunning.language.writer import writable_weight
from cunning.worlds.contract import Matchup

SAVE_EVERY = 1.0  # seconds
_SAVING_SHARE = 0.1  # of a run's time, at most: a large Q-table is slow to write

Warn = Callable[[list[Problem]], None]


class TrainingRun(RunFolder[Settings, History]):
    FILE, KIND = "run.json", "run"
    SETTINGS, HISTORY, METHODS = Settings, History, tuple(METHODS)


def make_learner(team: Team, matchup: Matchup, settings: Settings) -> Learner:
    """For a run that is about to begin. It refuses one that could not learn what was asked."""
    if not METHODS[settings.method].by_table and all(rule.bounds[0] == rule.bounds[1] for rule in team.rules):
        hint = "; `cunning evolve` changes more than weights, and OpenKore scripts too" if team.rules else ""
        hint = "; a Q-brain learns with --method q, by its 'reward:' line" if any(b.q for b in team.brains) else hint
        raise CunningError(f"{settings.team} has no weight to learn: it has no rules, or all are locked{hint}")
    learner = METHODS[settings.method].make(team, matchup, settings)
    require_learnable_fitness(team, settings)
    return learner


def as_written(team: Team, weights: Weights) -> Weights:
    """The weights that the learned files will hold. These are the ones to judge."""
    return np.array([writable_weight(rule, float(weight)) for rule, weight in zip(team.rules, weights, strict=True)])


def train(run: TrainingRun, team: Team, matchup: Matchup, jobs: int | None, progress: Progress, warn: Warn) -> Findings:
    """`team` and `matchup` come from the run's own inputs.

    Only whole batches are saved, and each depends on nothing but what was saved. So a run that is
    broken off at any moment, and resumed, ends as it would have.
    """
    with run.claimed():
        settings, history = run.settings, run.history
        learner = METHODS[settings.method].make(team, matchup, settings)
        if history.learner is not None:
            with run.restoring():
                learner.restore(history.learner)

        def judge(stage: str, weights: Weights | None, tables: QTables | None = None) -> Standing:
            play = partial(play_match, matchup, settings.judge_fights, settings.seed, jobs, fitness=settings.fitness)
            return play(weights=weights, tables=tables, purpose="judge", progress=progress, stage=stage).standing

        if not run.finished:
            method = METHODS[settings.method]
            warn(warm_up(matchup, progress, jobs, method.uses_rewards or method.by_table))
        if history.before and not history.before.values and not run.finished:
            history.before = history.after = None  # of format 1, whose totals cannot be paired
        if history.before is None:
            history.before = judge("Judging the team as it is", None)
            run.save()
        save_at = time.monotonic() + SAVE_EVERY
        for played in learn(matchup, learner, settings, history, jobs):
            progress("Training", played, settings.fights)
            if (now := time.monotonic()) > save_at or played == settings.fights:
                history.learner = learner.state()
                run.save()
                save_at = now + max(SAVE_EVERY, (time.monotonic() - now) / _SAVING_SHARE)
        tables, course = (learner.finish(), learner.course) if isinstance(learner, QLearner) else (None, [])
        weights = as_written(team, learner.weights)
        if history.after is None:
            history.after = judge("Judging what it learned", weights, tables)
            run.save()
        findings = Findings(settings, history, team, weights.tolist(), history.before, history.after)
        findings.tables, findings.course = tables.by_brain if tables else {}, course
        if not run.finished:
            history.kept_start = findings.verdict == "worse"
        findings.learned_folder = run.learned_folder if history.kept_start else None
        if not run.finished:
            from cunning.lab.train.report import report_files  # Matplotlib is slow to import

            saved = {position: table.saved() for position, table in findings.tables.items()}
            files = bundle(team, findings.weights, RESERVED, saved)
            if history.kept_start:
                run.write_beside(files)
            else:
                findings.set_aside = run.write_team(files)
            run.finish(report_files(findings))
        return findings
