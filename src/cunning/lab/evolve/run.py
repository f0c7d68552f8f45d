"""A run of `evolve`, from its last checkpoint to its report."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from cunning.agent.team import Team
from cunning.lab.evolve.evaluate import CandidateError
from cunning.lab.evolve.findings import Evolved
from cunning.lab.evolve.history import EvolutionRun, Evolver
from cunning.lab.match.executor import Progress
from cunning.lab.match.match import play_match, warm_up
from cunning.lab.match.statistics import Standing
from cunning.lab.train.run import SAVE_EVERY, Warn
from cunning.worlds.contract import FightError, Matchup


def evolve(
    run: EvolutionRun,
    teams: Sequence[Team],
    matchup: Matchup,
    make_evolver: Callable[[dict[str, Any] | None], Evolver],
    jobs: int | None,
    progress: Progress,
    warn: Warn,
) -> Evolved:
    """`teams` are the run's own copies. Only whole generations are saved, so a resumed run ends as it would have."""
    with run.claimed():
        settings, history = run.settings, run.history
        with run.restoring():
            evolver = make_evolver(history.evolver)
            if history.winner is not None and not history.winner.keys() <= evolver.files(history.winner).keys():
                raise ValueError("its winner has a file that is not the team's")

        def judge(stage: str, team: Team) -> list[Standing]:
            standings = []
            for name, opponent in zip(settings.against or [""], teams[1:], strict=True):
                options: dict[str, Any] = {"stage": stage + f", against {name}" * (len(teams) > 2), "purpose": "judge"}
                options |= {"fitness": settings.fitness, "progress": progress}
                try:
                    played = play_match(
                        matchup.rematch(team, opponent), settings.judge_fights, settings.seed, jobs, **options
                    )
                except FightError as error:
                    raise CandidateError(error, (team, opponent)) from None
                standings.append(played.standing)
            return standings

        if not run.finished:
            warn(warm_up(matchup, progress, jobs))
        if history.before and not history.before[0].values and not run.finished:
            history.before = history.after = None  # of format 1, whose totals cannot be paired
        if history.before is None:
            history.before = judge("Judging the team as it is", teams[0])
            run.save()
        _breed(run, evolver, progress)
        assert history.winner is not None
        if history.after is None:
            history.after = judge("Judging the winner", evolver.team_of(history.winner))
            run.save()
        names = settings.against or [None]
        evolved = Evolved(settings, history, list(zip(names, history.before, history.after, strict=True)))
        if not run.finished:
            history.kept_start = evolved.verdict == "worse"
        evolved.learned_folder = run.learned_folder if history.kept_start else None
        if not run.finished:
            from cunning.lab.evolve.report import evolved_report  # Matplotlib is slow to import

            if history.kept_start:
                run.write_beside(evolver.files(history.winner))
            else:
                evolved.set_aside = run.write_team(evolver.files(history.winner))
            originals = {name: run.original_text(name) for name in history.winner}
            run.finish(evolved_report(evolved, originals))
        return evolved


def _breed(run: EvolutionRun, evolver: Evolver, progress: Progress) -> None:
    history, saved_at, fights_before = run.history, time.monotonic(), run.history.fights
    for number in range(len(history.generations), evolver.generations):
        progress("Evolving", number, evolver.generations)
        generation, changes = evolver.advance(number)
        history.generations.append(generation)
        history.changes += changes
        if number + 1 == evolver.generations or time.monotonic() - saved_at > SAVE_EVERY:
            history.evolver, history.fights = evolver.state(), fights_before + evolver.fights
            saved_at = time.monotonic()
            run.save()
    if history.winner is None:
        progress("Evolving", evolver.generations, evolver.generations)
        history.winner = evolver.winner()
        history.fights = fights_before + evolver.fights
        run.save()
