"""Files that are refused for a moment, as they are on Windows while another program holds them."""

import os
from pathlib import Path

import pytest

from cunning.agent.file_watcher import FileWatcher
from cunning.base.files import busy
from cunning.base.files.atomic import create_folder, remove_folder, write_file
from cunning.base.files.text import read_bytes


@pytest.fixture
def refuse(monkeypatch):
    """Makes the next few calls of a method of `Path` fail."""

    def refuse(method, times, patience=30):
        real, left = getattr(Path, method), list(range(times))

        def refusing(*arguments):
            if left:
                left.pop()
                raise PermissionError(13, "Access is denied")
            return real(*arguments)

        monkeypatch.setattr(Path, method, refusing)
        monkeypatch.setattr(busy, "_WAIT_SECONDS", patience)

    return refuse


def test_a_file_is_replaced_and_read_once_it_is_free(refuse, write):
    path = write("run.json", "old")
    refuse("replace", 2)
    write_file(path, b"new")
    refuse("open", 2)
    assert read_bytes(path) == b"new"


def test_a_folder_appears_and_goes_once_it_is_free(refuse):
    refuse("rename", 2)
    create_folder(Path("run"), {"run.json": b"new"})
    assert Path("run/run.json").read_bytes() == b"new"
    refuse("rename", 2)
    remove_folder(Path("run"))
    assert list(Path().iterdir()) == []


def test_a_file_that_stays_held_is_named_and_kept(refuse, write):
    path = write("run.json", "old")
    refuse("replace", 1000, patience=0.05)
    with pytest.raises(PermissionError, match=r"run\.json"):
        write_file(path, b"new")
    assert path.read_text() == "old" and list(Path().iterdir()) == [path]


def test_a_file_that_is_held_for_a_moment_has_not_changed(refuse, write):
    path, watcher = write("a.brain", "ALWAYS go"), FileWatcher()
    os.utime(path, (0, 0))
    watcher.set_paths([path])
    refuse("open", 1)
    assert [watcher.has_changed(), watcher.has_changed()] == [False, False]
