"""Compiling kernels while the game goes on.

Compiling holds the GIL, so a child process does it and fills the cache. A thread here loads what appears there.
Where no child can do it, as in a frozen game or with a read-only cache, the thread compiles.
"""

import atexit
import os
import pkgutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Protocol

import numba
from llvmlite.binding import ffi
from numba.core.compiler_lock import global_compiler_lock

from cunning.base.kernel.cache import FOLDER
from cunning.base.kernel.notice import is_wait_requested

_LOCK_FILE = FOLDER / "compiler.lock"
_ANOTHER_IS_RUNNING = 75  # the child's exit status
_POLL_SECONDS = 0.2


class Compilable(Protocol):
    name: str  # as `module:function`
    is_compiled: bool
    is_deferred: bool  # until its first call

    def is_cached(self) -> bool: ...

    def compile(self) -> None:
        """Compile it, or load it if it is cached."""


class _BackgroundCompiler:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._pending: list[Compilable] = []
        self._given_to_child: list[Compilable] = []
        self._child: subprocess.Popen[bytes] | None = None
        self._thread: threading.Thread | None = None

    def prepare(self, *kernels: Compilable) -> None:
        """Load those that are cached, and have the others compiled, in this order."""
        if numba.config.DISABLE_JIT:
            return
        with self._lock:
            for kernel in kernels:
                if kernel.is_compiled or kernel.is_deferred or kernel in self._pending:
                    continue
                if is_wait_requested() or (self._thread is None and kernel.is_cached()):
                    kernel.compile()
                else:
                    self._pending.append(kernel)
            if self._pending and self._thread is None:
                self._keep_a_child_running()  # now, as a short command may end before the thread begins
                self._thread = threading.Thread(target=self._load_pending, name="cunning compiler", daemon=True)
                self._thread.start()

    def wait(self) -> None:
        """Compile here, as a child of low priority could be slow on a busy machine."""
        with self._lock:
            self._given_to_child = pending = list(self._pending)
            if self._child:
                self._child.kill()
                self._child.wait()
        for kernel in pending:
            kernel.compile()

    def _load_pending(self) -> None:
        while True:
            with self._lock:
                self._pending = [kernel for kernel in self._pending if not kernel.is_compiled]
                if not self._pending:
                    child, self._child, self._thread = self._child, None, None
                    break
                kernel = next((kernel for kernel in self._pending if kernel.is_cached()), None)
                if kernel is None and not self._keep_a_child_running():
                    kernel = self._pending[0]
            if kernel:
                kernel.compile()
            else:
                time.sleep(_POLL_SECONDS)
        if child:
            child.wait()

    def _keep_a_child_running(self) -> bool:
        """Make sure that some process has a child compiling. False if none can be started, or if ours has failed."""
        from filelock import FileLock, Timeout  # slow to import, and a warm start never needs it

        if self._child and self._child.poll() is None:
            return True
        if self._child and self._child.returncode == _ANOTHER_IS_RUNNING:
            self._child, self._given_to_child = None, []
        if not is_python(sys.executable) or all(kernel in self._given_to_child for kernel in self._pending):
            return False
        try:
            with FileLock(_LOCK_FILE, blocking=False):
                pass
            self._child, self._given_to_child = _start_child(self._pending), list(self._pending)
        except Timeout:
            return True
        except (OSError, NotImplementedError):
            return False
        return True

    def before_fork(self) -> None:
        """Take the locks, or the new process could inherit them held by a thread that it does not have."""
        self._lock.acquire()
        global_compiler_lock.acquire()

    def after_fork(self) -> None:
        global_compiler_lock.release()
        self._lock.release()

    def after_fork_in_child(self) -> None:
        if self._child:
            self._child.poll()  # it is not this process's child, and so is marked as ended
        self._child, self._thread, self._given_to_child = None, None, []
        self.after_fork()


def is_python(program: str | None) -> bool:
    """In a frozen game, or an engine that embeds Python, `sys.executable` is the game itself."""
    return not getattr(sys, "frozen", False) and Path(program or "").name.lower().startswith("python")


def _start_child(kernels: list[Compilable]) -> "subprocess.Popen[bytes]":
    """It holds none of our pipes, nor our folder, and outlives us, so that the next start is warm."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import fill_cache; fill_cache()", *(k.name for k in kernels)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=FOLDER.anchor,
        env=os.environ | {"PYTHONPATH": paths, "CUNNING_CACHE": str(FOLDER.parent)},
        process_group=0,  # out of the reach of Ctrl-C
        creationflags=flags,
    )


def fill_cache() -> None:
    """The child's whole job. Its arguments name the kernels."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(_LOCK_FILE, blocking=False):
            if sys.platform != "win32":
                os.nice(10)
            for kernel in map(pkgutil.resolve_name, sys.argv[1:]):
                kernel.compile()
                if not kernel.is_cached():  # the cache has been deleted, or the disk is full
                    break
    except Timeout:
        sys.exit(_ANOTHER_IS_RUNNING)


_COMPILER = _BackgroundCompiler()
prepare = _COMPILER.prepare


def wait_for_kernels() -> None:
    """Return when every brain that has been loaded so far runs at full speed."""
    _COMPILER.wait()


# The process would crash if it unloaded LLVM while the thread was inside it.
atexit.register(ffi.lib._lock.__enter__)
if sys.platform != "win32":
    os.register_at_fork(
        before=_COMPILER.before_fork, after_in_parent=_COMPILER.after_fork, after_in_child=_COMPILER.after_fork_in_child
    )
