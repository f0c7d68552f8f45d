"""Files that another program has open.

Windows refuses to rename or replace a file while a reader or a virus scanner holds it, and to open one that is being
replaced. Its error is the same as for a file that is out of bounds, so only trying again tells the two apart.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_WAIT_SECONDS = 5.0 if os.name == "nt" else 0.0  # seconds
_PAUSE = 0.02  # seconds


def when_free(operation: Callable[..., T], *arguments: object) -> T:
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return operation(*arguments)
        time.sleep(_PAUSE)
    return operation(*arguments)
