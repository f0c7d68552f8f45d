"""These tests need a Windows Python. `make test-windows` runs them in Wine."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def typed():
    """A line, as a user types it into cmd.exe with the virtual environment activated."""

    def typed(line, status=0):
        activate = Path(sys.executable).with_name("activate.bat")
        script = f'@echo off\ncall "{activate}"\n{line}\nexit /b %errorlevel%\n'
        Path("typed.cmd").write_text(script)
        done = subprocess.run([os.environ["COMSPEC"], "/c", "typed.cmd"], capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return typed
