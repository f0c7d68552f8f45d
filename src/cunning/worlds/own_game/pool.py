"""The processes that play a user's game, from the side that gives the orders."""

from __future__ import annotations

import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from copy import copy
from statistics import median
from typing import IO, TYPE_CHECKING, Any, cast

from cunning.base.errors import CunningError, Place
from cunning.base.waiting import is_interruptible, result_of
from cunning.worlds.contract import FightError
from cunning.worlds.own_game.process import ending_of
from cunning.worlds.own_game.source import CommandSource, GymSource, is_library, is_ours
from cunning.worlds.own_game.worker import ANSWER, LIST_MODULES, WITH_PREVIEWS, Preview, Setup, main

if TYPE_CHECKING:
    from cunning.agent.recording.recording import Recording
    from cunning.agent.team import Team
    from cunning.worlds.own_game.fight import FightReport, FightRequest

    _OnPreview = Callable[[Recording], None] | None

_START = f"import json, sys; sys.path[:] = json.loads(sys.argv.pop()); from {main.__module__} import main; main()"
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_ESCAPE = re.compile(r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U000[0-9a-f]{5})")  # an account is in ASCII
_TIMEOUT = re.compile(r"^Timeout \(", re.MULTILINE)
_TIME_TO_LEAVE = 3.0  # seconds

HASH_SEED = "0"  # one seed must give one result, even in a game that loops over a set of strings
_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class WorkerPool:
    """Any number of threads may call `play`. Each gets a process to itself."""

    def __init__(self, setup: Setup, hash_seed: str = HASH_SEED, limit: int | None = None) -> None:
        """With a `limit`, further threads wait for a process."""
        self._slots = threading.Semaphore(limit) if limit else nullcontext()
        self._setup, self._hash_seed, self._lock = setup, hash_seed, threading.Lock()
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._closed = threading.Event()
        self._durations = {is_recorded: deque[float](maxlen=15) for is_recorded in (False, True)}
        self.fights = 0  # played so far

    @property
    def fight_seconds(self) -> float | None:
        """Recording a fight slows it, so those count only while there are no others."""
        return median(durations) if (durations := list(self._durations[False] or self._durations[True])) else None

    def sharing(self, setup: Setup) -> WorkerPool:
        """The same processes, for another scenario of the game that they have started."""
        other = copy(self)
        other._setup, other.fights = setup, 0
        return other

    def start(self, count: int, teams: tuple[Team, Team]) -> None:
        """The first alone, so that a game that cannot start says so once, and kernels compile once."""
        for wanted in (1, count):
            fresh = [self._new() for _ in range(wanted - len(self._all))]
            for worker in fresh:
                worker.seat(self._setup, teams)
            for worker in fresh:
                worker.await_ready()
            self._idle[:0] = fresh

    def play(self, teams: tuple[Team, Team], order: FightRequest, preview: _OnPreview = None) -> FightReport:
        with self._slots:
            worker = self._take(teams)
            try:
                if worker.teams is not teams or worker.setup is not self._setup:
                    worker.seat(self._setup, teams)
                    worker.await_ready()
                began, report = time.monotonic(), worker.play(order, preview)
                self._durations[order.recorded].append(time.monotonic() - began)
                return report
            finally:
                with self._lock:
                    if worker.is_ready:
                        self._idle.append(worker)
                    elif worker.has_ended and not self._closed.is_set():
                        self._all.remove(worker)
                        worker.dismiss()
                        worker.end(0.0)

    def abandon(self, teams: tuple[Team, Team]) -> None:
        """End each process that plays these teams, unless it should be done before another could be started."""
        with self._lock:
            busy = [worker for worker in self._all if worker.teams is teams and worker not in self._idle]
        for worker in busy:
            lasted = time.monotonic() - worker.busy_since
            if max(self.fight_seconds or math.inf, lasted) > worker.seconds_to_start:
                worker.kill()

    def _take(self, teams: tuple[Team, Team]) -> _Worker:
        with self._lock:
            self.fights += 1
            self._idle[:] = [worker for worker in self._idle if not worker.is_killed]  # just as its fight ended
            # Changing teams takes time, and changing scenarios may take more.
            worker = max(
                reversed(self._idle), key=lambda own: (own.setup is self._setup, own.teams is teams), default=None
            )
            if worker:
                self._idle.remove(worker)
        return worker or self._new()

    def modules(self) -> dict[str, str]:
        """The user's modules that the game has imported so far, with their files. No fight may be going on."""
        return {name: file for worker in self._idle for name, file in worker.modules().items()}

    def close(self) -> None:
        with self._lock:
            if self._closed.is_set():
                return
            self._closed.set()
        for worker in self._all:
            worker.dismiss()
        for worker in self._all:
            worker.end(_TIME_TO_LEAVE if worker in self._idle else 0.0)

    def _new(self) -> _Worker:
        with self._lock:
            if self._closed.is_set():
                raise CunningError("the match is over")
            self._all.append(_Worker(self._setup, self._hash_seed))
            return self._all[-1]


