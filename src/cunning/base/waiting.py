"""Waiting for another thread without becoming deaf to Ctrl-C, or to a button that stops the work."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_STEP = 0.2  # seconds

_check = ContextVar[Callable[[], None] | None]("check", default=None)


@contextmanager
def interruptible(check: Callable[[], None]) -> Iterator[None]:
    """This thread calls `check` a few times a second while it waits. What that raises ends the wait, as Ctrl-C does."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def is_interruptible() -> bool:
    return threading.current_thread() is threading.main_thread() or _check.get() is not None


def result_of(future: Future[T]) -> T:
    """Windows does not interrupt a wait, so Python notices Ctrl-C only between the steps."""
    while not future.done():
        if check := _check.get():
            check()
        wait([future], _STEP)
    return future.result()
