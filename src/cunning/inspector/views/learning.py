"""The list of runs, and one of them, while it goes on or afterwards."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nicegui import ui

from cunning.base.durations import format_duration
from cunning.base.errors import CunningError
from cunning.inspector.session import Session
from cunning.inspector.training import commands, widgets
from cunning.inspector.training.charts import Chart, generations_chart, interval_chart, weights_chart
from cunning.inspector.training.form import TrainingForm
from cunning.inspector.training.report import report_frame
from cunning.inspector.training.run_list import RunEntry
from cunning.inspector.training.summary import RunSummary, is_run, read_run_summary, stamp_of
from cunning.inspector.training.take_panel import TakePanel
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, alert, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.inspector.widgets.results import job_state

_POLL_INTERVAL = 1.0  # seconds


class LearningView(View):
    TITLE, ORDER, WIDTH = "Learning", 70, "full"

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        with ui.element().classes("learning"):
            self._form = session.fights and TrainingForm(session, redraw)
            with ui.element().classes("runs"):
                self._list = Panel(self, redraw)
                with ui.element().classes("run-summary"):
                    super().__init__(session, redraw)
                    self._take_panel, self._report = TakePanel(session, redraw), Panel(self, redraw)
                    with ui.element() as self._results:
                        self._judgements, self._chart_box = Panel(self, redraw), ui.element().classes("charts")
                        self._picker, self._weights_box = Panel(self, redraw), ui.element().classes("charts")
                        self._details = Panel(self, redraw)
        self._charts: dict[str, ui.echart] = {}
        self._folder: Path | None = None  # of the run on show
        self._summary: RunSummary | None = None
        self._stamp: object = None
        self._followed: object = None  # the trainer's state when it was last looked at
        self._listed: object = None
        self._polled_at, self._file, self._error, self._shows_report = 0.0, "", "", False

    @classmethod
    def applies(cls, session: Session) -> bool:
        return bool(session.fights or session.trainer.run)

    def render(self) -> Node:
        trainer = self.session.trainer
        if self._form:
            self._form.refresh()
        trainer.runs.poll(trainer.run if trainer.is_busy else None)
        self._follow()
        self._read()
        if (listed := (entries := self._entries(), self._folder)) != self._listed:
            self._listed = listed
            self._list.show(entries and widgets.run_table(entries, self._folder))
        self._take_panel.refresh(self._folder)
        self._results.set_visibility(not (self._shows_report or self._take_panel.is_open))
        if not self._folder:
            waiting = f"There is no run in {trainer.runs.out} yet. Start one, and its curves appear here as it learns."
            return trainer.runs.is_read and h(".empty", waiting)
        if not (summary := self._summary):
            return [h(".headline", h("h2", str(self._folder))), self._error and alert(self._error), self._progress()]
        title = h("div", h("h2", summary.title), remark(f"{self._folder} · {summary.progress}", _objective(summary)))
        return [
            h(".headline.spread", title, h(".spread", self._buttons(summary))),
            self._error and alert(self._error),
            self._progress(),
            self._advice(self._folder, summary),
            widgets.edited_files(summary),
        ]

    def on_pick(self, folder: str) -> None:
        self._open(next((own.folder for own in self._entries() if str(own.folder) == folder), self._folder))

    def on_stop(self) -> None:
        self.session.trainer.stop()

    def on_resume(self, finish: bool, accepts_changes: bool = False) -> None:
        assert self._folder
        self.session.trainer.resume(self.session.arguments, self._folder, finish, accepts_changes)

    def on_watch(self) -> None:
        assert self._folder
        self.session.watch_run(self._folder)
        self.session.view = "Rules"

    def on_report(self) -> None:
        assert self._folder
        self._take_panel.on_cancel()
        self._show_report(None if self._shows_report else report_frame(self._folder))

    def on_take(self) -> None:
        assert self._folder and self._summary
        self._take_panel.open(self._folder, self._summary)
        self._show_report(None)

    def on_file(self, name: str) -> None:
        self._file = name
        self._draw()

    def _show_report(self, frame: Node) -> None:
        self._shows_report = frame is not None
        self._report.show(frame)

    def _entries(self) -> list[RunEntry]:
        """The list is read only now and then, but what this process is doing is known at once."""
        trainer = self.session.trainer

        def current(entry: RunEntry) -> RunEntry:
            if trainer.is_busy and entry.folder == trainer.run and entry.state in ("stopped", "running elsewhere"):
                return replace(entry, state="running here")
            return entry

        return list(map(current, trainer.runs.entries))

    def _follow(self) -> None:
        """Show a run that has just been started, and read one that has just ended without delay."""
        trainer = self.session.trainer
        if (state := (trainer.job, trainer.is_busy)) != self._followed:
            if not isinstance(self._followed, tuple) or (self._followed[0] is not trainer.job):
                self._open(trainer.run)
            self._followed, self._polled_at = state, 0.0
        if not self._folder and trainer.runs.entries:
            self._open(trainer.runs.entries[0].folder)

    def _open(self, folder: Path | None) -> None:
        if folder != self._folder:
            self._folder, self._summary, self._stamp, self._error, self._polled_at = folder, None, None, "", 0.0
            self._show_report(None)
            self._draw()

    def _read(self) -> None:
        if not (folder := self._folder) or time.monotonic() < self._polled_at + _POLL_INTERVAL:
            return
        if (stamp := stamp_of(folder, self._summary)) != self._stamp or self._error:
            is_starting = self._is_attempted and not is_run(folder)  # or it failed before it had a folder
            try:
                self._summary, self._error = None if is_starting else read_run_summary(folder), ""
            except (CunningError, OSError) as error:
                self._summary, self._error = None, str(error)
            self._stamp = stamp
            self._draw()
        self._polled_at = time.monotonic()

    @property
    def _is_attempted(self) -> bool:
        """Whether the trainer's latest job is of the run on show."""
        return bool(self.session.trainer.job) and self.session.trainer.run == self._folder

    @property
    def _is_elsewhere(self) -> bool:
        return any(own.folder == self._folder and own.state == "running elsewhere" for own in self._entries())

    def _buttons(self, summary: RunSummary) -> Node:
        trainer, contest = self.session.trainer, summary.contest
        is_running = self._is_attempted and trainer.is_busy
        has_game = contest and commands.has_game_for(contest, self.session.arguments)
        if summary.is_finished:
            yield button("Report", "report", aria_pressed=self._shows_report)
            fits = contest and contest.in_own_game == bool(self.session.arguments.game)
            yield fits and self.session.fights and button("Watch what it learned", "watch")
            yield contest and button("Take into the team…", "take", css="" if self._take_panel.is_open else "main")
        elif (
            summary.can_resume and contest and has_game and not (commands.has_scenarios(contest) or self._is_elsewhere)
        ):
            is_waiting = trainer.is_busy and not is_running
            if summary.can_finish and not (is_running and trainer.attempt.finishes):
                hint = "Stop learning, judge its best so far, and write that"
                yield button("Finish now", "resume", True, title=hint, disabled=is_waiting)
            if not (is_running or (self._is_attempted and trainer.job and trainer.job.result)):
                yield button("Resume", "resume", False, css="main", disabled=is_waiting)

    def _progress(self) -> Node:
        job, attempt = self.session.trainer.job, self.session.trainer.attempt
        if not (job and self._is_attempted):
            return
        if not (job.is_running or job.result) and (self._is_elsewhere or (self._summary and self._summary.is_finished)):
            return  # a command has taken it further since
        if attempt.game_change:
            accept = button("Go on in the changed game", "resume", attempt.finishes, True)
            effect = "If you go on, what it has learned stays, and its start is judged again."
            yield alert(h("p", f"It was not resumed: {attempt.game_change}. {effect}"), accept)
            return
        yield job_state(job)
        if job.error and self._summary and self._summary.can_resume:
            yield remark("The run is saved up to its last whole batch of fights. Mend the fault, and resume it.")
        if job.is_running:
            left = attempt.ends_at and f" About {format_duration(max(attempt.ends_at - time.monotonic(), 1))} are left."
            plan = [note for note in attempt.notes if not (left and " about " in note)]  # an earlier estimate
            yield remark(" ".join(plan), left)
        yield [alert(f"Warning: {warning.removesuffix('.')}.") for warning in attempt.warnings]

    def _advice(self, folder: Path, summary: RunSummary) -> Node:
        """How to get further, where the page cannot."""
        contest, arguments = summary.contest, self.session.arguments
        if self._is_elsewhere:
            yield remark("Another process is running it. Its curves grow here as it learns.")
        elif not (contest and contest.in_own_game):
            return
        elif summary.can_resume and commands.has_scenarios(contest):
            yield remark("It plays several scenarios of your game, so resume it with this command:")
            yield widgets.command(commands.resume_command(folder, summary))
        elif not commands.has_game_for(contest, arguments):
            what = "watch" if summary.is_finished else "resume"
            yield remark(f"Opening a run never runs its game. If you trust that code, name it to {what} the run:")
            yield widgets.command(commands.inspect_command(folder, contest))
        elif (flags := commands.game_flags(vars(contest))) != commands.game_flags(arguments.game_settings):
            yield remark(
                f"It began with {' '.join(flags)}. Here it plays only the game that you named. To name its own:"
            )
            yield widgets.command(commands.inspect_command(folder, contest))

    def _draw(self) -> None:
        summary = self._summary or RunSummary("", "", is_finished=False)
        files = {rule.file: rule.file for rule in summary.rules}
        shown = self._file if self._file in files else max(files, key=lambda file: _movement(summary, file), default="")
        rules = [rule for rule in summary.rules if rule.file == shown]
        self._judgements.show(
            [alert(warning) for warning in summary.warnings],
            widgets.judgements(summary),
            summary.learned
            and summary.kept_start
            and h(
                "p.finding", f"The run's own team is still its start. What it learned is in {summary.learned.folder}."
            ),
            [h("p.finding", sentence) for sentence in summary.sentences],
        )
        fitness = f"Mean {summary.measure if summary.measure.isidentifier() else 'fitness'}"
        wins, means = summary.win_rates, summary.fitnesses
        self._show_charts(
            {
                "wins": wins and interval_chart("Win rate", wins, summary.judged(is_share=True), is_share=True),
                "fitness": means and interval_chart(fitness, means, summary.judged(is_share=False), is_share=False),
                "generations": summary.generations and generations_chart(summary.generations),
                "weights": any(rule.weights for rule in rules) and weights_chart(summary.fights, rules),
            }
        )
        self._picker.show(len(files) > 1 and h(".question", "The rules of", select("Brain", files, shown, "file")))
        table = rules and widgets.rule_table(rules, summary.is_finished)
        self._details.show(widgets.policies(summary), table, widgets.diffs(summary))

    def _show_charts(self, charts: dict[str, Chart | object]) -> None:
        for name, chart in charts.items():
            if isinstance(chart, dict) and name in self._charts:
                self._charts[name].options.clear()
                self._charts[name].options.update(chart)
            elif isinstance(chart, dict):
                with self._weights_box if name == "weights" else self._chart_box:
                    self._charts[name] = ui.echart(chart, renderer="svg").classes(f"chart-{name}")
            elif name in self._charts:
                self._charts.pop(name).delete()


def _objective(summary: RunSummary) -> Node:
    if summary.learns_from_rewards:
        judged = summary.fitness and f", and is only judged by {summary.fitness}"
        return [" · it learns from its brains' rewards", judged]
    return summary.fitness and f" · for {summary.fitness}"


def _movement(summary: RunSummary, file: str) -> float:
    return sum(abs(rule.weights[-1] - rule.weights[0]) for rule in summary.rules if rule.file == file and rule.weights)
