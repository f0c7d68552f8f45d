"""One version of a brain as a recording keeps it: its text, and the names behind the numbers of its scenes."""

import os
from collections.abc import Iterable, Sequence
from operator import not_
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from cunning.base.errors import CunningError, Problems
from cunning.base.files.text import TextFile
from cunning.base.names import fold
from cunning.language.model import BrainModel
from cunning.language.reader import read_model
from cunning.language.writer import Edit, apply_edits
from cunning.mind.layout import Layout

_NO_FOLDER = Path(os.devnull)  # the files seem to lie in it, so that no `include` in a replay finds a real file


class BrainSnapshot(BaseModel):
    model_config = ConfigDict(defer_build=True)

    files: Annotated[dict[str, str], Field(min_length=1)]  # the brain's own first
    locked: bool
    classes: list[str]
    senses: list[list[str]]  # by class, in the order of an object's numbers
    labels: dict[str, list[str]]  # by sense
    actions: list[str]
    reasons: list[str]  # why an action is barred
    offered: list[str] = []  # all that its character could do, where the world says
    self_only: Annotated[list[str], Field(exclude_if=not_)] = []  # actions that act on their user, whatever the target
    # A reason, an action (or "" for any), and an effect that bars it for that reason.
    causes: Annotated[list[tuple[str, str, str]], Field(exclude_if=not_)] = []

    @property
    def name(self) -> str:
        return next(iter(self.files))

    def model(self) -> BrainModel:
        def opener(path: Path) -> TextFile:
            if path.parent != _NO_FOLDER or path.name not in self.files:
                raise CunningError(f"{path.name}: the replay does not hold it")
            return TextFile(path, self.files[path.name])

        model = read_model(opener(_NO_FOLDER / self.name), problems := Problems(), opener)
        problems.raise_errors()
        return model.locked() if self.locked else model


def snapshot_of(
    layout: Layout, needs: Iterable[tuple[int, int]], reasons: Sequence[str], offered: Iterable[str] = ()
) -> BrainSnapshot:
    keys, senses = list(layout.model.senses), [list[str]() for _ in layout.classes]
    for group, column in sorted(needs):
        senses[group].append(keys[column])
    return BrainSnapshot(
        files=_files_of(layout.model),
        locked=layout.model.is_locked,
        classes=layout.classes,
        senses=senses,
        labels={key: labels for key, labels in zip(keys, layout.labels, strict=True) if labels},
        actions=list(map(str, layout.actions)),
        reasons=list(reasons),
        offered=list(offered),
    )


def _files_of(model: BrainModel) -> dict[str, str]:
    """The brain's files as if in one folder, with `include` lines to match, so that a replay reveals no paths."""
    names: dict[Path, str] = {}
    for path in model.sources:
        name = path.name.replace('"', "").replace("\\", "")
        names[path] = f"{len(names) + 1}-{name}" if fold(name) in map(fold, names.values()) else name
    edits: dict[Path, list[Edit]] = {path: [] for path in names}
    for include in model.includes:
        edits[include.source].append((include.span, f'"{names[include.included]}"'))
    return {names[path]: apply_edits(file.text, edits[path]) for path, file in model.sources.items()}
