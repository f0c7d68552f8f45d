"""Work that takes longer than a frame, on a thread of its own."""

import logging
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Generic, TypeVar

from cunning.base.errors import CunningError
from cunning.lab.match.executor import Progress

T = TypeVar("T")


class _Stopped(BaseException):
    """Ends a job as Ctrl-C ends a command, so a training run can be resumed."""


class Job(Generic[T]):
    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.stage, self.done, self.total = "Starting", 0, 0
        self.result: T | None = None
        self.error: str | None = None
        self._is_cancelled = False
        # A copy of the context carries --encoding into the thread.
        self._thread = threading.Thread(target=copy_context().run, args=(self._run, work), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self, timeout: float = 0.0) -> None:
        """The job ends when it next reports progress. This waits up to `timeout` seconds for that."""
        self._is_cancelled = True
        self._thread.join(timeout)

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self._is_cancelled:
            raise _Stopped
        self.stage, self.done, self.total = stage, done, total

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._progress)
        except _Stopped:
            pass
        except (CunningError, OSError) as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger("cunning").exception("a job of the inspector failed")
            self.error = f"This failed, through no fault of yours: {error!r}"
