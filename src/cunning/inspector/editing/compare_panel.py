"""Did the edit help? The part of the Brain view that plays it against an earlier version."""

from collections.abc import Callable
from dataclasses import dataclass

from cunning.base.errors import CunningError
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.inspector.jobs import Job
from cunning.inspector.playing.fight_budget import FightBudget
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.inspector.widgets.results import job_state, performance_tile, watch_failure_button
from cunning.lab.match.comparison import COMPARING, Comparison, compare
from cunning.lab.match.executor import Progress
from cunning.lab.match.statistics import Score, format_amount
from cunning.worlds.compiled.frame_writer import COLOURS

_USUAL_FIGHTS, _PATIENCE = 1000, 60.0  # seconds


@dataclass
class _Question:
    """Whether one side's latest version is better than an earlier one."""

    latest: TeamVersion
    game_version: int
    earlier: list[TeamVersion]  # those in which that side differed, latest first, but any that failed to play last
    baseline: int = 0
    job: Job[Comparison] | None = None

    def drop_job(self) -> None:
        if self.job:
            self.job.stop()
        self.job = None


class ComparePanel:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw, "compare-panel")
        self._budget = FightBudget(session.arguments.matchups, _USUAL_FIGHTS, _PATIENCE, versions=2)
        self._side, self._questions = 0, dict[int, _Question]()

    def refresh(self, side: int) -> None:
        """While the other team's brains are on show, a verdict stays, as long as that team has none of its own."""
        self._side, question = side, self._question(side)
        obstacle, fights = self._obstacle(question), self._budget.fights
        is_ready = not obstacle and not (question.job and question.job.is_running)
        labels = {at: f"the version {version.label}" for at, version in enumerate(question.earlier)}
        choices = [
            ["against", select("Baseline", labels, question.baseline, "baseline")],
            select("Paired fights", self._budget.options(), fights, "size"),
        ]
        self._shown_side = side if question.job else 1 - side
        job = None if self._unsettled() else self._question(self._shown_side).job
        self._panel.show(
            h(
                ".question",
                button(f"Play {fights:,} paired fights", "compare", css="main", disabled=not is_ready),
                remark(obstacle) if obstacle else choices,
            ),
            self._session.fights and self._session.fights.swaps and remark("Swapped brains take no part in these."),
            job and [job_state(job), watch_failure_button(job.failure)],
            job and job.result and _result_tiles(job.result, COLOURS[self._shown_side]),
        )

    def on_baseline(self, index: str) -> None:
        question = self._question(self._side)
        question.drop_job()
        question.baseline = int(index)

    def on_size(self, fights: str) -> None:
        self._budget.chosen = int(fights)

    def on_compare(self) -> None:
        if obstacle := self._obstacle(self._question(self._side)):  # a save may have come since it was drawn
            raise CunningError(obstacle)
        self._start(self._side, self._budget.fights)

    def on_stop(self) -> None:
        """The fights that have been played still give a verdict."""
        if (job := self._question(self._shown_side).job) and job.stage == COMPARING and job.done > 1:
            self._start(self._shown_side, job.done)
        elif job:
            job.stop()

    def on_watch_failure(self) -> None:
        if job := self._question(self._shown_side).job:
            self._session.watch_failure(job.failure)

    def _question(self, side: int) -> _Question:
        team_editor = self._session.team_editor
        assert team_editor
        *versions, latest = team_editor.versions
        known, game_version = self._questions.get(side), self._session.arguments.matchups.game_version
        if known and known.latest is latest and known.game_version == game_version:
            return known
        if known:
            known.drop_job()
        earlier = [version for version in versions[::-1] if version.texts[side] != latest.texts[side]]
        earlier.sort(key=lambda version: version in team_editor.failed)
        self._questions[side] = _Question(latest, game_version, earlier)
        return self._questions[side]

    def _start(self, side: int, fights: int) -> None:
        """Both versions meet the other team as it is now."""
        question, arguments = self._question(side), self._session.arguments
        latest, versions = question.latest, (question.earlier[question.baseline], question.latest)

        def play(progress: Progress) -> Comparison:
            pairs = ((version.teams[side], latest.teams[1 - side]) for version in versions)
            before, after = (arguments.matchups.ready(latest.world, *pair, progress) for pair in pairs)
            return compare(before, after, fights, arguments.seed, progress, arguments.jobs, arguments.fitness)

        question.drop_job()
        question.job = self._session.start_job(play)

    def _obstacle(self, question: _Question) -> str | None:
        return self._unsettled() or (None if question.earlier else "Save an edit first.")

    def _unsettled(self) -> str | None:
        """Why a comparison would not judge the text in the editor, if it would not."""
        assert self._session.team_editor
        if unsaved := self._session.unsaved_names():
            return f"Save or discard your text in {', '.join(unsaved)} first."
        return "Mend the saved errors first." if self._session.team_editor.errors else None


def _result_tiles(comparison: Comparison, colour: str) -> Node:
    amounts = (comparison.gain, *comparison.interval)
    if isinstance(comparison.after, Score):
        gain, low, high = (f"{100 * x:+.1f}" for x in amounts)
        gain += " points" + ", with a draw as half a win" * any(
            isinstance(each, Score) and each.draws for each in (comparison.before, comparison.after)
        )
    else:
        gain, low, high = (f"+{format_amount(x)}" if x >= 0 else format_amount(x) for x in amounts)
    changed = f"changed {comparison.changed:,} of the fights" if comparison.changed else "changed no fight"
    return h(
        ".tiles",
        h(
            f".tile.{comparison.verdict}",
            h("small", f"{colour}'s edit {changed}."),
            h("strong", comparison.verdict.capitalize(), role="status"),
            h("small", f"{gain}; 95% interval {low} to {high}"),
        ),
        performance_tile(comparison.before, "before"),
        performance_tile(comparison.after, "after"),
    )
