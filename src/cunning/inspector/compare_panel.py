"""Did the edit help? The part of the Brain view that plays it against an earlier version."""

from collections.abc import Callable

from cunning.base.errors import CunningError
from cunning.inspector.jobs import Job
from cunning.inspector.result_widgets import job_state, performance_tile
from cunning.inspector.session import Session
from cunning.inspector.team_editor import TeamVersion
from cunning.inspector.widgets.markup import Node, button, h, remark, select
from cunning.inspector.widgets.panel import Panel
from cunning.lab.match.comparison import Comparison, compare
from cunning.lab.match.statistics import Score, format_amount

FIGHTS = 1000


class ComparePanel:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw, "compare-panel")
        self._job: Job[Comparison] | None = None
        self._subject: tuple[int, TeamVersion] | None = None  # the side, and its latest version
        self._earlier: list[TeamVersion] = []  # those in which that side differed, latest first
        self._baseline = 0

    def refresh(self, side: int) -> None:
        assert self._session.team_editor
        *versions, latest = self._session.team_editor.versions
        if not self._subject or self._subject[0] != side or self._subject[1] is not latest:
            self.on_stop()
            self._subject, self._job, self._baseline = (side, latest), None, 0
            self._earlier = [version for version in versions[::-1] if version.texts[side] != latest.texts[side]]
        labels = {at: f"the version {version.label}" for at, version in enumerate(self._earlier)}
        obstacle = self._obstacle()
        is_ready = not obstacle and not (self._job and self._job.is_running)
        self._panel.show(
            h(
                ".question",
                button(f"Play {FIGHTS:,} paired fights", "compare", css="main", disabled=not is_ready),
                remark(obstacle) if obstacle else ["against", select("Baseline", labels, self._baseline, "baseline")],
            ),
            not obstacle and self._job and [job_state(self._job), self._job.result and _result_tiles(self._job.result)],
        )

    def on_baseline(self, index: str) -> None:
        self.on_stop()
        self._baseline, self._job = int(index), None

    def on_compare(self) -> None:
        """Both versions meet the other team as it is now."""
        assert self._subject
        self.refresh(self._subject[0])  # a save may have come since the last one
        if obstacle := self._obstacle():
            raise CunningError(obstacle)
        self.on_stop()
        (side, latest), seed = self._subject, self._session.arguments.seed
        before, after = (
            latest.world.matchup(version.teams[side], latest.teams[1 - side])
            for version in (self._earlier[self._baseline], latest)
        )
        self._job = self._session.start_job(lambda progress: compare(before, after, FIGHTS, seed, progress))

    def on_stop(self) -> None:
        if self._job:
            self._job.stop()

    def _obstacle(self) -> str | None:
        """Why a comparison would not judge the text in the editor, if it would not."""
        assert self._session.team_editor
        if unsaved := self._session.unsaved_names():
            return f"Save or discard your text in {', '.join(unsaved)} first."
        if self._session.team_editor.errors:
            return "Mend the saved errors first."
        return None if self._earlier else "Save an edit first."


def _result_tiles(comparison: Comparison) -> Node:
    amounts = (comparison.gain, *comparison.interval)
    if isinstance(comparison.after, Score):
        gain, low, high = (f"{100 * x:+.1f}" for x in amounts)
        gain += " points"
    else:
        gain, low, high = (f"+{format_amount(x)}" if x >= 0 else format_amount(x) for x in amounts)
    changed = f"{comparison.changed:,} fights went otherwise." if comparison.changed else "The edit changed no fight."
    return h(
        ".tiles",
        h(
            f".tile.{comparison.verdict}",
            h("small", changed),
            h("strong", comparison.verdict.capitalize(), role="status"),
            h("small", f"{gain}; 95% interval {low} to {high}"),
        ),
        performance_tile(comparison.before, "before"),
        performance_tile(comparison.after, "after"),
    )
