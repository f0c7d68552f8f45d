"""How far a command has come, on standard error."""

import sys
from abc import ABC, abstractmethod
from time import monotonic
from typing import Any

from cunning.base.durations import format_duration

_FIRST_LINE = 10.0  # seconds
_LINE_SPACING = 0.2  # of the time so far, so that a day's run writes about fifty lines


class ProgressDisplay(ABC):
    """A stage with no total is a wait."""

    def __init__(self) -> None:
        self._began = monotonic()
        self._ends_at: float | None = None

    @abstractmethod
    def __call__(self, stage: str, done: int, total: int) -> None: ...

    def expect(self, seconds: float) -> None:
        """The whole command needs so much longer. Without this, each stage estimates only itself."""
        self._ends_at = monotonic() + seconds

    def tell(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    @abstractmethod
    def close(self) -> None: ...

    def _time_left(self, began: float, done: float, total: float) -> str:
        if self._ends_at is not None:
            return f"about {format_duration(max(self._ends_at - monotonic(), 1.0))} left in all"
        if not done:
            return ""
        return f"about {format_duration(max((monotonic() - began) * (total - done) / done, 1.0))} left"


class ProgressLines(ProgressDisplay):
    """A line when a stage ends, and others ever further apart."""

    def __init__(self) -> None:
        super().__init__()
        self._line_at = self._stage_began = self._began
        self._first: dict[str, tuple[float, int]] = {}  # of each stage: when it first reported, and how far it was
        self._ended: set[str] = set()

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = monotonic()
        since, first = self._first.setdefault(stage, (now, done))
        if not total:
            self._stage_began = now
        elif done >= total and stage not in self._ended:
            self._ended.add(stage)
            self.tell(f"{stage}: {done:,} in {format_duration(now - self._stage_began)}")
            self._stage_began = now
        elif first < done < total and now >= max(self._line_at, since + _FIRST_LINE):
            self.tell(f"{stage}: {done:,} of {total:,}, {self._time_left(since, done - first, total - first)}")
            self._line_at = now + max(_FIRST_LINE, _LINE_SPACING * (now - self._began))

    def close(self) -> None:
        """Nothing is left open."""


class ProgressBars(ProgressDisplay):
    """A bar for each stage. That of a wait goes when the next begins."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TaskID, TextColumn
        from rich.text import Text

        super().__init__()
        time_left = self._time_left

        class TimeColumn(ProgressColumn):
            def render(self, task: Task) -> Text:
                if task.total and task.completed >= task.total:
                    return Text(format_duration(task.finished_time or 0.0), "progress.elapsed")
                left = time_left(task.fields["began"], task.completed, task.total) if task.total else ""
                return Text(left, "progress.remaining")

        columns: list[Any] = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
        self._bars = Progress(
            *columns, TimeColumn(), console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False
        )
        self._tasks: dict[str, TaskID] = {}
        self._waits: list[TaskID] = []

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._tasks:
            self._bars.start()
            while self._waits:
                self._bars.remove_task(self._waits.pop())
            self._tasks[stage] = self._bars.add_task(stage, total=total or None, began=monotonic())
            if not total:
                self._waits.append(self._tasks[stage])
        if total:
            self._bars.update(self._tasks[stage], completed=done, total=total)

    def close(self) -> None:
        if self._tasks:
            self._bars.stop()
