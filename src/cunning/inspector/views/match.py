"""Many fights of the two teams, and the worst of them."""

from cunning.inspector.jobs import Job
from cunning.inspector.result_widgets import job_state, performance_tile
from cunning.inspector.session import Session
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, alert, bar, h, remark, select, table
from cunning.lab.match.match import MatchResult, play_match
from cunning.lab.match.statistics import Score, format_amount

_SIZES = (20, 100, 1000, 10_000)
_MAX_ACTIONS = 10


class MatchView(View):
    TITLE, ORDER = "Match", 60
    _job: Job[MatchResult] | None = None
    _version: object = None
    _fights = 100

    @classmethod
    def applies(cls, session: Session) -> bool:
        return session.fights is not None

    def render(self) -> Node:
        assert self.session.team_editor
        if self._version is not self.session.team_editor.current:
            self.on_play(str(self._fights))
        assert self._job
        sizes = select("Fights", {size: f"{size:,} fights" for size in _SIZES}, self._fights, "play")
        title = h("h2", f"The match of seed {self.session.arguments.seed}")
        unsaved = ", ".join(self.session.unsaved_names())
        return [
            h(".headline.spread", title, sizes),
            unsaved and alert(f"Your text in {unsaved} is not saved, and takes no part in this match."),
            job_state(self._job),
            self._job.result and self._result(self._job.result),
        ]

    def on_play(self, size: str) -> None:
        assert self.session.team_editor
        self.on_stop()
        fights, version = int(size), self.session.team_editor.current
        self._fights, self._version = fights, version
        matchup, seed = version.world.matchup(*version.teams), self.session.arguments.seed
        self._job = self.session.start_job(lambda progress: play_match(matchup, fights, seed, progress=progress))

    def on_stop(self) -> None:
        if self._job:
            self._job.stop()

    def on_watch(self, index: int) -> None:
        assert self.session.fights
        self.session.fights.watch(index)

    def _result(self, result: MatchResult) -> Node:
        performance, largest = result.performance, max(result.action_uses.values(), default=0) or 1
        yield performance_tile(performance, self.session.recording.header.teams[0])
        yield h("h3", "Its worst losses" if isinstance(performance, Score) else "Its worst fights")
        for loss in result.worst:
            text = [h("b", f"▶ Fight {loss.index + 1}"), f" {loss.account}"]
            is_current = self.session.fights and loss.index == self.session.fights.index
            yield h("button.loss", text, classes={"current": is_current}, click=("watch", loss.index))
        yield not result.worst and remark("It lost none.")
        means = ([name, format_amount(total / performance.fights)] for name, total in result.measures.items())
        yield table(["Measure", ">A fight"], means)
        uses = list(result.action_uses.items())[:_MAX_ACTIONS]
        rows = ([action, bar(count / largest, text=f"{count / performance.fights:.1f}")] for action, count in uses)
        yield table(["Commonest actions", ">A fight"], rows)
