"""From a file's name to a brain that is ready to decide."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from cunning.base.errors import Problems
from cunning.base.files.text import reading_as
from cunning.language.formats.opener import read_brain
from cunning.language.model import BrainModel

if TYPE_CHECKING:
    from cunning.agent.brain import Brain


def load(path: str | os.PathLike[str], *, reload: bool = False, encoding: str | None = None) -> Brain:
    """Read and check a brain. A `CunningError` lists every mistake in it.

    With `reload`, it and its agents follow the file as it is edited. `encoding` is that of files that are not UTF-8.
    """
    with reading_as(encoding):
        model = read_model(Path(path))
    from cunning.agent.brain import Brain  # only now is Numba needed

    return Brain(model, reload=reload)


def read_model(path: Path) -> BrainModel:
    problems = Problems()
    model = read_brain(path, problems)
    problems.raise_errors()
    return model
