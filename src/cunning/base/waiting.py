"""Waiting for another thread without becoming deaf to Ctrl-C."""

from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_STEP = 0.2  # seconds


def result_of(future: Future[T]) -> T:
    """Windows does not interrupt a wait, so Python notices Ctrl-C only between the steps."""
    while not future.done():
        wait([future], _STEP)
    return future.result()
