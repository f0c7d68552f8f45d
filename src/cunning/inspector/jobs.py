"""Work that takes longer than a frame, on a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, Generic, TypeVar

from cunning.base.errors import CunningError
from cunning.lab.match.executor import Progress

T = TypeVar("T")


class _Stopped(BaseException):
    """Ends a job as Ctrl-C ends a command, so a training run can be resumed."""


class Job(Generic[T]):
    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.stage, self.done, self.total = "Starting", 0, 0
        self.result: T | None = None
        self.failure: Exception | None = None
        self.error: str | None = None  # that failure, for the page
        self.started, self.is_cancelled = time.monotonic(), False
        self._interrupts: list[Callable[[], None]] = []
        # A copy of the context carries --encoding into the thread.
        self._thread = threading.Thread(target=copy_context().run, args=(self._run, work), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self, timeout: float = 0.0) -> None:
        """The job ends when it next reports progress. This waits up to `timeout` seconds for that."""
        self.is_cancelled = True
        if self.is_running:
            for interrupt in self._interrupts:
                interrupt()
        self._thread.join(timeout)

    def when_stopped(self, interrupt: Callable[[], None]) -> None:
        """`interrupt` ends whatever keeps the job from reporting progress."""
        self._interrupts.append(interrupt)

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self.is_cancelled:
            raise _Stopped
        self.stage, self.done, self.total = stage, done, total

    def _run(self, work: Callable[[Progress], T]) -> None:
        _CURRENT.set(self)
        try:
            self.result = work(self._progress)
        except _Stopped:
            pass
        except Exception as error:
            if self.is_cancelled and self._interrupts:  # which is what an interrupt looks like from inside
                return
            self.failure, self.error = error, str(error)
            if not isinstance(error, CunningError | OSError):
                logging.getLogger("cunning").exception("a job of the inspector failed")
                self.error = f"This failed, through no fault of yours: {error!r}"


_CURRENT: ContextVar[Job[Any] | None] = ContextVar("job", default=None)


def current_job() -> Job[Any] | None:
    return _CURRENT.get()
