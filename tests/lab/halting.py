"""A command in a process of its own, which halts at a known point of its run, so that nothing hangs on timing."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@contextmanager
def killed_after_saves(saves, *arguments):
    """It saves after each batch. During the block it stands still, and holds its locks."""
    process = subprocess.Popen([sys.executable, __file__, str(saves), *map(str, arguments)])
    try:
        ending = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        assert ending.si_code == os.CLD_STOPPED
        yield
    finally:
        process.kill()
        process.wait()


def signal_after_saves(patch, saves, number):
    from cunning.lab.run.folder import RunFolder

    save, saved = RunFolder.save, count(1)

    def signalling(run):
        save(run)
        if next(saved) == saves:
            signal.raise_signal(number)

    patch.setattr(RunFolder, "save", signalling)
    patch.setattr("cunning.lab.run.driver.SAVE_EVERY", 0.0)
    patch.setattr("cunning.lab.run.driver._SAVING_SHARE", float("inf"))


if __name__ == "__main__":
    from cunning.cli.app import main

    signal_after_saves(pytest.MonkeyPatch(), int(sys.argv.pop(1)), signal.SIGSTOP)
    main()
