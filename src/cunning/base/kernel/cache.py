"""Where compiled kernels are kept.

Numba notices an edit to a function's own file, but not to a callee or a constant in another. So the
folder's name is a hash of every source that a kernel can depend on, and a stale kernel is never found.
"""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

_PACKAGE = Path(__file__).parents[2]
_KERNEL_SOURCES = (
    "base/kernel",
    "mind",
    "agent/learning",
    "agent/recording/decision_record.py",
    "worlds",
    "language/limits.py",
    "language/q_model.py",
    "language/formats/openkore/skills.py",
)


def source_digest(package: Path = _PACKAGE, world: str | None = None) -> str:
    """With `world`, the other worlds' folders are left out, so that an edit to one recompiles no other."""
    digest = hashlib.sha256()
    for entry in _KERNEL_SOURCES:
        for source in sorted(package.glob(entry if entry.endswith(".py") else f"{entry}/**/*.py")):
            if world is None or world_of(source.relative_to(package).parts) in ("", world):
                digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def world_of(path: Sequence[str]) -> str:
    """Of a module, by its path within the package; "" for one that no world owns."""
    return path[1] if len(path) > 2 and path[0] == "worlds" and path[1] != "compiled" else ""


@cache
def cache_folder(compiler: str, world: str) -> Path | None:
    """None where it cannot be written: kernels are then compiled anew in each process."""
    root = Path(os.environ.get("CUNNING_CACHE") or platformdirs.user_cache_dir("cunning", appauthor=False))
    folder = root / f"kernels-{compiler}-{source_digest(world=world)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class CheckedFiles:
    """Numba's files of one kernel, whose machine code it would run unseen. What is damaged is compiled again."""

    def __init__(self, files: Any, dumps: Callable[[object], bytes]) -> None:
        self._files, self._dumps, self.flush = files, dumps, files.flush

    def save(self, key: object, compiled: object) -> None:
        packed = self._dumps((key, compiled))
        self._files.save(key, (hashlib.sha256(packed).digest(), packed))

    def load(self, key: object) -> object:
        try:
            digest, packed = self._files.load(key) or (None, b"")
        except Exception:  # a damaged pickle may raise anything
            with suppress(OSError):
                self.flush()
            return None
        if hashlib.sha256(packed).digest() != digest:
            return None
        saved_key, compiled = pickle.loads(packed)
        return compiled if saved_key == key else None  # two processes may give two signatures one file's name