def environment_of(hash_seed: str) -> dict[str, str]:
    return _ONE_CORE | dict(os.environ) | {"PYTHONHASHSEED": hash_seed}


def start_worker(hash_seed: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path)))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment_of(hash_seed),
        start_new_session=True,  # Ctrl-C is ours to handle, and whatever the game starts ends with it
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # how Windows keeps Ctrl-C from it
    )


class _Worker:
    def __init__(self, setup: Setup, hash_seed: str) -> None:
        self.setup = setup
        self._process = start_worker(hash_seed)
        self._orders, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._listener = ThreadPoolExecutor(1)
        self._send(setup)
        self.teams: tuple[Team, Team] | None = None
        self.is_ready = False  # for an order
        self.busy_since = time.monotonic()
        self.seconds_to_start, self.is_killed, self._limit = 0.0, False, setup.timeout

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def seat(self, setup: Setup, teams: tuple[Team, Team]) -> None:
        if setup is not self.setup:
            self._send(setup)
        self.setup, self.teams, self.is_ready = setup, teams, False
        self._send(teams)

    def await_ready(self) -> None:
        self._receive(None)
        self.seconds_to_start = self.seconds_to_start or time.monotonic() - self.busy_since

    def play(self, order: FightRequest, preview: _OnPreview) -> FightReport:
        self.is_ready, self.busy_since, self._limit = False, time.monotonic(), self.setup.time_for(order.recorded)
        if preview:
            self._send(WITH_PREVIEWS)
        self._send(order)
        while isinstance(answer := self._receive(order.seed), Preview):
            assert preview
            preview(answer.recording)
        return cast("FightReport", answer)

    def modules(self) -> dict[str, str]:
        self._send(LIST_MODULES)
        return cast("dict[str, str]", self._receive(None))

    def dismiss(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def kill(self) -> None:
        self.is_killed = True
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self._process.kill()

    def end(self, timeout: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        self.kill()
        self._process.wait()
        self._listener.shutdown(wait=False)
        self._answers.close()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # a broken pipe, or on Windows an invalid argument; the next answer tells why it died
            self._orders.write(pickle.dumps(message))
            self._orders.flush()

    def _receive(self, seed: int | None) -> Any:
        if is_interruptible():  # on Windows, Ctrl-C cannot interrupt a read
            result_of(self._listener.submit(self._await_answer, seed))
        else:
            self._await_answer(seed)
        try:
            answer = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):  # it died halfway through a preview
            raise self._death("", seed) from None
        goes_on = isinstance(answer, FightError) and not isinstance(self.setup.source, CommandSource)
        self.is_ready = goes_on or not isinstance(answer, CunningError | Preview)
        if isinstance(answer, CunningError):
            raise answer
        return answer

    def _await_answer(self, seed: int | None) -> None:
        """An account that is followed by an answer was of an exception that the game has handled."""
        account = bytearray()
        while (byte := self._answers.read(1)) != ANSWER:
            if not byte:
                raise self._death(account.decode(errors="replace"), seed)
            account += byte

    def _death(self, account: str, seed: int | None) -> CunningError:
        status, setup = self._process.wait(), self.setup
        when = "as it was imported" if seed is None else f"in the fight with seed {seed}"
        if not _TIMEOUT.search(account):
            what = f"the game's process {ending_of(status)} {when}"
        elif seed is None:
            advice = "put its main loop under 'if __name__ == \"__main__\":'"
            what = f"the game hangs {when}: it was not ready after {setup.time_to_start:g} s; {advice}"
        else:
            advice = "--timeout allows more"
            if isinstance(setup.source, GymSource):
                advice += ", and --option max_episode_steps=N ends an episode that has no limit of its own"
            what = f"the game hangs {when}: it had not ended after {self._limit:g} s ({advice})"
        account = _ESCAPE.sub(lambda code: chr(int(code[1][1:], 16)), account)
        main_thread = account.rpartition("(most recent call first)")[2]
        frames = [frame for frame in reversed(_FRAME.findall(main_thread)) if not is_ours(frame[0])]
        lines = [f'  File "{file}", line {line}, in {function}' for file, line, function in frames]
        message = "\n".join([what + (". It was here (most recent call last):" if lines else ""), *lines])
        places = [Place(file, int(line), 1) for file, line, _ in frames if not is_library(file)]
        place = places[-1] if places else Place(str(setup.source))
        return CunningError(message, place) if seed is None else FightError(message, seed, place)
