"""Where compiled kernels are kept.

Numba notices an edit to a function's own file, but not to a callee or a constant in another. So the
folder's name is a hash of every source that a kernel can depend on, and a stale kernel is never found.
"""

import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent.parent
_KERNEL_SOURCES = ("kernel", "mind", "motion", "learning", "worlds", "language/limits.py")


def source_digest(package: Path = _PACKAGE) -> str:
    digest = hashlib.sha256()
    for entry in _KERNEL_SOURCES:
        for source in sorted(package.glob(entry if entry.endswith(".py") else f"{entry}/**/*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def cache_folder(compiler: str) -> Path | None:
    """None where it cannot be written: kernels are then compiled anew in each process."""
    root = Path(os.environ.get("CUNNING_CACHE") or platformdirs.user_cache_dir("cunning", appauthor=False))
    folder = root / f"kernels-{compiler}-{source_digest()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
