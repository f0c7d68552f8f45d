"""A run, while it goes on or afterwards."""

import time
from collections.abc import Callable
from itertools import chain, repeat

from nicegui import ui

from cunning.base.errors import CunningError
from cunning.inspector.charts import Chart, colours_of, generations_chart, interval_chart, weights_chart
from cunning.inspector.result_widgets import job_state, performance_tile
from cunning.inspector.run_summary import RuleSummary, RunSummary, read_run_summary, stamp_of
from cunning.inspector.session import Session
from cunning.inspector.training_form import TrainingForm
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, alert, bar, button, h, remark, select, table
from cunning.inspector.widgets.panel import Panel
from cunning.lab.match.statistics import Performance, verdict_of

_POLL_INTERVAL = 1.0  # seconds
_MAX_LINES = 400


class LearningView(View):
    TITLE, ORDER, WIDTH = "Learning", 70, "full"

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        with ui.element().classes("learning"):
            self._form = session.fights and TrainingForm(session, session.fights.team_editor, redraw)
            with ui.element().classes("run-summary"):
                super().__init__(session, redraw)
                self._chart_box, self._picker = ui.element().classes("charts"), Panel(self, redraw)
                self._weights_box = ui.element().classes("charts")
                self._details = Panel(self, redraw)
        self._charts: dict[str, ui.echart] = {}
        self._summary: RunSummary | None = None
        self._stamp: object = None
        self._polled_at, self._file, self._error = 0.0, "", ""

    @classmethod
    def applies(cls, session: Session) -> bool:
        return bool(session.fights or session.trainer.run)

    def render(self) -> Node:
        trainer = self.session.trainer
        if self._form:
            self._form.refresh()
        self._read()
        if not (summary := self._summary):
            waiting = "Start a run, and its curves appear here as it learns. Or open one: cunning inspect RUN-FOLDER"
            return alert(self._error) if self._error else h(".empty", waiting)
        progress = remark(f"{trainer.run} · saved at {summary.progress}", _objective(summary))
        is_idle = not trainer.is_busy
        can_resume = is_idle and summary.can_resume and not (trainer.job and trainer.job.result)
        can_watch = is_idle and summary.is_finished and self.session.fights
        return [
            h(
                ".headline.spread",
                h("div", h("h2", summary.title), progress),
                can_resume and button("Resume", "resume", css="main"),
                can_watch and button("Watch what it learned", "watch", css="main"),
            ),
            self._error and alert(self._error),
            _edited_files(summary),
            [alert(warning) for warning in summary.warnings],
            trainer.job and job_state(trainer.job),
            (
                [name and h("p", name), h(".tiles", _judgement(*judgement))]
                for judgement, name in zip(summary.judgements, chain(summary.pairings, repeat("")), strict=False)
            ),
            [h("p", sentence) for sentence in summary.sentences],
        ]

    def on_stop(self) -> None:
        self.session.trainer.stop()

    def on_resume(self) -> None:
        self.session.trainer.resume()

    def on_watch(self) -> None:
        assert self.session.trainer.run
        self.session.watch_run(self.session.trainer.run)
        self.session.view = "Rules"

    def on_file(self, name: str) -> None:
        self._file = name
        self._draw()

    def _read(self) -> None:
        if not (folder := self.session.trainer.run) or time.monotonic() < self._polled_at + _POLL_INTERVAL:
            return
        try:
            if (stamp := stamp_of(folder, self._summary)) != self._stamp:
                self._summary, self._stamp, self._error = read_run_summary(folder), stamp, ""
                self._draw()
        except (CunningError, OSError) as error:
            self._error = str(error)
        self._polled_at = time.monotonic()

    def _draw(self) -> None:
        summary = self._summary
        assert summary
        files = {rule.file: rule.file for rule in summary.rules}
        shown = self._file if self._file in files else max(files, key=lambda file: _movement(summary, file), default="")
        rules = [rule for rule in summary.rules if rule.file == shown]
        self._show_charts(
            {
                "wins": summary.win_rates and interval_chart("Win rate", summary.win_rates, is_share=True),
                "fitness": summary.fitnesses and interval_chart("Fitness", summary.fitnesses, is_share=False),
                "generations": summary.generations and generations_chart(summary.generations),
                "weights": any(rule.weights for rule in rules) and weights_chart(summary.fights, rules),
            }
        )
        self._picker.show(rules and h(".question", "The rules of", select("Brain", files, shown, "file")))
        self._details.show(rules and _rules(rules), _policies(summary), _diffs(summary))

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


def _judgement(before: Performance, after: Performance | None) -> Node:
    yield performance_tile(before, "before")
    if after:
        verdict = verdict_of(before, after)
        yield performance_tile(after, "after")
        yield h(f".tile.{verdict}", h("small", "Verdict"), h("strong", verdict.capitalize()))


def _objective(summary: RunSummary) -> Node:
    if summary.learns_from_rewards:
        judged = summary.fitness and f", and is only judged by {summary.fitness}"
        return [" · it learns from its brains' rewards", judged]
    return summary.fitness and f" · for {summary.fitness}"


def _edited_files(summary: RunSummary) -> Node:
    if not (summary.learned and (summary.learned.edited or summary.learned.lost)):
        return None
    return alert(
        (
            h("p", f"{name} in this folder is not what the run learned", f", which is in {beside}." if beside else ".")
            for name, beside in summary.learned.edited.items()
        ),
        (h("p", f"{name} held what the run learned, and is gone.") for name in summary.learned.lost),
        h("p", "The figures here are of what it learned, and not of the folder's team as it stands."),
    )


def _movement(summary: RunSummary, file: str) -> float:
    return sum(abs(rule.weights[-1] - rule.weights[0]) for rule in summary.rules if rule.file == file and rule.weights)


def _rules(rules: list[RuleSummary]) -> Node:
    largest = max(rule.share or 0.0 for rule in rules) or 1.0
    rows = (
        [
            [h("i.swatch", style=f"background:{colour}"), str(rule.line)],
            h("span.rule-text", rule.text),
            rule.change,
            "" if rule.share is None else bar(rule.share / largest, text=f"{rule.share:.1%}"),
        ]
        for rule, colour in zip(rules[:_MAX_LINES], colours_of(rules), strict=False)
    )
    return h(".long", table(["Line", "Rule", ">Weight", ">Chosen"], rows))


def _policies(summary: RunSummary) -> Node:
    for policy in summary.policies:
        rows = ([*row.state, h("b", row.best), f"{row.value:.3g}", f"{row.share:.1%}"] for row in policy.commonest)
        yield h("h3", f"What the table of {policy.file} has learned"), remark(policy.summary)
        yield h(".long", table([*(f" {part}" for part in policy.parts), "Best choice", ">Q-value", ">Met"], rows))


def _diffs(summary: RunSummary) -> Node:
    for name, lines in summary.diffs.items():
        shown = (h("ins" if line.startswith("+") else "del", f"{line[0]} {line[1:]}") for line in lines[:_MAX_LINES])
        rest = len(lines) > _MAX_LINES and remark(f"And {len(lines) - _MAX_LINES:,} more lines.")
        yield h("h3", f"What changed in {name}"), h(".diff.long", shown, rest)
