"""Telling a command's user why it waits. The library itself prints nothing."""

import os
import sys
import threading

_unsaid: list[str] = []


def is_wait_requested() -> bool:
    return os.environ.get("CUNNING_WAIT") == "1"


def enable_compiling_notice() -> None:
    if not is_wait_requested():
        _unsaid[:] = ["Compiling the simulation, which takes up to a minute. Later runs will start at once."]


def announce_compiling() -> None:
    """Once, and not for the background thread, which nobody waits for."""
    if _unsaid and not threading.current_thread().daemon:
        print(_unsaid.pop(), file=sys.stderr, flush=True)
