"""Starting the inspector as a child of a running game."""

import io
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from cunning.agent.attaching.link import Link, exchange, last_words
from cunning.agent.attaching.messages import Settings
from cunning.base.errors import CunningError
from cunning.base.kernel.background import is_python
from cunning.base.names import shorten

MEGABYTES = 256

_PROGRAM = "cunning.inspector.attached.main"
_PIPE_BYTES = 1 << 20  # on Linux. A busy inspector reads one pipeful each time that its thread gets a turn
_ATTACHING = threading.Lock()
_links: list[Link] = []


def attach(*, port: int | None = None, browser: bool = True, megabytes: int = MEGABYTES) -> str:
    """Show this process's agents in the inspector as they play. It prints the page's address, and returns it.

    The page is on 127.0.0.1, at `port` or else the first free one from 7420. The inspector is a process of its own,
    which keeps the last ten minutes, as far as they fit into `megabytes`. A second call returns the same address.
    """
    if port is not None and (type(port) is not int or not 0 <= port <= 65535):
        raise CunningError(f"'port' must be a whole number from 0 to 65535, not {shorten(repr(port))}")
    if type(megabytes) is not int or megabytes < 1:
        raise CunningError(f"'megabytes' must be a whole number above 0, not {shorten(repr(megabytes))}")
    title = Path(getattr(sys.modules.get("__main__"), "__file__", None) or "Your game").name
    address = open_link(Settings(title, port, browser, megabytes)).address
    print(f"The inspector is at {address}", file=sys.stderr, flush=True)  # a game's output may be its protocol
    return address


def open_link(settings: Settings) -> Link:
    with _ATTACHING:
        if not (_links and _links[-1].is_open):
            _links[:] = [_start_inspector(settings)]
            _links[-1].open()
        return _links[-1]


def _start_inspector(settings: Settings) -> Link:
    if not find_spec("nicegui"):
        raise CunningError('the inspector is an extra; install Cunning with it: pip install ".[inspector]"')
    if not is_python(sys.executable):
        raise CunningError("attach starts another Python, and a frozen game has none; run the game from its source")
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with ExitStack() as on_failure:
        errors = on_failure.enter_context(tempfile.TemporaryFile("a+b"))
        # It outlives the game, so it holds none of the game's streams, and the game's Ctrl-C does not reach it.
        inspector = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
            creationflags=flags,
            pipesize=_PIPE_BYTES,
        )
        on_failure.enter_context(inspector)
        on_failure.callback(inspector.kill)
        try:
            answer = exchange(inspector, settings, io.BytesIO())
        except (OSError, EOFError):
            raise CunningError(f"the inspector could not start{last_words(errors)}") from None
        if isinstance(answer, CunningError):
            raise answer
        on_failure.pop_all()
    return Link(inspector, answer, errors)
