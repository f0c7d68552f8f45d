"""Being the only one who writes in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import remove_drafts

LOCK = ".lock"


@contextmanager
def sole_writer(folder: Path, refusal: str) -> Iterator[None]:
    """The system lets go of the lock if the process is killed."""
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise CunningError(refusal, Place(str(folder))) from None
    try:
        remove_drafts(folder)
        yield
    finally:
        lock.release()
