"""Noticing that a file has changed, without reading it."""

from pathlib import Path


def file_stamp(path: Path) -> tuple[int, int] | None:
    """Its time and size. None if it is gone or out of reach."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
