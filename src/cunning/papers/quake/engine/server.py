"""A game server of our own: on the loopback alone, in a home of its own, and never left running."""

import os
import re
import select
import shutil
import socket
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from cunning.base.errors import EngineError
from cunning.papers.quake.engine.client import LOOPBACK, PROTOCOL
from cunning.papers.quake.engine.install import GAME, Install

TIMEOUT = 20.0  # seconds

_SETTINGS: dict[str, object] = {
    **dict.fromkeys(("sv_pure", "sv_floodProtect", "g_floodMinTime", "sv_reconnectlimit", "g_allowVote"), 0),
    **dict.fromkeys(("fraglimit", "timelimit", "g_doWarmup", "g_friendlyFire", "g_teamForceBalance"), 0),
    "bot_nochat": 1,
    "g_log": "",
    "g_debugDamage": 1,
    "sv_maxclients": 12,
    "sv_timeout": 100_000,
}
# A watchdog: however this process ends, its input closes, and it kills the server and removes its home.
_WATCHDOG = 'read -r _ || { kill -9 "$1"; rm -rf "$2"; }'
_INTO_LOCK_STEP = "set timescale 1;set fixedtime 1;wait;set timescale 50;set fixedtime 2;wait;echo LOCKED;"


class QuakeServer:
    """In lock-step only `release` advances the game: `writeconfig` to a named pipe (a gate) blocks until we read."""

    def __init__(
        self, install: Install, map_name: str, own_map: bytes | None, settings: Mapping[str, object], lock_step: bool
    ) -> None:
        self.on_line: Callable[[str], object] = len  # is given each line of its console
        self.is_locked = False
        self._tail, self._unfinished, self._gate, self._commands = deque[str](maxlen=40), b"", 0, ""
        self.home = Path(tempfile.mkdtemp(prefix="cunning-quake-"))
        try:
            self._write_home(map_name, own_map, _SETTINGS | dict(settings), lock_step)
            self._start(install)
        except BaseException:
            shutil.rmtree(self.home, ignore_errors=True)
            raise
        try:
            self.port = self._await_port()
        except BaseException:
            self.close()
            raise

    def _write_home(self, map_name: str, own_map: bytes | None, settings: dict[str, object], lock_step: bool) -> None:
        (self.home / GAME / "maps").mkdir(parents=True)
        self._write_map(map_name, own_map)
        lines = [f'set {name} "{value}"' for name, value in settings.items()]
        lines += [f"devmap {map_name}", "set sv_fps 1000"] if lock_step else [f"map {map_name}"]
        (self.home / GAME / "run.cfg").write_text("\n".join([*lines, "echo STARTED", ""]))
        for gate in range(2):
            os.mkfifo(self.home / GAME / f"g{gate}.cfg")

    def _write_map(self, map_name: str, own_map: bytes | None) -> None:
        if own_map:
            (self.home / GAME / "maps" / f"{map_name}.bsp").write_bytes(own_map)

    def _start(self, install: Install) -> None:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((LOOPBACK, 0))
            port = probe.getsockname()[1]
        start_up = {"com_basegame": GAME, "fs_basepath": install.base, "fs_homepath": self.home, "dedicated": 1}
        start_up |= {"com_protocol": PROTOCOL, "com_legacyprotocol": 71}
        start_up |= {"net_enabled": 1, "net_ip": LOOPBACK, "net_port": port}
        start_up |= {f"sv_master{number}": "" for number in range(1, 6)}
        words = [word for name, value in start_up.items() for word in ("+set", name, str(value) or '""')]
        # In sessions of their own, so that Ctrl-C reaches us first.
        self.process = subprocess.Popen(
            [install.program, *words, "+exec", "run.cfg"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        watchdog = ["/bin/sh", "-c", _WATCHDOG, "sh", str(self.process.pid), str(self.home)]
        self._watchdog = subprocess.Popen(
            watchdog,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self._input, self.console = self.process.stdin.fileno(), self.process.stdout.fileno()
        os.set_blocking(self.console, False)

    def _await_port(self) -> int:
        """The server silently takes another port if the one that it was given is no longer free."""
        lines = self._await_line("STARTED")
        if not any("Game Initialization" in line for line in lines):
            raise self.failure("could not load the map")
        return int(re.findall(r"Opening IP socket: [\d.]+:(\d+)", "\n".join(lines))[-1])

    def _await_line(self, marker: str) -> list[str]:
        lines, deadline = list[str](), time.monotonic() + TIMEOUT
        while marker not in lines:
            self.wait_for([], deadline)
            lines += self.read_console()
        return lines

    def wait_for(self, others: list[int], deadline: float, max_wait: float = TIMEOUT) -> list[int]:
        """Until it writes to its console, or one of the other files can be read. Returns those that can."""
        poll, left = select.poll(), deadline - time.monotonic()
        for file in (self.console, *others):
            poll.register(file, select.POLLIN)
        if left <= 0.0:
            raise self.failure(f"has not answered for {TIMEOUT:g} seconds")
        return [file for file, _ in poll.poll(1000 * min(left, max_wait))]

    def read_console(self) -> list[str]:
        try:
            chunk = os.read(self.console, 1 << 16)
        except BlockingIOError:
            return []
        if not chunk:
            raise self.failure("has stopped")
        *whole, self._unfinished = (self._unfinished + chunk).split(b"\n")
        lines = [line.decode("latin-1").strip() for line in whole if not line.startswith(b"Writing g")]
        for line in lines:
            self._tail.append(line)
            self.on_line(line)
        return lines

    def failure(self, what: str) -> EngineError:
        faults = [line for line in self._tail if re.search(r"ERROR|[Ss]ignal|Can't find", line)]
        return EngineError(f"the game's server {what}" + (f"; it said: {faults[-1]!r}" if faults else ""))

    def command(self, command: str) -> None:
        """One console command, with no text of a user's in it. In lock-step it runs after the next frame."""
        if self.is_locked:
            self._commands += f"{command};"
        else:
            self._write(command)

    def change_map(self, map_name: str, own_map: bytes | None) -> None:
        """Out of any lock-step, which needs the cheats of `devmap`."""
        self._write_map(map_name, own_map)
        if self.is_locked:
            self._pass_gate(f"set fixedtime 0;set timescale 1;devmap {map_name};echo CHANGED")
        else:
            self._write(f"map {map_name};echo CHANGED")
        self.is_locked = False
        self._await_line("CHANGED")

    def lock(self) -> None:
        self._write(_INTO_LOCK_STEP + self._gate_line(self._gate))
        self._await_line("LOCKED")
        self.is_locked = True

    def release(self) -> None:
        """One frame of 50 ms. The gate after it is set first, and two take turns, so that none is passed twice."""
        self._pass_gate(self._gate_line(1 - self._gate))

    def _pass_gate(self, following: str) -> None:
        path, self._gate = f"{self.home}/{GAME}/g{self._gate}.cfg", 1 - self._gate
        self._write(self._commands + following)
        self._commands, deadline, gate = "", time.monotonic() + TIMEOUT, os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            while True:
                if gate not in self.wait_for([gate], deadline):
                    self.read_console()
                elif not os.read(gate, 1 << 16):
                    return
        finally:
            os.close(gate)

    def _gate_line(self, gate: int) -> str:
        """In its 1 ms pass the server reads the moves that wait, and the 49 ms pass completes the frame."""
        return f"writeconfig g{gate};set fixedtime 1;wait;set fixedtime 49;wait;"

    def _write(self, line: str) -> None:
        try:
            os.write(self._input, f"{line}\n".encode("ascii", "replace"))
        except BrokenPipeError:
            raise self.failure("has stopped") from None

    def close(self) -> None:
        if self._watchdog.returncode is None:
            self.process.kill()
            with suppress(BrokenPipeError):
                self._watchdog.communicate(b"\n")  # before the server's id is free for another process
            with self.process:
                shutil.rmtree(self.home, ignore_errors=True)
