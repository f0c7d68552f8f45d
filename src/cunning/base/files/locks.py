"""Being the only one who writes in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import remove_drafts

LOCK = ".lock"
_PATIENCE = 0.2  # seconds, since `has_writer` holds the lock for a moment


@contextmanager
def sole_writer(folder: Path, refusal: str) -> Iterator[None]:
    """The system lets go of the lock if the process is killed."""
    lock = FileLock(folder / LOCK, timeout=_PATIENCE)
    try:
        lock.acquire()
    except Timeout:
        raise CunningError(refusal, Place(str(folder))) from None
    try:
        remove_drafts(folder)
        yield
    finally:
        lock.release()


def has_writer(folder: Path) -> bool:
    """It makes no file, and follows no link."""
    path = folder / LOCK
    try:
        if path.is_file() and not path.is_symlink():
            with FileLock(path, blocking=False):
                pass
    except Timeout:
        return True
    except OSError:  # the folder is not ours to write in
        pass
    return False
