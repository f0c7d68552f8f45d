"""The part of the Learning view that starts a run."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from statistics import pstdev
from typing import Any

from cunning.agent.results import OUTCOME, judged_measure
from cunning.base.durations import format_duration
from cunning.base.errors import CunningError
from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.inspector.jobs import Job
from cunning.inspector.session import Session
from cunning.inspector.training.trainer import fitness_of, method_for, takes_fitness
from cunning.inspector.widgets.markup import Node, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.inspector.widgets.results import job_state
from cunning.lab.match.executor import Progress, play_all, seeding_of, threads_for
from cunning.lab.match.formula import needs_side_a
from cunning.lab.run.settings import default_judge_fights
from cunning.lab.train.methods import METHODS
from cunning.lab.train.worth import changes_affordable

_FIGHTS = (20, 200, 1000, 5000, 20_000)
_MINUTES = {1: "1 minute", 5: "5 minutes", 15: "15 minutes", 60: "1 hour", 480: "8 hours"}
_USUAL_MINUTES = 15  # the budget at first, where the usual count of fights would take longer
_SAMPLE = 16  # fights
_UNASKED_SECONDS = 3.0  # that a sample may take in a user's game, without anyone asking for it
_SLIDER: dict[str, Any] = {"type": "range", "min": -1, "max": 1, "step": 0.1}


@dataclass(frozen=True)
class Sample:
    spreads: dict[str, float]  # how much each measure varies from fight to fight, so that all notches count alike
    usual: str | None  # what a run is judged by, unless it is given a fitness
    seconds: float  # a fight, with all cores busy


def sample_of(arguments: LaunchArguments, version: TeamVersion, progress: Progress) -> Sample:
    seedings = [seeding_of(0, "sample", index) for index in range(_SAMPLE)]
    if arguments.game:  # whose measures are those of its first side
        seedings = [seeding._replace(swapped=False) for seeding in seedings]
        matchup = arguments.matchups.ready(version.world, *version.teams, progress)
    else:  # remembered results would not tell the pace
        matchup = version.world.matchup(*version.teams)
        matchup.play(seedings[0])
    began, results = time.monotonic(), []
    for result in play_all(matchup, ((seeding, None) for seeding in seedings), arguments.jobs):
        results.append(result)
        progress("Measuring", len(results), _SAMPLE)
    seconds, first, usual = (time.monotonic() - began) / _SAMPLE, results[0], None
    names = [name for name in first.measures if name.isidentifier() and all(name in own.measures for own in results)]
    spreads = {name: float(f"{pstdev(own.measures[name] for own in results):.2g}") or 1.0 for name in names}
    with suppress(CunningError):  # the game leaves it open
        usual = judged_measure(first.outcome, first.measures) or OUTCOME
    return Sample(({} if first.outcome is None else {OUTCOME: 1.0}) | spreads, usual, seconds)


class TrainingForm:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw, "training-form")
        self._measuring: Job[Sample] | None = None
        self._sliders: dict[str, float] = {}
        self._budget: str | None = None  # a count of fights, or of minutes with an m
        self._offered = ""  # the budget on show
        self._fight_seconds: float | None = None  # in a user's game; it outlasts the processes that measured it

    @property
    def _version(self) -> TeamVersion:
        assert self._session.team_editor
        return self._session.team_editor.current

    @property
    def _sample(self) -> Sample | None:
        return self._measuring.result if self._measuring else None

    def refresh(self) -> None:
        arguments, version = self._session.arguments, self._version
        self._fight_seconds = arguments.matchups.seconds or self._fight_seconds
        is_cheap = not arguments.game or (arguments.matchups.seconds_for(_SAMPLE) or float("inf")) < _UNASKED_SECONDS
        if (
            is_cheap
            and takes_fitness(version)
            and not (self._measuring or arguments.fitness or self._session.trainer.is_busy)
        ):
            self.on_measure()
        team, opponent = (version.display_name(side, own.name) for side, own in enumerate(version.teams))
        against = version.teams[1].members and remark(f"against {opponent}")
        self._panel.show(h("h2", f"Train {team}"), against, self._aim(), self._start())

    def on_measure(self) -> None:
        arguments, version = self._session.arguments, self._version
        if not (self._measuring and self._measuring.is_running):
            self._measuring = self._session.start_job(lambda progress: sample_of(arguments, version, progress))

    def on_slide(self, name: str, share: str) -> None:
        self._sliders[name] = float(share)

    def on_budget(self, budget: str) -> None:
        self._budget = self._offered = budget

    def on_start(self) -> None:
        session, team_editor = self._session, self._session.team_editor
        assert team_editor
        if team_editor.errors:
            raise CunningError("a saved brain has errors; mend them first")
        if unsaved := session.unsaved_names():
            raise CunningError(f"your text in {', '.join(unsaved)} is not saved; save or discard it first")
        self._budget = self._offered
        count = int(self._budget.removesuffix("m"))
        fights, minutes = (None, float(count)) if self._budget.endswith("m") else (count, None)
        session.trainer.start(session.arguments, team_editor.current, fights, minutes, self._fitness)

    def on_stop(self) -> None:
        if self._measuring:
            self._measuring.stop()

    @property
    def _fitness(self) -> str | None:
        if not takes_fitness(self._version):
            return None
        if not ((sample := self._sample) and self._sliders):
            return self._session.arguments.fitness
        fitness = fitness_of(self._sliders, sample.spreads)
        return None if fitness == sample.usual else fitness

    def _aim(self) -> Node:
        arguments, job, sample = self._session.arguments, self._measuring, self._sample
        if not takes_fitness(self._version):
            yield remark("A Q-brain learns from its 'reward:' line. To change what it wants, edit that line in Brain.")
        elif sample and len(sample.spreads) > 1:
            yield self._fitness_sliders(sample)
        elif sample:
            yield remark(f"It learns {'to win' if sample.usual == OUTCOME else f'to raise its {sample.usual}'}.")
        else:
            yield remark(f"It learns for {arguments.fitness or 'winning, or else for the score'}.")
            yield job and job_state(job)
            if not (job and job.is_running):
                seconds = arguments.matchups.seconds_for(_SAMPLE)
                cost = f", in about {format_duration(seconds)}" if seconds else ""
                yield button("Choose what it wants", "measure")
                yield remark(f"That plays {_SAMPLE} fights{cost}, to see how much each measure varies.")

    def _fitness_sliders(self, sample: Sample) -> Node:
        if not self._sliders:
            given = self._session.arguments.fitness
            first = given if given in sample.spreads else sample.usual
            self._sliders = {name: float(name == first) for name in sample.spreads}
        yield remark("What should it want? Each measure is divided by how much it varies, so notches count alike.")
        for name, share in self._sliders.items():
            slider = h("input", **_SLIDER, value=share, input=("slide", name), aria_label=name)
            value = h("b", f"{share:+.1f}" if share else "0")
            yield h("label.slider", h("span", name, title=name), slider, value, classes={"idle": not share})
        fitness = self._fitness
        yield h(
            "code.formula", (sample.usual if fitness is None else fitness) or "nothing", title="As --fitness takes it"
        )
        if self._session.arguments.game and self._version.teams[1].members and fitness and needs_side_a(fitness):
            yield remark("A game's measures are those of its first side, so the teams will not change sides.")

    def _start(self) -> Node:
        trainer, usual = self._session.trainer, METHODS[method_for(self._version)].default_fights
        pace = self._pace
        is_slow = self._session.arguments.game and not (
            pace and pace * self._fights_in_all(usual) < 60 * _USUAL_MINUTES
        )
        self._offered = self._budget or (f"{_USUAL_MINUTES}m" if is_slow else str(usual))
        budgets = {str(fights): f"{fights:,} fights" for fights in sorted({*_FIGHTS, usual})}
        budgets |= {f"{minutes}m": name for minutes, name in _MINUTES.items()}
        start = button("Start training", "start", css="main", disabled=trainer.is_busy)
        yield h(".spread.start", select("Minutes or fights to train for", budgets, self._offered, "budget"), start)
        is_guess = pace and not self._sample  # recording a fight can make it ten times as slow
        yield h("p.remark.cost", self._cost(self._offered, pace), is_guess and " Unwatched fights may be quicker.")
        yield remark(f"It goes into {trainer.next_folder}, and changes none of your files.")

    @property
    def _pace(self) -> float | None:
        """The seconds of a fight, with all cores busy."""
        arguments, sample = self._session.arguments, self._sample
        if not (seconds := self._fight_seconds):
            return sample.seconds if sample else None
        return seconds / (threads_for(arguments.jobs) if takes_fitness(self._version) else 1)

    def _fights_in_all(self, fights: int) -> int:
        judged = default_judge_fights(fights, 1)
        return fights + 2 * judged + (judged if takes_fitness(self._version) and changes_affordable(judged) else 0)

    def _cost(self, budget: str, pace: float | None) -> str:
        count = int(budget.removesuffix("m"))
        if budget.endswith("m"):
            fights = f" Up to about {float(f'{60 * count / pace:.2g}'):,.0f} fights fit into it." if pace else ""
            return f"That includes judging it before and after.{fights}"
        fights_in_all = self._fights_in_all(count)
        duration = f", which take roughly {format_duration(fights_in_all * pace)} to play" if pace else ""
        return f"With judging it before and after, that makes {fights_in_all:,} fights{duration}."
