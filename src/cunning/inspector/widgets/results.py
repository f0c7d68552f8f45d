"""Results and work in progress, as several views show them."""

from typing import Any

from cunning.inspector.jobs import Job
from cunning.inspector.widgets.markup import Node, alert, bar, button, h, remark
from cunning.lab.match.statistics import Performance, Score, format_amount
from cunning.worlds.contract import FightError


def job_state(job: Job[Any]) -> Node:
    """A progress bar with a button that calls `on_stop`, or how the job ended."""
    if job.is_running:
        text = f"{job.stage}: {job.done:,} of {job.total:,}" if job.total else job.stage
        return h(".spread.job", bar(job.done / max(job.total, 1), text=text), button("Stop", "stop"))
    return error_alert(job.error) if job.error else job.result is None and remark("Stopped.")


def error_alert(error: str, *more: Node) -> Node:
    """Its first line says what went wrong. Any others are a traceback."""
    first, _, rest = error.partition("\n")
    return alert(first, rest and h("pre.traceback", rest), more)


def watch_failure_button(failure: object) -> Node:
    """It calls `on_watch_failure`."""
    return isinstance(failure, FightError) and button("Watch the fight that failed", "watch_failure")


def performance_tile(performance: Performance, whose: str) -> Node:
    is_score = isinstance(performance, Score)
    value, low, high = (
        f"{x:.1%}" if is_score else format_amount(x) for x in (performance.value, *performance.interval)
    )
    title = (
        performance.title if is_score or performance.title.count(" ") == 1 else "Mean fitness"
    )  # a formula is too long
    score = getattr(performance, "score", None)
    return h(
        ".tile",
        h("small", f"{title} · {whose}"),
        h("strong", value),
        h("small", f"95% interval {low} to {high}, in {performance.fights:,} fights"),
        score and h("small", f"Win rate {score.win_rate:.1%}"),
    )
